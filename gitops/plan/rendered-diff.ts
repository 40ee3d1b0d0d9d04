import { posix } from 'node:path';
import type { Platform } from '../../apps/fleet.js';
import { resolvePlatform } from '../../apps/platform.js';
import { layerFolder } from '../../apps/units/unit.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import type { HelmRelease } from '../../constructs/upstream/flux.js';
import { getAt, groupBy } from '../../lib/data.js';
import { DEFAULT_SETTINGS } from '../../crds/fleet-settings.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { parseYaml } from '../intent/parse.js';
import { isUnder, RENDERED_FOLDER, withChanges, type FileChanges, type Files, type Snapshot } from '../layout.js';

/** The same thing before and after a change. One side is absent if it is created or deleted. */
export interface Pair<T = LooseManifest> {
  readonly before?: T;
  readonly after?: T;
}

export const objectOf = ({ before, after }: Pair): LooseManifest => (after ?? before) as LooseManifest;

export function pairUp<T>(before: readonly T[], after: readonly T[], keyOf: (item: T) => string): Map<string, Pair<T>> {
  const pairs = new Map<string, Pair<T>>(before.map((item) => [keyOf(item), { before: item }]));
  for (const item of after) pairs.set(keyOf(item), { ...pairs.get(keyOf(item)), after: item });
  return pairs;
}

/** The objects in a set of changed files. */
export class ObjectDiff {
  constructor(
    readonly before: readonly LooseManifest[],
    readonly after: readonly LooseManifest[],
  ) {}

  pairs(kind?: string): Pair[] {
    const ofKind = (objects: readonly LooseManifest[]): LooseManifest[] =>
      objects.filter((each) => !kind || each.kind === kind);
    return [...pairUp(ofKind(this.before), ofKind(this.after), identityOf).values()];
  }

  /** What a `{kind, name}` reference leads to on one side. */
  follow(side: keyof Pair, reference: unknown): LooseManifest | undefined {
    const [kind, name] = [getAt(reference, ['kind']), getAt(reference, ['name'])];
    return this[side].find((each) => each.kind === kind && each.metadata.name === name);
  }
}

export interface RenderedDiff {
  /** By `namespace/name`. Each is parsed when asked for. */
  readonly clusters: ReadonlyMap<string, () => ObjectDiff>;
  readonly platform: ObjectDiff;
  /** The same objects, by the folder of the sync unit that applies them. */
  readonly units: ReadonlyMap<string, () => ObjectDiff>;
  /** Files of the base that change and that the engine acts on, but that hold no objects: charts and kustomizations. */
  readonly otherFiles: readonly string[];
  /** By the identity of each Secret that is added: the releases of the base that take values from it. */
  readonly readers: ReadonlyMap<string, readonly string[]>;
  /** What clusters are rendered from after the change, but for teams and users, or the same with another installation. */
  readonly platformAfter: (installation?: Resource) => Platform;
}

/** Text beyond this is parsed again for each rule, so that a change to a whole fleet fits in memory. */
const MOST_BYTES_KEPT = 8 * 1024 * 1024;

function documentsIn(text: unknown): unknown[] {
  const parsed = typeof text === 'string' ? parseYaml(text) : undefined;
  return parsed && 'documents' in parsed ? parsed.documents : [];
}

/** The YAML in one entry of a ConfigMap. */
export const yamlIn = (map: LooseManifest | undefined, entry: string): unknown =>
  documentsIn(getAt(map, ['data', entry]))[0];

export const objectsAmong = (documents: readonly unknown[]): LooseManifest[] =>
  documents.filter((each): each is LooseManifest => typeof getAt(each, ['metadata', 'name']) === 'string');

export const objectsIn = (content: Buffer | string | null | undefined): LooseManifest[] =>
  objectsAmong(documentsIn(content?.toString()));

/** As `namespace/name`. It is empty for a file of the platform or of a namespace. */
export function clusterOfFile(path: string): string {
  const [, namespace, name] =
    /^rendered\/clusters\/([^/]+)\/([^/]+)\//.exec(path) ??
    /^rendered\/namespaces\/([^/]+)\/cluster-([^/]+)\.yaml$/.exec(path) ??
    [];
  return name ? qualifiedName({ namespace, name }) : '';
}

const CHARTS_FOLDER = 'rendered/charts';

