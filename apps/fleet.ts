import type { Release } from '../constructs/addons/release.js';
import type { PoolBehind } from '../constructs/cluster/kept-templates.js';
import type { ButlerProgramProps } from '../constructs/installation/butler-program.js';
import type { Manifest } from '../constructs/manifest.js';
import type { Cluster, ProviderConfig } from '../constructs/model/cluster.js';
import type { TrustedIssuer } from '../constructs/identity.js';
import type { Catalog } from '../crds/addon-definition.js';
import type { InstallationSpec, Parts } from '../crds/butler-installation.js';
import type { Component } from '../crds/installation/components.js';
import type { Resource, SpecOf } from '../crds/kinds.js';
import type { ReleaseManifest } from '../crds/release-manifest.js';
import type { Intent, Resources } from './intent.js';
import type { Excused, Offence } from './newer-rules.js';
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

export interface InstallationLayer {
  readonly name: string;
  /** The layers that must be healthy first. One that the installation lacks stands for those that it would follow. */
  readonly after: readonly string[];
  /** Nothing waits for it. */
  readonly isOptional?: boolean;
  /** Clusters depend on it, so nothing of it is ever removed. */
  readonly isKept?: boolean;
  readonly releases?: readonly Release[];
  readonly programs?: readonly ButlerProgramProps[];
  readonly objects?: readonly Manifest[];
}

/** A ButlerInstallation with its defaults filled in. */
export interface Installation {
  readonly source: Resource<'ButlerInstallation'>;
  readonly spec: InstallationSpec;
  /** That of `spec.version`. */
  readonly release: ReleaseManifest;
  readonly parts: Parts;
  /** Each comes after those that it waits for. */
  readonly layers: readonly InstallationLayer[];
  readonly releases: readonly Release[];
  readonly components: readonly Component[];
}

/** Intent with its references followed and its defaults filled in. */
export interface Fleet extends Platform {
  readonly intent: Intent;
  readonly clusters: readonly FleetCluster[];
  readonly managementReleases: readonly Release[];
  readonly installation?: Installation;
  readonly excused: readonly Excused[];
  readonly offences: readonly Offence[];
}
