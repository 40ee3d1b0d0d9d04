import { clusterFolder } from '../../../apps/units/unit.js';
import { mergesOn } from '../../../gitops/history/merges.js';
import type { ClusterName, HistoryEntry } from '../../api.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';

const MOST_COMMITS = 30;

/** The merges that changed what is applied for the cluster, newest first. */
export async function historyOf(cluster: ClusterName, viewer: Viewer, { base }: FleetState): Promise<HistoryEntry[]> {
  const merges = await mergesOn(base, { paths: [clusterFolder(cluster.namespace, cluster.name)], limit: MOST_COMMITS });
  const entries: HistoryEntry[] = [];
  for (const {
    commit,
    parent,
    time: date,
    title: subject,
    askedBy: author,
    approvedBy,
    mergedBy,
    emergency,
  } of merges) {
    const changed = async (since: string): Promise<string[]> => [...(await base.at(commit).changedSince(since)).keys()];
    // A commit's words may name all that it changed.
    const isOwn = viewer.isPlatformAdmin || (parent && (await changed(parent)).every((path) => viewer.seesFile(path)));
    entries.push(
      isOwn
        ? {
            commit,
            date,
            author,
            subject,
            approvedBy,
            emergency: emergency ? { by: mergedBy, reason: emergency } : undefined,
          }
        : { commit, date, subject: 'A change beyond your team', emergency: emergency ? {} : undefined },
    );
  }
  return entries;
}
