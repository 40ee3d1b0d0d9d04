// An etcd snapshot is a bbolt database, followed by its SHA-256. Its bucket `key` maps revisions to keys and values.
import { createHash } from 'node:crypto';
import { readSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Spool } from '../spool.js';
import { decoder, type KeyValue } from './messages.js';

const MAGIC = 0xed0cdaed;
const HASH_BYTES = 32;
/** The size of a page's header, of each of its elements, and of a bucket's header. */
const HEADER = 16;
const META = { magic: 16, pageSize: 24, rootPage: 32 };
const BRANCH_PAGE = 1;
/** A revision is longer than this when it marks a deletion. */
const REVISION_BYTES = 17;

const decodeRecord = decoder<KeyValue & { lease: number }>('KeyValue');

function bytesAt({ file, size }: Spool, position: number, length: number): Buffer {
  if (position + length > size) throw new Error('the etcd snapshot is cut short');
  const bytes = Buffer.alloc(length);
  readSync(file.fd, bytes, 0, length, position);
  return bytes;
}

export async function checkSnapshot(snapshot: Spool): Promise<void> {
  if (snapshot.size < META.rootPage || bytesAt(snapshot, META.magic, 4).readUInt32LE() !== MAGIC)
    throw new Error('it is not an etcd snapshot');
  const end = snapshot.size - HASH_BYTES;
  const hash = createHash('sha256');
  for await (const chunk of snapshot.chunks(0, end)) hash.update(chunk);
  if (!hash.digest().equals(await buffer(snapshot.chunks(end))))
    throw new Error('the etcd snapshot does not match the checksum at its end');
}

function* bucketBackwards(snapshot: Spool, bucket: string): Generator<KeyValue> {
  const meta = bytesAt(snapshot, 0, META.rootPage + 8);
  const pageSize = meta.readUInt32LE(META.pageSize);
  function pageAt(id: bigint): Buffer {
    const first = bytesAt(snapshot, Number(id) * pageSize, pageSize);
    const overflow = first.readUInt32LE(12);
    return overflow === 0 ? first : bytesAt(snapshot, Number(id) * pageSize, (overflow + 1) * pageSize);
  }
  function* entriesOf(page: Buffer): Generator<KeyValue> {
    for (let element = page.readUInt16LE(10) * HEADER; element > 0; element -= HEADER) {
      if (page.readUInt16LE(8) === BRANCH_PAGE) {
        yield* entriesOf(pageAt(page.readBigUInt64LE(element + 8)));
        continue;
      }
      const keyStart = element + page.readUInt32LE(element + 4);
      const valueStart = keyStart + page.readUInt32LE(element + 8);
      const valueEnd = valueStart + page.readUInt32LE(element + 12);
      yield { key: page.subarray(keyStart, valueStart), value: page.subarray(valueStart, valueEnd) };
    }
  }
  const found = [...entriesOf(pageAt(meta.readBigUInt64LE(META.rootPage)))].find(
    ({ key }) => key.toString() === bucket,
  );
  if (!found) throw new Error(`the etcd snapshot has no bucket ${bucket}`);
  // A small bucket has no page of its own.
  const root = found.value.readBigUInt64LE();
  yield* entriesOf(root === 0n ? found.value.subarray(HEADER) : pageAt(root));
}

/** Each key's last value. Those with a lease are left out, as they would never expire: events, and API servers' addresses. */
export function* lastingKeys(snapshot: Spool): Generator<KeyValue> {
  const seen = new Set<string>();
  for (const { key: revision, value: record } of bucketBackwards(snapshot, 'key')) {
    const { key, value, lease } = decodeRecord(record);
    const name = key.toString('latin1');
    if (seen.has(name)) continue;
    seen.add(name);
    if (revision.length === REVISION_BYTES && lease === 0) yield { key, value };
  }
}
