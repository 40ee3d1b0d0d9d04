import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { httpUrl } from '../../crds/fields.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { setPassword, setUpConsole, type StoreSecret } from '../../gitops/operations/console.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { withoutLineBreak } from '../../gitops/secrets/entries.js';
import { hashPassword } from '../../gitops/secrets/password.js';
import { UsageMistake } from '../../lib/errors.js';
import { intoFile, intoFleet } from '../../management/store-secret.js';
import { ChangeCommand } from '../base/change-command.js';
import { ageOption, recipientsOf } from '../base/secret-command.js';
import { askNewPassword } from '../input/ask.js';
import { readSecretText } from '../input/files.js';

const category = 'Console';

/** A change that comes with a Secret for the console. */
abstract class ConsoleSecretCommand extends ChangeCommand {
  age = ageOption();
  secretFile = Option.String('--secret-file', {
    description:
      'Write the Secret to this file, for kubectl or a secret store, instead of encrypting it into the fleet',
  });

  protected async readLine(flag: string, path: string): Promise<string> {
    return withoutLineBreak(await readSecretText(flag, path, this.context));
  }

  protected store(): StoreSecret {
    const { secretFile, dryRun, context } = this;
    if (secretFile && this.age) throw new UsageMistake('--secret-file is not encrypted: leave out --age');
    if (!secretFile) return intoFleet(recipientsOf(this.age), context.env);
    return dryRun ? () => Promise.resolve() : intoFile(resolve(context.cwd, secretFile), this.environment.notify);
  }
}

class ConsoleSetup extends ConsoleSecretCommand {
  static override paths = [['console', 'setup']];
  static override usage = Command.Usage({
    category,
    description: "Propose a new signing key for the management cluster's console, with its forge account",
    details: 'The gate gets the public key. Running it again replaces the key, which signs everybody out.',
    examples: [
      ['With a Secret in the fleet', '$0 console setup --forge-login butler-console --token-file token.txt'],
      ['Under Argo CD', '$0 console setup --forge-login butler-console --token-file - --secret-file /tmp/console.yaml'],
    ],
  });
  forgeLogin = Option.String('--forge-login', { description: "The console's own account on the forge" });
  tokenFile = Option.String('--token-file', {
    description: "A file with that account's token, or - for standard input",
  });
  repositoryUrl = Option.String('--repository-url', {
    description: "The https:// URL that it clones from. Default: this checkout's remote",
  });
  keepKeys = Option.Boolean('--keep-keys', false, { description: 'Let proposals that earlier keys signed stay valid' });
  kubeconfigs = Option.Boolean('--admin-kubeconfigs', {
    description: 'Let it sign admin kubeconfigs, for operators to download. --no-admin-kubeconfigs takes that away',
  });

  protected async operation(): Promise<Operation> {
    const repositoryUrl =
      this.repositoryUrl ?? withoutCredentials((await (await this.workspace().repository()).remoteUrl()) ?? '');
    if (!httpUrl.safeParse(repositoryUrl).success || !repositoryUrl.startsWith('https://'))
      throw new UsageMistake(
        'the console clones over HTTPS: pass --repository-url https://HOST/PATH, with no password',
      );
    const token =
      this.tokenFile === undefined ? undefined : (await this.readLine('--token-file', this.tokenFile)).trim();
    if (token !== undefined && !/^[!-~]+$/.test(token))
      throw new UsageMistake('--token-file must hold the token alone');
    const { forgeLogin, keepKeys: keepsKeys, kubeconfigs: readsKubeconfigs } = this;
    return setUpConsole({ repositoryUrl, forgeLogin, token, keepsKeys, readsKubeconfigs }, this.store());
  }
}

class UserPassword extends ConsoleSecretCommand {
  static override paths = [['user', 'password']];
  static override usage = Command.Usage({
    category: 'Users',
    description: 'Propose a password that a user signs in to the console with, instead of an identity provider',
    details: 'Only its hash is stored, in a Secret. A new password ends their sessions.',
    examples: [
      ['Asks for it', '$0 user password dev@example.com'],
      ['From a file', '$0 user password dev@example.com --password-file password.txt'],
    ],
  });
  name = Option.String({ name: 'user' });
  passwordFile = Option.String('--password-file', { description: 'A file with the password, or - for standard input' });

  protected async operation(): Promise<Operation> {
    const store = this.store();
    const password = await (this.passwordFile
      ? this.readLine('--password-file', this.passwordFile)
      : askNewPassword(this.context));
    return setPassword(this.name, await hashPassword(password), store);
  }
}

export const commands = [ConsoleSetup, UserPassword];
