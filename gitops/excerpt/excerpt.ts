// A command about one cluster loads the platform and that cluster's team. The survey vouches for the other teams.
import { hasErrors } from '../diagnostic.js';
import type { CommitTree } from '../git/commit-tree.js';
import { loadFleet, readSource, sourcePaths, type LoadedFleet } from '../intent/load.js';
import { teamOfFile } from '../layout.js';
import { withNeighbours, type Footprint } from './footprint.js';
import { surveyOf, type Survey, type SurveyStore } from './survey.js';

export interface Excerpt {
  /** If any file is left out, the whole fleet is valid. Every cluster of the wanted name is here, and there is one. */
  readonly loaded: LoadedFleet;
  readonly leftOut: readonly Footprint[];
}

/** Files that differ from the survey's are loaded too, with their teams, and must still be apart from all others. */
async function loadPart(
  base: CommitTree,
  name: string,
  survey: Survey,
  store: SurveyStore,
): Promise<Excerpt | undefined> {
  const [listing, paths] = await Promise.all([base.listing(), sourcePaths(base)]);
  const unchanged = new Set(survey.files.flatMap(({ path, id }) => (listing.get(path)?.id === id ? path : [])));
  const outdated = survey.files.filter(({ path }) => !unchanged.has(path));
  if (outdated.some(({ isShared }) => isShared) || !survey.rendered.every((path) => listing.has(path)))
    return undefined;
  const changed = paths.filter((path) => !unchanged.has(path) && listing.has(path));

  const needed = survey.files.filter(
    ({ isShared, clusters }) => isShared || clusters.some((each) => each.name === name),
  );
  // The folder is only a guess at what a new file holds. It is checked below.
  const guessed = changed.map((path) => teamOfFile(path) ?? survey.defaultNamespace);
  const places = withNeighbours([...[...needed, ...outdated].flatMap((each) => each.places), ...guessed], survey.files);
  const leftOut = survey.files.filter((each) => !each.isShared && !each.places.some((place) => places.has(place)));
  const skipped = new Set(leftOut.map(({ path }) => path));
  const loaded = loadFleet(await readSource(base, (path) => !skipped.has(path)));

  if (outdated.length + changed.length > 0 || hasErrors(loaded.diagnostics)) {
    const next = surveyOf(loaded, listing, { files: leftOut, rendered: survey.rendered });
    const arrivals = next?.files.slice(leftOut.length).filter(({ path }) => !unchanged.has(path)) ?? [];
    const reached = withNeighbours(
      arrivals.flatMap((each) => each.places),
      next?.files ?? [],
    );
    const isInReach = (each: Footprint): boolean => each.places.some((place) => reached.has(place));
    if (!next || arrivals.some(({ isShared }) => isShared) || leftOut.some(isInReach)) return undefined;
    await store.write(next);
  }
  // The suggestion for a wrong name needs all the right ones.
  return loaded.fleet.clusters.some(({ cluster }) => cluster.metadata.name === name) ? { loaded, leftOut } : undefined;
}

/** As much of the fleet as bears on the clusters of this name, which may be given with a namespace. */
export async function loadAround(base: CommitTree, name: string, store: SurveyStore): Promise<Excerpt> {
  const [survey, listing] = await Promise.all([store.read(), base.listing()]);
  const part = survey && (await loadPart(base, name.slice(name.lastIndexOf('/') + 1), survey, store));
  if (part) return part;
  const loaded = loadFleet(await readSource(base));
  const next = surveyOf(loaded, listing);
  if (next) await store.write(next);
  return { loaded, leftOut: [] };
}
