// Makes archived objects again in another cluster. Every method may be repeated, wherever an earlier run ended.
import { isDeepStrictEqual } from 'node:util';
import { groupOf, pathOf, failedWith, type KubeClient, type LiveObject, type ResourceType } from '../../kube/index.js';
import { mapFewAtOnce } from '../../kube/live/reads.js';
import { compareText, getAt, groupBy, withValue } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import { askingForItsAddress, holdsAddress } from './addresses.js';
import { typeAmong, type OwnerReference, type StoredObject } from './archive-format.js';
import { isHostedControlPlane, STEWARD_GROUP } from './datastore.js';
import type { Retrier } from './retrier.js';
import type { Archive } from './read-archive.js';

/** An object's last write gives it back its old field managers. So while it has this one, it is not finished. */
const MANAGER = 'butler-restore';
const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

export const isCluster = (object: LiveObject): boolean =>
  object.kind === 'Cluster' && groupOf(object) === 'cluster.x-k8s.io';

/** Cluster API's controllers obey the Cluster. Steward's do not. */
function pauseOf(object: StoredObject): { path: Path; value: unknown } | undefined {
  if (isCluster(object)) return { path: ['spec', 'paused'], value: true };
  if (isHostedControlPlane(object)) return { path: ['metadata', 'annotations', `${STEWARD_GROUP}/paused`], value: '' };
  return undefined;
}

export class ObjectWriter {
  private readonly archived: ReadonlyMap<string, StoredObject>;
  /** The new UID for each old one. */
  private readonly uids = new Map<string, string>();
  private readonly linked = new Set<StoredObject>();

  constructor(
    private readonly client: KubeClient,
    private readonly archive: Archive,
    private readonly retrier: Retrier,
    private readonly warn: (message: string) => void,
  ) {
    this.archived = new Map(archive.objects.map((each) => [each.metadata.uid, each]));
  }

  /** Namespaces and paused Clusters first, then owners before what they own. Git's version of an object stays. */
  async create(objects: readonly StoredObject[]): Promise<void> {
    const oldestFirst = objects.toSorted((a, b) =>
      compareText(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? ''),
    );
    const rankOf = (each: StoredObject): number =>
      each.kind === 'Namespace' || isCluster(each) ? -1 : this.depthOf(each);
    for (const [, level] of [...groupBy(oldestFirst, rankOf)].sort(([a], [b]) => a - b))
      await this.each(level, (object) => this.createOne(object));
  }

  /** Adds the owners that did not exist when the objects were made. */
  async link(objects: readonly StoredObject[]): Promise<void> {
    const open = objects.filter((each) => this.ownersOf(each).length > 0 && !this.linked.has(each));
    const unknown = new Set(
      open.flatMap((each) => this.ownersOf(each)).filter(({ metadata }) => !this.uids.has(metadata.uid)),
    );
    await this.each([...unknown], (owner) => this.find(owner));
    await this.each(open, async (object) => {
      const live = await this.find(object);
      if (!live) return;
      const { ownerReferences: present = [], resourceVersion } = live.metadata;
      const absent = this.referencesOf(object).filter(({ uid }) => !present.some((each) => each.uid === uid));
      if (absent.length === 0) return;
      const metadata = { resourceVersion, ownerReferences: [...present, ...absent] };
      await this.client.patch(this.typeOf(object), object.metadata, { metadata });
    });
  }

  /** What was being deleted is deleted again. Its finalizers hold it until its controller has finished the job. */
  async resumeDeletions(objects: readonly StoredObject[]): Promise<void> {
    const leaving = objects.filter(({ kind, metadata }) => metadata.deletionTimestamp && kind !== 'Namespace');
    await this.each(leaving, (object) => this.client.delete(this.typeOf(object), object.metadata));
  }

