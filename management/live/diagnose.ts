// Follows one cluster from its commit to its addons, and finds the first link that is broken.
import { NAMESPACES_GENERATOR } from '../../constructs/engines/flux-artifacts.js';
import { FLEET_SOURCE } from '../../constructs/upstream/flux.js';
import { qualifiedName } from '../../crds/kinds.js';
import { nameStemsIn, type FleetView, type InventoryEntry } from '../../gitops/inventory.js';
import { renderedObjects } from '../../gitops/render/read.js';
import {
  conditionOf,
  ignoring,
  oneLine,
  type KubeClient,
  type LiveObject,
  type WithConditions,
} from '../../kube/index.js';
import { stateOf, TENANT_CLUSTER, type ClusterState } from '../../kube/live/cluster-state.js';
import { eventsOf } from '../../kube/live/events.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { PAUSED, type LiveTenantCluster } from '../../kube/observed.js';
import { STUCK_REASONS, type Diagnosis, type Link, type LinkState } from '../../kube/stuck.js';
import { getAt } from '../../lib/data.js';
import type { ReachClient } from './connect.js';
import { filesOfCluster } from './expectations.js';

const LINKS: readonly Link[] = ['commit', 'engine', 'control plane', 'machines', 'nodes', 'addons'];
const SOURCE = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: FLEET_SOURCE.kind, metadata: FLEET_SOURCE };

type Synced = LiveObject<{ suspend?: boolean }, WithConditions>;

function commitLink({ state, proposals }: InventoryEntry, { connection }: FleetView): LinkState {
  const open = proposals.map(({ id }) => id).join(', ');
  if (state === 'Proposed')
    return {
      link: 'commit',
      state: 'broken',
      reason: 'NotMerged',
      message: 'It is only proposed',
      help: `run \`butlerctl pr merge ${proposals[0]?.id}\``,
    };
  const where = connection ? ` on ${connection.repository.baseBranch} at ${connection.base.commit.slice(0, 7)}` : '';
  return { link: 'commit', state: 'ok', message: `It is${where || ' merged'}${open && `. Not merged yet: ${open}`}` };
}

/** Flux says it in Ready. An Application of Argo CD has conditions only for what is wrong. */
function troubleOf({ kind, metadata, spec, status }: Synced): string | undefined {
  const ready = conditionOf(status, 'Ready');
  const failure = ready?.status === 'False' ? ready : status?.conditions?.find(({ type }) => type.endsWith('Error'));
  const said = spec?.suspend ? 'it is suspended' : failure?.message;
  return said && oneLine(`${kind} ${metadata.name}: ${said}`);
}

async function engineLink(
  client: KubeClient,
  { snapshot }: FleetView,
  name: string,
  live?: ClusterState,
): Promise<LinkState> {
  const { sync } = filesOfCluster(name);
  const [own] = await renderedObjects(snapshot, (path) => path === sync);
  const ofNamespace = `rendered/sync/namespace-${name.split('/')[0]}.yaml`;
  const above = live?.isCurrent ? [] : await renderedObjects(snapshot, (path) => path === ofNamespace);
  for (const each of [...(live?.isCurrent ? [] : [SOURCE, NAMESPACES_GENERATOR]), ...above, ...(own ? [own] : [])]) {
    const found = await tryGet<Synced>(client, each, each.metadata);
    const message = found && found !== FORBIDDEN && troubleOf(found);
    // After each commit, a unit waits a moment for those that it depends on.
    if (!message || (live?.isCurrent && /dependency .* (not ready|not up to date)/.test(message))) continue;
    const help =
      'if the message names a manifest, propose a correction; otherwise a platform admin can run `butleradm doctor`';
    return { link: 'engine', state: 'broken', reason: 'SyncFailed', message, help };
  }
  const applied = live && conditionOf(live, 'Applied');
  if (live?.isCurrent && applied?.status !== 'False')
    return { link: 'engine', state: 'ok', message: 'It has applied what is merged' };
  const message = !live
    ? 'It has not applied the cluster yet'
    : live.isCurrent
      ? applied?.message
      : 'It has not applied the last change yet, or butler-controller has not reported on that';
  return {
    link: 'engine',
    state: 'waiting',
    message,
    help: 'that takes a minute or two; after that, a platform admin can run `butleradm doctor`',
  };
}

