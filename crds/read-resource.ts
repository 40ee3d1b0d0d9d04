import type * as z from 'zod';
import { checkSchema, type Checked } from './check-schema.js';
import { getAt, isMapping, withValue, type Mapping } from '../lib/data.js';
import { fromGoButler } from './go-butler/index.js';
import { resourceSchema } from './json-schema.js';
import type { Kind, Resource } from './kinds.js';
import { formatPath, type Path } from '../lib/problem.js';

export interface ReadResource extends Checked<Resource> {
  /** Where a field of the canonical shape stands in the document as written. Problems already point there. */
  readonly writtenAt: (path: Path) => Path;
}

const SERVER_METADATA = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
// These steer the sync engine, so they are Butler's to set and never intent.
export const ENGINE_KEY = /^(kubectl\.kubernetes\.io|[a-z]+\.toolkit\.fluxcd\.io|argocd\.argoproj\.io)\//;

export const withoutServerMetadata = (document: Mapping): Mapping =>
  SERVER_METADATA.reduce((rest, field) => withValue(rest, ['metadata', field], undefined), document);

/** Drops what an API server and its controllers add, so that the output of `kubectl get -o yaml` is intent. */
export function withoutLiveFields(document: Mapping): Mapping {
  let data = withValue(document, ['status'], undefined);
  for (const field of ['finalizers', 'ownerReferences']) data = withValue(data, ['metadata', field], undefined);
  // The checksum of an encrypted Secret covers these too, and sops would no longer open the file.
  if (!data.sops) data = withoutServerMetadata(data);
  for (const field of ['labels', 'annotations']) {
    const written = getAt(data, ['metadata', field]);
    if (!isMapping(written)) continue;
    const kept = Object.entries(written).filter(([key]) => !ENGINE_KEY.test(key));
    data = withValue(data, ['metadata', field], kept.length > 0 ? Object.fromEntries(kept) : undefined);
  }
  return data;
}

const schemas = new Map<Kind, z.ZodType>();

/** Reads a document in our shape or Go Butler's. */
export function readResource(kind: Kind, document: Mapping): ReadResource {
  const schema = schemas.get(kind) ?? resourceSchema(kind);
  schemas.set(kind, schema);
  const conversion = fromGoButler(kind, withoutLiveFields(document));
  conversion.assume('spec', {});
  const writtenAt = (path: Path): Path => conversion.writtenAt(path);
  const { value, problems } = checkSchema(schema as z.ZodType<Resource>, conversion.data);
  const asWritten = problems.map((problem) => {
    const path = writtenAt(problem.path);
    if (path === problem.path) return problem;
    return { ...problem, path, message: problem.message.replace(formatPath(problem.path), () => formatPath(path)) };
  });
  return { value, problems: [...conversion.problems, ...asWritten], writtenAt };
}
