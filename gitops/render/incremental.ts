import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { unitsOf } from '../../apps/units/index.js';
import type { Unit } from '../../apps/units/unit.js';
import { groupBy } from '../../lib/data.js';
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
    owners.get(path) ?? (path.includes('/') ? ownerOf(path.slice(0, path.lastIndexOf('/'))) : undefined);
  return ownerOf;
}

/**
 * What an edit changes in rendered/. Only units whose input differs are synthesized, and those that `base` lacks,
 * so the cost of a change hardly grows with the fleet.
 */
export async function renderEdit(before: Fleet, after: Fleet, base: Snapshot): Promise<Map<string, string | null>> {
  const [oldUnits, newUnits] = [unitsOf(before), unitsOf(after)];
  const oldInputs = new Map(oldUnits.map(({ folder, input }) => [folder, input]));
  const filesOf = groupBy(await base.list(RENDERED_FOLDER), ownerFinder([...oldUnits, ...newUnits]));

  const isUnchanged = ({ folder, input }: Unit): boolean =>
    filesOf.has(folder) && oldInputs.has(folder) && isDeepStrictEqual(oldInputs.get(folder), input);
  const unchanged = new Set(newUnits.filter(isUnchanged).map(({ folder }) => folder));
  const scope = [...filesOf].flatMap(([folder, paths]) => (folder === undefined || unchanged.has(folder) ? [] : paths));
  const changed = newUnits.filter(({ folder }) => !unchanged.has(folder));
  return collect(renderedChanges(changed, base, scope));
}
