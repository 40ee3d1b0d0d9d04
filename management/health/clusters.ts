import { stateOf, TENANT_CLUSTER } from '../../kube/live/cluster-state.js';
import { conditionOf, oneLine } from '../../kube/conditions.js';
import type { LiveTenantCluster } from '../../kube/observed.js';
import { qualifiedName } from '../../crds/kinds.js';
import { listServed } from '../../kube/list-served.js';
import { underWay, type Check, type Patient } from './check.js';
import { failed, ok, warning, type Finding } from './finding.js';

const watch = (cluster: string): string => `follow it with \`butlerctl cluster watch ${cluster}\``;

function clusterFinding(patient: Patient, cluster: LiveTenantCluster, mergedSpec?: object): Finding {
  const { metadata, status } = cluster;
  const subject = qualifiedName(metadata);
  const { phase, reason, stuck, message, isReady, isCurrent } = stateOf(cluster, mergedSpec);
  const said = oneLine(
    [phase ?? 'no controller has reported on it', stuck?.message ?? message].filter(Boolean).join(': '),
  );
  const look = `run \`butlerctl cluster diagnose ${subject}\``;
  if (conditionOf(status, 'Deleted')?.status === 'True')
    return ok(subject, 'deleted; `butleradm sweep` removes its tombstone');
  if (!mergedSpec) return warning(subject, `it is not in Git. ${said}`, `run \`butlerctl cluster adopt ${subject}\``);
  if (isReady) return ok(subject, phase ?? 'Ready');
  if (reason === 'Paused') {
    // A restore, or somebody's hand, can pause a Cluster that Git does not.
    const unpause = cluster.spec.paused
      ? `butlerctl cluster resume ${subject}`
      : `kubectl patch cluster ${metadata.name} -n ${metadata.namespace} --type merge -p '{"spec":{"paused":null}}'`;
    return warning(
      subject,
      'it is paused, so its machines are neither changed nor repaired',
      `once that is safe, run \`${unpause}\``,
    );
  }
  const ready = conditionOf(status, 'Ready');
  if (ready?.status === 'True' && !isCurrent)
    return warning(subject, 'a merged change has not reached it yet', watch(subject));
  // Running without being ready means that something which worked has stopped.
  if (phase === 'Failed' || phase === 'Running') return failed(subject, said, look);
  const since = (conditionOf(status, 'Reconciling') ?? ready)?.lastTransitionTime ?? metadata.creationTimestamp;
  return underWay(patient, since, subject, said, look);
}

export const clustersCheck: Check = {
  area: 'clusters',
  noun: 'clusters',
  async run(patient) {
    const merged = new Map(
      patient.fleet.clusters.map(({ cluster }) => [qualifiedName(cluster.metadata), cluster.spec]),
    );
    const live = await listServed<LiveTenantCluster>(patient.client, TENANT_CLUSTER);
    const present = new Set(live.map(({ metadata }) => qualifiedName(metadata)));
    const absent = [...merged.keys()].filter((name) => !present.has(name));
    return [
      ...live.map((each) => clusterFinding(patient, each, merged.get(qualifiedName(each.metadata)))),
      ...absent.map((name) => warning(name, 'it is merged, but not in the cluster yet', watch(name))),
    ];
  },
};
