import { createHash, randomUUID } from 'node:crypto';
import { link, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Encrypter } from 'age-encryption';
import tar from 'tar-stream';
import { pluralOf, type ResourceType } from '../../kube/index.js';
import { timestampOf } from '../../kube/conditions.js';
import { groupBy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { draftOf, removeAbandonedDrafts } from '../../lib/node/drafts.js';
import { codeOf, reasonOf } from '../../lib/node/file-errors.js';
import {
  CHECKSUMS_FILE,
  FORMAT,
  MANIFEST_FILE,
  OBJECTS_FILE,
  snapshotFile,
  typeAmong,
  type ArchiveManifest,
  type MissingSnapshot,
  type StoredObject,
} from './archive-format.js';
import { Spool, type Bytes } from './spool.js';

export interface Contents {
  readonly fleet: string;
  readonly takenAt: Date;
  /** What the cluster cloned the fleet from. */
  readonly gitUrl?: string;
  /** Needed for kinds whose plural is irregular. */
  readonly types: readonly ResourceType[];
  readonly objects: readonly StoredObject[];
  readonly snapshots: ReadonlyMap<string, Spool>;
  readonly missing: readonly MissingSnapshot[];
}

export interface WrittenArchive {
  readonly manifest: ArchiveManifest;
  readonly sha256: string;
}

export const alreadyThere = (path: string): ButlerError =>
  new ButlerError(`${path} exists, and a backup replaces no file`, 'name another file, or a folder, with --to');

function* lines(objects: readonly StoredObject[]): Generator<string> {
  for (const object of objects) yield `${JSON.stringify(object)}\n`;
}

function manifestOf(contents: Contents, files: ReadonlyMap<string, Spool>): ArchiveManifest {
  const { fleet, takenAt, gitUrl, types, objects, snapshots, missing } = contents;
  const kinds = [...groupBy(objects, ({ apiVersion, kind }) => `${apiVersion} ${kind}`)].map(([key, { length }]) => {
    const [apiVersion = '', kind = ''] = key.split(' ');
    return { apiVersion, kind, plural: pluralOf(typeAmong(types, { apiVersion, kind })), count: length };
  });
  return {
    format: FORMAT,
    id: randomUUID(),
    fleet,
    takenAt: timestampOf(takenAt),
    butlerVersion: TOOL_VERSION,
    gitUrl,
    complete: missing.length === 0,
    missing: [...missing],
    snapshots: [...snapshots.keys()],
    kinds,
    files: [...files].map(([path, { size, sha256 }]) => ({ path, size, sha256 })),
  };
}

/** A gzipped tar stream, with the manifest first. */
function packed(manifest: ArchiveManifest, files: ReadonlyMap<string, Spool>): Readable {
  const pack = tar.pack();
  const add = (name: string, size: number, content: Bytes): Promise<void> =>
    pipeline(Readable.from(content), pack.entry({ name, size, mode: 0o600, mtime: new Date(manifest.takenAt) }));
  const addText = (name: string, text: string): Promise<void> => add(name, Buffer.byteLength(text), [text]);
  async function fill(): Promise<void> {
    await addText(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`);
    await addText(CHECKSUMS_FILE, manifest.files.map(({ sha256, path }) => `${sha256}  ${path}\n`).join(''));
    for (const [path, spool] of files) await add(path, spool.size, spool.chunks());
    pack.finalize();
  }
  const zipped = createGzip({ level: 3 });
  Promise.all([fill(), pipeline(pack, zipped)]).catch((error: Error) => zipped.destroy(error));
  return zipped;
}

/** Unlike a rename, a link fails if the name is taken. Some file systems have no links. */
async function publish(draft: string, path: string): Promise<void> {
  await link(draft, path).catch((error) => {
    if (codeOf(error) === 'EEXIST') throw alreadyThere(path);
    return rename(draft, path);
  });
  const folder = await open(dirname(path), 'r').catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}

/** The file appears whole or not at all, and only its owner may read it. */
export async function writeArchive(path: string, contents: Contents, encrypter: Encrypter): Promise<WrittenArchive> {
  const objects = await Spool.of(lines(contents.objects));
  const files = new Map([[OBJECTS_FILE, objects]]);
  for (const [name, spool] of contents.snapshots) files.set(snapshotFile(name), spool);
  const manifest = manifestOf(contents, files);
  await removeAbandonedDrafts(dirname(path));
  const draft = draftOf(path);
  const hash = createHash('sha256');
  try {
    const file = await open(draft, 'wx', 0o600);
    try {
      const plain = ReadableStream.from<Uint8Array>(packed(manifest, files));
      for await (const chunk of await encrypter.encrypt(plain)) {
        hash.update(chunk);
        await file.appendFile(chunk);
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await publish(draft, path);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new ButlerError(`cannot write ${path}: ${reasonOf(error)}`, 'check its folder for room and for your rights');
  } finally {
    await rm(draft, { force: true });
    await objects.close();
  }
  return { manifest, sha256: hash.digest('hex') };
}
