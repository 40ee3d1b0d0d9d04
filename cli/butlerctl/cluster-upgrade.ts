import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { namespaceOption, selectorOf } from '../options.js';

export class ClusterUpgrade extends ChangeCommand {
  static override paths = [['cluster', 'upgrade']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose a newer Kubernetes version for the control plane and every pool',
    details: 'It moves at most one minor version, never down, and needs an image for the new version.',
    examples: [['To the next minor', '$0 cluster upgrade shop --version v1.35.0']],
  });
  name = Option.String();
  namespace = namespaceOption();
  version = Option.String('--version,--k8s-version,--kubernetes-version', {
    required: true,
    description: 'The new version',
  });
  image = Option.String('--image', {
    description: "The image for all its machines. Default: the provider's for that version",
  });

  protected async operation(): Promise<Operation> {
    const [{ upgradeCluster }, { version }, { fromFlags }] = await Promise.all([
      import('../../gitops/operations/upgrade.js'),
      import('../../crds/fields.js'),
      import('../flags.js'),
    ]);
    return upgradeCluster(selectorOf(this), fromFlags(version, [['--version', '', this.version]]), this.image);
  }
}
