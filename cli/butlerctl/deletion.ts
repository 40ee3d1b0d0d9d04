import { Command, Option, type CommandClass } from 'clipanion';
import { ButlerError } from '../../lib/errors.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { UsageMistake, type Context } from '../command.js';
import { ask } from '../ask.js';
import { namespaceOption, selectorOf } from '../options.js';

const category = 'Clusters';

class ClusterDelete extends ChangeCommand {
  static override paths = [
    ['cluster', 'delete'],
    ['cluster', 'destroy'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'Propose destroying a cluster, with its machines and their data',
    details: 'Merging it is final. The name and addresses stay reserved until `butleradm sweep` removes the tombstone.',
    examples: [
      ['Asks for the name again', '$0 cluster delete shop'],
      ['In a script', '$0 cluster delete shop -n web --yes'],
    ],
  });
  name = Option.String();
  namespace = namespaceOption();
  yes = Option.Boolean('-y,--yes,--force', false, { description: 'Do not ask. It lifts no protection' });

  protected async operation(): Promise<Operation> {
    const { stdin } = this.context;
    const asks = !this.yes && !this.dryRun;
    if (asks && !('isTTY' in stdin && stdin.isTTY))
      throw new UsageMistake('there is no terminal to confirm on: pass --yes, or see the plan with --dry-run');
    const [{ deleteCluster }, { findCluster }] = await Promise.all([
      import('../../gitops/operations/delete-cluster.js'),
      import('../../gitops/operations/find.js'),
    ]);
    const selector = selectorOf(this);
    return async (context) => {
      const summary = await deleteCluster(selector)(context);
      const { metadata, spec } = findCluster(context, selector).cluster;
      // A protected cluster is refused whatever the answer.
      if (asks && spec.state !== 'Deleted' && !spec.deletionProtection) await this.confirm(metadata);
      return summary;
    };
  }

  private async confirm({ namespace, name }: { namespace: string; name: string }): Promise<void> {
    this.printer.notice(`Once merged, this destroys cluster ${namespace}/${name}, with all data on its machines.`);
    const answer = await ask('Type its name to go on: ', this.context);
    if (answer === name || answer === `${namespace}/${name}`) return;
    throw new ButlerError(`the answer was not ${name}, so nothing was changed`, 'run it again, or pass --yes');
  }
}

abstract class ProtectionCommand extends ChangeCommand {
  name = Option.String();
  namespace = namespaceOption();
  protected abstract readonly isProtected: boolean;

  protected async operation(): Promise<Operation> {
    const { setProtection } = await import('../../gitops/operations/delete-cluster.js');
    return setProtection(selectorOf(this), this.isProtected);
  }
}

class ClusterProtect extends ProtectionCommand {
  static override paths = [['cluster', 'protect']];
  static override usage = Command.Usage({
    category,
    description: 'Propose protecting a cluster from deletion',
    details: 'It can still be scaled, upgraded and edited.',
    examples: [['Protect one', '$0 cluster protect shop']],
  });
  protected readonly isProtected = true;
}

class ClusterUnprotect extends ProtectionCommand {
  static override paths = [['cluster', 'unprotect']];
  static override usage = Command.Usage({
    category,
    description: "Propose lifting a cluster's protection from deletion",
    details: 'This must be merged before the cluster can be deleted.',
    examples: [['Before deleting it', '$0 cluster unprotect shop']],
  });
  protected readonly isProtected = false;
}

export const deletionCommands: CommandClass<Context>[] = [ClusterDelete, ClusterProtect, ClusterUnprotect];
