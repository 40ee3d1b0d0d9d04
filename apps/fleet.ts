import type { Release } from '../constructs/addons/release.js';
import type { PoolBehind } from '../constructs/cluster/kept-templates.js';
import type { Cluster, ProviderConfig } from '../constructs/model/cluster.js';
import type { TrustedIssuer } from '../constructs/identity.js';
import type { Catalog } from '../crds/addon-definition.js';
import type { Resource, SpecOf } from '../crds/kinds.js';
import type { Installation } from './installation/model.js';
import type { Intent, Resources } from './intent.js';
import type { Excused } from './newer-rules.js';
import type { People } from './rights/people.js';

/** What every cluster is resolved against. */
export interface Platform {
  readonly resources: Resources;
  readonly config: SpecOf<'ButlerConfig'>;
  readonly tenancy: 'Enforced' | 'Optional' | 'Disabled';
  /** Where clusters without a team go. */
  readonly defaultNamespace: string;
  readonly catalog: Catalog;
  /** Those without a fault, by name. */
  readonly providers: ReadonlyMap<string, ProviderConfig>;
  /** Whose tokens API servers accept. */
  readonly issuer?: TrustedIssuer;
  readonly people: People;
}

export interface FleetCluster {
  /** As its owner wrote it. */
  readonly source: Resource<'TenantCluster'>;
  readonly cluster: Cluster;
  readonly team?: Resource<'Team'>;
  readonly addons: readonly Resource<'TenantAddon'>[];
  readonly grants: readonly Resource<'ClusterAccess'>[];
  /** All that is installed in it, platform addons included. */
  readonly releases: readonly Release[];
  /** The pools that keep templates in place of Butler's own. */
  readonly behind: readonly PoolBehind[];
  /** The pools whose entries in `spec.templates` no longer hold. */
  readonly lapsed: readonly string[];
}

/** Intent with its references followed and its defaults filled in. */
export interface Fleet extends Platform {
  readonly intent: Intent;
  readonly clusters: readonly FleetCluster[];
  readonly managementReleases: readonly Release[];
  readonly installation?: Installation;
  readonly excused: readonly Excused[];
}
