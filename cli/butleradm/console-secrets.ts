import { resolve } from 'node:path';
import { Option } from 'clipanion';
import { httpUrl } from '../../crds/fields.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { setPassword, setUpConsole, type StoreSecret } from '../../gitops/operations/console.js';
import { withoutLineBreak } from '../../gitops/secrets/entries.js';
import { hashPassword } from '../../gitops/secrets/password.js';
import { UsageMistake } from '../../lib/errors.js';
import { intoFile, intoFleet } from '../../management/store-secret.js';
import { ResourceCommands, type Given } from '../base/resource-commands.js';
import { ageOption, recipientsOf } from '../base/secret-command.js';
import { askNewPassword } from '../input/ask.js';
import { readSecretText } from '../input/files.js';

/** Of a change that comes with a Secret for the console. */
const secretFlags = () => ({
  age: ageOption(),
  secretFile: Option.String('--secret-file', {
    description:
      'Write the Secret to this file, for kubectl or a secret store, instead of encrypting it into the fleet',
  }),
});

function storeOf(flags: Given<ReturnType<typeof secretFlags> & { dryRun: boolean }>): StoreSecret {
  const { secretFile, age, dryRun, context, environment } = flags;
  if (secretFile && age) throw new UsageMistake('--secret-file is not encrypted: leave out --age');
  if (!secretFile) return intoFleet(recipientsOf(age), context.env);
  return dryRun ? () => Promise.resolve() : intoFile(resolve(context.cwd, secretFile), environment.notify);
}

export const commands = [
  new ResourceCommands('console', 'Console').change('setup', {
    description: "Propose a new signing key for the management cluster's console, with its forge account",
    details: 'The gate gets the public key. Running it again replaces the key, which signs everybody out.',
    examples: [
      ['With a Secret in the fleet', '$0 console setup --forge-login butler-console --token-file token.txt'],
      ['Under Argo CD', '$0 console setup --forge-login butler-console --token-file - --secret-file /tmp/console.yaml'],
    ],
    flags: () => ({
      ...secretFlags(),
      forgeLogin: Option.String('--forge-login', { description: "The console's own account on the forge" }),
      tokenFile: Option.String('--token-file', {
        description: "A file with that account's token, or - for standard input",
      }),
      repositoryUrl: Option.String('--repository-url', {
        description: "The https:// URL that it clones from. Default: this checkout's remote",
      }),
      keepsKeys: Option.Boolean('--keep-keys', false, {
        description: 'Let proposals that earlier keys signed stay valid',
      }),
      readsKubeconfigs: Option.Boolean('--admin-kubeconfigs', {
        description: 'Let it sign admin kubeconfigs, for operators to download. --no-admin-kubeconfigs takes that away',
      }),
    }),
    async operation(flags) {
      const { forgeLogin, tokenFile, keepsKeys, readsKubeconfigs, context } = flags;
      const repositoryUrl =
        flags.repositoryUrl ?? withoutCredentials((await (await flags.workspace().repository()).remoteUrl()) ?? '');
      if (!httpUrl.safeParse(repositoryUrl).success || !repositoryUrl.startsWith('https://'))
        throw new UsageMistake(
          'the console clones over HTTPS: pass --repository-url https://HOST/PATH, with no password',
        );
      const token =
        tokenFile === undefined ? undefined : (await readSecretText('--token-file', tokenFile, context)).trim();
      if (token !== undefined && !/^[!-~]+$/.test(token))
        throw new UsageMistake('--token-file must hold the token alone');
      return setUpConsole({ repositoryUrl, forgeLogin, token, keepsKeys, readsKubeconfigs }, storeOf(flags));
    },
  }),
  new ResourceCommands('user', 'Users').change('password', {
    description: 'Propose a password that a user signs in to the console with, instead of an identity provider',
    details: 'Only its hash is stored, in a Secret. A new password ends their sessions.',
    examples: [
      ['Asks for it', '$0 user password dev@example.com'],
      ['From a file', '$0 user password dev@example.com --password-file password.txt'],
    ],
    flags: () => ({
      ...secretFlags(),
      name: Option.String({ name: 'user' }),
      file: Option.String('--password-file', { description: 'A file with the password, or - for standard input' }),
    }),
    async operation(flags) {
      const { name, file, context } = flags;
      const store = storeOf(flags);
      const password = file
        ? withoutLineBreak(await readSecretText('--password-file', file, context))
        : await askNewPassword(context);
      return setPassword(name, await hashPassword(password), store);
    },
  }),
];
