import { Option } from 'clipanion';
import { deleteSecret } from '../../gitops/secrets/delete.js';
import { secretsOf } from '../../gitops/secrets/inventory.js';
import type { SecretTarget } from '../../gitops/secrets/target.js';
import { UsageMistake } from '../../lib/errors.js';
import { nameArgument } from '../base/resource-commands.js';
import { entryFlags, SECRET_COLUMNS, secrets, setSecretFrom } from '../base/secret-command.js';

const namespaceOption = (): string | undefined =>
  Option.String('-n,--namespace', { description: "The Secret's namespace. Default: butler-system" });

function targetOf({
  name,
  namespace,
  provider,
}: {
  name?: string;
  namespace?: string;
  provider?: string;
}): SecretTarget {
  if (provider && !name && !namespace) return { provider };
  if (name && !provider) return { name, namespace };
  throw new UsageMistake("give either the Secret's name and namespace, or --provider");
}

export const commands = [
  secrets.change('set', {
    description: "Propose a Secret, encrypted to the platform's age key",
    details: 'The entries given replace all that the Secret had.',
    examples: [
      ["A provider's credentials", '$0 secret set --provider lab --from-file kubeconfig=harvester.yaml'],
      ['Any other, from standard input', '$0 secret set backup-login --from-file password=-'],
    ],
    flags: () => ({
      ...entryFlags(),
      name: Option.String({ required: false }),
      namespace: namespaceOption(),
      provider: Option.String('--provider', {
        description: 'Instead of a name: the ProviderConfig whose Secret this is',
      }),
    }),
    operation: (flags) => setSecretFrom(flags, targetOf(flags)),
  }),
  secrets.list({
    description: "List the platform's Secrets, without their values",
    examples: [['With what uses each', '$0 secret list']],
    items: ({ fleet }) => secretsOf(fleet).filter(({ team }) => !team),
    columns: SECRET_COLUMNS,
    whenEmpty: 'No Secrets. Propose one with `butleradm secret set`.',
  }),
  secrets.change('delete', {
    description: 'Propose removing a Secret of the platform that nothing refers to',
    examples: [['Remove one', '$0 secret delete backup-login']],
    flags: () => ({ ...nameArgument(), namespace: namespaceOption() }),
    operation: ({ name, namespace }) => deleteSecret({ name, namespace }),
  }),
];
