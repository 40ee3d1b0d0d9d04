// The console is a program of its own, so that no command loads it. This runs it, and finds the management cluster for it.
import { fork } from 'node:child_process';
import { join } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import type { LocalConsoleMessage, WayToCluster } from '../../crds/console.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { TOOL_ROOT } from '../../gitops/tool.js';
import type { Workspace } from '../../gitops/workspace.js';
import type { ManagementCluster } from '../../management/live/connect.js';

export interface LocalConsoleOptions {
  readonly port: number;
  readonly reach: (fleet: Fleet, isOptional: boolean) => Promise<ManagementCluster>;
  readonly announce: (link: string) => Promise<void>;
}

/** Gives the exit code once it has ended. */
export function runLocalConsole(workspace: Workspace, { port, reach, announce }: LocalConsoleOptions): Promise<number> {
  const { env, notify } = workspace.environment;
  let known: { commit: string; fleet: Fleet } | undefined;

  async function findWay(): Promise<WayToCluster> {
    try {
      const base = await (await workspace.repository()).base();
      if (known?.commit !== base.commit)
        known = { commit: base.commit, fleet: loadFleet(await readSource(base)).fleet };
      // The first try runs no credential plugin on a guess. The second gives credentials that renew themselves.
      await reach(known.fleet, true);
      return { source: (await reach(known.fleet, false)).source };
    } catch (error) {
      return { outOfReach: messageOf(error) + (error instanceof ButlerError && error.help ? ` (${error.help})` : '') };
    }
  }

  const server = fork(join(TOOL_ROOT, 'dist/console/server/local-program.js'), [String(port)], {
    cwd: workspace.root,
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  return new Promise<number>((resolve, reject) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve(0));
    server.on('error', reject);
    server.on('exit', (_code, signal) => resolve(signal === 'SIGINT' ? 0 : 1));
    server.on('message', (message: LocalConsoleMessage) => {
      if ('link' in message) announce(message.link).catch(reject);
      else if ('notice' in message) notify(message.notice);
      else if ('failure' in message) reject(new ButlerError(message.failure, message.help));
      else void findWay().then((way) => server.connected && server.send(way));
    });
  }).finally(() => server.kill());
}
