import type { SecretLocation } from '../../crds/providers/machines.js';
import type { UserDataLimit } from '../../crds/providers/provider.js';
import type { Mapping } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import type { ProviderType, Settings } from '../../crds/provider-config.js';
import type { Release } from '../addons/release.js';
import type { Cluster, MachineGroup, ProviderConfig } from '../model/cluster.js';
import type { Manifest, StringMap } from '../manifest.js';
import type { KubeadmFile } from '../upstream/cluster-api.js';

/** What a machine must be told for its Node to match its Machine. Cloud-init's `{{ … }}` may be used. */
export interface KubeadmNodeSetup {
  readonly nodeName?: string;
  readonly kubeletArgs?: StringMap;
  readonly files?: readonly KubeadmFile[];
  readonly commands?: readonly string[];
  /** The hypervisor learns the machine's address from QEMU's guest agent. */
  readonly needsGuestAgent?: boolean;
}

/** How Talos Nodes come to match their Machines, where the infrastructure machine's name is not enough. */
export interface TalosNodeSetup {
  /** The cloud controller knows a Node only by the full host name that the platform gave it. */
  readonly keepsHostName?: boolean;
  /** Nothing else would copy the providerID from the machine's metadata to its Node. */
  readonly needsTalosCloudController?: boolean;
  /** The load balancer asks the API server for /readyz, without credentials. */
  readonly hasAnonymousProbe?: boolean;
}

export interface Credentials {
  /** The Secret that the ProviderConfig refers to. */
  readonly secret: SecretLocation;
  /** The entries that the user must give. */
  readonly keys: readonly string[];
  /** Entries that the user gives together, or not at all. */
  readonly optionalKeys?: readonly string[];
  /** Entries that `secret set` works out from those given, such as one in a controller's own format. */
  derive?(given: Readonly<Record<string, string>>): Record<string, string>;
  /** Other places that must hold the same entries, for all of the provider's clusters. */
  readonly sharedCopies?: readonly SecretLocation[];
  /** The same, for one cluster. */
  copiesFor?(cluster: Cluster): readonly SecretLocation[];
  /** Names of the Secrets that are made for it beside its clusters. They may outlive a cluster, so no team gets one. */
  readonly reservedNames?: RegExp;
}

/** How the clusters of one ProviderConfig are rendered and checked. */
export interface Rendering<ClusterSpec, MachineSpec, Setting extends string = string> {
  readonly apiVersion: `infrastructure.cluster.x-k8s.io/${string}`;
  /** Its kinds are this with `Cluster` and with `MachineTemplate` after it. */
  readonly kindPrefix: string;
  /** A cloud makes load balancers itself, so its clusters get no MetalLB and no address range. */
  readonly hasLoadBalancers?: boolean;
  /** Those of a cluster's Services outlive the cluster, and keep its network from being deleted. */
  readonly leavesLoadBalancers?: boolean;
  /** It has no DHCP, so its clusters need `networking.nodeAddresses`. */
  readonly needsNodeAddresses?: boolean;
  /** A cloud controller initializes its Nodes. */
  readonly hasCloudController?: boolean;
  readonly hasFailureDomains?: boolean;
  /** Why it cannot have a hosted control plane. */
  readonly whyNotHosted?: string;
  readonly talosNode?: TalosNodeSetup;
  readonly credentials?: Omit<Credentials, 'secret' | 'keys'>;
  /** A fact that its ProviderConfig leaves for butler-provider to look up, and how to state it instead. */
  readonly unstated?: Problem;
  /** Settings that cannot change under an existing cluster. */
  readonly immutableSettings: readonly (Setting | `${Setting}.${string}`)[];

  cluster(cluster: Cluster): ClusterSpec;
  clusterAnnotations?(cluster: Cluster): StringMap | undefined;
  /** A machine template's spec. Its hash names the template, so it holds only what should replace machines. */
  machine(cluster: Cluster, group: MachineGroup): MachineSpec;
  kubeadmNode(cluster: Cluster, group: MachineGroup, machineTemplateName: string): KubeadmNodeSetup;

  /** For machines of this spec, which a patch may have changed, where that is not its traits' `userDataLimit`. */
  userDataLimitOf?(machine: unknown): UserDataLimit | undefined;
  /** A patch gives this standalone control plane an endpoint, so that it needs no virtual IP. */
  hasOtherEndpoint?(cluster: Cluster): boolean;
  /** Objects that all its clusters share, such as an identity. */
  sharedObjects?(): Manifest[];
  /** What its Nodes need before anything else can run, such as a cloud controller. */
  releases?(cluster: Cluster): Release[];
  /** Helm values by addon name, over the catalog's. */
  addonValues?(cluster: Cluster): Record<string, Mapping>;
  /** Names outside Kubernetes that no two clusters may share. */
  claims?(cluster: Cluster): string[];
  /** Faults of the ProviderConfig. */
  configProblems?(): Iterable<Problem>;
  /** Faults of a TenantCluster that only this provider has. */
  clusterProblems?(cluster: Cluster): Iterable<Problem>;
}

export type { Settings };

export type Provider<T extends ProviderType, ClusterSpec, MachineSpec> = (
  settings: Settings<T>,
  config: ProviderConfig,
  secret: SecretLocation,
) => Rendering<ClusterSpec, MachineSpec, keyof Settings<T> & string>;
