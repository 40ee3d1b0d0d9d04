import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { mirrored } from '../../../constructs/image-mirror.js';
import { KIND_NODE_IMAGE } from '../../../crds/bootstrap-defaults.js';
import { ButlerError } from '../../../lib/errors.js';
import { makePrivateFolder, writePrivateFile } from '../../../lib/node/private-file.js';
import { runProgram } from '../../../lib/node/processes.js';
import { answers, type Host, type TemporaryCluster } from './temporary-cluster.js';

/** The first start downloads an image of about 400 MB. */
const TIMEOUT_SECONDS = 900;

export function kindCluster({ id, folder, env, imageMirror }: Host): TemporaryCluster {
  const name = `butler-bootstrap-${id.slice(0, 8)}`;
  const path = join(folder, 'kubeconfig');
  // Without a file of our own, KIND would edit the user's kubeconfig.
  const ours = [`--name=${name}`, `--kubeconfig=${path}`];
  const ask = (...args: string[]): Promise<string> => runProgram('kind', args, { env, timeoutSeconds: 60 });
  const change = async (...args: string[]): Promise<void> => {
    await makePrivateFolder(folder);
    await runProgram('kind', args, { env, timeoutSeconds: TIMEOUT_SECONDS, markFile: join(folder, 'kind.pid') });
  };

  async function isUsable(): Promise<boolean> {
    if (!(await ask('get', 'clusters')).split('\n').includes(name)) return false;
    const text = await ask('get', 'kubeconfig', `--name=${name}`).catch(() => undefined);
    if (text) await writePrivateFile(path, text);
    return !!text && answers({ path });
  }

  return {
    description: `the KIND cluster ${name}`,
    kubeconfig: { path },
    async check() {
      await ask('get', 'clusters').catch((error: ButlerError) => {
        throw new ButlerError(error.message, error.help ?? 'start Docker or Podman');
      });
    },
    async start() {
      if (await isUsable()) return;
      // One that is half made, or stopped. Deleting none is no failure.
      await change('delete', 'cluster', ...ours);
      const image = imageMirror ? [`--image=${mirrored(KIND_NODE_IMAGE, imageMirror)}`] : [];
      await change('create', 'cluster', ...ours, ...image, '--wait=5m');
    },
    async remove() {
      await change('delete', 'cluster', ...ours);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
