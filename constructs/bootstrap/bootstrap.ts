import type { Mapping } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import type { Release } from '../addons/release.js';
import type { Cluster, MachineGroup } from '../model/cluster.js';
import type { KubeadmConfigSpec } from '../upstream/cluster-api.js';
import type { TalosConfigSpec } from './talos-config.js';

/** What turns a machine into a Node. */
export interface Bootstrap {
  readonly apiVersion: string;
  readonly templateKind: `${string}ConfigTemplate`;
  /** Its clusters refuse privileged pods outside namespaces that are labelled for them. */
  readonly enforcesPodSecurity?: boolean;
  /** A worker's bootstrap template spec. Its hash names the template. */
  worker(cluster: Cluster, group: MachineGroup, machineTemplateName: string): KubeadmConfigSpec | TalosConfigSpec;
  /** What its Nodes need before anything else can run. */
  releases?(cluster: Cluster): Release[];
  /** Helm values by addon name, over the catalog's. */
  addonValues?(cluster: Cluster): Record<string, Mapping>;
  problems(cluster: Cluster): Iterable<Problem>;
}
