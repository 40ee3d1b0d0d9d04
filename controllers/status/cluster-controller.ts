import { CAPI_CLUSTER, conditionOf, failedWith, type KubeClient, type ObjectName } from '../../kube/index.js';
import { keyOf } from '../runtime/cache.js';
import { DONE, type Controller, type Outcome } from '../runtime/controller.js';
import type { Reporter } from '../runtime/reporter.js';
import { onGroupChange, onKeyChange, type StatusCaches } from './caches.js';
import { assessCluster } from './cluster-status.js';
import { KUBECONFIG_CONDITION, type KubeconfigChecker } from './kubeconfig-expiry.js';
import { phaseNotices, warningNotices } from './notices.js';
import { PAUSED, type LiveCluster, type ObservedCluster, type TenantClusterStatus } from '../../kube/observed.js';
import { releaseState } from './releases.js';
import { replaceNext } from './replacements.js';
import { PROBE_INTERVAL_MS, type TenantProbe } from './tenant-probe.js';

export interface ClusterControllerProps {
  readonly client: KubeClient;
  readonly caches: StatusCaches;
  readonly reporter: Reporter;
  /** @default no Secret is read */
  readonly kubeconfigs?: KubeconfigChecker;
  readonly probe?: TenantProbe;
  readonly provisioningTimeoutSeconds?: number;
}

/** No cache reports it when an empty kind is installed. */
const UNCONFIRMED_RECHECK_MS = 5000;

function observe(caches: StatusCaches, key: string): ObservedCluster | undefined {
  const tenantCluster = caches.tenantClusters.get(key);
  if (!tenantCluster) return undefined;
  const cluster = caches.clusters.get(key);
  const { kind, name = '' } = cluster?.spec?.controlPlaneRef ?? {};
  const controlPlanes = caches.controlPlanes.find(({ options }) => options.type.kind === kind);
  const controlPlaneKey = keyOf({ namespace: tenantCluster.metadata.namespace, name });
  return {
    tenantCluster,
    cluster,
    controlPlane: controlPlanes?.get(controlPlaneKey),
    services: caches.services.inGroup(controlPlaneKey),
    pods: caches.pods.inGroup(controlPlaneKey),
    machineDeployments: caches.machineDeployments.inGroup(key),
    machineSets: caches.machineSets.inGroup(key),
    machines: caches.machines.inGroup(key),
    releases: caches.releases.inGroup(key),
    addons: caches.tenantAddons.inGroup(key),
  };
}

/** `Deleted` lets a cluster's name and addresses be reused, so a cache's word is not enough for it. */
async function readDirectly(
  client: KubeClient,
  name: ObjectName,
  signal: AbortSignal,
): Promise<Partial<ObservedCluster>> {
  try {
    const cluster = await client.get<LiveCluster>(CAPI_CLUSTER, name, { signal });
    return { cluster, isConfirmedGone: !cluster };
  } catch (error) {
    // The Cluster may exist under another version of its API.
    if (failedWith(error, 'NotServed')) return { isConfirmedGone: false };
    throw error;
  }
}

export function clusterController(props: ClusterControllerProps): Controller {
  const { client, caches, reporter, kubeconfigs, probe, provisioningTimeoutSeconds } = props;
  const { tenantClusters, clusters, controlPlanes, pods, services } = caches;
  const { machineDeployments, machineSets, machines, releases, tenantAddons } = caches;
  const parts = [machineDeployments, machineSets, machines, releases, tenantAddons];

  /** Only while something is amiss. Gives when to look again. */
  function lookInside(
    { tenantCluster: { metadata }, releases, pods = [] }: ObservedCluster,
    status: TenantClusterStatus,
    signal: AbortSignal,
  ): number | undefined {
    const key = keyOf(metadata);
    const late = releases.filter((each) => releaseState(each).verdict.state !== 'ready');
    const containers = pods.flatMap(({ status }) => status?.containerStatuses ?? []);
    const restarts = containers.reduce((sum, { restartCount = 0 }) => sum + restartCount, 0);
    const maybeFull = !!probe?.reportOf(key)?.noSpace || !!probe?.hasNewRestarts(key, restarts);
    const isAmiss = conditionOf(status, 'Ready')?.status !== 'True' || late.length > 0 || maybeFull;
    if (!probe || !isAmiss || status.reason === PAUSED) {
      const hadReport = probe?.reportOf(key)?.pendingPods.length;
      probe?.dropReport(key);
      return hadReport ? Date.now() : undefined;
    }
    probe.refresh(
      metadata,
      [...new Set(['kube-system', ...late.flatMap(({ spec }) => spec?.targetNamespace ?? [])])],
      restarts,
      signal,
    );
    return Date.now() + PROBE_INTERVAL_MS;
  }

  async function reconcile(key: string, signal: AbortSignal): Promise<Outcome> {
    const cached = observe(caches, key);
    const hasKubeconfig = cached?.cluster?.status?.initialization?.controlPlaneInitialized;
    if (!hasKubeconfig) for (const each of [kubeconfigs, probe]) each?.forget(key);
    if (!cached) return DONE;
    const { tenantCluster } = cached;
    const { metadata, spec, status: before } = tenantCluster;
    const now = new Date();
    const isTombstone = spec.state === 'Deleted';
    const direct = isTombstone && !cached.cluster ? await readDirectly(client, metadata, signal) : undefined;
    const check = hasKubeconfig && !isTombstone ? await kubeconfigs?.check(metadata, now, signal) : undefined;

    const options = { now, provisioningTimeoutSeconds, extraFindings: check && [check.finding] };
    const { status, recheckAt } = assessCluster({ ...cached, ...direct, tenant: probe?.reportOf(key) }, options);
    const probeAt = hasKubeconfig && !isTombstone ? lookInside(cached, status, signal) : undefined;
    const notices = [...phaseNotices(before, status), ...warningNotices(before, status, KUBECONFIG_CONDITION)];
    const { certificateAuthority } = check ?? {};
    await reporter.setStatus(tenantCluster, { ...status, certificateAuthority }, signal, notices);
    await replaceNext(client, cached, signal);

    const unconfirmed = direct && !direct.isConfirmedGone ? now.getTime() + UNCONFIRMED_RECHECK_MS : undefined;
    const next = Math.min(...[recheckAt, check?.recheckAt, unconfirmed, probeAt].map((time) => time ?? Infinity));
    return next === Infinity ? DONE : { kind: 'recheck', afterSeconds: Math.max(1, (next - Date.now()) / 1000) };
  }

  return {
    name: 'cluster',
    caches: [tenantClusters, clusters, ...controlPlanes, ...parts, pods, services],
    workers: 8,
    keys: () => tenantClusters.keys(),
    subscribe(enqueue) {
      onKeyChange(tenantClusters, enqueue);
      onKeyChange(clusters, enqueue);
      const ofControlPlane = (key: string): void =>
        clusters.inGroup(key).forEach(({ metadata }) => enqueue(keyOf(metadata)));
      for (const cache of controlPlanes) onKeyChange(cache, ofControlPlane);
      onGroupChange(pods, ofControlPlane);
      onGroupChange(services, ofControlPlane);
      if (probe) probe.onChange = enqueue;
      onGroupChange(machineDeployments, enqueue);
      onGroupChange(machineSets, enqueue);
      onGroupChange(machines, enqueue);
      onGroupChange(releases, enqueue);
      onGroupChange(tenantAddons, enqueue);
    },
    reconcile,
  };
}
