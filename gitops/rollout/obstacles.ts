import { clusterReleases } from '../../apps/addons/cluster-releases.js';
import type { FleetCluster } from '../../apps/fleet.js';
import { resolveFleet } from '../../apps/resolve-fleet.js';
import { clusterOf, identityOf, qualifiedName } from '../../crds/kinds.js';
import { isError, type Problem } from '../../lib/problem.js';
import { hasErrors } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { loadEdited, type LoadedFleet } from '../intent/load.js';
import { roomToGrow } from '../operations/assign-addresses.js';
import { IntentDraft } from '../operations/draft.js';

const ANCHOR = /(^|[\s[{,])&\S/;

const inWords = ({ message, help }: { message: string; help?: string }): string =>
  help ? `${message}: ${help}` : message;

/**
 * Why each of these clusters cannot move, by `namespace/name`. It tries them all and validates the result,
 * so that one cluster cannot spoil its wave, and the first run names what the last wave would meet.
 */
export function obstaclesOf(
  loaded: LoadedFleet,
  clusters: readonly FleetCluster[],
  move: (draft: IntentDraft, cluster: FleetCluster) => void,
): Map<string, string> {
  const obstacles = new Map<string, string>();
  const together = new IntentDraft(loaded).reachIntoApps();
  for (const each of clusters) {
    if (each.cluster.spec.paused) {
      const name = qualifiedName(each.cluster.metadata);
      obstacles.set(name, `it is paused: run \`butlerctl cluster resume ${name}\``);
      continue;
    }
    try {
      // Only a file with anchors can resist an edit, and finding that out is slow.
      if (ANCHOR.test(loaded.objects.get(identityOf(each.source))?.document.file.text ?? '')) {
        const alone = new IntentDraft(loaded).reachIntoApps();
        move(alone, each);
        alone.changes();
      }
      move(together, each);
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      const name = qualifiedName(each.cluster.metadata);
      obstacles.set(name, inWords(error).replace(`cluster ${name}: `, ''));
    }
  }
  const edited = loadEdited(loaded, together.roughChanges());
  const room = roomToGrow(loaded, edited, [], ({ cluster }, error) =>
    obstacles.set(qualifiedName(cluster.metadata), inWords(error)),
  );
  const moved = room.size > 0 ? loadEdited(edited, room) : edited;
  if (!hasErrors(moved.diagnostics)) return obstacles;
  // A diagnostic names a file, which may hold many clusters, so ask again for each fault's subject.
  const note = (name: string | undefined, problem: Problem): void => {
    if (name && isError(problem) && !obstacles.has(name)) obstacles.set(name, inWords(problem));
  };
  const fleet = resolveFleet(moved.fleet.intent, (subject, problem) => note(clusterOf(subject), problem));
  // An addon that no longer fits a cluster is reported at whatever asks for it, which may be the platform.
  for (const each of fleet.clusters)
    clusterReleases(each, fleet, (_, problem) => note(clusterOf(each.source), problem));
  return obstacles;
}
