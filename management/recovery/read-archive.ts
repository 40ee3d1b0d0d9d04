import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { Decrypter } from 'age-encryption';
import tar from 'tar-stream';
import { getAt } from '../../lib/data.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { reasonOf } from '../../lib/node/file-errors.js';
import {
  FORMAT,
  MANIFEST_FILE,
  manifestSchema,
  OBJECTS_FILE,
  snapshotFile,
  type ArchiveManifest,
  type StoredObject,
} from './archive-format.js';
import { checkSnapshot } from './etcd/snapshot-file.js';
import { Spool } from './spool.js';

export interface Archive {
  readonly manifest: ArchiveManifest;
  /** Of the encrypted file. */
  readonly sha256: string;
  readonly objects: readonly StoredObject[];
  readonly snapshots: ReadonlyMap<string, Spool>;
}

/** JSON.parse quotes its input when it fails, and that may be a Secret. */
function parse(json: string, file: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new Error(`${file} is not JSON`);
  }
}

function parseManifest(json: string, path: string): ArchiveManifest {
  const data = parse(json, MANIFEST_FILE);
  const format = getAt(data, ['format']);
  if (typeof format === 'number' && format > FORMAT)
    throw new ButlerError(
      `${path} has format ${format}, and this version reads up to ${FORMAT}`,
      `use Butler ${String(getAt(data, ['butlerVersion']))} or later`,
    );
  const { data: manifest, error } = manifestSchema.safeParse(data);
  if (!manifest) throw new Error(`${MANIFEST_FILE} has no valid ${error.issues[0]?.path.join('.')}`);
  return manifest;
}

async function* hashed(path: string, hash: Hash): AsyncGenerator<Buffer> {
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    yield chunk;
  }
}

async function decrypted(source: AsyncIterable<Uint8Array>, decrypter: Decrypter): Promise<Readable> {
  const plain = await decrypter.decrypt(ReadableStream.from(source)).catch((error) => {
    // The library quotes a first line that it does not know.
    throw /invalid version|non-ASCII byte in header/.test(messageOf(error))
      ? new Error('it is not an age file')
      : error;
  });
  return Readable.from(plain);
}

async function unpack(plain: Readable, path: string, files: Map<string, Spool>): Promise<ArchiveManifest> {
  const entries = tar.extract();
  async function take(): Promise<ArchiveManifest> {
    let manifest: ArchiveManifest | undefined;
    for await (const entry of entries) {
      const { name } = entry.header;
      const content = entry as AsyncIterable<Buffer>;
      if (name === MANIFEST_FILE && !manifest) manifest = parseManifest(await text(content), path);
      else if (files.has(name)) throw new Error(`it holds ${name} twice`);
      else files.set(name, await Spool.of(content));
    }
    if (!manifest) throw new Error(`it has no ${MANIFEST_FILE}`);
    return manifest;
  }
  // The stream is read to its end, since only the last chunk proves to age that nothing was cut off.
  const flowing = pipeline(plain, createGunzip(), entries);
  const [taken, flowed] = await Promise.allSettled([take(), flowing]);
  if (taken.status === 'rejected') throw taken.reason;
  if (flowed.status === 'rejected') throw flowed.reason;
  return taken.value;
}

async function checked(manifest: ArchiveManifest, files: Map<string, Spool>): Promise<Omit<Archive, 'sha256'>> {
  function fileAt(path: string): Spool {
    const [listed, file] = [manifest.files.find((each) => each.path === path), files.get(path)];
    if (!listed || !file) throw new Error(`it lacks ${path}`);
    if (file.sha256 !== listed.sha256) throw new Error(`${path} does not match its checksum`);
    return file;
  }
  for (const { path } of manifest.files) fileAt(path);
  const snapshots = new Map(manifest.snapshots.map((name) => [name, fileAt(snapshotFile(name))]));
  for (const snapshot of snapshots.values()) await checkSnapshot(snapshot);

  const objects: StoredObject[] = [];
  for await (const line of createInterface({ input: Readable.from(fileAt(OBJECTS_FILE).chunks()) })) {
    const object = parse(line, OBJECTS_FILE);
    const identity = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'uid']];
    if (identity.some((field) => typeof getAt(object, field) !== 'string'))
      throw new Error(`line ${objects.length + 1} of ${OBJECTS_FILE} is no Kubernetes object`);
    objects.push(object as StoredObject);
  }
  const listed = manifest.kinds.reduce((sum, { count }) => sum + count, 0);
  if (objects.length !== listed) throw new Error(`it holds ${objects.length} objects, not ${listed}`);
  return { manifest, objects, snapshots };
}

function explained(error: unknown, path: string, expected = 'an archive that `butleradm backup` wrote'): unknown {
  if (error instanceof ButlerError) return error;
  const { syscall, code, path: failedPath } = error as NodeJS.ErrnoException;
  if (syscall && (failedPath === path || code === 'EISDIR'))
    return new ButlerError(`cannot read ${path}: ${reasonOf(error)}`, `name ${expected}`);
  if (syscall) return new ButlerError(`cannot unpack ${path}: ${messageOf(error)}`, 'set TMPDIR to a folder with room');
  if (/no identity matched/.test(messageOf(error)))
    return new ButlerError(`${path} is not encrypted to this key`, "use the key of one of the backup's recipients");
  return new ButlerError(
    `${path} is damaged, or is no backup: ${messageOf(error)}`,
    'fetch it again from where it is kept, or use an earlier backup',
  );
}

/** Calls `use` only once every byte has been read and checked. */
export async function withArchive<T>(
  path: string,
  decrypter: Decrypter,
  use: (archive: Archive) => Promise<T> | T,
): Promise<T> {
  const files = new Map<string, Spool>();
  async function read(): Promise<Archive> {
    const hash = createHash('sha256');
    const manifest = await unpack(await decrypted(hashed(path, hash), decrypter), path, files);
    return { ...(await checked(manifest, files)), sha256: hash.digest('hex') };
  }
  try {
    return await use(await read().catch((error) => Promise.reject(explained(error, path) as Error)));
  } finally {
    await Promise.all([...files.values()].map((file) => file.close()));
  }
}

/** The same for a scheduled snapshot of etcd. */
export async function withSnapshot<T>(
  path: string,
  decrypter: Decrypter,
  use: (snapshot: Spool) => Promise<T>,
): Promise<T> {
  const explain = (error: unknown): Promise<never> =>
    Promise.reject(explained(error, path, 'a .db.age file from the bucket') as Error);
  const snapshot = await decrypted(createReadStream(path), decrypter)
    .then((plain) => Spool.of(plain))
    .catch(explain);
  try {
    await checkSnapshot(snapshot).catch(explain);
    return await use(snapshot);
  } finally {
    await snapshot.close();
  }
}
