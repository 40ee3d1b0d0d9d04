// The commits by which the base has moved, with what their messages say of who was involved.
import { posix } from 'node:path';
import { oneLine } from '../../lib/text.js';
import type { CommitTree } from '../git/commit-tree.js';
import { readRecord, type MergeRecord } from '../proposals/merge-record.js';

export interface Merge extends MergeRecord {
  readonly commit: string;
  /** Absent for the first commit. */
  readonly parent?: string;
  readonly time: string;
  readonly title: string;
}

export interface MergeFilter {
  /** Only those that change one of these files or folders of the fleet. */
  readonly paths: readonly string[];
  readonly since?: Date;
  readonly limit?: number;
}

/** Newest first. A commit that records nobody is credited to its author. */
export async function mergesOn(
  { git, commit, prefix }: CommitTree,
  { paths, since, limit }: MergeFilter,
): Promise<Merge[]> {
  const output = await git.text([
    ...['rev-list', '--first-parent', '--format=%x00%H%x00%P%x00%cI%x00%ae%x00%s%x00%b%x00'],
    ...(limit ? [`--max-count=${limit}`] : []),
    ...[commit, '--', ...paths.map((path) => posix.join(prefix, path))],
  ]);
  const merges = [...output.matchAll(/\0(\w+)\0(\w*)[^\0]*\0([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, commit = '', parent, time = '', author = '', title = '', body = '']) => {
      const record = readRecord(body);
      const when = new Date(time).toISOString().replace('.000', '');
      return {
        commit,
        parent: parent || undefined,
        time: when,
        title: oneLine(title),
        ...record,
        askedBy: record.askedBy ?? oneLine(author),
      };
    },
  );
  return merges.filter(({ time }) => !since || new Date(time) >= since);
}
