// The last line of defence: the management cluster refuses a deletion that no tombstone asks for.
import { API_VERSION, GROUP, VERSION } from '../crds/kind.js';
import { CLUSTER_LABEL, POOL_LABEL } from './manifest.js';
import type { AdmissionPolicy, AdmissionPolicyBinding } from './upstream/kubernetes.js';

const ADMISSION_API = 'admissionregistration.k8s.io/v1';

interface Guard {
  readonly name: string;
  readonly target: Record<'apiGroups' | 'apiVersions' | 'resources', string[]>;
  /** Only objects with this label are ours. @default all are */
  readonly label?: string;
  /**
   * A binding cannot choose its parameter by the object's name, so `allows` is asked once for each TenantCluster
   * of the namespace, as `params`. This is the answer where there is none. @default it needs no TenantCluster
   */
  readonly withoutTenantClusters?: 'Allow' | 'Deny';
  /** @default 'Fail' */
  readonly failurePolicy?: 'Fail' | 'Ignore';
  /** In CEL, like `refusal`. */
  readonly allows: string;
  readonly refusal: string;
}

const isTombstone = (cluster: string): string => `${cluster}.spec.?state.orValue('') == 'Deleted'`;
const label = (key: string): string => `oldObject.metadata.labels['${key}']`;
const IS_ANOTHERS = `params.metadata.name != ${label(CLUSTER_LABEL)}`;

const notDeleted = (cluster: string): string =>
  `'cluster ' + ${cluster}.metadata.name + ' has no tombstone: to destroy it, run butlerctl cluster delete ' + ${cluster}.metadata.name + ' -n ' + ${cluster}.metadata.namespace`;

const GUARDS: readonly Guard[] = [
  {
    name: 'clusters',
    target: { apiGroups: ['cluster.x-k8s.io'], apiVersions: ['*'], resources: ['clusters'] },
    label: CLUSTER_LABEL,
    withoutTenantClusters: 'Deny',
    allows: `${IS_ANOTHERS} || ${isTombstone('params')}`,
    refusal: notDeleted('params'),
  },
  {
    // Pools must stay prunable, so without this a lost file would take every worker along.
    name: 'pools',
    target: { apiGroups: ['cluster.x-k8s.io'], apiVersions: ['*'], resources: ['machinedeployments'] },
    label: POOL_LABEL,
    withoutTenantClusters: 'Allow',
    allows: `${IS_ANOTHERS} || ${isTombstone('params')} || !params.spec.?machinePools.orValue([]).exists(pool, pool.name == ${label(POOL_LABEL)})`,
    refusal: `'cluster ' + params.metadata.name + ' still lists this pool: to remove it, run butlerctl cluster pool remove'`,
  },
  {
    // The guards above cannot tell that one TenantCluster among several is missing, so none may go missing.
    name: 'tenantclusters',
    target: { apiGroups: [GROUP], apiVersions: [VERSION], resources: ['tenantclusters'] },
    allows: `oldObject.spec.?state.orValue('') in ['Deleted', 'Released']`,
    refusal: notDeleted('oldObject'),
  },
  {
    // It would take control planes and credentials, which no guard covers.
    name: 'namespaces',
    target: { apiGroups: [''], apiVersions: ['v1'], resources: ['namespaces'] },
    withoutTenantClusters: 'Allow',
    // It sees every namespace, and a fault of ours must not hold up those of others.
    failurePolicy: 'Ignore',
    allows: 'false',
    refusal: `'it holds cluster ' + params.metadata.name + ': run butlerctl cluster delete, then butleradm sweep'`,
  },
];

function objectsOf(guard: Guard): [AdmissionPolicy, AdmissionPolicyBinding] {
  const { target, label, withoutTenantClusters, failurePolicy = 'Fail' } = guard;
  const metadata = { name: `butler-keep-${guard.name}` };
  const policy: AdmissionPolicy['spec'] = {
    failurePolicy,
    paramKind: withoutTenantClusters && { apiVersion: API_VERSION, kind: 'TenantCluster' },
    matchConstraints: {
      resourceRules: [{ operations: ['DELETE'], ...target }],
      objectSelector: label ? { matchExpressions: [{ key: label, operator: 'Exists' }] } : undefined,
    },
    validations: [{ expression: guard.allows, messageExpression: guard.refusal, reason: 'Forbidden' }],
  };
  const binding: AdmissionPolicyBinding['spec'] = {
    policyName: metadata.name,
    validationActions: ['Deny'],
    paramRef: withoutTenantClusters && { selector: {}, parameterNotFoundAction: withoutTenantClusters },
  };
  return [
    { apiVersion: ADMISSION_API, kind: 'ValidatingAdmissionPolicy', metadata, spec: policy },
    { apiVersion: ADMISSION_API, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec: binding },
  ];
}

export const DELETION_POLICIES = GUARDS.flatMap(objectsOf);
