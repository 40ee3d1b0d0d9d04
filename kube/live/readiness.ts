// How far the management cluster has come with one merged change.
import { identityOf } from '../../crds/kinds.js';
import { isPart } from '../../crds/parts.js';
import { formatPath } from '../../lib/problem.js';
import { currentCondition, oneLine, type KubeClient, type LiveObject, type WithConditions } from '../index.js';
import { isObserved, PAUSED } from '../observed.js';
import { STUCK } from '../stuck.js';
import { departures } from './compare.js';
import { FORBIDDEN, mapFewAtOnce, tryGet } from './reads.js';

/** What a change asks of one cluster, or of the platform. */
export interface Expectation {
  /** New and changed objects. A cluster's TenantCluster is always among them. */
  readonly present: readonly LiveObject[];
  readonly gone: readonly LiveObject[];
  /** The engine's object for them, which may say why they are late. */
  readonly sync?: LiveObject;
}

export interface Progress {
  /** `unseen`: the caller may read none of the objects. */
  readonly stage: 'syncing' | 'working' | 'ready' | 'failed' | 'unseen';
  readonly message: string;
}

type Live = LiveObject<{ suspend?: boolean; state?: string; paused?: boolean }, WithConditions & { phase?: string }>;

const REPORTS_READY = /^(TenantCluster|TenantAddon|ManagementAddon|HelmRelease)$/;

const said = (object: Live, type: string): string => oneLine(currentCondition(object, type)?.message ?? '');
const holds = (object: Live, type: string): boolean => currentCondition(object, type)?.status === 'True';

function clusterProgress(cluster: Live): Progress | undefined {
  const phase = cluster.status?.phase;
  if (cluster.spec?.state === 'Deleted')
    return holds(cluster, 'Deleted') ? undefined : { stage: 'working', message: `Deleting: ${said(cluster, 'Ready')}` };
  if (phase === 'Running' && holds(cluster, 'Ready')) return undefined;
  if (cluster.spec?.paused && currentCondition(cluster, 'Ready')?.reason === PAUSED) return undefined;
  const label = phase === 'Running' ? 'Running, but not ready' : phase;
  // That deadline runs from the cluster's creation, so it would also condemn the change that mends it.
  const hasFailed = phase === 'Failed' && currentCondition(cluster, 'Ready')?.reason !== 'ProvisioningTimedOut';
  const message = holds(cluster, STUCK) ? `Stuck: ${said(cluster, STUCK)}` : `${label}: ${said(cluster, 'Ready')}`;
  return { stage: hasFailed ? 'failed' : 'working', message };
}

function objectProgress(object: Live): Progress | undefined {
  if (object.kind === 'TenantCluster') return clusterProgress(object);
  if (holds(object, 'Ready')) return undefined;
  const isFailed = holds(object, 'Stalled') || object.status?.phase === 'Failed';
  const message = `${identityOf(object)} ${isFailed ? 'has failed' : 'is not ready'}: ${said(object, 'Ready')}`;
  return { stage: isFailed ? 'failed' : 'working', message };
}

/** The objects match Git. Their status counts only once every controller has seen them so. */
function judge(objects: readonly Live[]): Progress {
  const cluster = objects.find(({ kind }) => kind === 'TenantCluster');
  const active = cluster?.spec?.paused ? [cluster] : objects.filter((each) => !each.spec?.suspend);
  const reporting = active.filter(({ kind }) => REPORTS_READY.test(kind));
  const behind = active.find((each) => (isPart(each) || reporting.includes(each)) && !isObserved(each));
  const verdicts = reporting.filter(isObserved).flatMap((each) => objectProgress(each) ?? []);
  const slow = verdicts.find(({ stage }) => stage === 'working');
  // A team's addon can be stuck in a cluster that is ready.
  const cause = cluster && holds(cluster, STUCK) ? said(cluster, STUCK) : undefined;
  const working = slow && cause ? { ...slow, message: `Stuck: ${cause}` } : slow;
  if (behind)
    return (
      working ?? { stage: 'working', message: `Synced. No controller has reported on ${identityOf(behind)} since` }
    );
  const done =
    cluster?.spec?.state === 'Deleted'
      ? 'Deleted'
      : cluster?.spec?.paused
        ? PAUSED
        : (cluster?.status?.phase ?? 'Synced');
  // A full datastore leaves every object ready.
  const message = cause ? `${done}, but stuck: ${cause}` : done;
  return verdicts.find(({ stage }) => stage === 'failed') ?? working ?? { stage: 'ready', message };
}

async function syncing(client: KubeClient, gap: string, sync: LiveObject | undefined): Promise<Progress> {
  const live = sync && (await tryGet<Live>(client, sync, sync.metadata));
  const isTroubled = live && live !== FORBIDDEN && currentCondition(live, 'Ready')?.status === 'False';
  const why = isTroubled ? `. ${live.kind} ${live.metadata.name} says: ${said(live, 'Ready')}` : '';
  return {
    stage: isTroubled && holds(live, 'Stalled') ? 'failed' : 'syncing',
    message: `Waiting for the sync: ${gap}${why}`,
  };
}

export async function progressOf(client: KubeClient, { present, gone, sync }: Expectation): Promise<Progress> {
  const wanted = [...present, ...gone];
  const found = await mapFewAtOnce(wanted, (each) => tryGet<Live>(client, each, each.metadata));
  if (found.every((each) => each === FORBIDDEN))
    return { stage: 'unseen', message: 'You may read none of its objects' };
  const matching: Live[] = [];
  let leaving: Live | undefined;
  for (const [index, object] of wanted.entries()) {
    const [live, title] = [found[index], identityOf(object)];
    if (live === FORBIDDEN) continue;
    if (index >= present.length) {
      if (live && !live.metadata.deletionTimestamp) return syncing(client, `${title} is still there`, sync);
      leaving ??= live;
      continue;
    }
    if (!live) return syncing(client, `${title} does not exist yet`, sync);
    // A label that somebody added by hand does not hold a change back.
    const gap = departures(object, live).find(({ before, path }) => before !== undefined || path[0] === 'spec');
    if (gap) return syncing(client, `${title} differs from Git in ${formatPath(gap.path)}`, sync);
    matching.push(live);
  }
  const progress = judge(matching);
  return progress.stage === 'ready' && progress.message !== PAUSED && leaving
    ? { stage: 'working', message: `${identityOf(leaving)} is being removed` }
    : progress;
}
