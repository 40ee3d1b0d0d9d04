// What RBAC cannot say.
import { GROUP } from '../../crds/kind.js';
import { kubernetesUser } from '../identity.js';
import type { ObjectMeta } from '../manifest.js';
import type { AdmissionPolicy, AdmissionPolicyBinding, AdmissionPolicySpec } from '../upstream/kubernetes.js';
import { SYNC_ACCOUNT } from './rbac.js';

/** On each namespace that is there for clusters. */
export const HOLDS_CLUSTERS_LABEL = `${GROUP}/holds-clusters`;

/** On the policy against disabled users: their email addresses, separated by spaces. The plan reads it. */
export const DISABLED_USERS = `${GROUP}/disabled-users`;

export const DISABLED_USERS_POLICY = 'butler-disabled-users';
export const DISABLED_MESSAGE = 'this user is disabled in the fleet';

type Policy = { readonly policy: AdmissionPolicy; readonly policyBinding: AdmissionPolicyBinding };

export function denying(metadata: ObjectMeta, spec: AdmissionPolicySpec): Policy {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const { name } = metadata;
  return {
    policy: { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec: { failurePolicy: 'Fail', ...spec } },
    policyBinding: {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  };
}

/** Without a kubeconfig, the Helm controller installs a team's chart in the management cluster, as its admin. */
export const TENANT_RELEASES_POLICY = denying(
  { name: 'butler-tenant-releases' },
  {
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ['helm.toolkit.fluxcd.io'],
          apiVersions: ['*'],
          resources: ['helmreleases'],
          operations: ['CREATE', 'UPDATE'],
        },
      ],
    },
    variables: [
      {
        name: 'isForTenant',
        // butler-system may hold clusters beside the management cluster's own addons.
        expression: `'${HOLDS_CLUSTERS_LABEL}' in namespaceObject.metadata.?labels.orValue({}) || request.userInfo.username.endsWith(':${SYNC_ACCOUNT}')`,
      },
    ],
    validations: [
      {
        // One that is older than the policy must still be able to lose its finalizer.
        expression:
          '!variables.isForTenant || has(object.metadata.deletionTimestamp) || object.spec.?kubeConfig.?secretRef.hasValue()',
        message:
          "a HelmRelease in a namespace of clusters needs spec.kubeConfig.secretRef, naming a tenant's kubeconfig",
        reason: 'Forbidden',
      },
    ],
  },
);

export const isAmong = (username: string, emails: readonly string[]): string =>
  `${username}.lowerAscii() in ${JSON.stringify(emails.map(kubernetesUser))}`;

/** For a management cluster whose authentication file is behind: stops their writes, though not their reads. */
export const disabledUsersPolicy = (emails: readonly string[]): Policy =>
  denying(
    { name: DISABLED_USERS_POLICY, annotations: { [DISABLED_USERS]: emails.join(' ') } },
    {
      matchConstraints: {
        resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], operations: ['*'] }],
      },
      matchConditions: [{ name: 'is-disabled', expression: isAmong('request.userInfo.username', emails) }],
      validations: [{ expression: 'false', message: DISABLED_MESSAGE, reason: 'Forbidden' }],
    },
  );
