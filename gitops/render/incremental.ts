import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { unitsOf } from '../../apps/units/index.js';
import type { Unit } from '../../apps/units/unit.js';
import { RENDERED_FOLDER, type Snapshot } from '../layout.js';
import { collect, renderedChanges } from './compare.js';

/** The unit that a file belongs to. A sync object is its own unit's, not its folder's. */
function ownerFinder(units: readonly Unit[]): (path: string) => string | undefined {
  const owners = new Map(
    units.flatMap(({ folder, syncFile = folder }) => [
      [folder, folder],
      [syncFile, folder],
    ]),
  );
  const ownerOf = (path: string): string | undefined =>
    owners.get(path) ?? (path === '.' ? undefined : ownerOf(posix.dirname(path)));
  return ownerOf;
}

/**
 * What an edit changes in rendered/. Only units whose input differs are synthesized, and those that `base` lacks,
 * so the cost of a change hardly grows with the fleet.
 */
export async function renderEdit(before: Fleet, after: Fleet, base: Snapshot): Promise<Map<string, string | null>> {
  const [oldUnits, newUnits] = [unitsOf(before), unitsOf(after)];
  const oldInputs = new Map(oldUnits.map(({ folder, input }) => [folder, input]));
  const existing = await base.list(RENDERED_FOLDER);
  const ownerOf = ownerFinder([...oldUnits, ...newUnits]);
  const present = new Set(existing.map(ownerOf));

  const isUnchanged = ({ folder, input }: Unit): boolean =>
    present.has(folder) && oldInputs.has(folder) && isDeepStrictEqual(oldInputs.get(folder), input);
  const unchanged = new Set<string | undefined>(newUnits.filter(isUnchanged).map(({ folder }) => folder));
  const scope = existing.filter((path) => ownerOf(path) !== undefined && !unchanged.has(ownerOf(path)));
  const changed = newUnits.filter(({ folder }) => !unchanged.has(folder));
  return collect(renderedChanges(changed, base, scope));
}
