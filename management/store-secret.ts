// The two ways for a Secret that a command makes to reach the management cluster.
import { engineProblem } from '../apps/secrets/check.js';
import { secretAt } from '../apps/secrets/credentials.js';
import { toYamlInOrder } from '../lib/yaml.js';
import { ButlerError } from '../lib/errors.js';
import type { StoreSecret } from '../gitops/operations/console.js';
import { setSecret } from '../gitops/secrets/set.js';
import { sopsEncrypt } from '../gitops/secrets/sops.js';
import { writePrivateFile } from '../lib/node/private-file.js';

export const intoFleet =
  (recipients: readonly string[] | undefined, env: NodeJS.ProcessEnv): StoreSecret =>
  async (context, target, texts) => {
    const problem = engineProblem(context.fleet);
    if (problem) throw new ButlerError(problem.message, 'pass --secret-file, and apply that file by other means');
    if (!context.fleet.resources.get('ButlerConfig', 'butler'))
      throw new ButlerError('the fleet has no ButlerConfig to hold its age key', 'add one with `butleradm config set`');
    const entries = new Map(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)]));
    return setSecret({ target, entries, recipients }, sopsEncrypt(env))(context);
  };

export const intoFile =
  (path: string, notify: (message: string) => void): StoreSecret =>
  async ({ fleet }, metadata, texts) => {
    if (secretAt(fleet, metadata)) {
      const help = `leave out --secret-file, or first run \`butleradm secret delete ${metadata.name}\``;
      throw new ButlerError(`the fleet holds Secret ${metadata.name}, which the engine would put back`, help);
    }
    const data = Object.fromEntries(
      Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
    );
    await writePrivateFile(path, toYamlInOrder({ apiVersion: 'v1', kind: 'Secret', metadata, data }));
    notify(`Wrote the Secret, unencrypted. Apply it, then remove the file: kubectl apply --server-side -f ${path}`);
  };
