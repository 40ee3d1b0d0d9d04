// What differs in Butler's own resources and does nothing, which a plan must not list beside what does.
import { NO_SUBSTITUTION } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { PARTS_ANNOTATION } from '../../crds/parts.js';
import { describeField } from './describe.js';
import { fieldChanges } from './fields.js';
import { KIND_RULES } from './kind-rules.js';
import { rulesOfResource } from './object-rules.js';
import type { FieldChange } from './plan.js';
import { objectOf, type Pair } from './rendered-diff.js';
import { INDIRECT } from './rules.js';

const ANNOTATIONS = 'metadata.annotations.';

/** Butler writes these itself, for what the plan tells in other words. */
const OWN_ANNOTATIONS = [PARTS_ANNOTATION, ...Object.keys(NO_SUBSTITUTION)].map((key) => ANNOTATIONS + key);

/** What differs in one of Butler's resources, with each annotation apart. */
export function ownFieldsOf({ before, after }: Pair): FieldChange[] {
  const [old, now] = [before, after].map(
    (each) => each && { metadata: { annotations: {}, ...each.metadata }, spec: getAt(each, ['spec']) },
  );
  return fieldChanges({ before: old, after: now }, ['metadata'], ['spec'])
    .filter(({ field }) => !OWN_ANNOTATIONS.includes(field))
    .map((each) => ({ ...each, field: each.field.replace(/^spec\.machinePools\.([^.]+)/, 'spec.machinePools[$1]') }));
}

/** An annotation is copied to no other object, and Butler reads only its own. */
export function isIdleAnnotation({ field }: FieldChange): boolean {
  const own = field.replace(/^\w+ \S+: /, '');
  return own.startsWith(ANNOTATIONS) && !own.startsWith(`${ANNOTATIONS}${GROUP}/`);
}

/** It only asks for a range, and a new range is told by itself. */
const isRangeSize = ({ field }: FieldChange): boolean => field === 'spec.networking.lbPoolSize';

/** What differs in a cluster's grant, named as the plan names it. */
export const grantFieldsOf = (grant: Pair): FieldChange[] =>
  ownFieldsOf(grant).map((each) => ({
    ...each,
    field: `ClusterAccess ${objectOf(grant).metadata.name}: ${each.field}`,
  }));

/** A TenantCluster's fields that do nothing, given all its objects that have `changed`. */
export function idleFields(changed: readonly Pair[], cluster: Pair): FieldChange[] {
  const isAlone = changed.every((pair) => rulesOfResource(objectOf(pair)));
  const direct = KIND_RULES.TenantCluster.fields.judge(cluster).filter(({ verdict }) => verdict !== INDIRECT);
  // Kept templates matter later, by keeping machines.
  const acts = (field: string): boolean =>
    !field.startsWith('spec.') ||
    field.startsWith('spec.templates') ||
    direct.some((each) => each.field.startsWith(field) || field.startsWith(each.field));
  const grants = changed.filter(({ before, after }) => before && after?.kind === 'ClusterAccess');
  return [
    ...ownFieldsOf(cluster).filter(
      (each) => isIdleAnnotation(each) || isRangeSize(each) || (isAlone && !acts(each.field)),
    ),
    ...grants.flatMap(grantFieldsOf).filter(isIdleAnnotation),
  ];
}

export const noEffect = (change: FieldChange): string =>
  `no effect, as ${isIdleAnnotation(change) ? 'an annotation is only a note' : 'nothing is rendered differently for it'}: ${describeField(change)}`;
