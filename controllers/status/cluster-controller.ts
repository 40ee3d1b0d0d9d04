import { CAPI_CLUSTER, failedWith, type KubeClient, type ObjectName } from '../../kube/index.js';
import { keyOf } from '../runtime/cache.js';
import { DONE, type Controller, type Outcome } from '../runtime/controller.js';
import type { Reporter } from '../runtime/reporter.js';
import { onGroupChange, onKeyChange, type StatusCaches } from './caches.js';
import { assessCluster } from './cluster-status.js';
import { KUBECONFIG_CONDITION, type KubeconfigChecker } from './kubeconfig-expiry.js';
import { phaseNotices, warningNotices } from './notices.js';
import type { LiveCluster, ObservedCluster } from '../../kube/observed.js';

export interface ClusterControllerProps {
  readonly client: KubeClient;
  readonly caches: StatusCaches;
  readonly reporter: Reporter;
  /** @default no Secret is read */
  readonly kubeconfigs?: KubeconfigChecker;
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
  return {
    tenantCluster,
    cluster,
    controlPlane: controlPlanes?.get(keyOf({ namespace: tenantCluster.metadata.namespace, name })),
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
  const { client, caches, reporter, kubeconfigs, provisioningTimeoutSeconds } = props;
  const { tenantClusters, clusters, controlPlanes } = caches;
  const { machineDeployments, machineSets, machines, releases, tenantAddons } = caches;
  const parts = [machineDeployments, machineSets, machines, releases, tenantAddons];

  async function reconcile(key: string, signal: AbortSignal): Promise<Outcome> {
    const cached = observe(caches, key);
    const hasKubeconfig = cached?.cluster?.status?.initialization?.controlPlaneInitialized;
    if (!hasKubeconfig) kubeconfigs?.forget(key);
    if (!cached) return DONE;
    const { tenantCluster } = cached;
    const { metadata, spec, status: before } = tenantCluster;
    const now = new Date();
    const isTombstone = spec.state === 'Deleted';
    const direct = isTombstone && !cached.cluster ? await readDirectly(client, metadata, signal) : undefined;
    const check = hasKubeconfig && !isTombstone ? await kubeconfigs?.check(metadata, now, signal) : undefined;

    const options = { now, provisioningTimeoutSeconds, extraFindings: check && [check.finding] };
    const { status, recheckAt } = assessCluster({ ...cached, ...direct }, options);
    const notices = [...phaseNotices(before, status), ...warningNotices(before, status, KUBECONFIG_CONDITION)];
    const { certificateAuthority } = check ?? {};
    await reporter.setStatus(tenantCluster, { ...status, certificateAuthority }, signal, notices);

    const unconfirmed = direct && !direct.isConfirmedGone ? now.getTime() + UNCONFIRMED_RECHECK_MS : undefined;
    const next = Math.min(...[recheckAt, check?.recheckAt, unconfirmed].map((time) => time ?? Infinity));
    return next === Infinity ? DONE : { kind: 'recheck', afterSeconds: Math.max(1, (next - Date.now()) / 1000) };
  }

  return {
    name: 'cluster',
    caches: [tenantClusters, clusters, ...controlPlanes, ...parts],
    workers: 8,
    keys: () => tenantClusters.keys(),
    subscribe(enqueue) {
      onKeyChange(tenantClusters, enqueue);
      onKeyChange(clusters, enqueue);
      for (const cache of controlPlanes) {
        onKeyChange(cache, (key) => clusters.inGroup(key).forEach(({ metadata }) => enqueue(keyOf(metadata))));
      }
      onGroupChange(machineDeployments, enqueue);
      onGroupChange(machineSets, enqueue);
      onGroupChange(machines, enqueue);
      onGroupChange(releases, enqueue);
      onGroupChange(tenantAddons, enqueue);
    },
    reconcile,
  };
}
