// The intent that was last rendered, read back from rendered/.
import { posix } from 'node:path';
import { layerFolder } from '../../apps/units/unit.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt, isMapping, withValue, type Mapping } from '../../lib/data.js';
import { COMPONENTS_ANNOTATION } from '../../crds/installation/components.js';
import { API_VERSION } from '../../crds/kind.js';
import { isKind } from '../../crds/kinds.js';
import { PARTS_ANNOTATION } from '../../crds/parts.js';
import { readResource } from '../../crds/read-resource.js';
import { hasErrors, InvalidFleet } from '../diagnostic.js';
import { CommitTree } from '../git/commit-tree.js';
import type { Document } from '../intent/documents.js';
import { readSource, type FleetSource } from '../intent/load.js';
import { parseYaml } from '../intent/parse.js';
import { readSettings } from '../intent/settings.js';
import { isUnder, RENDERED_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';

export type Applied = NonNullable<Document['content']>;

const MOST_VERSIONS = 20;
const [OBJECTS, SECRETS] = [layerFolder('objects'), `${RENDERED_FOLDER}/secrets`];
const FOLDERS = [layerFolder('config'), `${RENDERED_FOLDER}/clusters`, OBJECTS, SECRETS];

/** The newest earlier version of a file that `read` can make something of. */
async function lastReadable<T>(
  base: Snapshot,
  path: string,
  read: (bytes: Buffer) => T | undefined,
): Promise<T | undefined> {
  if (!(base instanceof CommitTree)) return undefined;
  const { git, commit, prefix } = base;
  const search = ['rev-list', '--first-parent', `--max-count=${MOST_VERSIONS}`, commit];
  for (const each of (await git.text([...search, '--', posix.join(prefix, path)])).match(/\w+/g) ?? []) {
    const bytes = (await base.at(each).read([path])).get(path);
    const found = bytes && read(bytes);
    if (found) return found;
  }
  return undefined;
}

type Settings = ReturnType<typeof readSettings>;

/** A fleet that names a newer Butler gives the error that says so. */
function trySettings(bytes: Buffer | undefined): Settings | InvalidFleet {
  try {
    return readSettings(bytes);
  } catch (error) {
    if (error instanceof InvalidFleet) return error;
    throw error;
  }
}

const lastSoundSettings = (base: Snapshot): Promise<Buffer | undefined> =>
  lastReadable(base, SETTINGS_FILE, (bytes) => (hasErrors(trySettings(bytes).diagnostics) ? undefined : bytes));

/** The base's butler.yaml, or its last version without a fault. Only if there is none does a diagnostic say so. */
export async function soundSettings(base: Snapshot): Promise<Settings> {
  const present = (await base.read([SETTINGS_FILE])).get(SETTINGS_FILE);
  const isLink = base instanceof CommitTree && (await base.links(SETTINGS_FILE)).length > 0;
  const isSound = !isLink && !hasErrors(trySettings(present).diagnostics);
  return readSettings(isSound ? present : ((await lastSoundSettings(base)) ?? present));
}

/** The base's intent. If its butler.yaml names a newer Butler, perhaps by mistake, an earlier one stands in. */
export async function readableSource(base: Snapshot): Promise<{ source: FleetSource; tooNew?: InvalidFleet }> {
  const source = await readSource(base);
  const tooNew = trySettings(source.files.get(SETTINGS_FILE));
  if (!(tooNew instanceof InvalidFleet)) return { source };
  const earlier = await lastSoundSettings(base);
  if (!earlier) throw tooNew;
  return { source: { ...source, files: new Map(source.files).set(SETTINGS_FILE, earlier) }, tooNew };
}

function documentsIn(bytes: Buffer): Mapping[] | undefined {
  const parsed = parseYaml(bytes.toString());
  const documents = 'documents' in parsed ? parsed.documents : [];
  const objects = documents.filter(isMapping).filter((each) => typeof getAt(each, ['metadata', 'name']) === 'string');
  return objects.length > 0 ? objects : undefined;
}

function asIntent(path: string, written: Mapping): Applied[] {
  const { apiVersion, kind } = written;
  if (isUnder(path, SECRETS)) return [{ type: 'secret', object: written as LooseManifest }];
  if (isUnder(path, OBJECTS)) return [{ type: 'other', object: written as LooseManifest }];
  if (apiVersion !== API_VERSION || !isKind(kind)) return [];
  const unmarked = [PARTS_ANNOTATION, COMPONENTS_ANNOTATION].reduce(
    (rest, key) => withValue(rest, ['metadata', 'annotations', key], undefined),
    written,
  );
  const { value } = readResource(kind, unmarked);
  return value ? [{ type: 'resource', object: value }] : [];
}

/** Clusters come with their defaults filled in. A tombstone's addons and grants are not among them. */
export async function appliedIntent(base: Snapshot): Promise<Applied[]> {
  const paths = (await Promise.all(FOLDERS.map((folder) => base.list(folder)))).flat();
  const applied: Applied[] = [];
  for (const [path, bytes] of await base.read(paths.filter((each) => each.endsWith('.yaml')))) {
    const documents = documentsIn(bytes) ?? (await lastReadable(base, path, documentsIn)) ?? [];
    applied.push(...documents.flatMap((each) => asIntent(path, each)));
  }
  return applied;
}
