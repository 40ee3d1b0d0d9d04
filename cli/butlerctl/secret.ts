import { deleteSecret } from '../../gitops/secrets/delete.js';
import { secretsOf } from '../../gitops/secrets/inventory.js';
import type { SecretTarget } from '../../gitops/secrets/target.js';
import { nameArgument } from '../base/resource-commands.js';
import { entryFlags, requireTeam, SECRET_COLUMNS, secrets, setSecretFrom, teamOption } from '../base/secret-command.js';
import type { Context } from '../context.js';
import { allNamespacesOption, namespaceOf } from '../input/options.js';

const targetOf = (command: { name: string; namespace?: string; context: Context }): SecretTarget => ({
  team: requireTeam(command),
  name: command.name,
});

export const commands = [
  secrets.change('set', {
    description: "Propose a Secret, encrypted to the team's age key",
    details:
      'Values are kept byte for byte, a final line break too. The entries given replace all that the Secret had.',
    examples: [
      ['Helm values for an addon', '$0 secret set shop-db --team payments --from-file values.yaml'],
      ['From standard input', '$0 secret set registry --team payments --from-env-file -'],
    ],
    flags: () => ({ ...entryFlags(), ...nameArgument(), namespace: teamOption() }),
    operation: (flags) => setSecretFrom(flags, targetOf(flags)),
  }),
  secrets.list({
    description: "List teams' Secrets, without their values",
    examples: [["One team's", '$0 secret list --team payments']],
    flags: () => ({ namespace: teamOption(), allNamespaces: allNamespacesOption() }),
    items: ({ fleet }, flags) => secretsOf(fleet).filter(({ team }) => team && team === (namespaceOf(flags) ?? team)),
    columns: SECRET_COLUMNS,
    whenEmpty: 'No Secrets. Propose one with `butlerctl secret set`.',
  }),
  secrets.change('delete', {
    description: "Propose removing a team's Secret that nothing refers to",
    examples: [['Remove one', '$0 secret delete shop-db --team payments']],
    flags: () => ({ ...nameArgument(), namespace: teamOption() }),
    operation: (flags) => deleteSecret(targetOf(flags)),
  }),
];
