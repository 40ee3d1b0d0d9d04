import { API_VERSION } from '../crds/kind.js';
import type { Kind } from '../crds/kinds.js';
import type { ResourceType } from './objects.js';

export const butlerType = (kind: Kind): ResourceType => ({ apiVersion: API_VERSION, kind });

const CLUSTER_API = 'cluster.x-k8s.io/v1beta2';
export const CAPI_CLUSTER: ResourceType = { apiVersion: CLUSTER_API, kind: 'Cluster' };
export const MACHINE_DEPLOYMENT: ResourceType = { apiVersion: CLUSTER_API, kind: 'MachineDeployment' };
export const MACHINE_SET: ResourceType = { apiVersion: CLUSTER_API, kind: 'MachineSet' };
export const MACHINE: ResourceType = { apiVersion: CLUSTER_API, kind: 'Machine' };

/** A Cluster's `controlPlaneRef` gives the kind, but no version. */
export const CONTROL_PLANES: readonly ResourceType[] = [
  { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha1', kind: 'StewardControlPlane' },
  { apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2', kind: 'KubeadmControlPlane' },
  { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha3', kind: 'TalosControlPlane' },
];

export const HELM_RELEASE: ResourceType = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };

export const CONFIG_MAP: ResourceType = { apiVersion: 'v1', kind: 'ConfigMap' };
export const EVENT: ResourceType = { apiVersion: 'v1', kind: 'Event' };
export const SECRET: ResourceType = { apiVersion: 'v1', kind: 'Secret' };
export const LEASE: ResourceType = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
export const POD: ResourceType = { apiVersion: 'v1', kind: 'Pod' };
export const SERVICE: ResourceType = { apiVersion: 'v1', kind: 'Service' };
