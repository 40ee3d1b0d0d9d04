// A change to one cluster is prepared on an excerpt of the fleet, and again on the whole if that could end otherwise.
import { isDeepStrictEqual } from 'node:util';
import { ownCharts } from '../../apps/addons/repositories.js';
import { ButlerError } from '../../lib/errors.js';
import { hasErrors } from '../diagnostic.js';
import { loadAround } from '../excerpt/excerpt.js';
import { footprintsOf } from '../excerpt/footprint.js';
import type { SurveyStore } from '../excerpt/survey.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Operation } from '../operations/operation.js';
import { clusterOfFile } from '../plan/rendered-diff.js';
import { prepareChange, type PreparedChange, type PrepareOptions } from './prepare.js';

/** It is accepted, writes only clusters' own files, and takes or gives up nothing that another team could want. */
function staysInTeam({ before, after, files, diagnostics }: PreparedChange): boolean {
  // A chart repository is judged by whether any team has it already.
  const repositories = new Set(ownCharts(before.fleet).map(({ url }) => url));
  if (hasErrors(diagnostics) || ownCharts(after.fleet).some(({ url }) => !repositories.has(url))) return false;
  const footprints = footprintsOf(before);
  const isOwn = (path: string): boolean => footprints.get(path)?.isShared === false || !!clusterOfFile(path);
  return [...files.keys()].every(isOwn) && isDeepStrictEqual(footprints, footprintsOf(after));
}

/** Gives what `prepareChange` does, except that the change's `before` and `after` may lack other teams' clusters. */
export async function prepareQuickly(
  base: CommitTree,
  operation: Operation,
  options: PrepareOptions,
  store?: SurveyStore,
): Promise<PreparedChange> {
  if (!store || !operation.cluster || options.loaded) return prepareChange(base, operation, options);
  const { loaded, leftOut } = await loadAround(base, operation.cluster.name, store);
  if (leftOut.length === 0) return prepareChange(base, operation, { ...options, loaded });
  try {
    const change = await prepareChange(base, operation, { ...options, loaded });
    if (staysInTeam(change)) return change;
  } catch (error) {
    // A refusal may count or suggest what other teams have.
    if (!(error instanceof ButlerError)) throw error;
  }
  return prepareChange(base, operation, options);
}
