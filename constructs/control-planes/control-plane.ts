import type { Construct } from 'constructs';
import type { Mapping } from '../../lib/data.js';
import type { Path, Problem } from '../../lib/problem.js';
import type { Cluster } from '../model/cluster.js';
import type { ClusterPartProps } from '../machines/templates.js';
import type { Manifest } from '../manifest.js';

/** Something that no two clusters may share, the field that asks for it, and the fix if renaming is not. */
export type Claim = [what: string, path: Path, help?: string];

/** One way to run a cluster's API server. */
export interface ControlPlane {
  /** The newest Kubernetes 1.x that its provider runs. */
  readonly newestMinor: number;
  /**
   * How it acts on `certificatesIssuedAfter`. The first two compare that time with what is running, and so act once.
   * The last replaces its machines at any change of the field.
   */
  readonly renewsBy: 'restart' | 'replacing-older' | 'replacing-all';
  /** Adds its objects to `scope`, and returns the one that the Cluster refers to. */
  add(scope: Construct, props: ClusterPartProps): Manifest;
  /** Helm values by addon name, over the catalog's. */
  addonValues?(cluster: Cluster): Record<string, Mapping>;
  /** What it needs to itself among all of the fleet's clusters, such as a host name. */
  claims?(cluster: Cluster): Claim[];
  problems(cluster: Cluster): Problem[];
}
