import { ApiObject, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { unlessEmpty } from '../lib/data.js';
import type { Manifest } from './manifest.js';

/**
 * An ApiObject that comes out as it went in. cdk8s's own drops `null` and throws on a key named `constructor`,
 * and users' Helm values and labels may hold both.
 */
export class KubeObject<M extends Manifest = Manifest> extends ApiObject {
  private readonly jsonPatches: JsonPatch[] = [];

  constructor(
    scope: Construct,
    id: string,
    readonly manifest: M,
  ) {
    const { apiVersion, kind, metadata } = manifest;
    super(scope, id, { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } });
  }

  override addJsonPatch(...operations: JsonPatch[]): void {
    this.jsonPatches.push(...operations);
  }

  override toJson(): M {
    const own = this.manifest.metadata;
    const added = this.metadata.toJson() as Manifest['metadata'];
    const labels = unlessEmpty({ ...added.labels, ...own.labels });
    const annotations = unlessEmpty({ ...added.annotations, ...own.annotations });
    const json = JSON.stringify({ ...this.manifest, metadata: { ...added, ...own, labels, annotations } });
    return JsonPatch.apply(JSON.parse(json), ...this.jsonPatches) as M;
  }
}
