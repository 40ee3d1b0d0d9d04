// What goes when a command takes the place of the user's earlier proposal.
import type { Manifest } from '../../constructs/manifest.js';
import { identityOf } from '../../crds/kinds.js';
import { startsWith } from '../../lib/problem.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { LoadedFleet } from '../intent/load.js';
import { differencesAt, toFieldChange } from '../plan/fields.js';
import { pairUp, type Pair } from '../plan/rendered-diff.js';
import { objectsIn } from './proposed.js';

function lostFrom(identity: string, { before, after }: Pair<Manifest>, now: Manifest | undefined): string[] {
  if (!after) return now ? [`the removal of ${identity}`] : [];
  if (!now) return before ? [] : [identity];
  const own = differencesAt({ before, after }, []);
  return differencesAt({ before: after, after: now }, [])
    .filter(({ path }) => own.some((edit) => startsWith(path, edit.path) || startsWith(edit.path, path)))
    .filter(({ path, before: asked }) =>
      // A field that the earlier proposal only left out is not lost by being set.
      asked === undefined ? own.some((edit) => startsWith(path, edit.path) && edit.after === undefined) : true,
    )
    .filter(({ path }) => path[0] !== 'sops')
    .map((difference) => {
      const { field, before: shown } = toFieldChange(difference);
      if (difference.before === undefined) return `the removal of ${field} from ${identity}`;
      return `${field}${shown === undefined ? '' : `: ${JSON.stringify(shown)}`} of ${identity}`;
    });
}

export interface Loss {
  readonly edits: readonly string[];
  /** One of the files that they were in. */
  readonly file?: string;
}

/** The edits from `start` to `earlier` that the fleet `now` does not have. */
export async function lostEdits(start: CommitTree, earlier: CommitTree, now: LoadedFleet): Promise<Loss> {
  const paths = [...(await earlier.changedSince(start.commit)).keys()];
  const { defaultNamespace } = now.fleet;
  const [before, after] = await Promise.all([
    objectsIn(start, paths, defaultNamespace),
    objectsIn(earlier, paths, defaultNamespace),
  ]);
  const edits = [...pairUp(before, after, identityOf)].flatMap(([identity, pair]) =>
    lostFrom(identity, pair, now.objects.get(identity)?.object),
  );
  return { edits, file: paths.find((path) => now.source.files.has(path)) };
}
