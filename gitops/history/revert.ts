// Undoes a merged change on today's base: its edit of the intent is carried over backwards, less what cannot come back.
import { isReleased } from '../../apps/intent.js';
import { ButlerError } from '../../lib/errors.js';
import { getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { soundSettings } from '../gate/applied.js';
import type { CommitTree } from '../git/commit-tree.js';
import { loadEdited } from '../intent/load.js';
import { SourceFile } from '../intent/source-file.js';
import { isUnder, RENDERED_FOLDER, type Snapshot } from '../layout.js';
import { carryOver, isIntent } from '../merge/carry.js';
import type { Operation } from '../operations/operation.js';
import { listed } from '../proposals/effects.js';
import { planBetween } from '../proposals/seen.js';
import type { Connection, Workspace } from '../workspace.js';
import { keepIrreversible } from './irreversible.js';

interface Landed {
  readonly before: string;
  readonly after: string;
  readonly title: string;
}

const subjects = async ({ git }: CommitTree, ...range: string[]): Promise<string> =>
  git.text(['log', '--format=%s', ...range, '--']);

/** A rebase lands a pull request as all of its commits, and the forge names only the last. */
async function startOfRebase(base: CommitTree, head: string, after: string): Promise<string | undefined> {
  if (!(await base.git.commitOf(head)) || (await base.git.commitOf(`${after}^2`))) return undefined;
  const own = await subjects(base, '--no-merges', head, `^${after}^`);
  const length = own.split('\n').length;
  return own === (await subjects(base, `--max-count=${length}`, after))
    ? base.git.commitOf(`${after}~${length}`)
    : undefined;
}

async function findLanded({ base, forge, repository }: Connection, name: string): Promise<Landed> {
  const { git } = base;
  const [, number] = /^(?:[#!]|https?:.*\/)?(\d{1,6})$/.exec(name) ?? [];
  const pullRequest = number ? await forge.services?.merged(number) : undefined;
  if (number && !pullRequest && forge.services)
    throw new ButlerError(
      `pull request ${number} is not merged into ${repository.baseBranch}`,
      'close it with `butlerctl pr close`',
    );
  const after = await git.commitOf(pullRequest?.mergeCommit ?? name);
  if (!after || !(await git.isAncestor(after, base.commit)))
    throw new ButlerError(
      `${repository.baseBranch} has no commit ${name}`,
      'take one from `butleradm history` or `butlerctl cluster history`',
    );
  if (pullRequest) await repository.fetchCommit(pullRequest.headCommit);
  const before =
    (pullRequest && (await startOfRebase(base, pullRequest.headCommit, after))) ?? (await git.commitOf(`${after}^`));
  if (!before)
    throw new ButlerError(
      `${after.slice(0, 7)} is the first commit here`,
      'in a shallow clone, run `git fetch --unshallow`',
    );
  return { before, after, title: pullRequest?.title ?? (await subjects(base, '--max-count=1', after)) };
}

async function requireSameTool(base: CommitTree, { before, after }: Landed): Promise<void> {
  const [was, is] = await Promise.all([before, after].map((commit) => soundSettings(base.at(commit))));
  if (getAt(was, ['settings', 'tool', 'version']) !== getAt(is, ['settings', 'tool', 'version']))
    throw new ButlerError(`${after.slice(0, 7)} upgraded Butler`, 'undo that with `butleradm upgrade rollback`');
}

/** `onto` is what is edited, if that is not the base. */
export const revertChange =
  (workspace: Workspace, name: string, onto?: Snapshot): Operation =>
  async (context) => {
    const connection = await workspace.connect({ fetch: !!onto });
    const { base } = connection;
    const landed = await findLanded(connection, name);
    const { before, after, title } = landed;
    const short = after.slice(0, 7);
    await requireSameTool(base, landed);
    const carried = await carryOver(base.at(before), after, onto ?? base, isIntent);
    if (carried.conflicts.length > 0)
      throw new ButlerError(
        `a later change has edited the same thing as ${short}, in ${carried.conflicts.join(', ')}${carried.reason ? `: ${listed([carried.reason])}` : ''}`,
        'revert the later change first, or propose the value that you want',
      );
    const reverted = loadEdited(context, carried.changes);
    const released = context.fleet.intent.resources.find(
      (each) => isReleased(each) && !isReleased(reverted.objects.get(identityOf(each))?.object),
    );
    if (released)
      throw new ButlerError(
        `${short} released cluster ${released.metadata.name}, which may have changed since`,
        'take it back with `butlerctl cluster import`',
      );

    const { changes, kept } = keepIrreversible(context, reverted, carried.changes);
    for (const [path, content] of changes)
      context.draft.write(path, content === null ? null : new SourceFile(path, Buffer.from(content)).text);
    if (kept.length > 0 && context.draft.changes().size === 0)
      throw new ButlerError(`nothing of ${short} can be undone`, kept.join(' '));
    const { totals } = await planBetween(base, before, after);
    const others = [...(await base.at(after).changedSince(before)).keys()].filter(
      (path) => !isIntent(path) && !isUnder(path, RENDERED_FOLDER),
    );
    const notes = [
      `This undoes ${short}.`,
      ...kept,
      ...(totals.machinesRemoved + totals.machinesReplaced > 0
        ? ['The machines that it removed or replaced do not come back, nor does their data.']
        : []),
      ...(others.length > 0 ? [`Files outside the intent stay as they are: ${listed(others)}.`] : []),
    ];
    return { title: `Revert "${title}"`, topic: ['revert', short], notes };
  };
