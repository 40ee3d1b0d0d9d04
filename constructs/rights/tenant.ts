// Roles inside a tenant cluster.
import { roleGroup, ROLES } from '../../crds/credentials.js';
import type { Role } from '../../crds/fields.js';
import { objectsRelease, type Release } from '../addons/release.js';
import type { RoleBinding } from '../upstream/kubernetes.js';
import { RBAC, READ, roleOf } from './rbac.js';

export const ACCESS_RELEASE = 'access';

/** What a role inside a tenant gives access to, in the plan's words. */
export const INSIDE = 'the cluster';

const BUILT_IN_ROLES: Record<Role, string> = { admin: 'cluster-admin', operator: 'edit', viewer: 'view' };

/** Kubernetes' `view` lacks these, and `edit` takes over whatever `view` has. */
const NODE_READER = roleOf(
  { name: 'butler-node-reader', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } },
  [{ apiGroups: [''], resources: ['nodes'], verbs: READ }],
);

const bindingFor = (role: Role): RoleBinding => ({
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRoleBinding',
  metadata: { name: `butler-${role}` },
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: BUILT_IN_ROLES[role] },
  subjects: [{ apiGroup: RBAC, kind: 'Group', name: roleGroup(role) }],
});

/**
 * It names nobody, since a certificate carries its holder's role. It waits for no other release, so that people can
 * sign in to mend a cluster whose network is broken.
 */
export const ACCESS: Release = objectsRelease(ACCESS_RELEASE, {
  ...Object.fromEntries(ROLES.map((role) => [role, bindingFor(role)])),
  nodeReader: NODE_READER,
});
