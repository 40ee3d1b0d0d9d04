// The fields of Cluster API v1beta2 that we emit.
import { apiGroupOf, type Manifest, type StringMap, type WithSpec } from '../manifest.js';

export const CLUSTER_API = 'cluster.x-k8s.io/v1beta2';
export const CLUSTER_NAME_LABEL = 'cluster.x-k8s.io/cluster-name';
export const DEPLOYMENT_NAME_LABEL = 'cluster.x-k8s.io/deployment-name';
export const AUTOSCALER_MIN = 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size';
export const AUTOSCALER_MAX = 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size';

/** Has no API version: Cluster API looks that up, so a provider's upgrade causes no drift. */
export interface ContractRef {
  readonly apiGroup: string;
  readonly kind: string;
  readonly name: string;
}

export const refTo = ({ apiVersion, kind, metadata }: Manifest): ContractRef => ({
  apiGroup: apiGroupOf(apiVersion),
  kind,
  name: metadata.name,
});

export type Template<Spec> = WithSpec<`${string}Template`, { readonly template: { readonly spec: Spec } }>;

interface ClusterSpec {
  readonly clusterNetwork: {
    readonly pods: { readonly cidrBlocks: string[] };
    readonly services: { readonly cidrBlocks: string[] };
    readonly serviceDomain: string;
  };
  readonly controlPlaneRef: ContractRef;
  readonly infrastructureRef: ContractRef;
}

export type CapiCluster = WithSpec<'Cluster', ClusterSpec>;

interface MachineDeploymentSpec {
  readonly clusterName: string;
  readonly replicas?: number;
  readonly selector: { readonly matchLabels: StringMap };
  readonly rollout: {
    readonly after?: string;
    readonly strategy: {
      readonly type: 'RollingUpdate';
      readonly rollingUpdate: { readonly maxSurge: number | string; readonly maxUnavailable: number | string };
    };
  };
  readonly template: {
    readonly metadata: { readonly labels: StringMap };
    readonly spec: {
      readonly clusterName: string;
      readonly version: string;
      readonly failureDomain?: string;
      readonly bootstrap: { readonly configRef: ContractRef };
      readonly infrastructureRef: ContractRef;
      readonly deletion?: { readonly nodeDrainTimeoutSeconds: number };
    };
  };
}

export type MachineDeployment = WithSpec<'MachineDeployment', MachineDeploymentSpec>;

interface MachineHealthCheckSpec {
  readonly clusterName: string;
  readonly selector: {
    readonly matchLabels: StringMap;
    readonly matchExpressions?: { key: string; operator: 'In'; values: string[] }[];
  };
  readonly checks: {
    readonly nodeStartupTimeoutSeconds: number;
    readonly unhealthyNodeConditions?: { type: 'Ready'; status: 'Unknown' | 'False'; timeoutSeconds: number }[];
  };
  readonly remediation: {
    readonly triggerIf: { readonly unhealthyLessThanOrEqualTo: number | string };
  };
}

export type MachineHealthCheck = WithSpec<'MachineHealthCheck', MachineHealthCheckSpec>;

export interface Argument {
  readonly name: string;
  readonly value: string;
}

export interface KubeadmFile {
  readonly path: string;
  readonly owner?: string;
  readonly permissions?: string;
  readonly content?: string;
  readonly contentFrom?: { readonly secret: { readonly name: string; readonly key: string } };
}

export interface NodeRegistration {
  readonly name?: string;
  readonly criSocket: string;
  readonly kubeletExtraArgs?: Argument[];
  readonly taints?: { key: string; value?: string; effect: string }[];
}

/** What `kubeadm init` and `kubeadm join` are both told. */
export interface KubeadmRun {
  readonly nodeRegistration: NodeRegistration;
  readonly patches?: { readonly directory: string };
  readonly timeouts?: { readonly controlPlaneComponentHealthCheckSeconds: number };
}

export interface KubeadmConfigSpec {
  readonly files: KubeadmFile[];
  readonly preKubeadmCommands: string[];
  readonly joinConfiguration: KubeadmRun;
  readonly ntp?: { readonly enabled: true; readonly servers: string[] };
  readonly users?: { name: string; sudo: string; shell: string; sshAuthorizedKeys: string[] }[];
}
