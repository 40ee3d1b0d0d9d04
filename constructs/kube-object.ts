import { ApiObject, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { jsonCopy, unlessEmpty } from '../lib/data.js';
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
    private readonly given: NoInfer<M>,
  ) {
    const { apiVersion, kind, metadata } = given;
    super(scope, id, { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } });
  }

  /** With its JSON patches. Without any it is the object that was given, so a large fleet is not copied to be read. */
  get manifest(): M {
    return this.jsonPatches.length > 0 ? this.toJson() : this.given;
  }

  override addJsonPatch(...operations: JsonPatch[]): void {
    this.jsonPatches.push(...operations);
  }

  override toJson(): M {
    const own = this.given.metadata;
    const added = this.metadata.toJson() as Manifest['metadata'];
    const labels = unlessEmpty({ ...added.labels, ...own.labels });
    const annotations = unlessEmpty({ ...added.annotations, ...own.annotations });
    const copy = jsonCopy({ ...this.given, metadata: { ...added, ...own, labels, annotations } });
    return JsonPatch.apply(copy, ...this.jsonPatches) as M;
  }
}

export function addAll(scope: Construct, objects: readonly Manifest[]): void {
  for (const object of objects) new KubeObject(scope, `${object.kind}-${object.metadata.name}`, object);
}

// Not `instanceof`, which cdk8s makes true of every ApiObject for all its subclasses.
const isKubeObject = (object: ApiObject): object is KubeObject => 'manifest' in object;

/** Every object under a construct, as it is rendered. */
export const manifestsIn = (scope: Construct): Manifest[] =>
  scope.node
    .findAll()
    .filter((each) => ApiObject.isApiObject(each))
    .map((object) => (isKubeObject(object) ? object.manifest : (object.toJson() as Manifest)));
