// The engine orphans a released cluster, but cannot take its own marks off it. Each step here can be run again.
import type { Fleet } from '../../apps/fleet.js';
import { namespacesOf } from '../../apps/units/namespace.js';
import { ACCESS_RELEASE } from '../../constructs/rights/tenant.js';
import { engineOf } from '../../constructs/engines/index.js';
import type { SyncUnit } from '../../constructs/engines/engine.js';
import { ADDON_LABEL, CLUSTER_LABEL, type Manifest } from '../../constructs/manifest.js';
import { membersBinding } from '../../constructs/rights/management.js';
import { RBAC, SYNC_ACCOUNT } from '../../constructs/rights/rbac.js';
import { CLUSTER_API_GROUPS } from '../../constructs/takeover-policy.js';
import { SOURCE_API } from '../../constructs/upstream/flux.js';
import { GROUP } from '../../crds/kind.js';
import { CLUSTER_PART_KINDS } from '../../crds/kinds.js';
import { servedTypes } from '../../kube/discovery.js';
import { butlerType, CONFIG_MAP, failedWith, HELM_RELEASE, ignoring, SECRET } from '../../kube/index.js';
import type { KubeClient, LiveObject, ResourceType } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { poll, retry } from '../../lib/node/retry.js';
import { toSeconds } from '../../lib/units.js';
import { FIELD_MANAGERS } from './import.js';
import type { ClusterName } from './locate.js';

const ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount' };
const [ROLE, BINDING] = [
  { apiVersion: `${RBAC}/v1`, kind: 'Role' },
  { apiVersion: `${RBAC}/v1`, kind: 'RoleBinding' },
];

/** What goes on serving the cluster, besides Cluster API's objects. */
const STAYING = [
  SECRET,
  ACCOUNT,
  { apiVersion: 'apps/v1', kind: 'Deployment' },
  { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' },
];
const LEAVING = [CONFIG_MAP, { apiVersion: SOURCE_API, kind: 'HelmRepository' }];

const MARK = new RegExp(`^(${GROUP}|kustomize\\.toolkit\\.fluxcd\\.io|argocd\\.argoproj\\.io)/`);

class Leftovers {
  constructor(
    private readonly client: KubeClient,
    private readonly cluster: ClusterName,
  ) {}

  async of(
    types: readonly ResourceType[],
    labelSelector: string | null = `${CLUSTER_LABEL}=${this.cluster.name}`,
  ): Promise<(LiveObject & ResourceType)[]> {
    const lists = types.map(async (type) => {
      const list = await this.client
        .list(type, { namespace: this.cluster.namespace, labelSelector: labelSelector ?? undefined })
        .catch(ignoring('NotServed'));
      return (list?.items ?? []).map((each) => ({ ...each, plural: type.plural }));
    });
    return (await Promise.all(lists)).flat();
  }

  async remove(objects: readonly (ResourceType & Pick<LiveObject, 'metadata'>)[]): Promise<void> {
    for (const each of objects) await this.client.delete(each, each.metadata);
  }

  /** Its spec is not touched. The resource version keeps a controller's newer fields from being overwritten. */
  unmark(object: LiveObject & ResourceType): Promise<unknown> {
    const attempt = async (): Promise<unknown> => {
      const { metadata } = (await this.client.get(object, object.metadata)) ?? {};
      if (!metadata) return undefined;
      const cleared = (entries: object = {}): object =>
        Object.fromEntries(
          Object.keys(entries)
            .filter((key) => MARK.test(key))
            .map((key) => [key, null]),
        );
      const others = ((getAt(metadata, ['managedFields']) ?? []) as { manager: string }[]).filter(
        ({ manager }) => !Object.values(FIELD_MANAGERS).includes(manager),
      );
      return this.client.patch(object, object.metadata, {
        metadata: {
          ...{ labels: cleared(metadata.labels), annotations: cleared(metadata.annotations) },
          // An empty list would leave them as they are.
          managedFields: others.length > 0 ? others : [{}],
          resourceVersion: metadata.resourceVersion,
        },
      });
    };
    return retry(attempt, { retries: 5, retryIf: (error) => failedWith(error, 'Conflict') });
  }
}

function syncObjectsOf({ intent: { settings } }: Fleet, unit: SyncUnit): Manifest[] {
  return engineOf(settings).syncObjects(unit, settings);
}

/** Gives the number of objects that it has unmarked. */
export async function endRelease(
  client: KubeClient,
  fleet: Fleet,
  cluster: ClusterName,
  timeout: string,
  notify: (message: string) => void,
): Promise<number> {
  const { name, namespace } = cluster;
  const unit = { folder: '', isTombstone: false };
  const own = syncObjectsOf(fleet, { role: 'cluster', name, namespace, ...unit });
  const isLast = !namespacesOf(fleet).has(namespace);
  // A namespace's unit that leaves Git orphans the sync objects in it.
  const awaited = isLast ? syncObjectsOf(fleet, { role: 'namespace', name: namespace, ...unit }) : own;
  const isSynced = async (): Promise<boolean> =>
    (await Promise.all(awaited.map((each) => client.get(each, each.metadata)))).every((each) => !each);
  if (!(await isSynced())) notify('Waiting for the engine to let go of it.');
  if (!(await poll(isSynced, { until: Boolean, timeoutMs: toSeconds(timeout) * 1000, intervalMs: 1000 })))
    throw new ButlerError(
      `after ${timeout}, the engine still applies cluster ${namespace}/${name}`,
      'see `butleradm status`, and run this again',
    );

  const left = new Leftovers(client, cluster);
  if (isLast) {
    const copies = engineOf(fleet.intent.settings).decryptsSops
      ? syncObjectsOf(fleet, { role: 'copies', namespace, owner: 'platform', folder: '' })
      : [];
    await left.remove([...own, ...copies]);
  }
  const releases = await left.of([HELM_RELEASE]);
  // Flux uninstalls nothing for a suspended release. Only Butler's own roles are to leave the cluster.
  for (const each of releases.filter(({ metadata }) => metadata.labels?.[ADDON_LABEL] !== ACCESS_RELEASE))
    await client.patch(each, each.metadata, { spec: { suspend: true } });
  await left.remove(releases);

  const rights = await left.of([ROLE, BINDING]);
  const isAutoscalers = ({ metadata }: LiveObject): boolean => metadata.name === `${name}-autoscaler`;
  const parts = (await left.of(CLUSTER_PART_KINDS.map(butlerType), null)).filter(
    (each) => getAt(each, ['spec', 'clusterRef', 'name']) === name,
  );
  await left.remove([...rights.filter((each) => !isAutoscalers(each)), ...(await left.of(LEAVING)), ...parts]);

  const types = (await Promise.all(CLUSTER_API_GROUPS.map((group) => servedTypes(client, group)))).flat();
  const staying = [...(await left.of([...types, ...STAYING])), ...rights.filter(isAutoscalers)];
  for (const each of staying) await left.unmark(each);

  const type = butlerType('TenantCluster');
  // The admission policy lets it go only once it says so.
  await client.patch(type, cluster, { spec: { state: 'Released' } }).catch(ignoring('NotFound'));
  await client.delete(type, cluster);
  const account = { name: SYNC_ACCOUNT, namespace };
  if (isLast)
    await left.remove([
      membersBinding(namespace, []),
      { ...BINDING, metadata: account },
      { ...ACCOUNT, metadata: account },
    ]);
  return staying.length;
}