const CONDITIONS: Partial<Record<Link, readonly string[]>> = {
  'control plane': ['ControlPlaneReady', 'InfrastructureReady'],
  machines: ['WorkersReady'],
  nodes: ['WorkersReady'],
  addons: ['AddonsReady'],
};

function reportedLink(link: Link, name: string, live: ClusterState): LinkState {
  const [stuckAt, advice = ''] = (getAt(STUCK_REASONS, [live.stuck?.reason ?? '']) ?? []) as [Link?, string?];
  if (live.stuck && stuckAt === link) {
    const machine = /^Machine (\S+)/.exec(live.stuck.message)?.[1] ?? 'MACHINE';
    return { link, state: 'broken', ...live.stuck, help: advice.replace('CLUSTER', name).replace('MACHINE', machine) };
  }
  const conditions = (CONDITIONS[link] ?? []).flatMap((type) => conditionOf(live, type) ?? []);
  const { reason, message, status } = conditions.find((each) => each.status !== 'True') ?? conditions[0] ?? {};
  if (!status) return { link, state: 'unknown' };
  // One condition covers both, and only this reason is about machines that exist.
  if (link === 'machines' && (status === 'True' || reason === 'WorkersNotReady' || stuckAt === 'nodes'))
    return { link, state: 'ok', message: 'They have been made' };
  if (status === 'True') return { link, state: 'ok', message };
  const isBroken = !live.stuck && reason === live.reason && !conditionOf(live, 'Reconciling');
  const help = `see \`butlerctl cluster events ${name}\`, and follow it with \`butlerctl cluster watch ${name}\``;
  return { link, state: isBroken ? 'broken' : 'waiting', reason, message, help };
}

function liveLinks(name: string, live: ClusterState | undefined): LinkState[] {
  if (!live) return [];
  const { phase, reason, message } = live;
  if (reason === PAUSED)
    return [
      { link: 'control plane', state: 'broken', reason, message, help: `run \`butlerctl cluster resume ${name}\`` },
    ];
  const links = LINKS.slice(2).map((link) => reportedLink(link, name, live));
  const isUntold = !live.isReady && phase && links.every(({ state }) => state === 'ok' || state === 'unknown');
  return isUntold ? links.with(0, { link: 'control plane', state: 'waiting', reason, message }) : links;
}

export async function diagnose(view: FleetView, entry: InventoryEntry, reach: ReachClient): Promise<Diagnosis> {
  const { fleet } = view.loaded;
  const { metadata, spec } = entry.cluster;
  const name = qualifiedName(metadata);
  const known = [commitLink(entry, view)];
  if (entry.state !== 'Proposed') {
    const client = await reach(fleet);
    const found = await client.get<LiveTenantCluster>(TENANT_CLUSTER, metadata).catch(ignoring('NotServed'));
    const live = found && stateOf(found, spec);
    const events = await eventsOf(client, metadata, nameStemsIn(fleet, metadata.namespace)).catch(
      ignoring('Forbidden'),
    );
    const eventOf = ({ message = '' }: LinkState): string | undefined =>
      events?.findLast(({ type, object }) => type === 'Warning' && message.startsWith(`${object.replace('/', ' ')} `))
        ?.message;
    known.push(
      await engineLink(client, view, name, live),
      ...liveLinks(name, live).map((each) => ({ ...each, event: eventOf(each) })),
    );
  }
  const links = LINKS.map((link): LinkState => known.find((each) => each.link === link) ?? { link, state: 'unknown' });
  const cause = links.find(({ state }) => state === 'broken') ?? links.find(({ state }) => state === 'waiting');
  return { cluster: name, links, cause };
}
