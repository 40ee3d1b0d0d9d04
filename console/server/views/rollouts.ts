import { qualifiedName } from '../../../crds/kinds.js';
import { proposalsOn, type ProposalList } from '../../../gitops/proposals/publish.js';
import { recordIn, selectedBy, type Rollout } from '../../../gitops/rollout/record.js';
import { holdTopic } from '../../../gitops/rollout/rollout.js';
import type { PullRequest } from '../../../gitops/forges/forge.js';
import { rolloutsAmong, statusOf, type RolloutStatus } from '../../../management/maintenance/rollout.js';
import { liveListOf } from '../../../management/maintenance/scheduled.js';
import type { NotedCluster, RolloutView } from '../../api.js';
import { censored } from '../censor.js';
import type { Context } from '../context.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';

/** A member sees a platform's rollout that reaches their clusters, and of its clusters only their own. */
const sees = (viewer: Viewer, rollout: Rollout): boolean =>
  viewer.sees(rollout.metadata.namespace) ||
  selectedBy(rollout, viewer.fleet).some(({ cluster }) => viewer.sees(cluster.metadata.namespace));

async function viewOf(
  status: RolloutStatus,
  viewer: Viewer,
  state: FleetState,
  connection: ProposalList,
): Promise<RolloutView> {
  const { rollout, goal, waves, blocked, unhealthy, healthUnknown, soaksUntil, open } = status;
  const { name, namespace = '' } = rollout.metadata;
  const visible = (cluster: string, reason?: string): NotedCluster[] => {
    const [namespace = '', name = ''] = cluster.split('/');
    return viewer.sees(namespace) ? [{ namespace, name, reason: reason && censored(reason, viewer) }] : [];
  };
  const idIfSeen = (id?: string): string | undefined =>
    state.proposals.find((each) => each.summary.id === id && viewer.seesAll(each))?.summary.id;
  const troubles = new Map(unhealthy.map((each) => [each.cluster, each]));
  const [hold] = await proposalsOn(connection, holdTopic(rollout.metadata));
  const maySteer = viewer.operates(namespace) && !!recordIn(state.loaded.fleet, rollout.metadata) && !hold;
  return {
    ...{ namespace, name, goal: goal.label, state: status.state },
    waves: waves.map((wave) => {
      const clusters = wave.clusters.flatMap(({ cluster }) => {
        const { reason, hasFailed } = troubles.get(qualifiedName(cluster.metadata)) ?? {};
        return visible(qualifiedName(cluster.metadata), reason).map((each) => ({ ...each, hasFailed }));
      });
      return { ...wave, clusters, others: wave.clusters.length - clusters.length };
    }),
    blocked: blocked.flatMap(({ cluster, reason }) => visible(cluster, reason)),
    healthUnknown: healthUnknown && censored(healthUnknown, viewer),
    soaksUntil: soaksUntil ? new Date(soaksUntil).toISOString() : undefined,
    next: open && { id: idIfSeen(open.id) },
    holdProposal: idIfSeen(hold?.id),
    verbs: maySteer ? [rollout.spec.paused ? 'resume' : 'pause', 'abort'] : [],
  };
}

export async function rolloutsFor(viewer: Viewer, { store, live }: Context): Promise<RolloutView[]> {
  const { state } = store;
  const { loaded, proposals } = state;
  const proposed = proposals.flatMap((each) => (viewer.seesAll(each) ? each.resources : []));
  const rollouts = rolloutsAmong(loaded.fleet, proposed).filter((each) => sees(viewer, each));
  if (rollouts.length === 0) return [];
  const opened = await store.connection();
  // The open proposals are at hand, so a page that refreshes itself costs the forge nothing.
  const list = (): Promise<PullRequest[]> => Promise.resolve(proposals.map(({ pullRequest }) => pullRequest));
  const connection = { ...opened, forge: { list } };
  const all = await statusOf({ connection, loaded, rollouts }, async (fleet) => liveListOf(await live.reach(fleet)));
  return Promise.all(all.map((status) => viewOf(status, viewer, state, connection)));
}
