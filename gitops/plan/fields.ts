import { differences, getAt, isMapping, withValue, type Difference } from '../../lib/data.js';
import { formatPath, type Path } from '../../lib/problem.js';
import { showsPrivateKey } from '../../lib/text.js';
import { addressNumber, type AddressRange } from '../../lib/units.js';
import type { Action, FieldChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

const LONGEST_VALUE = 120;
/** Helm values and patches are anyone's text, and may hold what a plan must not repeat. */
const UNQUOTED = new Set(['values', 'patches', 'data', 'stringData', 'sops', 'files', 'userData']);

export const actionOf = ({ before, after }: Pair<unknown>): Action =>
  !before ? 'create' : !after ? 'delete' : 'update';

/** True too of what comes or goes whole. */
export const differsOnlyIn = (key: string, { before, after }: Pair<unknown>): boolean =>
  !before || !after || differences(before, after).every(({ path }) => path[0] === key);

export const givesUpAddresses = (before: AddressRange, after: AddressRange): boolean =>
  addressNumber(after.start) > addressNumber(before.start) || addressNumber(after.end) < addressNumber(before.end);

export function toFieldChange({ path, before, after }: Difference, field = formatPath(path)): FieldChange {
  const shown = JSON.stringify([before, after]);
  const holdsUnquoted = [before, after].some(
    (value) => typeof value === 'object' && /"(values|patches|files)":/.test(shown),
  );
  const isHidden = holdsUnquoted || path.some((step) => UNQUOTED.has(String(step))) || shown.length > 2 * LONGEST_VALUE;
  return isHidden || showsPrivateKey(shown) ? { field } : { field, before, after };
}

/** Lists of named things become mappings, so that removing one does not read as a change to all that follow. */
function byName(value: unknown): unknown {
  const entries = isMapping(value) ? Object.entries(value) : namedItems(value);
  return entries ? Object.fromEntries(entries.map(([key, each]) => [key, byName(each)])) : value;
}

function namedItems(value: unknown): [string, unknown][] | undefined {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const names = value.map((item) => getAt(item, ['name']));
  const isNamed = names.every((name) => typeof name === 'string') && new Set(names).size === names.length;
  return isNamed ? value.map((item, index) => [String(names[index]), item]) : undefined;
}

/** A path of `differencesAt`, with each named item by its position. One that is absent comes last. */
function placeIn(value: unknown, [step, ...rest]: Path): Path {
  if (step === undefined) return [];
  const names = Array.isArray(value) && typeof step === 'string' && value.map((item) => getAt(item, ['name']));
  const own = names ? [...names, step].indexOf(step) : step;
  return [own, ...placeIn(getAt(value, [own]), rest)];
}

const valueAt = (root: unknown, path: Path): unknown => getAt(root, placeIn(root, path));

export const differencesAt = ({ before, after }: Pair<unknown>, at: Path): Difference[] =>
  differences(byName(getAt(before, at)), byName(getAt(after, at)), at).map(({ path }) => ({
    path,
    before: valueAt(before, path),
    after: valueAt(after, path),
  }));

/** `into`, with one field as `from` has it. */
export const withFieldOf = <T>(into: T, from: unknown, path: Path): T =>
  withValue(into, placeIn(into, path), valueAt(from, path));

export const fieldChanges = (pair: Pair<unknown>, ...paths: Path[]): FieldChange[] =>
  paths.flatMap((path) => differencesAt(pair, path)).map((difference) => toFieldChange(difference));

/** Of two timestamps. Any is later than none. */
export const isLater = (time: unknown, than: unknown): boolean =>
  typeof time === 'string' && !(Date.parse(time) <= Date.parse(String(than)));
