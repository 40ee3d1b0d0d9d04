// How a change gets its rating: it is safe only if a rule says so of everything in it that differs.
import { isDeepStrictEqual } from 'node:util';
import type { JsonSchema } from '../../crds/json-schema.js';
import { getAt, isMapping } from '../../lib/data.js';
import { someOf } from '../../lib/text.js';
import { parseRange } from '../../lib/units.js';
import { givesUpAddresses } from './fields.js';
import { pairUp, type Pair } from './rendered-diff.js';
import { worst, type Change, type Reason } from './plan.js';

export type Verdict = Reason | { readonly rating: 'safe' };

export const SAFE: Verdict = { rating: 'safe' };
/** For a field that acts only through other manifests, whose changes have ratings of their own. */
export const INDIRECT: Verdict = { rating: 'safe' };
/** For a field that is only written out at its default, or no longer is. */
export const UNCHANGED: Verdict = { rating: 'safe' };
export const disruptive = (reason: string): Reason => ({ rating: 'disruptive', reason });
export const destructive = (reason: string): Reason => ({ rating: 'destructive', reason });

/** A function returns nothing for a change that it does not know. `parent` is what holds the field. */
export type Rule = Verdict | ((change: Pair<unknown>, parent?: Pair<unknown>) => Verdict | undefined);

export const verdictOf = (
  rule: Rule | undefined,
  change: Pair<unknown>,
  parent?: Pair<unknown>,
): Verdict | undefined => (typeof rule === 'function' ? rule(change, parent) : rule);

/** The rule for a field that stands for `value` where it is left out. */
export const byDefault =
  (value: unknown, rule: Rule): Rule =>
  (change, parent) =>
    (change.before ?? value) === (change.after ?? value) ? UNCHANGED : verdictOf(rule, change, parent);

/** Without what only spells out the default that its description ends on. A flag that names none is off. */
function bare(value: unknown, schema: JsonSchema | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => bare(item, schema?.items));
  if (isMapping(value)) {
    const entries = Object.entries(value).map(([key, each]) => [key, bare(each, schema?.properties?.[key])] as const);
    return new Map(entries.filter(([, each]) => each !== undefined));
  }
  const text = schema?.description ?? '';
  const isOff = value === false && !!text && !text.includes('Default:');
  return isOff || /Default: (?!any|none)(\S+)\.$/.exec(text)?.[1] === String(value) ? undefined : value;
}

export const reasonsAmong = (verdicts: readonly Verdict[]): Reason[] => [
  ...new Map(verdicts.filter((each) => each.rating !== 'safe').map((each) => [each.reason, each])).values(),
];

/**
 * The only way to a change's rating. `told` are the verdicts on what the change shows in words of its own, such as
 * its pools. The reasons of the `others` are added to its notes.
 */
export function rated(
  change: Omit<Change, 'rating' | 'reasons'>,
  told: readonly Verdict[],
  others: readonly Verdict[] = [],
): Change {
  const reasons = reasonsAmong([...told, ...others]);
  const notes = [...new Set([...change.notes, ...reasonsAmong(others).map(({ reason }) => reason)])];
  return { ...change, rating: worst(reasons.map(({ rating }) => rating)), reasons, notes };
}

/** For whatever no rule covers. */
export const unrated = (things: readonly string[], where = ''): Reason[] =>
  things.length === 0 ? [] : [disruptive(`no rule says that this is safe: ${someOf(things, 4)}${where}`)];

/** `a.{b,c}` is `a.b` and `a.c`. */
function expand(pattern: string): string[] {
  const [group, choices] = /\{([^{}]*)\}/.exec(pattern) ?? [];
  return group && choices ? choices.split(',').flatMap((each) => expand(pattern.replace(group, each))) : [pattern];
}

/** The items of two lists, paired by name where each has its own, and else by position. */
function pairItems(before: readonly unknown[], after: readonly unknown[]): Pair<unknown>[] {
  const nameOf = (item: unknown): string => String(getAt(item, ['name']));
  if ([before, after].every((items) => new Set(items.map(nameOf)).size === items.length))
    return [...pairUp(before, after, nameOf).values()];
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => ({
    before: before[index],
    after: after[index],
  }));
}

