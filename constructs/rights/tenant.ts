// Roles inside a tenant cluster.
import type { Role } from '../../crds/fields.js';
import { objectsRelease, type Release } from '../addons/release.js';
import type { RbacRole, RoleBinding } from '../upstream/kubernetes.js';
import { bindingOf, READ, roleOf, ROLES, type Holder } from './rbac.js';

export const ACCESS_RELEASE = 'access';

/** What a role inside a tenant gives access to, in the plan's words. */
export const INSIDE = 'the cluster';

const BUILT_IN_ROLES: Record<Role, string> = { admin: 'cluster-admin', operator: 'edit', viewer: 'view' };

/** Kubernetes' `view` lacks these, and `edit` takes over whatever `view` has. */
const NODE_READER = roleOf(
  { name: 'butler-node-reader', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } },
  [{ apiGroups: [''], resources: ['nodes'], verbs: READ }],
);

/** It waits for no other release, so that people can sign in to mend a cluster whose network is broken. */
export function accessRelease(holders: readonly Holder[]): Release {
  const objects: Record<string, RbacRole | RoleBinding> = {};
  for (const level of ROLES) {
    const principals = holders.filter(({ role }) => role === level);
    if (principals.length === 0) continue;
    const role = { kind: 'ClusterRole', name: BUILT_IN_ROLES[level] } as const;
    objects[level] = bindingOf({ metadata: { name: `butler-${level}` }, role, principals, to: INSIDE, level });
  }
  if (objects.viewer ?? objects.operator) objects.nodeReader = NODE_READER;
  return objectsRelease(ACCESS_RELEASE, objects);
}
