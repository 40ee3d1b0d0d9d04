// The order in which clusters are moved.
import type { FleetCluster } from '../../apps/fleet.js';
import { largestSize, allPools } from '../../constructs/model/cluster.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { RolloutSpec } from '../../crds/rollout.js';
import { compareText, groupBy } from '../../lib/data.js';

const USUAL_STAGES = ['development', 'staging', 'other', 'production'] as const;
type UsualStage = (typeof USUAL_STAGES)[number];

const word = (words: string): RegExp => new RegExp(`(^|[^a-z])(${words})($|[^a-z])`, 'i');

/** "Non-prod" and "pre-prod" are not production, and whatever else names it is. */
const SIGNS: readonly (readonly [UsualStage, RegExp])[] = [
  ['staging', word('(non|pre)[-_.]?(prod|production|prd)')],
  ['production', word('prod|production|prd|live')],
  ['staging', word('stage|staging|stg|qa|uat|acc|acceptance|integration')],
  ['development', word('dev|devel|development|test|testing|sandbox|preview|canary')],
];

const stageNamedIn = (texts: readonly string[]): UsualStage | undefined =>
  SIGNS.find(([, sign]) => texts.some((text) => sign.test(text)))?.[0];

function usualStageOf({ source: { metadata, spec } }: FleetCluster): UsualStage {
  const labels = Object.entries(metadata.labels ?? {});
  const environment = labels.filter(([key]) => /(^|[/._-])(env|environment|stage)$/i.test(key));
  const ofLabels = (some: typeof labels): UsualStage | undefined => stageNamedIn(some.map(([, value]) => value));
  const ofFields = spec.deletionProtection ? 'production' : spec.expiresAt && 'development';
  return ofLabels(environment) ?? ofLabels(labels) ?? stageNamedIn([qualifiedName(metadata)]) ?? (ofFields || 'other');
}

const machinesIn = ({ cluster }: FleetCluster): number =>
  allPools(cluster).reduce((sum, { pool }) => sum + largestSize(pool), 0);

export interface Stage {
  readonly name: string;
  /** Those with the least at stake first. */
  readonly clusters: readonly FleetCluster[];
}

export function stagesOf(clusters: readonly FleetCluster[], order: RolloutSpec['order']): Stage[] {
  const sorted = clusters
    .map((each) => ({
      each,
      usual: usualStageOf(each),
      size: machinesIn(each),
      name: qualifiedName(each.source.metadata),
    }))
    .sort(
      (a, b) =>
        USUAL_STAGES.indexOf(a.usual) - USUAL_STAGES.indexOf(b.usual) || a.size - b.size || compareText(a.name, b.name),
    );
  const byName = groupBy(sorted, ({ each, usual }) => {
    const value = order?.values.find((listed) => listed === each.source.metadata.labels?.[order.label]);
    return value === undefined ? usual : `${order?.label}=${value}`;
  });
  const names = new Set([...(order?.values.map((value) => `${order.label}=${value}`) ?? []), ...USUAL_STAGES]);
  return [...names].map((name) => ({ name, clusters: byName.get(name)?.map(({ each }) => each) ?? [] }));
}
