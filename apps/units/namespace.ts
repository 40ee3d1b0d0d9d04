import { isTombstone } from '../../constructs/model/cluster.js';
import { KubeObject } from '../../constructs/kube-object.js';
import { NEVER_PRUNE } from '../../constructs/manifest.js';
import { authenticationMap, HOSTED_AUTHENTICATION } from '../../constructs/rights/authentication.js';
import { membersBinding } from '../../constructs/rights/management.js';
import { HOLDS_CLUSTERS_LABEL } from '../../constructs/rights/policies.js';
import { accountBinding, RBAC, SYNC_ACCOUNT } from '../../constructs/rights/rbac.js';
import { CLUSTER_API_GROUPS } from '../../constructs/takeover-policy.js';
import type { RbacRole } from '../../constructs/upstream/kubernetes.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kinds, TEAM_KINDS } from '../../crds/kinds.js';
import type { Fleet } from '../fleet.js';
import { TEAM_LABEL } from '../tenancy.js';
import { namespaceFolder, syncedUnit, type Unit } from './unit.js';

/** All that a cluster's unit holds. It is bound in one namespace at a time. */
export const SYNC_ROLE: RbacRole = {
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRole',
  metadata: { name: SYNC_ACCOUNT, annotations: NEVER_PRUNE },
  rules: [
    ...[
      { apiGroups: [GROUP], resources: TEAM_KINDS.map((kind) => kinds[kind].plural) },
      { apiGroups: CLUSTER_API_GROUPS, resources: ['*'] },
      { apiGroups: ['helm.toolkit.fluxcd.io'], resources: ['helmreleases'] },
      { apiGroups: ['source.toolkit.fluxcd.io'], resources: ['helmrepositories'] },
      { apiGroups: [''], resources: ['configmaps', 'secrets', 'serviceaccounts'] },
      { apiGroups: ['apps'], resources: ['deployments'] },
      { apiGroups: ['networking.k8s.io'], resources: ['ingresses'] },
      { apiGroups: [RBAC], resources: ['roles', 'rolebindings'] },
    ].map((rule) => ({ ...rule, verbs: ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'] })),
    // Flux tries a new binding before its Role exists, which fails without this. It can write no Role beyond its own.
    { apiGroups: [RBAC], resources: ['roles'], verbs: ['bind'] },
  ],
};

/** The default namespace is there from the start, so that its first and last cluster touch only their own files. */
export function namespacesOf({ resources, clusters, tenancy, defaultNamespace }: Fleet): Set<string> {
  return new Set([
    ...(tenancy === 'Enforced' ? [] : [defaultNamespace]),
    ...resources.all('Team').map(({ metadata }) => metadata.name),
    ...clusters.map(({ cluster }) => cluster.metadata.namespace),
  ]);
}

const holdsOnlyTombstones = ({ resources, clusters, defaultNamespace }: Fleet, name: string): boolean =>
  name !== defaultNamespace &&
  !resources.get('Team', name) &&
  clusters.every(({ cluster }) => cluster.metadata.namespace !== name || isTombstone(cluster));

/** It was there before Butler, and may hold anything else, so its own object is left alone. */
const holdsOnlyImports = ({ resources, clusters, defaultNamespace }: Fleet, name: string): boolean =>
  name !== defaultNamespace &&
  !resources.get('Team', name) &&
  clusters.every(({ cluster }) => cluster.metadata.namespace !== name || cluster.spec.imported);

/** The folder also holds the sync objects of the namespace's clusters, which are those clusters' files. */
export function namespaceUnit(fleet: Fleet, name: string): Unit {
  const {
    intent: { settings },
    resources,
    people,
  } = fleet;
  const sync = {
    role: 'namespace',
    name,
    folder: namespaceFolder(name),
    isTombstone: holdsOnlyTombstones(fleet, name),
  } as const;
  const input = {
    isTeam: !!resources.get('Team', name),
    isForeign: holdsOnlyImports(fleet, name),
    members: people.membersOf(name),
  };
  return syncedUnit(sync, settings, input, (file, { isTeam, isForeign, members }) => {
    const chart = file('namespace');
    if (name !== SYSTEM_NAMESPACE && !isForeign) {
      const labels = { [HOLDS_CLUSTERS_LABEL]: 'true', ...(isTeam && { [TEAM_LABEL]: name }) };
      const metadata = { name, labels, annotations: NEVER_PRUNE };
      new KubeObject(chart, 'Namespace', { apiVersion: 'v1', kind: 'Namespace', metadata });
    }
    const account = { name: SYNC_ACCOUNT, namespace: name };
    // The last tombstone is pruned as this account, after this unit is gone.
    const metadata = { ...account, annotations: sync.isTombstone ? NEVER_PRUNE : undefined };
    new KubeObject(chart, 'SyncAccount', { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    new KubeObject(chart, 'SyncRights', accountBinding(metadata, SYNC_ROLE, account));
    // Even for nobody: a removed team leaves this behind, and a new team of that name must overwrite it.
    new KubeObject(chart, 'Members', membersBinding(name, members));
    if (isForeign) return;
    // It trusts nobody. A pod that still mounts it, as its own unit is behind, must start and refuse tokens.
    const authentication = authenticationMap({ name: HOSTED_AUTHENTICATION, namespace: name }, undefined, []);
    new KubeObject(file('authentication'), 'Authentication', authentication);
  });
}