/** A release may have been waiting for its Secret, or have had one that was made by hand. */
async function readersOf(base: Snapshot, secrets: readonly LooseManifest[]): Promise<Map<string, string[]>> {
  const namespaces = new Set(secrets.map(({ metadata }) => metadata.namespace));
  const folders = [...namespaces].map((namespace) => `rendered/clusters/${namespace}`);
  if (namespaces.has(SYSTEM_NAMESPACE)) folders.push('rendered/platform');
  const paths = (await Promise.all(folders.map((folder) => base.list(folder)))).flat();
  const files = await base.read(paths.filter((path) => /\/(addons|helmrelease_[^/]+)\.yaml$/.test(path)));
  const releases = [...files.values()]
    .filter((file) => secrets.some(({ metadata }) => file.includes(metadata.name)))
    .flatMap(objectsIn)
    .filter(({ kind }) => kind === 'HelmRelease') as unknown as HelmRelease[];
  const reads = ({ metadata, spec }: HelmRelease, secret: LooseManifest): boolean =>
    metadata.namespace === secret.metadata.namespace &&
    !!spec.valuesFrom?.some(({ kind, name }) => kind === 'Secret' && name === secret.metadata.name);
  return new Map(
    secrets.map((secret) => [
      identityOf(secret),
      releases.filter((release) => reads(release, secret)).map(({ metadata }) => metadata.name),
    ]),
  );
}

const OF_PLATFORM =
  /\/((provider|butler)config|identityprovider|butlerinstallation|addondefinition|platformaddon|clusterbootstrap|machinerequest)_/;
const shapesClusters = (path: string): boolean => isUnder(path, layerFolder('config')) && OF_PLATFORM.test(path);

function platformIn(files: Files, other?: Resource): Platform {
  const all = [...files].flatMap(([path, file]) => (shapesClusters(path) ? objectsIn(file) : [])) as Resource[];
  const resources = all.map((each) => (each.kind === other?.kind ? other : each));
  return resolvePlatform({ settings: DEFAULT_SETTINGS, resources, secrets: [], objects: [], unreadable: [] }, () => {});
}

export async function diffRendered(base: Snapshot, changes: FileChanges): Promise<RenderedDiff> {
  const all = [...changes.keys()].filter((path) => isUnder(path, RENDERED_FOLDER));
  const mayTry = all.some((path) => clusterOfFile(path) || shapesClusters(path));
  const config = mayTry ? (await base.list(layerFolder('config'))).filter(shapesClusters) : [];
  const before = await base.read([...new Set([...all, ...config])]);
  const paths = all.filter((path) => !isUnder(path, CHARTS_FOLDER));
  const otherFiles = all.filter((path) =>
    isUnder(path, CHARTS_FOLDER) ? before.has(path) : /\/kustomization(\.ya?ml)?$/i.test(path),
  );
  const newSecrets = paths
    .filter((path) => /^rendered\/(secrets|copies)\/[^/]+\/[^/]+$/.test(path) && !before.has(path))
    .flatMap((path) => objectsIn(changes.get(path)));
  const readers = newSecrets.length > 0 ? await readersOf(base, newSecrets) : new Map<string, string[]>();
  const kept = new Map<string, ObjectDiff>();
  let room = MOST_BYTES_KEPT;
  function parse(path: string): ObjectDiff {
    const [old, now] = [before.get(path), changes.get(path)];
    const objects = new ObjectDiff(objectsIn(old), objectsIn(now));
    room -= (old?.length ?? 0) + (now?.length ?? 0);
    if (room > 0) kept.set(path, objects);
    return objects;
  }
  function diffOf(files: readonly string[] = []): ObjectDiff {
    const parsed = files.map((path) => kept.get(path) ?? parse(path));
    return new ObjectDiff(
      parsed.flatMap((each) => each.before),
      parsed.flatMap((each) => each.after),
    );
  }
  const groups = groupBy(paths, clusterOfFile);
  const clusters = [...groups].filter(([name]) => name).map(([name, files]) => [name, () => diffOf(files)] as const);
  const units = [...groupBy(paths, (path) => posix.dirname(path))].map(
    ([folder, files]) => [folder, () => diffOf(files)] as const,
  );
  let resolved: Platform | undefined;
  const after = withChanges(before, new Map([...changes].filter(([path]) => shapesClusters(path))));
  const platformAfter = (other?: Resource): Platform =>
    other ? platformIn(after, other) : (resolved ??= platformIn(after));
  const platform = diffOf(groups.get(''));
  return { clusters: new Map(clusters), platform, units: new Map(units), otherFiles, readers, platformAfter };
}
