import { posix } from 'node:path';
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt, groupBy } from '../../crds/data.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { parseYaml } from '../intent/parse.js';
import { isUnder, RENDERED_FOLDER, type FileChanges, type Snapshot } from '../layout.js';

/** The same thing before and after a change. One side is absent if it is created or deleted. */
export interface Pair<T = LooseManifest> {
  readonly before?: T;
  readonly after?: T;
}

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

const objectsIn = (content: Buffer | string | null | undefined): LooseManifest[] =>
  documentsIn(content?.toString()).filter(
    (each): each is LooseManifest => typeof getAt(each, ['metadata', 'name']) === 'string',
  );

function clusterOfFile(path: string): string {
  const [, namespace, name] =
    /^rendered\/clusters\/([^/]+)\/([^/]+)\//.exec(path) ??
    /^rendered\/namespaces\/([^/]+)\/cluster-([^/]+)\.yaml$/.exec(path) ??
    [];
  return name ? qualifiedName({ namespace, name }) : '';
}

export async function diffRendered(base: Snapshot, changes: FileChanges): Promise<RenderedDiff> {
  const paths = [...changes.keys()].filter(
    (path) => isUnder(path, RENDERED_FOLDER) && !isUnder(path, 'rendered/charts'),
  );
  const before = await base.read(paths);
  const kept = new Map<string, Record<keyof Pair, LooseManifest[]>>();
  let room = MOST_BYTES_KEPT;
  function parse(path: string): Record<keyof Pair, LooseManifest[]> {
    const [old, now] = [before.get(path), changes.get(path)];
    const objects = { before: objectsIn(old), after: objectsIn(now) };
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
  return { clusters: new Map(clusters), platform: diffOf(groups.get('')), units: new Map(units) };
}
