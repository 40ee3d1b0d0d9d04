import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { tenantCredential } from '../../management/sign-in/certificates.js';
import { execCredential, freshLogin } from '../../management/sign-in/logins.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { isContextName } from '../input/options.js';

/** The credential plugin that our kubeconfigs name. */
class Credential extends ButlerCommand {
  static override paths = [['credential']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Print a credential for kubectl, renewed if need be. Butler's kubeconfigs run this",
    examples: [
      ['A certificate for one cluster', '$0 credential prod --cluster web/shop'],
      ['Your token, for the management cluster alone', '$0 credential prod --management'],
    ],
  });
  override format = formatOption();
  name = Option.String({ name: 'context', validator: isContextName });
  cluster = Option.String('--cluster', {
    description: 'The tenant cluster, as NAMESPACE/NAME',
    validator: t.cascade(t.isString(), [t.matchesRegExp(/^[a-z0-9-]+\/[a-z0-9-]+$/)]),
  });
  management = Option.Boolean('--management', false, { description: 'The management cluster' });

  protected async run(): Promise<void> {
    const { name, cluster, management } = this;
    if (cluster && management) throw new UsageMistake('give either --cluster or --management');
    // Release 0.1.0 wrote the same command for tenants as for the management cluster.
    if (!cluster && !management) {
      throw new ButlerError(
        'this kubeconfig does not say which cluster it is for, and your token must not go to a tenant',
        `get it again: \`butlerctl cluster kubeconfig NAME --merge\` for a tenant, or \`butlerctl login --name ${name}\` for the management cluster`,
      );
    }
    const { env } = this.context;
    const credential = cluster
      ? await tenantCredential(env, name, cluster)
      : execCredential(await freshLogin(env, name));
    this.printer.withKeys().result(credential, () => JSON.stringify(credential));
  }
}

export const commands = [Credential];
