// The archive is a stored format: every later version must open it. docs/guides/recovery.md describes it.
import * as z from 'zod';
import type { LiveMetadata, LiveObject, ResourceType } from '../../kube/index.js';

export const FORMAT = 1;

export const MANIFEST_FILE = 'manifest.json';
export const CHECKSUMS_FILE = 'SHA256SUMS';
export const OBJECTS_FILE = 'objects.jsonl';

export const MANAGEMENT_SNAPSHOT = 'management';
export const datastoreSnapshot = (datastore: string): string => `datastore/${datastore}`;
export const snapshotFile = (snapshot: string): string => `etcd/${snapshot}.db`;

/** Unknown fields are ignored, so that a field can be added without a new format. */
export const manifestSchema = z.object({
  format: z.literal(FORMAT),
  id: z.string().min(1),
  fleet: z.string(),
  takenAt: z.string(),
  butlerVersion: z.string(),
  gitUrl: z.string().optional(),
  complete: z.boolean(),
  missing: z.array(z.object({ snapshot: z.string(), reason: z.string() })),
  snapshots: z.array(z.string()),
  kinds: z.array(z.object({ apiVersion: z.string(), kind: z.string(), plural: z.string(), count: z.number() })),
  files: z.array(z.object({ path: z.string(), size: z.number(), sha256: z.string() })),
});

export type ArchiveManifest = z.output<typeof manifestSchema>;
export type MissingSnapshot = ArchiveManifest['missing'][number];

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

/** An object exactly as the API server gave it. */
export interface StoredObject extends LiveObject {
  readonly metadata: LiveMetadata & {
    readonly uid: string;
    readonly ownerReferences?: readonly OwnerReference[];
    readonly managedFields?: readonly { readonly manager?: string }[];
  };
}

/** With its plural, where `types` knows that. */
export const typeAmong = (types: readonly ResourceType[], { apiVersion, kind }: ResourceType): ResourceType =>
  types.find((each) => each.apiVersion === apiVersion && each.kind === kind) ?? { apiVersion, kind };
