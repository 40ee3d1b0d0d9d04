import { posix } from 'node:path';
import { clusterFolder } from '../../../apps/units/unit.js';
import { oneLine } from '../../../lib/text.js';
import { CommitTree } from '../../../gitops/git/commit-tree.js';
import type { ClusterName, HistoryEntry } from '../../api.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';

const MOST_COMMITS = 30;

/** The commits that changed what is applied for the cluster, newest first. */
export async function historyOf(cluster: ClusterName, viewer: Viewer, { base }: FleetState): Promise<HistoryEntry[]> {
  const { git, prefix } = base;
  const folder = posix.join(prefix, clusterFolder(cluster.namespace, cluster.name));
  const format = '--format=%x00%H%x00%P%x00%aI%x00%an%x00%s';
  const output = await git.text(['rev-list', '--no-merges', `-${MOST_COMMITS}`, format, base.commit, '--', folder]);
  const entries: HistoryEntry[] = [];
  for (const line of output.split('\n').filter((each) => each.startsWith('\0'))) {
    const [, commit = '', parent, date = '', author, subject = ''] = line.split('\0').map(oneLine);
    const changed = async (since: string): Promise<string[]> => [
      ...(await new CommitTree(git, commit, prefix).changedSince(since)).keys(),
    ];
    // A commit's words may name all that it changed.
    const isOwn = viewer.isPlatformAdmin || (parent && (await changed(parent)).every((path) => viewer.seesFile(path)));
    entries.push(isOwn ? { commit, date, author, subject } : { commit, date, subject: 'A change beyond your team' });
  }
  return entries;
}
