import { isDeepStrictEqual } from 'node:util';
import { spanOf, subtract, totalOf } from '../../apps/addresses/spans.js';
import type { FleetCluster } from '../../apps/fleet.js';
import { isTombstone, largestSize, machineGroups } from '../../constructs/model/cluster.js';
import { NODE_ADDRESSES, nodeRangesOf } from '../../constructs/model/node-addresses.js';
import { keepsEndpoint, STATE_ENDPOINT } from '../../constructs/control-planes/standalone.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { formatRange } from '../../lib/units.js';
import { fileDiagnostic, hasErrors, type Diagnostic } from '../diagnostic.js';
import { RENDERED_FOLDER } from '../layout.js';
import { clusterPairs, unknownClusters, type ChangeUnderReview, type Rule } from './rule.js';

export const IMMUTABLE_FIELDS = [
  ...['providerConfigRef.name', 'bootstrap', 'networking.podCIDR', 'networking.serviceCIDR'],
  ...['type', 'address', 'dataStoreRef.name', 'exposure.mode', 'exposure.hostname'].map(
    (field) => `controlPlane.${field}`,
  ),
];
const UNSTATED: Record<string, string> = {
  'controlPlane.dataStoreRef.name': 'default',
  'controlPlane.exposure.mode': 'LoadBalancer',
};

/** Fields that upstream webhooks hold fixed. Only a patch can reach those that the intent's own fields do not cover. */
const OF_RENDERED_KINDS: Record<string, readonly string[]> = {
  Cluster: ['clusterNetwork', 'controlPlaneRef', 'infrastructureRef'],
  MachineDeployment: ['clusterName', 'selector'],
  MachineHealthCheck: ['clusterName'],
  StewardControlPlane: ['dataStoreSchema', 'dataStoreUsername', 'network.loadBalancerConfig.loadBalancerClass'],
  KubeadmControlPlane: [
    'controlPlaneEndpoint',
    'certificatesDir',
    'caCertificateValidityPeriodDays',
    'etcd.external',
  ].map((field) => `kubeadmConfigSpec.clusterConfiguration.${field}`),
  KubevirtCluster: ['controlPlaneServiceTemplate.metadata.namespace'],
  AWSCluster: ['region', 'network.vpc.id', 'controlPlaneLoadBalancer.scheme', 'controlPlaneLoadBalancer.name'],
  AzureCluster: ['location', 'resourceGroup', 'subscriptionID', 'azureEnvironment'],
  GCPCluster: ['project', 'region', 'credentialsRef', 'loadBalancer'],
};

const START_AGAIN = 'put the old value back; for the new one, create another cluster and move the workloads';

/** Says how a dotted field of two specs differs, if it does. */
export function changeOf(field: string, before: unknown, after: unknown): string | undefined {
  const [was, now] = [before, after].map((spec) => getAt(spec, field.split('.')) ?? UNSTATED[field]);
  const show = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? 'nothing'));
  return isDeepStrictEqual(was, now) ? undefined : `cannot change from ${show(was)} to ${show(now)}`;
}

