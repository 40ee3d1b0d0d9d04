import { Command, Option, type CommandClass } from 'clipanion';
import type { SecretSummary } from '../../gitops/secrets/inventory.js';
import type { SecretTarget } from '../../gitops/secrets/target.js';
import { UsageMistake, type Context } from '../command.js';
import { allNamespacesOption, namespaceOf } from '../options.js';
import { SecretDeleteCommand, SecretListCommand, SecretSetCommand } from '../secret-command.js';

const category = 'Secrets';

const teamOption = (): string | undefined =>
  Option.String('-n,--namespace,--team', { description: 'The team. Default: your default team' });

function targetOf(command: { name: string; namespace?: string; context: Context }): SecretTarget {
  const team = namespaceOf(command);
  if (!team) throw new UsageMistake('name the team with --team');
  return { team, name: command.name };
}

class SecretSet extends SecretSetCommand {
  static override paths = [['secret', 'set']];
  static override usage = Command.Usage({
    category,
    description: "Propose a Secret, encrypted to the team's age key",
    details:
      'Values are kept byte for byte, a final line break too. The entries given replace all that the Secret had.',
    examples: [
      ['Helm values for an addon', '$0 secret set shop-db --team payments --from-file values.yaml'],
      ['From standard input', '$0 secret set registry --team payments --from-env-file -'],
    ],
  });
  name = Option.String();
  namespace = teamOption();

  protected target(): SecretTarget {
    return targetOf(this);
  }
}

class SecretDelete extends SecretDeleteCommand {
  static override paths = [['secret', 'delete']];
  static override usage = Command.Usage({
    category,
    description: "Propose removing a team's Secret that nothing refers to",
    examples: [['Remove one', '$0 secret delete shop-db --team payments']],
  });
  name = Option.String();
  namespace = teamOption();

  protected target(): SecretTarget {
    return targetOf(this);
  }
}

class SecretList extends SecretListCommand {
  static override paths = [
    ['secret', 'list'],
    ['secret', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: "List teams' Secrets, without their values",
    examples: [["One team's", '$0 secret list --team payments']],
  });
  namespace = teamOption();
  allNamespaces = allNamespacesOption();

  protected shows({ team }: SecretSummary): boolean {
    return !!team && team === (namespaceOf(this) ?? team);
  }
}

export const secretCommands: CommandClass<Context>[] = [SecretSet, SecretList, SecretDelete];
