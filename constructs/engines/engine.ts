import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { Problem } from '../../lib/problem.js';
import type { Manifest, StringMap } from '../manifest.js';
import { FLUX_NAMESPACE, type SourceRef } from '../upstream/flux.js';

export const FOUNDATION_LAYER = 'engine';
export const ENGINE_SETTINGS_LAYER = 'engine-settings';

/** A layer's place in the installation's chain, where each must be healthy before those after it are applied. */
export interface ChainLink {
  /** How many layers come before it, by the longest way. */
  readonly depth: number;
  /** For the first: all the others. */
  readonly followers?: readonly string[];
}

export interface Layer {
  readonly name: string;
  /** The layers that must have been applied first. */
  readonly after: readonly string[];
  readonly link?: ChainLink;
  /** For the engine's foundation, whose sync objects name where it comes from. */
  readonly imageMirror?: string;
}

/** A folder of rendered/ that the engine applies as one. */
export type SyncUnit = {
  /** Relative to the fleet. */
  readonly folder: string;
} & (
  | ({ readonly role: 'layer' } & Layer)
  // A tombstone itself when only tombstones keep it in Git: it leaves with the last, and must take that along.
  | { readonly role: 'namespace'; readonly name: string; readonly isTombstone: boolean }
  | ClusterSync
  | SecretsSync
);

interface ClusterSync {
  readonly role: 'cluster';
  readonly name: string;
  readonly namespace: string;
  readonly isTombstone: boolean;
  /** Which copy of the engine's controllers serves it. @default the main ones */
  readonly shard?: string;
}

/** SOPS files for one namespace. They are a unit apart, so that a missing key or namespace blocks nothing else. */
export interface SecretsSync {
  /** `copies` are those of providers' credentials and of PlatformAddons' Secrets, for the namespace's clusters. */
  readonly role: 'secrets' | 'copies';
  readonly namespace: string;
  /** Whose key decrypts them. A team's are applied with no right beyond the Secrets of its namespace. */
  readonly owner: 'platform' | 'team';
  /** It leaves Git with its last Secret, and must take that along. */
  readonly isTransient?: boolean;
}

/** The Secret with an age key, the platform's or a team's. It is in a namespace that no team's intent can name. */
export const ageKeySecret = (team?: string): { name: string; namespace: string } => ({
  name: team ? `sops-age-${team}` : 'sops-age',
  namespace: FLUX_NAMESPACE,
});

/** What applies rendered/ to the management cluster. */
export interface Engine {
  /** It deletes an object that has left Git even when the object has an owner, as pools and templates do. */
  readonly prunesOwnedObjects: boolean;
  readonly decryptsSops: boolean;
  /** It can spread clusters over copies of its controllers. */
  readonly hasShards: boolean;
  /** Our chart of plain objects, ready-made. Without it, Flux packages that from Git for each release, at each commit. */
  readonly objectsChart?: SourceRef;
  /** The objects that make the engine apply a unit. Removing them deletes nothing, unless it is a tombstone or transient. */
  syncObjects(unit: SyncUnit, settings: FleetSettings): Manifest[];
  /** Annotations for each object of a layer in the chain, where its sync object cannot hold the order. */
  orderIn?(link: ChainLink): StringMap;
  /** What the engine itself needs in the management cluster. It becomes the first platform layer. */
  foundation?(settings: FleetSettings, imageMirror?: string): Manifest[];
  /** Additions to the engine's own configuration. They are a layer apart, so that a site's refusal blocks no other. */
  readonly ownSettings?: readonly Manifest[];
  /** Faults of butler.yaml. */
  settingsProblems?(settings: FleetSettings): Problem[];
}
