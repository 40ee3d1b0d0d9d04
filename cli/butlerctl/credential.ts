import { Command, Option } from 'clipanion';
import { execCredential, freshLogin } from '../../management/sign-in/logins.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { isContextName } from '../input/options.js';

/** The credential plugin that our kubeconfigs name. */
class Credential extends ButlerCommand {
  static override paths = [['credential']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Print a context's token for kubectl, renewed if need be. Butler's kubeconfigs run this",
    examples: [['As kubectl does', '$0 credential prod']],
  });
  override format = formatOption();
  name = Option.String({ name: 'context', validator: isContextName });

  protected async run(): Promise<void> {
    const credential = execCredential(await freshLogin(this.context.env, this.name));
    this.printer.result(credential, () => JSON.stringify(credential));
  }
}

export const commands = [Credential];