function* intentChanges(
  { after: loaded }: ChangeUnderReview,
  before: FleetCluster,
  after: FleetCluster,
): Generator<Diagnostic> {
  const name = qualifiedName(after.cluster.metadata);
  const [was, now] = [before.cluster.spec.imported, after.cluster.spec.imported];
  const isRenamed = ({ name }: { name: string }): boolean =>
    before.cluster.spec.machinePools.some((pool) => pool.name === name) &&
    getAt(was, ['pools', name, 'name']) !== getAt(now, ['pools', name, 'name']);
  if (!was !== !now || after.cluster.spec.machinePools.some(isRenamed)) {
    const message = `the objects of cluster ${name} cannot change their names, so spec.imported must keep those that it has`;
    yield loaded.diagnose(after.source, { path: ['spec', 'imported'], message, help: 'put it back as it was' });
  }
  // Until Butler builds machines for an imported cluster, its provider is only a plan.
  const isUnused = !!was && machineGroups(before.cluster).length === 0;
  for (const field of IMMUTABLE_FIELDS.filter((each) => !isUnused || each !== 'providerConfigRef.name')) {
    const change = changeOf(field, before.cluster.spec, after.cluster.spec);
    const path = ['spec', ...field.split('.')];
    const isFirstAddress =
      field === 'controlPlane.address' && keepsEndpoint(before.cluster) && !getAt(before.cluster, path);
    const message = `spec.${field} of cluster ${name} is immutable: it ${change}`;
    const help = isFirstAddress ? STATE_ENDPOINT : START_AGAIN;
    if (change) yield loaded.diagnose(after.source, { path, message, help });
  }
  const { provider } = after.cluster;
  if (provider.metadata.name !== before.cluster.provider.metadata.name) return;
  const settings = infrastructureOf(provider).immutableSettings.map((field) => `${provider.spec.type}.${field}`);
  for (const field of provider.spec.type === before.cluster.provider.spec.type ? settings : ['type']) {
    const change = changeOf(field, before.cluster.provider.spec, provider.spec);
    const message = `spec.${field} is immutable while clusters use it: it ${change}`;
    const help = 'put the old value back, and add another ProviderConfig for new clusters';
    if (change) yield loaded.diagnose(provider, { path: ['spec', ...field.split('.')], message, help });
  }
}

/** What the range gives up would be free for other clusters, while the machines go on using it. */
function* movedNodeAddresses(
  { after: loaded }: ChangeUnderReview,
  before: FleetCluster,
  after: FleetCluster,
): Generator<Diagnostic> {
  const [was, now] = [nodeRangesOf(before.cluster), nodeRangesOf(after.cluster)];
  const lost = totalOf(subtract(was.map(spanOf), now.map(spanOf)));
  if (now.length === 0 || lost === 0) return;
  const groups = machineGroups(before.cluster).map(({ group }) => group);
  if (groups.every((group) => largestSize(group) === 0)) return;
  const fewestMachines = groups.reduce((sum, group) => sum + (group.autoscaling?.min ?? largestSize(group)), 0);
  if (totalOf(was.map(spanOf)) - lost >= Math.max(1, fewestMachines)) return;
  const [from, to] = [was, now].map((ranges) => ranges.map(formatRange).join(' with '));
  yield loaded.diagnose(after.source, {
    path: NODE_ADDRESSES,
    message: `the machines of cluster ${qualifiedName(after.cluster.metadata)} keep their addresses in ${from}, so that range cannot move to ${to}`,
    help: 'keep it, and put the new range in networking.extraNodeAddresses; remove machines before narrowing one',
  });
}

function* renderedChanges({ after: loaded, diff }: ChangeUnderReview, { source }: FleetCluster): Generator<Diagnostic> {
  for (const { before, after } of diff.clusters.get(qualifiedName(source.metadata))?.().pairs() ?? []) {
    if (!before || !after) continue;
    const endpoint = after.kind.endsWith('Cluster') ? ['controlPlaneEndpoint'] : [];
    for (const field of [...(OF_RENDERED_KINDS[after.kind] ?? []), ...endpoint]) {
      const change = changeOf(field, before.spec, after.spec);
      const message = `spec.${field} of ${after.kind} ${after.metadata.name} is immutable: it ${change}`;
      if (change) yield loaded.diagnose(source, { path: ['spec', 'patches'], message, help: START_AGAIN });
    }
  }
}

export const immutableRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after || isTombstone(before.cluster) || !change.diff.clusters.has(name)) continue;
    const found = [...intentChanges(change, before, after), ...movedNodeAddresses(change, before, after)];
    yield* found.length > 0 ? found : renderedChanges(change, after);
  }
};

/** No rule can compare such a cluster with what it was, so none may pass it. */
export const unknownClusterRule: Rule = function* ({ before, diff }) {
  for (const name of hasErrors(before.diagnostics) ? unknownClusters(before, diff) : []) {
    yield fileDiagnostic(
      `${RENDERED_FOLDER}/clusters/${name}`,
      `the base's faults hide what cluster ${name} is now, so a change to it cannot be judged`,
      'first put back what the base has lost, such as its ProviderConfig, and leave the cluster as it is',
    );
  }
};