  /** Sets each pause back to what the archive has. Hosted control planes start before Cluster API looks at them. */
  async unpause(objects: readonly StoredObject[]): Promise<void> {
    for (const group of [objects.filter(isHostedControlPlane), objects.filter(isCluster)]) {
      await this.each(group, async (object) => {
        const { path = [] } = pauseOf(object) ?? {};
        const change = withValue({}, path, getAt(object, path) ?? null);
        if (await this.find(object)) await this.client.patch(this.typeOf(object), object.metadata, change);
      });
    }
  }

  private async each(
    objects: readonly StoredObject[],
    work: (object: StoredObject) => Promise<unknown>,
  ): Promise<void> {
    await mapFewAtOnce(objects, (object) => this.retrier.writing(object, () => work(object)));
  }

  private async createOne(object: StoredObject): Promise<void> {
    let live = await this.post(object).catch(async (error) => {
      const existing = failedWith(error, 'Conflict') && (await this.find(object));
      if (!existing) throw error;
      return existing;
    });
    this.uids.set(object.metadata.uid, live.metadata.uid);
    if ((live.metadata.ownerReferences?.length ?? 0) >= this.ownersOf(object).length) this.linked.add(object);
    if (!live.metadata.managedFields?.some(({ manager }) => manager === MANAGER)) return;

    const [type, { status }] = [this.typeOf(object), object];
    if (status && groupOf(object) && !isDeepStrictEqual(live.status, status)) {
      try {
        live = await this.client.patchStatus(type, { ...object.metadata, resourceVersion: undefined }, status);
      } catch (error) {
        // Cluster API works out its status anew. Butler's ties a request to its machine.
        if (!failedWith(error, 'Invalid') || groupOf(object) === GROUP) throw error;
        this.warn(`${identityOf(object)} is restored without its status: ${error.message}`);
      }
    }
    // Else we would own every field, and one that left Git would never leave the object.
    const managers = JSON.stringify(object.metadata.managedFields ?? [{}]).replace(
      UID,
      (uid) => this.uids.get(uid) ?? uid,
    );
    await this.client.patch(type, live.metadata, { metadata: { managedFields: JSON.parse(managers) as unknown } });
  }

  private post(object: StoredObject): Promise<StoredObject> {
    const { name, namespace, labels, annotations, finalizers } = object.metadata;
    const generateName = getAt(object.metadata, ['generateName']);
    const ownerReferences = this.referencesOf(object);
    const fresh = {
      ...(holdsAddress(object) ? askingForItsAddress(object) : object),
      metadata: { name, generateName, namespace, labels, annotations, finalizers, ownerReferences },
    };
    const pause = pauseOf(object);
    return this.client.request({
      method: 'POST',
      path: pathOf(this.typeOf(object), { namespace }),
      query: { fieldManager: MANAGER, fieldValidation: 'Strict' },
      body: pause ? withValue(fresh, pause.path, pause.value) : fresh,
    });
  }

  private async find(object: StoredObject): Promise<StoredObject | undefined> {
    const live = await this.client.get<StoredObject>(this.typeOf(object), object.metadata);
    if (live) this.uids.set(object.metadata.uid, live.metadata.uid);
    return live;
  }

  /** Only to owners that exist: the garbage collector deletes an object whose references all lead nowhere. */
  private referencesOf({ metadata }: StoredObject): OwnerReference[] {
    return (metadata.ownerReferences ?? []).flatMap((reference) => {
      const uid = this.uids.get(reference.uid);
      return uid ? { ...reference, uid } : [];
    });
  }

  private ownersOf({ metadata }: StoredObject): StoredObject[] {
    return (metadata.ownerReferences ?? []).flatMap(({ uid }) => this.archived.get(uid) ?? []);
  }

  /** Owners may form a ring. */
  private depthOf(object: StoredObject, below: readonly StoredObject[] = []): number {
    const owners = this.ownersOf(object).filter((owner) => !below.includes(owner));
    return Math.max(0, ...owners.map((owner) => 1 + this.depthOf(owner, [...below, object])));
  }

  private typeOf(object: StoredObject): ResourceType {
    return typeAmong(this.archive.manifest.kinds, object);
  }
}
