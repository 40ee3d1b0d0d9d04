import { compareText } from '../../lib/data.js';
import { MACHINE, MACHINE_DEPLOYMENT, type KubeClient, type LiveObject, type ObjectName } from '../index.js';
import { conditionOf, oneLine, type WithConditions } from '../conditions.js';
import { DEPLOYMENT_LABEL, poolOfMachine, TOPOLOGY_POOL_LABEL, type MachineState } from '../observed.js';
import { CLUSTER_LABEL } from '../../crds/labels.js';
import { FORBIDDEN, tryList } from './reads.js';

type Machine = LiveObject<
  { version?: string; providerID?: string },
  WithConditions & { phase?: string; nodeRef?: { name: string }; addresses?: { type: string; address: string }[] }
>;

/** Cluster API's Machines, which unlike Nodes exist from the start and need no rights in the tenant. */
export async function machinesOf(client: KubeClient, { namespace, name }: ObjectName): Promise<MachineState[]> {
  const labelSelector = `cluster.x-k8s.io/cluster-name=${name}`;
  const { items } = await client.list<Machine>(MACHINE, { namespace, labelSelector });
  const found = await tryList(client, MACHINE_DEPLOYMENT, namespace, `${CLUSTER_LABEL}=${name}`);
  const machines = items.map((machine): MachineState => {
    const { metadata, spec, status } = machine;
    const { labels = {} } = metadata;
    const ready = conditionOf(status, 'Ready');
    return {
      name: metadata.name,
      pool:
        poolOfMachine(machine, found === FORBIDDEN ? [] : found) ??
        labels[TOPOLOGY_POOL_LABEL] ??
        labels[DEPLOYMENT_LABEL]?.replace(`${name}-`, ''),
      phase: status?.phase,
      isReady: ready?.status === 'True',
      message: oneLine(ready?.message ?? '') || undefined,
      version: spec?.version,
      providerID: spec?.providerID,
      node: status?.nodeRef?.name,
      address: status?.addresses?.find(({ type }) => type.endsWith('IP'))?.address,
      createdAt: metadata.creationTimestamp,
    };
  });
  return machines.sort((a, b) => compareText(`${a.pool} ${a.name}`, `${b.pool} ${b.name}`));
}
