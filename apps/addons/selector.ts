import type { StringMap } from '../../constructs/manifest.js';
import type { LabelSelector } from '../../crds/addons.js';
import type { Resource } from '../../crds/kinds.js';
import { compareText } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import type { Platform } from '../fleet.js';

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: StringMap = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const present = Object.hasOwn(labels, key);
      const listed = present && values.includes(labels[key] ?? '');
      return { In: listed, NotIn: !listed, Exists: present, DoesNotExist: !present }[operator];
    })
  );
}

/** Those that select a cluster with these labels, weakest first. */
export const platformAddonsFor = ({ resources }: Platform, labels?: StringMap): Resource<'PlatformAddon'>[] =>
  resources
    .all('PlatformAddon')
    .filter(({ spec }) => matchesSelector(spec.clusterSelector ?? {}, labels))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name));

/** An imported cluster gets nothing that nobody has asked for. */
export const takesPlatformAddons = ({ spec: { imported } }: Resource<'TenantCluster'>): boolean =>
  !imported || !!imported.platformAddons;

export const platformAddonsIn = (
  platform: Platform,
  cluster: Resource<'TenantCluster'>,
): Resource<'PlatformAddon'>[] =>
  takesPlatformAddons(cluster) ? platformAddonsFor(platform, cluster.metadata.labels) : [];

type Term = Required<NonNullable<LabelSelector['matchExpressions']>[number]>;

/** In one form and order, however the selector is written. */
export const termsOf = ({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): Term[] =>
  [
    ...Object.entries(matchLabels).map(([key, value]): Term => ({ key, operator: 'In', values: [value] })),
    ...matchExpressions.map(({ values = [], ...term }) => ({ ...term, values: values.toSorted() })),
  ].sort((a, b) => compareText(`${a.key} ${a.operator}`, `${b.key} ${b.operator}`));

/** As kubectl takes it. It is empty for a selector of every cluster. */
export const formatSelector = (selector?: LabelSelector): string =>
  termsOf(selector)
    .map(({ key, operator, values }) => {
      if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
      if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values.join()}`;
      return `${key} ${operator.toLowerCase()} (${values.join()})`;
    })
    .join();

export function* selectorProblems({ matchExpressions = [] }: LabelSelector): Generator<Problem> {
  for (const [index, { operator, values = [] }] of matchExpressions.entries()) {
    const path = ['spec', 'clusterSelector', 'matchExpressions', index, 'values'];
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (takesValues && values.length === 0)
      yield { path, message: `${operator} needs values`, help: 'list at least one' };
    if (!takesValues && values.length > 0)
      yield { path, message: `${operator} takes no values`, help: 'remove them, or use In or NotIn' };
  }
}
