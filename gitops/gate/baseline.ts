// What a change is judged against. A fault in the base hides or distorts intent, but rendered/ still says what runs.
import { isDeepStrictEqual } from 'node:util';
import type { Intent } from '../../apps/intent.js';
import { resolvePlatform } from '../../apps/platform.js';
import { resolveFleet } from '../../apps/resolve-fleet.js';
import { DEFAULT_NAMESPACE } from '../../apps/tenancy.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt, jsonCopy } from '../../lib/data.js';
import { identityOf, isKind, isClusterPartKind, type Resource } from '../../crds/kinds.js';
import { isError } from '../../lib/problem.js';
import { clustersAmong } from '../addresses/allocator.js';
import { hasErrors } from '../diagnostic.js';
import { Document } from '../intent/documents.js';
import { intentOf, type LoadedFleet } from '../intent/load.js';
import { SourceFile } from '../intent/source-file.js';
import { INTENT_FOLDER, isUnder, teamOfFile, type Snapshot } from '../layout.js';
import { appliedIntent, soundSettings, type Applied } from './applied.js';

type Entry = NonNullable<ReturnType<LoadedFleet['objects']['get']>>;
type Objects = Map<string, Entry>;

const baselines = new WeakSet<LoadedFleet>();

/** A new document, so that the object never passes for unchanged because its file is. */
function placedAt(place: Document | string, content: Applied): Entry {
  const document =
    typeof place === 'string'
      ? new Document(new SourceFile(place, Buffer.alloc(0)), 0, [], content.object)
      : new Document(place.file, place.index, place.prefix, place.written);
  document.content = content;
  return { object: content.object, document };
}

/** The base's sound objects, and the applied form of those that are faulty or lost. What was never applied is left out. */
function soundObjects(loaded: LoadedFleet, applied: readonly Applied[], after?: LoadedFleet): Objects {
  const ran = new Set(applied.map(({ object }) => identityOf(object)));
  // A fault in the ButlerConfig can put what names no namespace into the wrong one.
  const isMisplaced = ({ object, document }: Entry): boolean =>
    object.metadata.namespace === DEFAULT_NAMESPACE && !document.content?.object.metadata.namespace;
  const objects = new Map(
    [...loaded.objects].filter(
      ([identity, entry]) => !loaded.faulty.has(identity) && (ran.has(identity) || !isMisplaced(entry)),
    ),
  );
  const faultyFiles = loaded.diagnostics
    .filter(isError)
    .map(({ file }) => file)
    .filter((file) => isUnder(`${file}/`, INTENT_FOLDER));
  /** A file that still holds resources, none of them of this name, is not what hides one. */
  function mayHide(file: string, name: string): boolean {
    const bytes = loaded.source.files.get(file);
    return !bytes?.includes('apiVersion') || bytes.includes(name);
  }
  for (const content of applied) {
    const { kind, metadata } = content.object;
    const identity = identityOf(content.object);
    if (objects.has(identity)) continue;
    const written = loaded.objects.get(identity)?.document;
    const hiddenIn =
      faultyFiles.find((file) => !!metadata.namespace && teamOfFile(file) === metadata.namespace) ??
      faultyFiles.find((file) => !teamOfFile(file) && mayHide(file, metadata.name));
    // Somebody whom an administrator has taken out by hand must not come back through another file's fault.
    if (!written && !hiddenIn && (kind === 'User' || !isKind(kind))) continue;
    const place = written ?? after?.objects.get(identity)?.document.file.path ?? hiddenIn ?? INTENT_FOLDER;
    objects.set(identity, placedAt(place, content));
  }
  return objects;
}

/** What only the repair can supply: a provider that a cluster has lost, and a tombstone's parts, which are not rendered. */
function adoptMissing(objects: Objects, loaded: LoadedFleet, after: LoadedFleet): void {
  const clusters = [...objects.values()].map(({ object }) => object).filter(({ kind }) => kind === 'TenantCluster');
  const providers = new Set(clusters.map((each) => getAt(each, ['spec', 'providerConfigRef', 'name'])));
  function isMissing(object: Manifest): boolean {
    const { kind, metadata } = object;
    if (kind === 'ProviderConfig') return providers.has(metadata.name);
    if (!isClusterPartKind(kind)) return false;
    const name = String(getAt(object, ['spec', 'clusterRef', 'name']));
    const cluster = objects.get(identityOf({ kind: 'TenantCluster', metadata: { ...metadata, name } }))?.object;
    const wasThere =
      loaded.objects.has(identityOf(object)) || loaded.fleet.resources.mayBeUnreadable(kind, metadata.name);
    return wasThere && !!cluster && isTombstone(cluster as Resource<'TenantCluster'>);
  }
  for (const [identity, entry] of after.objects)
    if (!objects.has(identity) && isMissing(entry.object)) objects.set(identity, entry);
}

/** A cluster is rendered with its defaults filled in. One that the repair restores as it ran has not been edited. */
function recognizeClusters(objects: Objects, intent: Intent, loaded: LoadedFleet, after: LoadedFleet): void {
  const platform = resolvePlatform(intent, () => undefined);
  for (const source of after.fleet.resources.all('TenantCluster')) {
    const identity = identityOf(source);
    const entry = objects.get(identity);
    if (!entry || entry === loaded.objects.get(identity)) continue;
    const [ran, repaired] = [entry.object as Resource, source].map((each) =>
      clustersAmong([each], platform).map(({ metadata, spec }) => jsonCopy({ metadata, spec })),
    );
    if (repaired?.length && isDeepStrictEqual(ran, repaired))
      objects.set(identity, placedAt(entry.document, { type: 'resource', object: source }));
  }
}

/** The base as it would be without its faults. Its `source` and `diagnostics` stay the base's own. */
export async function restoredBase(base: Snapshot, loaded: LoadedFleet, after?: LoadedFleet): Promise<LoadedFleet> {
  if (baselines.has(loaded)) return loaded;
  const applied = await appliedIntent(base);
  if (applied.length === 0) return loaded;
  const { settings } = await soundSettings(base);
  const objects = soundObjects(loaded, applied, after);
  const intent = (): Intent => intentOf(settings, objects.values(), []);
  if (after) {
    adoptMissing(objects, loaded, after);
    recognizeClusters(objects, intent(), loaded, after);
  }
  const restored: LoadedFleet = {
    ...loaded,
    objects,
    fleet: resolveFleet(intent(), () => undefined),
    diagnose: (subject, problem) =>
      objects.get(identityOf(subject))?.document.diagnose(problem) ?? loaded.diagnose(subject, problem),
  };
  baselines.add(restored);
  return restored;
}

/** `after` is the change that is to be judged, if there is one. */
export const baselineOf = async (base: Snapshot, loaded: LoadedFleet, after?: LoadedFleet): Promise<LoadedFleet> =>
  hasErrors(loaded.diagnostics) ? restoredBase(base, loaded, after) : loaded;
