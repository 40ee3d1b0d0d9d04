import { isBuilt, workersOf } from '../../constructs/model/cluster.js';
import type { InventoryEntry } from '../../gitops/inventory.js';
import { addonData } from '../../gitops/listings.js';
import { describeBehind } from '../../gitops/plan/behind.js';
import { originsOf } from '../../gitops/profile-use.js';
import { ABSENT_PHASES, type ClusterState } from '../../kube/live/cluster-state.js';
import type { Condition } from '../../kube/objects.js';
import { count } from '../../lib/text.js';
import { formatRange } from '../../lib/units.js';
import type { ClusterRow, KnownCluster } from '../../management/live/join.js';
import { describeStanding, originTable, profileCell } from './profiles.js';
import { details, table, tableOf, type Columns } from './table.js';
import { isWithdrawn, withdrawnImagesOf } from '../../apps/machine-images.js';
import { formatWindow } from '../../apps/rollouts/windows.js';
import { PAUSED } from '../../kube/observed.js';
import { formatSize } from '../../gitops/plan/plan.js';

const AGES = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

export function ageOf(time: string | undefined): string | undefined {
  if (!time) return undefined;
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const [unit, length] = AGES.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

const presentOf = ({ live }: ClusterRow): ClusterState | undefined => (live.state === 'Present' ? live : undefined);

export function phaseOf({ phase, isCurrent, isReady, reason, stuck }: ClusterState): string {
  if (!phase) return 'NoStatus';
  if (!isCurrent) return `${phase} (behind Git)`;
  if (reason === PAUSED) return PAUSED;
  if (stuck && phase !== 'Failed') return `${phase} (stuck)`;
  return phase === 'Running' && !isReady ? 'Running (not ready)' : phase;
}

function phaseOfRow({ state, live }: ClusterRow): string | undefined {
  if (live.state === 'Present') return phaseOf(live);
  return state === 'Proposed' ? undefined : ABSENT_PHASES[live.state];
}

export const readyWorkers = (live: ClusterState | undefined): string | undefined =>
  live?.workersDesired === undefined ? undefined : `${live.workersReady ?? 0}/${live.workersDesired}`;

export const conditionTable = (conditions: readonly Condition[]): string =>
  tableOf(conditions, {
    TYPE: ({ type }) => type,
    STATUS: ({ status }) => status,
    REASON: ({ reason }) => reason,
    'LAST TRANSITION': ({ lastTransitionTime }) => ageOf(lastTransitionTime),
    MESSAGE: ({ message }) => message,
  });

/** As JSON output has it. `spec` has every default filled in. */
export function clusterData(entry: InventoryEntry | ClusterRow): object {
  const { metadata, spec } = entry.cluster;
  const known = entry.state === 'NotInGit' ? undefined : entry;
  return {
    name: metadata.name,
    namespace: metadata.namespace,
    team: known?.team?.metadata.name,
    labels: metadata.labels,
    state: entry.state,
    paused: !!spec.paused,
    version: spec.controlPlane?.version,
    provider: spec.providerConfigRef?.name,
    workers: known && workersOf(known.cluster.spec.machinePools),
    file: known?.file,
    proposals: known?.proposals.map(({ id, title, url }) => ({ id, title, url })) ?? [],
    addons: addonData(known?.releases ?? []).map(({ name, version, namespace }) => ({ name, version, namespace })),
    behind: known?.behind ?? [],
    withdrawnImages: known ? withdrawnImagesOf(known.cluster) : [],
    profile: known?.profile,
    live: 'live' in entry ? entry.live : undefined,
    spec,
  };
}

/** For one cluster, with where each of its values comes from. */
export const clusterDetails = (entry: ClusterRow): object => ({
  ...clusterData(entry),
  origins: entry.state === 'NotInGit' ? undefined : originsOf(entry, entry.layers),
});

const knownOf = (row: ClusterRow): KnownCluster | undefined => (row.state === 'NotInGit' ? undefined : row);

export const CLUSTER_COLUMNS: Columns<ClusterRow> = {
  NAME: ({ cluster }) => cluster.metadata.name,
  NAMESPACE: ({ cluster }) => cluster.metadata.namespace,
  STATE: ({ state, cluster }) => (state === 'Active' && cluster.spec.paused ? PAUSED : state),
  PHASE: phaseOfRow,
  'K8S VERSION': ({ cluster }) => cluster.spec.controlPlane?.version,
  WORKERS: (row) => (row.state === 'NotInGit' ? undefined : formatSize(workersOf(row.cluster.spec.machinePools))),
  READY: (row) => readyWorkers(presentOf(row)),
  PROVIDER: ({ cluster }) => cluster.spec.providerConfigRef?.name,
  PROFILE: (row) => profileCell(knownOf(row)?.profile),
  PROPOSALS: (row) => knownOf(row)?.proposals.length || undefined,
  AGE: (row) => ageOf(presentOf(row)?.createdAt),
};

export const WIDE_CLUSTER_COLUMNS: Columns<ClusterRow> = {
  'CONTROL PLANE': ({ cluster }) => cluster.spec.controlPlane?.type,
  POOLS: ({ cluster }) => cluster.spec.machinePools?.map(({ name }) => name).join(','),
  ENDPOINT: (row) => presentOf(row)?.endpoint,
  FILE: (row) => knownOf(row)?.file,
};

function liveDetails(entry: ClusterRow): Record<string, string | undefined> {
  const live = presentOf(entry);
  return {
    Phase: phaseOfRow(entry),
    Because: live?.isReady ? undefined : live?.message,
    Stuck: live?.stuck?.message,
    Endpoint: live?.endpoint,
    Runs: live?.kubernetesVersion,
    'Ready workers': readyWorkers(live),
    Age: ageOf(live?.createdAt),
  };
}

function behindText({ behind, cluster: { metadata } }: KnownCluster): string {
  if (behind.length === 0) return '';
  const command = `butlerctl cluster update-templates ${metadata.name} -n ${metadata.namespace}`;
  return [...describeBehind(behind), `To replace their machines with current ones: ${command}`].join('\n');
}

export function describeCluster(entry: ClusterRow): string {
  if (entry.state === 'NotInGit') {
    const { name, namespace } = entry.cluster.metadata;
    const State = `not in Git. Propose it with \`butlerctl cluster adopt ${name} -n ${namespace}\``;
    return details({ Name: name, Namespace: namespace, State, ...liveDetails(entry) });
  }
  const { cluster, team, state, file, proposals } = entry;
  const { metadata, spec, provider } = cluster;
  const { controlPlane, networking } = spec;
  const overview = details({
    Name: metadata.name,
    Namespace: metadata.namespace,
    Team: team && (team.spec.displayName ?? team.metadata.name),
    State: `${state}${spec.paused ? ', paused' : ''}${spec.deletionProtection ? ', protected from deletion' : ''}`,
    ...liveDetails(entry),
    Expires: spec.expiresAt,
    Maintenance: spec.maintenanceWindow && formatWindow(spec.maintenanceWindow),
    Profile: describeStanding(entry.profile),
    Without: entry.profile?.without?.join(', '),
    Provider: spec.providerConfigRef && `${provider.metadata.name} (${provider.spec.type})`,
    Imported: spec.imported && (spec.imported.infrastructure?.kind ?? 'from a ClusterClass'),
    Kubernetes: controlPlane.version,
    'Control plane': `${controlPlane.type}, ${count(controlPlane.replicas, 'replica')}`,
    'Load balancers': networking.loadBalancerPool && formatRange(networking.loadBalancerPool),
    File: file,
  });
  const pools = spec.machinePools.map((pool) => [
    pool.name,
    formatSize(workersOf([pool])),
    pool.cpu,
    pool.memory,
    pool.disk,
    !isBuilt(cluster, pool)
      ? '(imported)'
      : isWithdrawn(cluster, pool.image)
        ? `${pool.image} (withdrawn)`
        : pool.image,
  ]);
  return [
    overview,
    table(['POOL', 'WORKERS', 'CPU', 'MEMORY', 'DISK', 'IMAGE'], pools),
    behindText(entry),
    table(
      ['ADDON', 'VERSION', 'NAMESPACE'],
      addonData(entry.releases).map(({ name, version, namespace }) => [name, version, namespace]),
    ),
    entry.layers && originTable(originsOf(entry, entry.layers)),
    table(
      ['OPEN PROPOSAL', 'TITLE'],
      proposals.map(({ id, title }) => [id, title]),
    ),
    conditionTable(presentOf(entry)?.conditions ?? []),
  ]
    .filter(Boolean)
    .join('\n\n');
}
