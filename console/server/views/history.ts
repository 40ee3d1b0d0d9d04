import { qualifiedName } from '../../../crds/kinds.js';
import { historyOf } from '../../../gitops/history/history.js';
import type { ClusterName, HistoryEntry } from '../../api.js';
import { summaryOf } from '../censor.js';
import type { FleetStore } from '../fleet-store.js';
import { ownersOfCommit } from '../owners.js';
import type { Viewer } from '../viewer.js';

const MOST_MERGES = 20;

/** What `butlerctl cluster history` lists, newest first. */
export async function clusterHistory(cluster: ClusterName, viewer: Viewer, store: FleetStore): Promise<HistoryEntry[]> {
  const { base, loaded, clusters } = store.state;
  const state = clusters.get(qualifiedName(cluster))?.state;
  if (state !== 'Active' && state !== 'Deleted') return [];
  // Without the forge, the commits tell what they know.
  const connection = store.trouble.proposals ? undefined : await store.connection();
  const merges = await historyOf(
    { loaded, snapshot: base, connection },
    { cluster, limit: MOST_MERGES },
    () => undefined,
  );
  const entries: HistoryEntry[] = [];
  for (const { commit, time, plan, emergency, title, pullRequest, askedBy, approvedBy, mergedBy } of merges) {
    const owners = await ownersOfCommit(base.at(commit), loaded.fleet);
    const isUpdate = plan.changes.every(({ action }) => action === 'update');
    entries.push({
      ...{ commit, time, ...summaryOf(plan) },
      canRevert: state === 'Active' && isUpdate && viewer.operatesAll(owners),
      ...(viewer.seesAll(owners)
        ? {
            title,
            pullRequest,
            askedBy,
            approvedBy,
            mergedBy,
            emergency: emergency ? { reason: emergency } : undefined,
          }
        : { title: 'A change beyond your team', emergency: emergency ? {} : undefined }),
    });
  }
  return entries;
}
