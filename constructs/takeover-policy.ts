// The gate is offline, so only the management cluster can tell that a name is somebody else's.
import { CLUSTER_LABEL, IMPORTED_LABEL } from './manifest.js';
import { denying } from './rights/policies.js';
import { SYNC_ACCOUNT } from './rights/rbac.js';
import { CLUSTER_API } from './upstream/cluster-api.js';
import type { AdmissionPolicy, AdmissionPolicyBinding, AdmissionPolicySpec } from './upstream/kubernetes.js';

export const CLUSTER_API_GROUPS = ['', 'bootstrap.', 'controlplane.', 'infrastructure.'].map(
  (part) => `${part}cluster.x-k8s.io`,
);

const label = (object: string, key: string): string => `${object}.metadata.?labels[?'${key}'].orValue('')`;
const [CLAIMED, HELD] = ['object', 'oldObject'].map((object) => label(object, CLUSTER_LABEL));
const IS_IMPORTED = `${label('object', IMPORTED_LABEL)} != ''`;
const IS_FLUX = `request.userInfo.username.endsWith(':${SYNC_ACCOUNT}')`;
/** Argo CD applies other people's objects with the same account. */
const IS_ARGOCD = `request.userInfo.username.endsWith(':argocd-application-controller') && ${CLAIMED} != ''`;
const SUBJECT = "request.kind.kind + ' ' + object.metadata.name";

const updates = { apiGroups: CLUSTER_API_GROUPS, operations: ['UPDATE'] };
const CORE = [
  'clusters',
  'machinedeployments',
  'machinehealthchecks',
  'kubeadmcontrolplanes',
  'kubeadmconfigtemplates',
];

/** The server converts these to v1beta2 first, where one value has one spelling. */
const OF_CORE = {
  resourceRules: [
    { ...updates, apiVersions: ['v1beta2'], resources: CORE },
    { apiGroups: ['cluster.x-k8s.io'], apiVersions: ['v1beta2'], resources: ['clusters'], operations: ['CREATE'] },
  ],
};
const OF_PROVIDERS = {
  resourceRules: [{ ...updates, apiVersions: ['*'], resources: ['*'] }],
  excludeResourceRules: [{ ...updates, apiVersions: ['*'], resources: CORE }],
};

const takeover = (
  name: string,
  matchConstraints: AdmissionPolicySpec['matchConstraints'],
): ReturnType<typeof denying> =>
  denying(
    { name },
    {
      matchConstraints,
      matchConditions: [
        { name: 'is-engine', expression: `${IS_FLUX} || (${IS_ARGOCD})` },
        { name: 'is-not-its-own', expression: `oldObject == null || ${HELD} == '' || ${HELD} != ${CLAIMED}` },
      ],
      validations: [
        {
          expression: `oldObject != null || !(${IS_IMPORTED})`,
          messageExpression: `${SUBJECT} + ' is imported, but is not here: restore it from a backup, or run butlerctl cluster release'`,
          reason: 'Forbidden',
        },
        {
          // Flux tidies an object's metadata before it applies its own labels.
          expression: `oldObject == null || (${HELD} == '' && (${CLAIMED} == '' || ${IS_IMPORTED}))`,
          messageExpression: `${SUBJECT} + ' exists, and Butler neither made nor imported it for this cluster: run butlerctl cluster release, then butlerctl cluster import or choose another name'`,
          reason: 'Forbidden',
        },
        {
          // This is what makes an import's plan true, whatever happened between the proposal and its merge.
          expression: 'oldObject == null || object.?spec.orValue({}) == oldObject.?spec.orValue({})',
          messageExpression: `${SUBJECT} + ' differs from what was imported: run butlerctl cluster release, then import it again'`,
          reason: 'Forbidden',
        },
      ],
    },
  );

// A pool or an addon would join the other's cluster by its name alone. Flux applies all of a unit or nothing, so it is
// enough there that the Cluster is refused; Argo CD applies what it can.
const additions = denying(
  { name: 'butler-no-additions' },
  {
    paramKind: { apiVersion: CLUSTER_API, kind: 'Cluster' },
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ['cluster.x-k8s.io'],
          apiVersions: ['*'],
          resources: ['machinedeployments'],
          operations: ['CREATE'],
        },
        {
          apiGroups: ['helm.toolkit.fluxcd.io'],
          apiVersions: ['*'],
          resources: ['helmreleases'],
          operations: ['CREATE'],
        },
      ],
      objectSelector: { matchExpressions: [{ key: CLUSTER_LABEL, operator: 'Exists' }] },
    },
    matchConditions: [
      { name: 'is-engine', expression: `(${IS_FLUX} && request.kind.kind == 'MachineDeployment') || (${IS_ARGOCD})` },
    ],
    validations: [
      {
        expression: `params.metadata.name != ${CLAIMED}`,
        messageExpression: `'Cluster ' + params.metadata.name + ' is not Butler\\'s yet, so it gets no new ' + request.kind.kind`,
        reason: 'Forbidden',
      },
    ],
  },
);

const FOREIGN = { matchExpressions: [{ key: CLUSTER_LABEL, operator: 'DoesNotExist' }] };

export const TAKEOVER_POLICIES: (AdmissionPolicy | AdmissionPolicyBinding)[] = [
  ...Object.values(takeover('butler-no-takeover', OF_CORE)),
  ...Object.values(takeover('butler-no-takeover-of-providers', OF_PROVIDERS)),
  additions.policy,
  {
    ...additions.policyBinding,
    spec: { ...additions.policyBinding.spec, paramRef: { selector: FOREIGN, parameterNotFoundAction: 'Allow' } },
  },
];
