// The fields of Kubernetes' own kinds that we emit.
import type { PolicyRule } from '../../crds/policy-rule.js';
import type { OfKind, StringMap, WithSpec } from '../manifest.js';

export type Namespace = OfKind<'Namespace'>;
export type ServiceAccount = OfKind<'ServiceAccount'>;

export interface ConfigMap extends OfKind<'ConfigMap'> {
  readonly data?: StringMap;
}

export interface Secret extends OfKind<'Secret'> {
  readonly type?: string;
  readonly data?: StringMap;
  readonly stringData?: StringMap;
}

export interface RbacRole extends OfKind<'Role' | 'ClusterRole'> {
  readonly rules: readonly PolicyRule[];
}

export interface RoleBinding extends OfKind<'RoleBinding' | 'ClusterRoleBinding'> {
  readonly roleRef: { readonly apiGroup: string; readonly kind: RbacRole['kind']; readonly name: string };
  readonly subjects?: readonly (
    | { readonly kind: 'User' | 'Group'; readonly apiGroup: string; readonly name: string }
    | { readonly kind: 'ServiceAccount'; readonly name: string; readonly namespace?: string }
  )[];
}

export interface LabelSelector {
  readonly matchLabels?: StringMap;
  readonly matchExpressions?: readonly { readonly key: string; readonly operator: 'Exists' }[];
}

type Amounts = { readonly cpu?: string; readonly memory?: string };

export interface ResourceRequirements {
  readonly requests?: Amounts;
  readonly limits?: Amounts;
}

export interface EnvVar {
  readonly name: string;
  readonly value?: string;
  readonly valueFrom?: { secretKeyRef: { name: string; key: string } } | { fieldRef: { fieldPath: string } };
}

interface Probe {
  readonly httpGet: { path: string; port: number | string; host?: string; scheme?: 'HTTPS' };
  readonly initialDelaySeconds?: number;
  readonly timeoutSeconds?: number;
}

interface SeccompProfile {
  readonly type: 'RuntimeDefault';
}

export interface Container {
  readonly name: string;
  /** Left out in a patch. */
  readonly image?: string;
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  readonly workingDir?: string;
  readonly env?: readonly EnvVar[];
  readonly resources?: ResourceRequirements;
  readonly livenessProbe?: Probe;
  readonly readinessProbe?: Probe;
  readonly volumeMounts?: readonly { name: string; mountPath: string; readOnly?: boolean }[];
  readonly securityContext?: {
    readonly allowPrivilegeEscalation?: boolean;
    readonly readOnlyRootFilesystem?: boolean;
    readonly capabilities?: { add?: readonly string[]; drop?: readonly string[] };
    readonly seccompProfile?: SeccompProfile;
  };
}

type VolumeSource =
  | { readonly configMap: { name: string } }
  | { readonly secret: { secretName: string; optional?: boolean; items?: readonly { key: string; path: string }[] } }
  | { readonly hostPath: { path: string; type?: 'File' } }
  | { readonly emptyDir: Record<string, never> };

export interface Toleration {
  readonly key?: string;
  readonly operator: 'Exists';
  readonly effect?: 'NoSchedule';
}

export interface PodSpec {
  readonly containers: readonly Container[];
  readonly initContainers?: readonly Container[];
  readonly volumes?: readonly ({ readonly name: string } & VolumeSource)[];
  readonly serviceAccountName?: string;
  readonly automountServiceAccountToken?: boolean;
  readonly securityContext?: { runAsNonRoot: boolean; runAsUser: number; seccompProfile: SeccompProfile };
  readonly imagePullSecrets?: readonly { readonly name: string }[];
  readonly hostNetwork?: boolean;
  readonly nodeSelector?: StringMap;
  readonly tolerations?: readonly Toleration[];
  readonly priorityClassName?: 'system-cluster-critical' | 'system-node-critical';
  readonly restartPolicy?: 'Never' | 'OnFailure';
  readonly terminationGracePeriodSeconds?: number;
}

interface WorkloadSpec {
  readonly selector: LabelSelector;
  readonly template: { readonly metadata: { readonly labels: StringMap }; readonly spec: PodSpec };
}

interface JobSpec {
  readonly backoffLimit: number;
  readonly activeDeadlineSeconds?: number;
  readonly template: { readonly spec: PodSpec };
}

export type Pod = WithSpec<'Pod', PodSpec>;
export type Deployment = WithSpec<'Deployment', WorkloadSpec & { readonly replicas: number }>;
export type DaemonSet = WithSpec<'DaemonSet', WorkloadSpec>;
export type Job = WithSpec<'Job', JobSpec>;

export type CronJob = WithSpec<
  'CronJob',
  { readonly schedule: string; readonly concurrencyPolicy: 'Forbid'; readonly jobTemplate: { readonly spec: JobSpec } }
>;

/** A strategic merge patch of a workload's pods. */
export type PodPatch = WithSpec<
  'Deployment' | 'DaemonSet' | 'StatefulSet' | 'Job',
  { readonly template: { readonly spec: PodSpec } }
>;

export type PodDisruptionBudget = WithSpec<
  'PodDisruptionBudget',
  { maxUnavailable: number; selector: LabelSelector; unhealthyPodEvictionPolicy: 'AlwaysAllow' }
>;

export interface IngressPath {
  readonly path: string;
  readonly pathType: 'Prefix';
  readonly backend: { service: { name: string; port: { name: string } | { number: number } } };
}

interface IngressSpec {
  readonly ingressClassName?: string;
  readonly tls: readonly { hosts: readonly string[]; secretName?: string }[];
  readonly rules: readonly { host: string; http: { paths: readonly IngressPath[] } }[];
}

export type Ingress = WithSpec<'Ingress', IngressSpec>;

export interface NamedExpression {
  readonly name: string;
  readonly expression: string;
}

export interface AdmissionPolicySpec {
  readonly failurePolicy?: 'Fail' | 'Ignore';
  readonly paramKind?: { apiVersion: string; kind: string };
  readonly matchConstraints: {
    readonly resourceRules: readonly Record<'apiGroups' | 'apiVersions' | 'resources' | 'operations', string[]>[];
    readonly objectSelector?: LabelSelector;
  };
  readonly matchConditions?: readonly NamedExpression[];
  readonly variables?: readonly NamedExpression[];
  readonly validations: readonly {
    readonly expression: string;
    readonly message?: string;
    readonly messageExpression?: string;
    readonly reason: 'Forbidden';
  }[];
}

export interface AdmissionBindingSpec {
  readonly policyName: string;
  readonly validationActions: ['Deny'];
  readonly paramRef?: { selector: LabelSelector; parameterNotFoundAction: 'Allow' | 'Deny' };
}

export type AdmissionPolicy = WithSpec<'ValidatingAdmissionPolicy', AdmissionPolicySpec>;
export type AdmissionPolicyBinding = WithSpec<'ValidatingAdmissionPolicyBinding', AdmissionBindingSpec>;
