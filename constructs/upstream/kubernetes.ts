// Kubernetes' own kinds that we emit, with the types of its client library.
import type * as k8s from '@kubernetes/client-node/dist/gen/models/all.js';
import type { PolicyRule } from '../../crds/policy-rule.js';
import type { ObjectMeta, OfKind, StringMap, WithSpec } from '../manifest.js';

type Frozen<T> = { readonly [Field in keyof T]: Frozen<T[Field]> };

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

export const namespaceObject = (name: string, labels?: StringMap): Namespace => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels },
});

export const configMap = (metadata: ObjectMeta, data?: StringMap): ConfigMap => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata,
  data,
});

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

export type ResourceRequirements = Frozen<k8s.V1ResourceRequirements>;
export type EnvVar = Frozen<k8s.V1EnvVar>;
export type Container = Frozen<k8s.V1Container>;
export type Toleration = Frozen<k8s.V1Toleration>;
export type PodSpec = Frozen<k8s.V1PodSpec>;

export type Pod = WithSpec<'Pod', PodSpec>;
export type Deployment = WithSpec<'Deployment', Frozen<k8s.V1DeploymentSpec>>;
export type DaemonSet = WithSpec<'DaemonSet', Frozen<k8s.V1DaemonSetSpec>>;
export type Job = WithSpec<'Job', Frozen<k8s.V1JobSpec>>;

export type CronJob = WithSpec<'CronJob', Frozen<k8s.V1CronJobSpec>>;

/** A strategic merge patch of a workload's pods. */
export type PodPatch = WithSpec<
  'Deployment' | 'DaemonSet' | 'StatefulSet' | 'Job',
  { readonly template: { readonly spec: PodSpec } }
>;

export type PodDisruptionBudget = WithSpec<'PodDisruptionBudget', Frozen<k8s.V1PodDisruptionBudgetSpec>>;

export type IngressPath = Frozen<k8s.V1HTTPIngressPath>;
export type Ingress = WithSpec<'Ingress', Frozen<k8s.V1IngressSpec>>;

export type NamedExpression = Frozen<k8s.V1MatchCondition>;
export type AdmissionPolicySpec = Frozen<k8s.V1ValidatingAdmissionPolicySpec>;
export type AdmissionBindingSpec = Frozen<k8s.V1ValidatingAdmissionPolicyBindingSpec>;
export type AdmissionPolicy = WithSpec<'ValidatingAdmissionPolicy', AdmissionPolicySpec>;
export type AdmissionPolicyBinding = WithSpec<'ValidatingAdmissionPolicyBinding', AdmissionBindingSpec>;
