// Each team's usage against its limits. With no base to compare with, being over them is only a warning.
import { declareSize } from '../constructs/cluster/pool-rules.js';
import { instanceTypeNamed } from '../constructs/cluster/resolve.js';
import { allPools, isTombstone, machineGroups } from '../constructs/model/cluster.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import { ownerNameOf } from '../crds/imported.js';
import type { MachinePool } from '../crds/tenant-cluster.js';
import { getAt, groupBy } from '../lib/data.js';
import type { Resource } from '../crds/kinds.js';
import { formatPath, suggest, type Problem } from '../lib/problem.js';
import { PROVIDER_TYPES } from '../crds/provider-config.js';
import { amountStatus, formatAmount, limitsOf, MEASURES, usageOf, worstStatus } from '../crds/usage.js';
import type { Measure, QuotaStatus } from '../crds/usage.js';
import { definitionOf } from './addons/catalog.js';
import type { Fleet, FleetCluster, Platform } from './fleet.js';
import type { Report } from './intent.js';
import { forbiddenUses } from './quota-allowed.js';

type Team = Resource<'Team'>;

/** One thing that is counted for a team: in all its clusters, or in those on one provider. */
export interface Allowance {
  readonly measure: Measure;
  readonly provider?: string;
  readonly limit?: number;
}

const NOUNS: Record<Measure, string> = {
  clusters: 'clusters',
  nodesPerCluster: 'nodes in one cluster',
  nodes: 'nodes',
  cpu: 'CPUs',
  memory: 'memory',
  storage: 'storage',
  addresses: 'addresses',
};

export const nounOf = ({ measure, provider }: Allowance): string =>
  provider ? `${NOUNS[measure]} on provider ${provider}` : NOUNS[measure];

export function allowancesOf(team: Team, { config, providers }: Platform): Allowance[] {
  const limits = limitsOf(team.spec, config);
  const ofProviders = [...providers].flatMap(([provider, { spec }]): Allowance[] =>
    (spec.scope?.teamRef?.name ?? team.metadata.name) === team.metadata.name
      ? [
          { measure: 'clusters', provider, limit: spec.limits?.maxClustersPerTeam },
          { measure: 'nodes', provider, limit: spec.limits?.maxNodesPerTeam },
        ]
      : [],
  );
  // Without a limit of the team's own, each range is limited and their sum says nothing.
  const measures = MEASURES.filter((measure) => measure !== 'addresses' || limits.addresses !== undefined);
  return [
    ...measures.map((measure) => ({ measure, limit: limits[measure] })),
    ...ofProviders.filter(({ limit }) => limit !== undefined),
  ];
}

export function amountOf({ measure, provider }: Allowance, clusters: readonly FleetCluster[]): number {
  const specs = clusters.map(({ cluster }) => cluster.spec);
  return usageOf(specs.filter((spec) => !provider || spec.providerConfigRef?.name === provider))[measure];
}

export interface QuotaUsage {
  readonly status: QuotaStatus;
  /** Memory and storage are in MiB. */
  readonly amounts: readonly (Allowance & { readonly used: number; readonly status: QuotaStatus })[];
}

export function usageAgainstQuota(team: Team, fleet: Fleet): QuotaUsage {
  const clusters = fleet.clusters.filter((each) => each.team === team);
  const amounts = allowancesOf(team, fleet).map((allowance) => {
    const used = amountOf(allowance, clusters);
    return { ...allowance, used, status: amountStatus(used, allowance.limit) };
  });
  return { status: worstStatus(amounts.map(({ status }) => status)), amounts };
}

export const clustersByTeam = (clusters: readonly FleetCluster[]): Map<string, FleetCluster[]> =>
  groupBy(clusters, ({ cluster }) => ownerNameOf(cluster));

/** `nodes: 25, where 20 is the limit` */
export const describeExcess = (allowance: Allowance, used: number): string =>
  `${nounOf(allowance)}: ${formatAmount(allowance.measure, used)}, where ${formatAmount(allowance.measure, allowance.limit ?? 0)} is the limit`;

