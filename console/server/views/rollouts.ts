import { qualifiedName } from '../../../crds/kinds.js';
import { InvalidFleet } from '../../../gitops/diagnostic.js';
import { proposalsOn } from '../../../gitops/proposals/publish.js';
import { recordIn, selectedBy, type Rollout } from '../../../gitops/rollout/record.js';
import { holdTopic } from '../../../gitops/rollout/rollout.js';
import type { PullRequest } from '../../../gitops/forges/forge.js';
import { ButlerError } from '../../../lib/errors.js';
import { rolloutsAmong, statusOf, type RolloutStatus } from '../../../management/maintenance/rollout.js';
import type { NotedCluster, RolloutView } from '../../api.js';
import { censored } from '../censor.js';
import type { Context } from '../context.js';
import type { Viewer } from '../viewer.js';

/** A member sees a platform's rollout that reaches their clusters, and of its clusters only their own. */
const sees = (viewer: Viewer, rollout: Rollout): boolean =>
  viewer.sees(rollout.metadata.namespace) ||
  selectedBy(rollout, viewer.fleet).some(({ cluster }) => viewer.sees(viewer.teamOf(cluster.metadata)));

type Progress = Pick<RolloutView, 'goal' | 'state' | 'waves' | 'blocked' | 'healthUnknown' | 'soaksUntil'>;

function visibleProgress(status: RolloutStatus, viewer: Viewer): Progress {
  const { goal, state, waves, blocked, unhealthy, healthUnknown, soaksUntil } = status;
  const visible = (cluster: string, reason?: string): NotedCluster[] => {
    const [namespace = '', name = ''] = cluster.split('/');
    const isOwn = viewer.sees(viewer.teamOf({ namespace, name }));
    return isOwn ? [{ namespace, name, reason: reason && censored(reason, viewer) }] : [];
  };
  const troubles = new Map(unhealthy.map((each) => [each.cluster, each]));
  return {
    ...{ goal: goal.label, state },
    waves: waves.map((wave) => {
      const clusters = wave.clusters.flatMap(({ cluster }) => {
        const { reason, hasFailed } = troubles.get(qualifiedName(cluster.metadata)) ?? {};
        return visible(qualifiedName(cluster.metadata), reason).map((each) => ({ ...each, hasFailed }));
      });
      const unseen = clusters.length === 0 && { stage: 'other teams', window: undefined };
      return { ...wave, ...unseen, clusters, others: wave.clusters.length - clusters.length };
    }),
    blocked: blocked.flatMap(({ cluster, reason }) => visible(cluster, reason)),
    healthUnknown: healthUnknown && censored(healthUnknown, viewer),
    soaksUntil: soaksUntil ? new Date(soaksUntil).toISOString() : undefined,
  };
}

export async function rolloutsFor(viewer: Viewer, { store, live }: Context): Promise<RolloutView[]> {
  const { loaded, proposals } = store.state;
  const seen = proposals.filter((each) => viewer.seesAll(each));
  const rollouts = rolloutsAmong(
    loaded.fleet,
    seen.flatMap(({ resources }) => resources),
  ).filter((each) => sees(viewer, each));
  if (rollouts.length === 0) return [];
  // The open proposals are at hand, so a page that refreshes itself costs the forge nothing.
  const list = (): Promise<PullRequest[]> => Promise.resolve(proposals.map(({ pullRequest }) => pullRequest));
  const connection = { ...(await store.connection()), forge: { list } };
  const idIfSeen = (open?: PullRequest): string | undefined =>
    seen.find(({ summary }) => summary.id === open?.id)?.summary.id;

  async function viewOf(rollout: Rollout): Promise<RolloutView> {
    const { name, namespace = '' } = rollout.metadata;
    const [hold] = await proposalsOn(connection, holdTopic(rollout.metadata));
    const maySteer = viewer.operates(namespace) && !!recordIn(loaded.fleet, rollout.metadata) && !hold;
    const verbs = maySteer ? ([rollout.spec.paused ? 'resume' : 'pause', 'abort'] as const) : [];
    const known = { namespace, name, verbs, holdProposal: idIfSeen(hold) };
    try {
      const [status] = (await statusOf({ connection, loaded, rollouts: [rollout] }, () =>
        Promise.resolve(live.list),
      )) as [RolloutStatus];
      return { ...known, ...visibleProgress(status, viewer), next: status.open && { id: idIfSeen(status.open) } };
    } catch (error) {
      // One that cannot be worked out must not hide the others, and can still be ended.
      if (!(error instanceof ButlerError)) throw error;
      const fault = error instanceof InvalidFleet ? 'the base branch has errors' : censored(error.message, viewer);
      return { ...known, goal: name, state: 'unknown', waves: [], blocked: [], fault };
    }
  }
  return Promise.all(rollouts.map(viewOf));
}
