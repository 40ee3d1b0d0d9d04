// How people get a certificate for a tenant cluster. It is here so that the signer, and what renders for it, can import it.
import type { Role } from './fields.js';
import { GROUP } from './kind.js';
import type { PolicyRule } from './policy-rule.js';

/** Kubernetes gives meaning to names such as system:masters. With a prefix, no claim of a token can spell one. */
export const OIDC_PREFIX = 'oidc:';

/** The `signerName` of a CertificateSigningRequest for a tenant cluster. */
export const SIGNER = `${GROUP}/tenant-client`;
/** On such a request: the cluster, as NAMESPACE/NAME. */
export const FOR_CLUSTER = `${GROUP}/for-cluster`;
/** On such a request, if it is for an admin certificate. */
export const AS_ADMIN = `${GROUP}/as-admin`;

/** How long certificates last. Kubernetes takes no request for less than the shortest. */
export const SECONDS = { signIn: 300, admin: 3600, shortestAdmin: 600, longestAdmin: 86_400 };

/** A certificate carries its role as this group, which every tenant binds. */
export const roleGroup = (role: Role): string => `butler:${role}`;

/** kubeadm and Steward bind the second themselves, so it works before anything is installed in the cluster. */
export const ADMIN_GROUPS = [roleGroup('admin'), 'kubeadm:cluster-admins'];

/** A user or a group, named as in the intent. */
export interface Principal {
  readonly kind: 'user' | 'group';
  readonly name: string;
}

export interface Holder extends Principal {
  readonly role: Role;
  readonly expiresAt?: string;
}

/** Lowest first. */
export const ROLES: readonly Role[] = ['viewer', 'operator', 'admin'];

export const kubernetesName = ({ name }: Principal): string => `${OIDC_PREFIX}${name}`;

/** Who may have which certificate for one cluster. The plan reads it, and the signer goes by it. */
export interface Roster {
  /** Someone may be listed twice, with a role that lasts and one that expires. */
  readonly roles?: readonly Holder[];
  /** The team's admins and operators. They may have an admin certificate. */
  readonly operators?: readonly Principal[];
  /** So may they. */
  readonly platformAdmins?: readonly Principal[];
  /** Those from outside the team whose grants expire. Until then, they may read the cluster's status. */
  readonly visitors?: readonly Holder[];
}

export const ROSTER_FILE = 'roster.yaml';

/** What the signer reads and writes beside a cluster. */
export const credentialObjects = (cluster: string): Record<'authority' | 'roster' | 'guests' | 'visitors', string> => ({
  authority: `${cluster}-ca`,
  roster: `${cluster}-roster`,
  guests: `${cluster}-guests`,
  visitors: `${cluster}-visitors`,
});

const byName = (group: string, resource: string, name: string, ...verbs: string[]): PolicyRule => ({
  apiGroups: [group],
  resources: [resource],
  resourceNames: [name],
  verbs,
});

/** It lets its holder sign any certificate for that cluster. */
export const authorityRule = (cluster: string): PolicyRule =>
  byName('', 'secrets', credentialObjects(cluster).authority, 'get');

/** For a Role beside each cluster. */
export function signerClusterRules(cluster: string): PolicyRule[] {
  const { roster, guests, visitors } = credentialObjects(cluster);
  return [
    authorityRule(cluster),
    byName('', 'configmaps', roster, 'get'),
    byName('rbac.authorization.k8s.io', 'rolebindings', visitors, 'get', 'patch'),
    byName('rbac.authorization.k8s.io', 'roles', guests, 'bind'),
  ];
}

export const CERTIFICATES_GROUP = 'certificates.k8s.io';
export const SIGNING_REQUESTS = 'certificatesigningrequests';

/** For a ClusterRole. */
export const SIGNER_RULES: readonly PolicyRule[] = [
  { apiGroups: [GROUP], resources: ['users', 'clusteraccesses'], verbs: ['list', 'watch'] },
  { apiGroups: [CERTIFICATES_GROUP], resources: [SIGNING_REQUESTS], verbs: ['get', 'list', 'watch'] },
  {
    apiGroups: [CERTIFICATES_GROUP],
    resources: [`${SIGNING_REQUESTS}/approval`, `${SIGNING_REQUESTS}/status`],
    verbs: ['update'],
  },
  byName(CERTIFICATES_GROUP, 'signers', SIGNER, 'approve', 'sign'),
];
