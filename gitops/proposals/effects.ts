// A plan as single effects, so that two plans can be compared: does one do anything that the other does not?
import { contentHash } from '../../constructs/hash.js';
import { identityOf } from '../../crds/kinds.js';
import { count, oneLine } from '../../lib/text.js';
import { heldNote } from '../plan/addons.js';
import { RATINGS, type AddonChange, type Change, type FieldChange, type Plan, type PoolChange } from '../plan/plan.js';

interface Effect {
  /** What is done to what, hashed, so that a record holds nobody's text. */
  readonly key: string;
  /** Less of the same is nothing new. */
  readonly amount: number;
  /** The keys of effects that include this one. */
  readonly within: readonly string[];
  readonly words: string;
}

type Part = { readonly what: unknown; readonly words: string; readonly amount?: number; readonly within?: unknown[] };

/** A section that one plan adds as a whole may be there by the next, which then names only what is added to it. */
function ofField(scope: string, { field, before, after }: FieldChange): Part {
  const isWhole = before === undefined && (after === undefined || typeof after === 'object');
  const sections = [...field.matchAll(/[.[]|$/g)].map(({ index }) => [scope, field.slice(0, index)]);
  const what = isWhole ? [scope, field] : [scope, field, before, after];
  return { what, within: sections, words: `${scope ? `${scope}: ` : ''}${field} changes` };
}

function ofPool(pool: PoolChange): Part[] {
  const { name, action, machine, after, machinesAdded, machinesRemoved, machinesReplaced } = pool;
  const scope = `pool ${name}`;
  const counts = Object.entries({ added: machinesAdded, removed: machinesRemoved, replaced: machinesReplaced });
  return [
    ...counts
      .filter(([, amount]) => amount > 0)
      .map(([verb, amount]) => ({
        // Nobody saw the cost of adding machines that have grown meanwhile.
        what: [scope, verb, verb === 'added' ? machine : undefined],
        amount,
        words: `${scope}: ${count(amount, 'machine')} ${verb}`,
      })),
    ...(action === 'create'
      ? [{ what: [scope, action, machine, after], words: `${scope} is new as planned here` }]
      : []),
    ...(action === 'delete' ? [{ what: [scope, action], words: `${scope} is removed` }] : []),
    ...[...pool.scaledBy, ...pool.replacedBy].map((cause) => ofField(scope, cause)),
  ];
}

/** The same version is another step from elsewhere, perhaps down. What waits for a resume is less than what does not. */
function ofAddon({ name, action, rating, before, after, fields }: AddonChange, isHeld: boolean): Part[] {
  const scope = `addon ${name}`;
  const versions = { install: [after], upgrade: [before, after], reinstall: [after], reconfigure: [], remove: [] };
  const words = `${scope}: ${action === 'upgrade' ? `moves from ${before} to ${after}` : action}`;
  return [
    { what: [scope, action, versions[action]], amount: RATINGS.length - RATINGS.indexOf(rating), words },
    ...(isHeld || action === 'install' ? [] : [{ what: [scope, 'at once'], words }]),
    ...fields.map((field) => ofField(scope, field)),
  ];
}

const partsOf = (change: Change): Part[] => [
  {
    what: change.action,
    amount: RATINGS.length - RATINGS.indexOf(change.rating),
    words: `a ${change.rating} ${change.action}`,
  },
  ...change.pools.flatMap(ofPool),
  ...change.controlPlaneRestartedBy.map((cause) => ofField('control plane', cause)),
  ...change.addons.flatMap((addon) => ofAddon(addon, change.notes.includes(heldNote(addon.name)))),
  ...change.access.map((access) => ({
    what: access,
    words: `${access.kind} ${access.name} has ${access.after ?? 'no'} access to ${access.to}`,
  })),
  ...change.fields.map((field) => ofField('', field)),
  ...change.notes.map((note) => ({ what: { note }, words: note })),
];

const effectsOf = ({ changes }: Plan): Effect[] =>
  changes.flatMap((change) => {
    const subject = identityOf({ kind: change.kind, metadata: change });
    const keyOf = (what: unknown): string => contentHash([subject, what], 12);
    return partsOf(change).map(({ what, words, amount = 1, within = [] }) => ({
      key: keyOf(what),
      amount,
      within: within.map(keyOf),
      words: `${subject}: ${words}`,
    }));
  });

/** A larger plan is recorded as one hash, which only the very same effects match. */
const MOST_LISTED = 300;

const entriesOf = (effects: readonly Effect[]): string[] =>
  effects.map(({ key, amount }) => (amount === 1 ? key : `${key}*${amount}`)).sort();

const wholeOf = (effects: readonly Effect[]): string => `all:${contentHash(entriesOf(effects), 32)}`;

/** A plan's effects on one line, for a commit message or a comment. */
export function recordOf(plan: Plan | undefined): string {
  const effects = plan ? effectsOf(plan) : [];
  return effects.length > MOST_LISTED ? wholeOf(effects) : entriesOf(effects).join(' ') || 'none';
}

/** In words, what `plan` does beyond an earlier plan, or beyond the record of one. */
export function effectsBeyond(seen: Plan | string, plan: Plan): string[] {
  const effects = effectsOf(plan);
  if (typeof seen === 'string' && seen.startsWith('all:'))
    return seen === wholeOf(effects) || effects.length === 0 ? [] : ['it is a large plan, and no longer the same'];
  const entries = typeof seen === 'string' ? seen.split(' ') : entriesOf(effectsOf(seen));
  const amounts = new Map<string, number>();
  for (const [key = '', amount = 1] of entries.map((entry) => entry.split('*')))
    amounts.set(key, Math.max(Number(amount), amounts.get(key) ?? 0));
  const isSeen = ({ key, amount, within }: Effect): boolean =>
    (amounts.get(key) ?? 0) >= amount || within.some((section) => amounts.has(section));
  return [...new Set(effects.filter((effect) => !isSeen(effect)).map(({ words }) => words))];
}

const MOST_NAMED = 5;

/** For one line of a message. Names and keys are users' text. */
export function listed(phrases: readonly string[]): string {
  const rest = phrases.length > MOST_NAMED ? [`and ${phrases.length - MOST_NAMED} more`] : [];
  return oneLine([...phrases.slice(0, MOST_NAMED), ...rest].join('; '));
}
