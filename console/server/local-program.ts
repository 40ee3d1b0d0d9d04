// The process that `butleradm console` starts. That command prints, and finds the way to the management cluster.
import { once } from 'node:events';
import { KubeClient } from '../../kube/index.js';
import type { Logger } from '../../controllers/runtime/log.js';
import type { LocalConsoleMessage, WayToCluster } from '../../crds/console.js';
import { ButlerError } from '../../lib/errors.js';
import { Workspace } from '../../gitops/workspace.js';
import { startLocalConsole } from './local.js';

const tell = (message: LocalConsoleMessage): void => void process.send?.(message);
const quiet = (): void => undefined;
// The pages show what is amiss with Git or the cluster.
const log: Logger = {
  ...{ debug: quiet, info: quiet, warn: quiet },
  error: (message, fields) => tell({ notice: `${message}: ${fields?.error}` }),
};

async function reach(): Promise<KubeClient> {
  tell({ asksWayToCluster: true });
  const [way] = (await once(process, 'message')) as [WayToCluster];
  if ('outOfReach' in way) throw new ButlerError(way.outOfReach);
  return KubeClient.load(way.source);
}

// It must not outlive the command, however that ends.
process.on('disconnect', () => process.exit());
try {
  await startLocalConsole({
    workspace: new Workspace(process.cwd(), { cwd: process.cwd(), env: process.env, notify: quiet }),
    port: Number(process.argv[2]),
    announce: (link) => tell({ link }),
    reach,
    log,
  });
} catch (error) {
  if (!(error instanceof ButlerError)) throw error;
  tell({ failure: error.message, help: error.help });
}