const SIZE_FIELDS = { cpu: 'cpu', memory: 'memory', storage: 'disk' } as const;

type StatedSize = { group: MachinePool; problem: Problem };

/** Imported machines whose size nobody has stated, where the team has a limit on it. */
function unstatedSizes({ cluster, team }: FleetCluster, { config }: Platform): StatedSize[] {
  if (!cluster.spec.imported || !team) return [];
  const limits = limitsOf(team.spec, config);
  const counted = Object.entries(SIZE_FIELDS).filter(([measure]) => getAt(limits, [measure]) !== undefined);
  return allPools(cluster).flatMap(({ pool, path }) => {
    const lacking = counted.flatMap(([, field]) => (pool[field] === undefined ? field : [])).join(', ');
    const message = `the quota cannot count the ${lacking} of pool ${pool.name}`;
    const help = `a platform admin states that in ${formatPath(path)}; until then, the pool can only stay as it is or shrink`;
    return lacking ? { group: pool, problem: { path, message, help } } : [];
  });
}

/** The machines whose size only the cluster's own intent gives, so that a quota would count whatever it says. */
function statedSizes({ cluster }: FleetCluster): StatedSize[] {
  if (!infrastructureOf(cluster.provider).instanceTypes) return [];
  return machineGroups(cluster)
    .filter(({ group }) => group.instanceType && !instanceTypeNamed(cluster.provider, group.instanceType))
    .map(({ group, path }) => ({
      group,
      problem: {
        path: [...path, 'instanceType'],
        message: `Butler does not know the size of ${group.instanceType}`,
        help: `${declareSize(cluster)}; until then, a team's pool of it can only stay as it is or shrink`,
      },
    }));
}

export const doubtfulSizes = (each: FleetCluster, platform: Platform): StatedSize[] =>
  isTombstone(each.cluster) ? [] : [...statedSizes(each), ...unstatedSizes(each, platform)];

/** A misspelt entry would quietly allow less than was meant. */
function checkLists(team: Team, { resources, catalog }: Fleet, report: Report): void {
  const { allowedProviders = [], allowedAddons = [] } = team.spec.resourceLimits ?? {};
  const warn = (field: string, index: number, message: string, help: string): void =>
    report(team, { severity: 'warning', path: ['spec', 'resourceLimits', field, index], message, help });
  for (const [index, entry] of allowedProviders.entries()) {
    const known = [...resources.all('ProviderConfig').map(({ metadata }) => metadata.name), ...PROVIDER_TYPES];
    if (!known.includes(entry))
      warn('allowedProviders', index, `${entry} is no provider's name or type`, suggest(entry, known));
  }
  for (const [index, entry] of allowedAddons.entries()) {
    if (!definitionOf(catalog, entry))
      warn('allowedAddons', index, `the catalog has no addon ${entry}`, 'see `butlerctl addon catalog`');
  }
}

export function checkQuotas(fleet: Fleet, report: Report): void {
  const byTeam = clustersByTeam(fleet.clusters);
  for (const team of fleet.resources.all('Team')) {
    const { name } = team.metadata;
    const clusters = byTeam.get(name) ?? [];
    checkLists(team, fleet, report);
    for (const allowance of allowancesOf(team, fleet)) {
      if (allowance.limit === undefined) continue;
      const used = amountOf(allowance, clusters);
      if (used <= allowance.limit) continue;
      report(team, {
        severity: 'warning',
        path: ['metadata', 'name'],
        message: `team ${name} is over its quota of ${describeExcess(allowance, used)}`,
        help: 'its clusters keep running and can shrink, but a change that takes more of this is refused',
      });
    }
    for (const { subject, problem } of clusters.flatMap((each) => [...forbiddenUses(each)]))
      report(subject, { ...problem, severity: 'warning' });
    for (const each of clusters)
      for (const { problem } of doubtfulSizes(each, fleet)) report(each.source, { ...problem, severity: 'warning' });
  }
}
