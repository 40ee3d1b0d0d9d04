import { Command, Option } from 'clipanion';
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { namespaceOption, selectorOf } from '../options.js';

export class ClusterAdopt extends ChangeCommand {
  static override paths = [['cluster', 'adopt']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose a TenantCluster that was applied by hand, with its addons and grants',
    examples: [['See the plan first', '$0 cluster adopt shop -n web --dry-run']],
  });
  name = Option.String();
  namespace = namespaceOption();

  protected async operation(): Promise<Operation> {
    const [
      fleet,
      { adoptCluster },
      { explainingKubeErrors, locateCluster },
      { butlerType, CAPI_CLUSTER },
      { FORBIDDEN, tryGet },
    ] = await Promise.all([
      this.mergedFleet(),
      import('../../gitops/operations/adopt-cluster.js'),
      import('../../management/live/locate.js'),
      import('../../kube/index.js'),
      import('../../kube/live/reads.js'),
    ]);
    const { client } = await this.managementCluster(fleet);
    return explainingKubeErrors(async () => {
      const place = await locateCluster(client, fleet, selectorOf(this));
      const { name, namespace } = place;
      const [cluster, machines, ...lists] = await Promise.all([
        client.get<LooseManifest>(butlerType('TenantCluster'), place),
        tryGet(client, CAPI_CLUSTER, place),
        client.list<LooseManifest>(butlerType('TenantAddon'), { namespace }),
        client.list<LooseManifest>(butlerType('ClusterAccess'), { namespace }),
      ]);
      if (!cluster)
        throw new ButlerError(`cluster ${namespace}/${name} is in Git already`, 'there is nothing to adopt');
      if (machines && machines !== FORBIDDEN && !fleet.resources.get('TenantCluster', name, namespace)) {
        this.printer.notice(
          `warning: a Cluster API Cluster ${namespace}/${name} exists. The plan counts its machines as new, ` +
            'but merging takes it over, and replaces the machines whose templates differ.',
        );
      }
      const parts = lists
        .flatMap(({ items }) => items)
        .filter((each) => getAt(each, ['spec', 'clusterRef', 'name']) === name);
      return adoptCluster({ cluster, parts });
    });
  }
}
