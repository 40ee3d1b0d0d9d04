// Deletes the Machines that `spec.replacements` names, one at a time. Cluster API drains each, and makes another.
import { FEWEST_TO_LOSE_ONE } from '../../crds/control-plane.js';
import { conditionOf, ignoring, MACHINE, type KubeClient } from '../../kube/index.js';
import { CONTROL_PLANE_LABEL, poolOfMachine, type LiveMachine, type ObservedCluster } from '../../kube/observed.js';
import { getAt } from '../../lib/data.js';

type Wanted = NonNullable<ObservedCluster['tenantCluster']['spec']['replacements']>[string];

/** A restore makes every Machine anew, so none is old enough after one. */
export const dueMachines = ({ tenantCluster, machines = [], machineDeployments }: ObservedCluster): LiveMachine[] =>
  machines.filter((machine) => {
    const wanted = getAt(tenantCluster.spec.replacements, [machine.metadata.name]) as Wanted | undefined;
    return (
      !!wanted &&
      Date.parse(machine.metadata.creationTimestamp ?? '') < Date.parse(wanted.createdBefore) &&
      poolOfMachine(machine, machineDeployments) === wanted.pool
    );
  });

const isOfControlPlane = ({ metadata }: LiveMachine): boolean => CONTROL_PLANE_LABEL in (metadata.labels ?? {});

/** Why a Machine that is due must wait. */
export function whyNotYet(machine: LiveMachine, observed: ObservedCluster): string | undefined {
  const { machines = [] } = observed;
  const due = dueMachines(observed);
  const leaving = due.find(({ metadata }) => metadata.deletionTimestamp);
  if (leaving) return `${leaving.metadata.name} is being drained and deleted`;
  if (!isOfControlPlane(machine)) return undefined;
  const sound = machines.filter(
    (each) =>
      each !== machine &&
      isOfControlPlane(each) &&
      !each.metadata.deletionTimestamp &&
      conditionOf(each.status, 'Ready')?.status === 'True',
  );
  const needed = Math.max(FEWEST_TO_LOSE_ONE, observed.controlPlane?.spec?.replicas ?? 0) - 1;
  return sound.length < needed
    ? `etcd needs ${needed} other machines to be ready first, and has ${sound.length}`
    : undefined;
}

export async function replaceNext(client: KubeClient, observed: ObservedCluster, signal: AbortSignal): Promise<void> {
  const { tenantCluster, cluster } = observed;
  if (tenantCluster.spec.paused || tenantCluster.spec.state === 'Deleted' || !cluster || cluster.spec?.paused) return;
  const next = dueMachines(observed).find((each) => !whyNotYet(each, observed));
  if (next) await client.delete(MACHINE, next.metadata, { uid: next.metadata.uid, signal }).catch(ignoring('Conflict'));
}
