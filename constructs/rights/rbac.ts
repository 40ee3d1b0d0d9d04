import { unlessEmpty } from '../../lib/data.js';
import { ROLES, type Holder, type Principal } from '../../crds/credentials.js';
import type { Role } from '../../crds/fields.js';
import { GROUP } from '../../crds/kind.js';
import type { PolicyRule } from '../../crds/policy-rule.js';
import { kubernetesGroup, kubernetesUser } from '../identity.js';
import type { ObjectMeta } from '../manifest.js';
import type { RbacRole, RoleBinding } from '../upstream/kubernetes.js';

export const RBAC = 'rbac.authorization.k8s.io';
export const READ = ['get', 'list', 'watch'];

/** The account that a cluster's unit is applied as. It has rights in its own namespace only. */
export const SYNC_ACCOUNT = 'butler-sync';

/** On the roles and bindings for people: what they give access to, in words. The plan reads it. */
export const ACCESS_TO = `${GROUP}/access-to`;
/** On their bindings: how much of it. */
export const ACCESS_LEVEL = `${GROUP}/access-level`;

export { ROLES, type Holder, type Principal };

export const outranks = (role: Role | undefined, other: Role | undefined): boolean =>
  ROLES.findIndex((each) => each === role) > ROLES.findIndex((each) => each === other);

export interface Subject {
  readonly apiGroup: typeof RBAC;
  readonly kind: 'User' | 'Group';
  readonly name: string;
}

const subjectOf = ({ kind, name }: Principal): Subject =>
  kind === 'user'
    ? { apiGroup: RBAC, kind: 'User', name: kubernetesUser(name) }
    : { apiGroup: RBAC, kind: 'Group', name: kubernetesGroup(name) };

export type RoleAndBinding = (RbacRole | RoleBinding)[];

/** A Role if the metadata has a namespace, else a ClusterRole. */
export const roleOf = (metadata: ObjectMeta, rules: readonly PolicyRule[]): RbacRole => ({
  apiVersion: `${RBAC}/v1`,
  kind: metadata.namespace ? 'Role' : 'ClusterRole',
  metadata,
  rules,
});

/** Gives a role to service accounts: in the metadata's namespace, or without one everywhere. */
export const accountBinding = (
  metadata: ObjectMeta,
  role: { readonly kind: RbacRole['kind']; readonly metadata: { readonly name: string } },
  ...accounts: ObjectMeta[]
): RoleBinding => ({
  apiVersion: `${RBAC}/v1`,
  kind: metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata,
  roleRef: { apiGroup: RBAC, kind: role.kind, name: role.metadata.name },
  subjects: accounts.map(({ name, namespace }) => ({ kind: 'ServiceAccount', name, namespace })),
});

/** A role and its binding under one name, for service accounts. */
export function allowAccounts(
  metadata: ObjectMeta,
  rules: readonly PolicyRule[],
  ...accounts: ObjectMeta[]
): RoleAndBinding {
  const role = roleOf(metadata, rules);
  return [role, accountBinding(metadata, role, ...accounts)];
}

/** A role and its binding under one name, for anyone whom the API server has authenticated. */
export function allowEveryone(metadata: ObjectMeta, rules: readonly PolicyRule[]): RoleAndBinding {
  const role = roleOf(metadata, rules);
  const subjects = [{ apiGroup: RBAC, kind: 'Group', name: 'system:authenticated' }] as const;
  return [role, { ...accountBinding(metadata, role), subjects: [...subjects] }];
}

export interface BindingProps {
  /** Without a namespace, the binding holds in the whole cluster. */
  readonly metadata: ObjectMeta;
  readonly role: { readonly kind: RbacRole['kind']; readonly name: string };
  readonly principals: readonly Principal[];
  /** What it gives access to, in words. */
  readonly to: string;
  /** @default viewer */
  readonly level?: Role;
}

export const bindingOf = ({ metadata, role, principals, to, level = 'viewer' }: BindingProps): RoleBinding => ({
  apiVersion: `${RBAC}/v1`,
  kind: metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata: { ...metadata, annotations: { [ACCESS_TO]: to, [ACCESS_LEVEL]: level } },
  roleRef: { apiGroup: RBAC, ...role },
  subjects: unlessEmpty(principals.map(subjectOf)),
});

/** A role and its binding under one name, or nothing if it would be for nobody. */
export function allow(rules: readonly PolicyRule[], props: Omit<BindingProps, 'role'>): RoleAndBinding {
  if (props.principals.length === 0) return [];
  const role = roleOf({ ...props.metadata, annotations: { [ACCESS_TO]: props.to } }, rules);
  return [role, bindingOf({ ...props, role: { kind: role.kind, name: role.metadata.name } })];
}
