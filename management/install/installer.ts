import { posix } from 'node:path';
import { SYNC_FOLDER } from '../../apps/units/unit.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import type { KubeClient, ResourceType } from '../../kube/index.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { GitAccess } from './git-access.js';

/** What a root sync follows. */
export interface Followed {
  readonly url: string;
  readonly branch?: string;
  readonly path?: string;
  /** The source is itself kept in Git, as `flux bootstrap` does, and a change to it would be undone. */
  readonly isManaged?: boolean;
}

export interface SyncProgress {
  /** The commit that the root has applied, once it has. */
  readonly revision?: string;
  readonly waitingFor?: string;
}

/** How one sync engine is put on a cluster, and pointed at a fleet. */
export interface Installer {
  readonly title: string;
  readonly namespace: string;
  readonly oldestVersion: string;
  /** The tag of the version that this release installs. */
  readonly release: string;
  /** Upstream's, for that version. */
  readonly manifestsUrl: string;
  /** Of the file at that URL. */
  readonly manifestsSha256: string;
  /** The workload that tells the engine's version. It is applied last, so with it all the rest is there. */
  readonly controller: ResourceType & { readonly name: string };
  /** The sync object that all others follow from. */
  readonly root: ResourceType & { readonly name: string; readonly namespace: string };
  /** Other workloads that a fleet cannot do without, all Deployments. */
  readonly companions: readonly string[];
  /** The engine's version, from that of its controller's image. */
  versionOf(imageVersion: string): string;
  /** Makes upstream's manifests fit for a fleet. */
  adapt(objects: readonly LooseManifest[]): LooseManifest[];
  /** Why a workload's arguments rule a fleet out, if they do. */
  faultOf?(args: readonly string[]): string | undefined;
  /** A flag that the workload of this name needs, and does not have. */
  missingFlagOf?(name: string, args: readonly string[]): string | undefined;
  readonly shards?: {
    /** The names of their Deployments. */
    workloads(count?: number): string[];
    /** Leaves exactly so many running. */
    run(client: KubeClient, count?: number): Promise<void>;
  };
  followed(client: KubeClient): Promise<Followed | undefined>;
  /** Tells the engine of the repository, which applies nothing yet. */
  addSource(client: KubeClient, settings: FleetSettings, git: GitAccess): Promise<void>;
  startSync(client: KubeClient, settings: FleetSettings, git: GitAccess): Promise<void>;
  progress(client: KubeClient): Promise<SyncProgress>;
}

/** What the root applies, from the top of the repository. */
export const rootPath = ({ path = '' }: FleetSettings): string => posix.join(path, SYNC_FOLDER);
