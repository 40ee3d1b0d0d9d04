// A merge queue merges its own commit, so the verdict on a pull request holds only if that is the result that was judged.
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { isInFleet } from '../gate/check.js';
import type { CommitTree } from '../git/commit-tree.js';
import { mergeInto } from '../git/merge.js';
import { Overlay } from '../overlay.js';

export async function queueFaults(base: CommitTree, head: CommitTree, queued: CommitTree): Promise<Diagnostic[]> {
  const ancestor = await base.git.mergeBase(base.commit, head.commit);
  const judged = new Overlay(head, (await mergeInto(head, base, ancestor, { only: isInFleet })).changes);
  const changed = [...(await head.changedSince(ancestor)).keys(), ...(await queued.changedSince(base.commit)).keys()];
  const paths = [...new Set(changed)].filter(isInFleet);
  const [expected, found] = await Promise.all([judged.read(paths), queued.read(paths)]);
  return paths
    .filter((path) => expected.get(path)?.toString('latin1') !== found.get(path)?.toString('latin1'))
    .map((path) =>
      fileDiagnostic(
        path,
        "the queue's commit is not the result of merging this pull request",
        'run `butlerctl pr refresh`, and queue it again',
      ),
    );
}
