import { strandsLoadBalancer } from '../../apps/addons/load-balancers.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { getAt, groupBy } from '../../lib/data.js';
import { clusterOf, identityOf, qualifiedName, CLUSTER_PART_KINDS, type Resource } from '../../crds/kinds.js';
import { EXPIRED_AT } from '../gate/deletion.js';
import { isGenerated } from '../intent/load.js';
import { currentCondition, TENANT_CLUSTERS, type LiveResource, type Reach } from './live-objects.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { count } from '../../lib/text.js';

export const SWEEP_PURPOSES = ['expired-clusters', 'expired-grants', 'tombstones'] as const;
export type SweepPurpose = (typeof SWEEP_PURPOSES)[number];

export interface SweepOptions {
  readonly now: Date;
  readonly reach: Reach;
  /** Hears of each thing that is due, or may be, and is left alone. */
  readonly skip: (resource: Resource, reason: string) => void;
}

const hasExpired = ({ spec }: { spec: { expiresAt?: string } }, now: Date): boolean =>
  !!spec.expiresAt && Date.parse(spec.expiresAt) <= now.getTime();

const GENERATED = 'it has expired, but a TypeScript app defines it, so edit it there';

function summaryOf(purpose: SweepPurpose, verb: string, noun: string, swept: readonly Resource[]): Summary {
  const [only] = swept.length === 1 ? swept : [];
  const what = only ? `${noun} ${qualifiedName(only.metadata)}` : count(swept.length, noun);
  return { title: `${verb} ${what}`, topic: ['sweep', purpose] };
}

/** Those that nothing holds back. */
function unless<T extends Resource>(
  due: readonly T[],
  obstacleOf: (resource: T) => string | undefined,
  { skip }: SweepOptions,
): T[] {
  return due.filter((resource) => {
    const obstacle = obstacleOf(resource);
    if (obstacle) skip(resource, obstacle);
    return !obstacle;
  });
}

function expiredClusters(context: OperationContext, options: SweepOptions): Summary {
  const { fleet, draft } = context;
  const due = fleet.resources
    .all('TenantCluster')
    .filter((each) => !isTombstone(each) && hasExpired(each, options.now));
  const obstacleOf = (cluster: Resource<'TenantCluster'>): string | undefined => {
    if (cluster.spec.deletionProtection) return 'it has expired, but is protected from deletion';
    if (cluster.spec.paused) return 'it has expired, but is paused';
    return isGenerated(context, cluster) ? GENERATED : undefined;
  };
  const swept = unless(due, obstacleOf, options);
  const withLoadBalancer = new Set(fleet.clusters.filter(strandsLoadBalancer).map(({ source }) => source));
  for (const cluster of swept) {
    if (withLoadBalancer.has(cluster)) {
      draft.set(cluster, ['spec', 'addons', 'ingress'], { enabled: false });
      options.skip(cluster, 'it has expired, but its load balancer must go first: the next sweep deletes it');
      continue;
    }
    draft.set(cluster, ['spec', 'state'], 'Deleted');
    draft.set(cluster, ['metadata', 'annotations', EXPIRED_AT], cluster.spec.expiresAt);
  }
  const verb = swept.some((cluster) => withLoadBalancer.has(cluster)) ? 'Take down' : 'Delete';
  return summaryOf('expired-clusters', verb, 'expired cluster', swept);
}

function expiredGrants(context: OperationContext, options: SweepOptions): Summary {
  const { resources } = context.fleet;
  const due = resources.all('ClusterAccess').filter((grant) => {
    const cluster = resources.get('TenantCluster', grant.spec.clusterRef.name, grant.metadata.namespace);
    // A tombstone's grants go with it.
    return hasExpired(grant, options.now) && !(cluster && isTombstone(cluster));
  });
  const swept = unless(due, (grant) => (isGenerated(context, grant) ? GENERATED : undefined), options);
  for (const grant of swept) context.draft.remove(grant);
  return summaryOf('expired-grants', 'Remove', 'expired grant', swept);
}

/** A missing TenantCluster proves nothing: its Cluster may be there all the same. */
function whyNotGone(live: LiveResource | undefined): string | undefined {
  if (!live) return 'the management cluster has no such TenantCluster to confirm that it is gone';
  if (getAt(live.spec, ['state']) !== 'Deleted') return 'the engine has not applied its tombstone yet';
  return currentCondition(live, 'Deleted')?.status === 'True' ? undefined : 'it is still being deleted';
}

async function tombstones(context: OperationContext, options: SweepOptions): Promise<Summary> {
  const { fleet, draft } = context;
  const due = fleet.resources.all('TenantCluster').filter(isTombstone);
  const list = due.length > 0 ? await options.reach(fleet) : undefined;
  const live = await list?.(TENANT_CLUSTERS);
  const parts = groupBy(
    CLUSTER_PART_KINDS.flatMap((kind) => fleet.resources.all(kind)),
    clusterOf,
  );
  const withParts = (cluster: Resource): Resource[] => [cluster, ...(parts.get(clusterOf(cluster)) ?? [])];
  const obstacleOf = (cluster: Resource): string | undefined => {
    if (!live) return 'only the management cluster can confirm that it is gone';
    const generated = withParts(cluster).find((each) => isGenerated(context, each));
    return (
      whyNotGone(live.get(qualifiedName(cluster.metadata))) ??
      (generated && `it is gone, but a TypeScript app defines ${identityOf(generated)}, so remove that there`)
    );
  };
  const swept = unless(due, obstacleOf, options);
  for (const resource of swept.flatMap(withParts)) draft.remove(resource);
  return summaryOf('tombstones', 'Remove', 'tombstone', swept);
}

const SWEEPS = { 'expired-clusters': expiredClusters, 'expired-grants': expiredGrants, tombstones };

/** Each purpose is a proposal of its own, so that a routine one does not wait for the review of a destructive one. */
export const sweep =
  (purpose: SweepPurpose, options: SweepOptions): Operation =>
  (context) =>
    SWEEPS[purpose](context, options);
