// What differs in Butler's own resources and does nothing, which a plan must not list beside what does.
import { NO_SUBSTITUTION } from '../../constructs/manifest.js';
import { groupBy } from '../../lib/data.js';
import { COMPONENTS_ANNOTATION } from '../../crds/installation/components.js';
import { GROUP } from '../../crds/kind.js';
import { PARTS_ANNOTATION } from '../../crds/parts.js';
import { formatPath, startsWith, type Path } from '../../lib/problem.js';
import { describeField } from './describe.js';
import { differencesAt, toFieldChange, withFieldOf } from './fields.js';
import { rulesOfResource } from './object-rules.js';
import type { FieldChange } from './plan.js';
import { objectOf, type Pair } from './rendered-diff.js';
import { INDIRECT, UNCHANGED, type Verdict } from './rules.js';

/** Butler writes these itself, for what the plan tells in other words. */
const OWN_ANNOTATIONS: readonly unknown[] = [PARTS_ANNOTATION, COMPONENTS_ANNOTATION, ...Object.keys(NO_SUBSTITUTION)];

const isAnnotation = (path: Path): boolean => startsWith(path, ['metadata', 'annotations']);

/** An item of a list, such as a patch, acts as a whole. */
const wholeAt = (path: Path): Path =>
  path.slice(0, path.findIndex((step) => typeof step === 'number') + 1 || undefined);

/** Of the fields that act only through what is rendered for them, those for which nothing is. */
export type IdleFinder = (paths: readonly Path[]) => readonly Path[];

export interface OwnFields {
  readonly acting: FieldChange[];
  readonly idle: FieldChange[];
  /** One for each that is idle. */
  readonly notes: string[];
}

/** What differs in one of Butler's resources. `prefix` starts each field's name. */
export function ownFieldsOf(pair: Pair, findIdle: IdleFinder = () => [], prefix = ''): OwnFields {
  const [before, after] = [pair.before, pair.after].map(
    (each) => each && { metadata: { annotations: {}, ...each.metadata }, spec: each.spec },
  );
  const found = differencesAt({ before, after }, []).filter(
    ({ path }) => !(isAnnotation(path) && OWN_ANNOTATIONS.includes(path[2])),
  );
  const groups = [...groupBy(found, ({ path }) => JSON.stringify(wholeAt(path)))].map(([key, differences]) => ({
    path: JSON.parse(key) as Path,
    fields: differences.map((each) =>
      toFieldChange(each, prefix + formatPath(each.path).replace(/^(spec\.machinePools)\.([^.]+)/, '$1[$2]')),
    ),
  }));
  const verdictsOn = (path: Path): (Verdict | undefined)[] => {
    const alone = { before, after: withFieldOf(before, after, path) };
    return (rulesOfResource(objectOf(pair))?.fields.judge(alone) ?? []).map(({ verdict }) => verdict);
  };
  const isIndirect = (path: Path): boolean => verdictsOn(path).every((each) => each === INDIRECT);
  const unrendered = findIdle(groups.map(({ path }) => path).filter(isIndirect));
  function whyIdle(path: Path): string | undefined {
    // It is copied to no other object, and Butler reads only its own.
    if (isAnnotation(path)) return String(path[2]).startsWith(`${GROUP}/`) ? undefined : 'an annotation is only a note';
    if (unrendered.includes(path)) return 'nothing is rendered differently for it';
    const verdicts = verdictsOn(path);
    return verdicts.length > 0 && verdicts.every((each) => each === UNCHANGED) ? 'that is the default' : undefined;
  }
  const all = groups.flatMap(({ path, fields }) => fields.map((field) => ({ field, why: whyIdle(path) })));
  const idle = all.filter(({ why }) => why);
  return {
    acting: all.filter(({ why }) => !why).map(({ field }) => field),
    idle: idle.map(({ field }) => field),
    notes: idle.map(({ field, why }) => `no effect, as ${why}: ${describeField(field)}`),
  };
}
