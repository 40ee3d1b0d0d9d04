import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { namespaceOption, selectorOf } from '../options.js';

export class ClusterUpdateTemplates extends ChangeCommand {
  static override paths = [['cluster', 'update-templates']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: "Propose Butler's own templates for the pools that keep older ones",
    details: 'That replaces their machines. `cluster get` says which pools are behind, and what they lack.',
    examples: [
      ['Every pool, and the control plane', '$0 cluster update-templates shop'],
      ['One pool', '$0 cluster update-templates shop --pool default'],
    ],
  });
  name = Option.String();
  namespace = namespaceOption();
  pool = Option.String('--pool', { description: 'Only this pool, or control-plane. Default: all that are behind' });

  protected async operation(): Promise<Operation> {
    const { updateTemplates } = await import('../../gitops/operations/kept-templates.js');
    return updateTemplates(selectorOf(this), this.pool);
  }
}
