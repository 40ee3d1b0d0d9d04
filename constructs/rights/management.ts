// What people may read in the management cluster. They write through Git.
import { GROUP } from '../../crds/kind.js';
import { kinds, TEAM_KINDS } from '../../crds/kinds.js';
import type { PolicyRule } from '../../crds/policy-rule.js';
import type { Cluster } from '../model/cluster.js';
import { partName } from '../model/names.js';
import { apiGroupOf, CLUSTER_LABEL, type Manifest, type ObjectMeta } from '../manifest.js';
import type { RbacRole, RoleBinding } from '../upstream/kubernetes.js';
import { ACCESS_TO, allow, bindingOf, READ, roleOf, type Principal, type RoleAndBinding } from './rbac.js';

const CLUSTER_API_GROUP = 'cluster.x-k8s.io';

/**
 * They leave out Secrets, ConfigMaps (Helm values), pods and their logs (hosted
 * control planes), KubeadmConfigs (a join token) and TalosConfigs (a talosconfig).
 */
const MEMBER_RULES = [
  { apiGroups: [GROUP], resources: TEAM_KINDS.map((kind) => kinds[kind].plural) },
  {
    apiGroups: ['', 'controlplane.', 'infrastructure.', 'ipam.'].map((part) => part + CLUSTER_API_GROUP),
    resources: ['*'],
  },
  { apiGroups: [`bootstrap.${CLUSTER_API_GROUP}`], resources: ['kubeadmconfigtemplates', 'talosconfigtemplates'] },
  { apiGroups: ['helm.toolkit.fluxcd.io'], resources: ['helmreleases'] },
  { apiGroups: ['source.toolkit.fluxcd.io'], resources: ['helmrepositories'] },
  { apiGroups: ['kustomize.toolkit.fluxcd.io'], resources: ['kustomizations'] },
  { apiGroups: ['', 'events.k8s.io'], resources: ['events'] },
].map((rule) => ({ ...rule, verbs: READ }));

/** A list or a watch passes only with a field selector for that name. */
export const readOne = (apiGroup: string, resource: string, name: string): PolicyRule => ({
  apiGroups: [apiGroup],
  resources: [resource],
  resourceNames: [name],
  verbs: READ,
});

/**
 * Each namespace has a role of its own, which is in a layer that is always there. The binding is orphaned with its
 * namespace's unit, and gives nothing once the role has been pruned.
 */
export const membersRole = (namespace: string): RbacRole =>
  roleOf({ name: `butler-members-${namespace}`, annotations: { [ACCESS_TO]: `namespace ${namespace}` } }, MEMBER_RULES);

export const membersBinding = (namespace: string, principals: readonly Principal[]): RoleBinding =>
  bindingOf({
    metadata: { name: 'butler.members', namespace },
    role: { kind: 'ClusterRole', name: membersRole(namespace).metadata.name },
    principals,
    to: `namespace ${namespace}`,
  });

export const teamReaders = (team: string, principals: readonly Principal[]): RoleAndBinding =>
  allow([readOne(GROUP, 'teams', team), readOne('', 'namespaces', team)], {
    metadata: { name: `butler-team-${team}` },
    principals,
    to: `namespace ${team}`,
  });

export const metadataFor = (cluster: Cluster, part: string): ObjectMeta => ({
  name: partName(cluster, part),
  namespace: cluster.metadata.namespace,
  labels: { [CLUSTER_LABEL]: cluster.metadata.name },
});

/** What a grant gives access to in the management cluster, in the plan's words. */
export const CLUSTER_STATUS = "the cluster's status";

/**
 * Those who hold a grant from outside the team must be able to find the cluster's endpoint. Visitors are those whose
 * grants expire, and the controller keeps them in their binding until then.
 */
export function guestReaders(cluster: Cluster, guests: readonly Principal[], hasVisitors: boolean): RoleAndBinding {
  const { name } = cluster.metadata;
  const to = CLUSTER_STATUS;
  const rules = [readOne(GROUP, 'tenantclusters', name), readOne(CLUSTER_API_GROUP, 'clusters', name)];
  const role = roleOf({ ...metadataFor(cluster, 'guests'), annotations: { [ACCESS_TO]: to } }, rules);
  const binding = (part: string, principals: readonly Principal[]): RoleBinding =>
    bindingOf({
      metadata: metadataFor(cluster, part),
      role: { kind: 'Role', name: role.metadata.name },
      principals,
      to,
    });
  const bindings = [
    ...(guests.length > 0 ? [binding('guests', guests)] : []),
    ...(hasVisitors ? [binding('visitors', [])] : []),
  ];
  return bindings.length > 0 ? [role, ...bindings] : [];
}

/** For an engine that keeps a cluster's sync object, and so the revision that it applied, in a namespace of its own. */
export function syncReaders(
  { apiVersion, kind, metadata }: Manifest,
  principals: readonly Principal[],
): RoleAndBinding {
  const { name, namespace } = metadata;
  return allow([readOne(apiGroupOf(apiVersion), `${kind.toLowerCase()}s`, name)], {
    metadata: { name, namespace },
    principals,
    to: "the cluster's sync status",
  });
}