export interface JudgedField {
  /** Dotted, with no step for an item of a list. */
  readonly field: string;
  /** Absent if no rule covers the change. */
  readonly verdict?: Verdict;
}

/** Rules by dotted path. One path stands for that field in every item of the lists on the way. */
export class FieldRules {
  readonly byField: ReadonlyMap<string, Rule>;
  private readonly parents: ReadonlySet<string>;

  /** With a `schema`, a field that is only written out at its default is unchanged. */
  constructor(
    rules: Readonly<Record<string, Rule>>,
    private readonly schema?: () => JsonSchema,
  ) {
    const entries = Object.entries(rules).flatMap(([key, rule]) => expand(key).map((field) => [field, rule] as const));
    this.byField = new Map(entries);
    this.parents = new Set(
      entries.flatMap(([field]) => field.split('.').map((_, index, steps) => steps.slice(0, index).join('.'))),
    );
  }

  /** Every field that differs. */
  judge(change: Pair<unknown>, field = '', parent?: Pair<unknown>): JudgedField[] {
    const { before, after } = change;
    if (isDeepStrictEqual(before, after)) return [];
    const rule = this.byField.get(field);
    if (rule) {
      const schema = field.split('.').reduce((at, key) => (at?.items ?? at)?.properties?.[key], this.schema?.());
      const isDefault = schema && isDeepStrictEqual(bare(before, schema), bare(after, schema));
      return [{ field, verdict: isDefault ? UNCHANGED : verdictOf(rule, change, parent) }];
    }
    const sides = [before, after].filter((side) => side !== undefined);
    const isParent = this.parents.has(field);
    if (sides.every(isMapping) && (isParent || sides.length === 2)) {
      const at = (key: string): Pair<unknown> => ({ before: getAt(before, [key]), after: getAt(after, [key]) });
      const keys = new Set(sides.flatMap(Object.keys));
      return [...keys].flatMap((key) => this.judge(at(key), field ? `${field}.${key}` : key, change));
    }
    if (!isParent || !sides.every(Array.isArray)) return [{ field }];
    return pairItems((before ?? []) as unknown[], (after ?? []) as unknown[]).flatMap((item) =>
      this.judge(item, field),
    );
  }

  /** `where` ends the sentence that names the fields without a rule. */
  verdicts(change: Pair<unknown>, where = ''): Verdict[] {
    const judged = this.judge(change);
    const unknown = new Set(judged.filter(({ verdict }) => !verdict).map(({ field }) => field));
    return [...judged.flatMap(({ verdict }) => verdict ?? []), ...unrated([...unknown], where)];
  }
}

export const NO_RULES = new FieldRules({});

function keeps(before: unknown, after: unknown): boolean {
  if (Array.isArray(before) && Array.isArray(after))
    return before.every((item) => after.some((other) => keeps(item, other)));
  if (isMapping(before) && isMapping(after))
    return Object.keys({ ...before, ...after }).every((key) => keeps(before[key], after[key]));
  return before === after;
}

/** Safe if the field is new, or if its lists only gain items. */
export const ifOnlyAdded =
  (otherwise?: Reason): Rule =>
  ({ before, after }) =>
    before === undefined || keeps(before, after ?? []) ? SAFE : otherwise;

/** For lists of ranges, such as `192.0.2.1-192.0.2.9`. A patch can put anything there. */
export const ifOnlyWidened =
  (otherwise: Reason): Rule =>
  ({ before, after }) => {
    const isRanges = (list: unknown): list is string[] =>
      Array.isArray(list) && list.every((each) => /^[\d.]+(-[\d.]+)?$/.test(String(each)));
    if (!isRanges(before) || !isRanges(after)) return undefined;
    const isKept = (range: string): boolean =>
      after.some((each) => !givesUpAddresses(parseRange(range), parseRange(each)));
    return before.every(isKept) ? SAFE : otherwise;
  };
