// Where an import finds a cluster's objects.
import { apiGroupOf, type LooseManifest } from '../../constructs/manifest.js';
import { getAt, isMapping, withValue } from '../../lib/data.js';
import { requireValid } from '../diagnostic.js';
import type { SourceFile } from '../intent/source-file.js';

export interface ObjectSource {
  /** Completes "there is no Cluster NAME …". */
  readonly where: string;
  /** Every object of a kind, in whichever version of its API there is. */
  list(group: string, kind: string): Promise<readonly LooseManifest[]>;
}

/** Objects that name no namespace are in `namespace`, as for kubectl. */
export function manifestSource(files: readonly SourceFile[], namespace = 'default'): ObjectSource {
  requireValid(files.flatMap(({ syntaxError }) => syntaxError ?? []));
  const objects = files.flatMap((file) =>
    file.documents.flatMap((root, index) => {
      const items = getAt(root, ['items']);
      const found = (Array.isArray(items) ? items : [root ?? []].flat()) as unknown[];
      const isWhole = (each: unknown): boolean =>
        isMapping(each) &&
        [each.apiVersion, each.kind, getAt(each, ['metadata', 'name'])].every((part) => typeof part === 'string');
      const problem = {
        path: [],
        message: 'this is no Kubernetes object',
        help: 'give it apiVersion, kind and metadata.name',
      };
      requireValid(found.every(isWhole) ? [] : [file.diagnose(index, problem)]);
      return (found as LooseManifest[]).map((each) =>
        withValue(each, ['metadata', 'namespace'], each.metadata.namespace || namespace),
      );
    }),
  );
  return {
    where: 'in the manifests',
    list: (group, kind) =>
      Promise.resolve(objects.filter((each) => each.kind === kind && apiGroupOf(each.apiVersion) === group)),
  };
}
