import { clusterFolder } from '../../../apps/units/unit.js';
import { qualifiedName } from '../../../crds/kinds.js';
import { historyOf, type HistoryEntry as Merge } from '../../../gitops/history/history.js';
import { mergesOn } from '../../../gitops/history/merges.js';
import { memoized } from '../../../lib/data.js';
import type { ClusterName, HistoryEntry } from '../../api.js';
import { summaryOf } from '../censor.js';
import type { FleetStore } from '../fleet-store.js';
import { ownersOfCommit } from '../owners.js';
import { Results } from '../results.js';
import type { Owners, Viewer } from '../viewer.js';

type OwnedMerge = Merge & { readonly owners: Owners };

const MOST_MERGES = 20;
const KEPT_SECONDS = 300;

/** Each merge costs a plan and a few calls of the forge, and an open page asks again after every merge in the fleet. */
const histories: (store: FleetStore) => Results<OwnedMerge[]> = memoized(() => new Results<OwnedMerge[]>(KEPT_SECONDS));

async function mergesOf(cluster: ClusterName, store: FleetStore): Promise<OwnedMerge[]> {
  const { base, loaded } = store.state;
  const [last] = await mergesOn(base, { paths: [clusterFolder(cluster.namespace, cluster.name)], limit: 1 });
  return histories(store).of(`${qualifiedName(cluster)} ${last?.commit} ${!store.trouble.proposals}`, async () => {
    // Without the forge, the commits tell what they know.
    const connection = store.trouble.proposals ? undefined : await store.connection();
    const merges = await historyOf(
      { loaded, snapshot: base, connection },
      { cluster, limit: MOST_MERGES },
      () => undefined,
    );
    const owned = [];
    for (const merge of merges)
      owned.push({ ...merge, owners: await ownersOfCommit(base.at(merge.commit), loaded.fleet) });
    return owned;
  });
}

/** What `butlerctl cluster history` lists, newest first. */
export async function clusterHistory(cluster: ClusterName, viewer: Viewer, store: FleetStore): Promise<HistoryEntry[]> {
  const state = store.state.clusters.get(qualifiedName(cluster))?.state;
  if (state !== 'Active' && state !== 'Deleted') return [];
  return (await mergesOf(cluster, store)).map(({ commit, time, plan, owners, emergency, ...told }) => {
    const { title, pullRequest, askedBy, approvedBy, mergedBy } = told;
    const mayUndo = plan.changes.every(
      ({ action, access }) =>
        action === 'update' && (access.length === 0 || viewer.administers(viewer.teamOf(cluster))),
    );
    return {
      ...{ commit, time, ...summaryOf(plan) },
      canRevert: state === 'Active' && mayUndo && viewer.operatesAll(owners),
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
    };
  });
}
