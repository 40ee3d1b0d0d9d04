// The backup archive as a stored format. test/fixtures/backup-format-1/ must open in every later version.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import tar from 'tar-stream';
import { describe, expect, it } from 'vitest';
import { draftOf } from '../../lib/node/drafts.js';
import { readSecretText } from '../../cli/input/files.js';
import { readFileOrUrl } from '../../management/install/download.js';
import { lastingKeys } from '../../management/recovery/etcd/snapshot-file.js';
import { decrypterFor, encrypterFor } from '../../management/recovery/keys.js';
import { withArchive } from '../../management/recovery/read-archive.js';
import { Spool } from '../../management/recovery/spool.js';
import { writeArchive } from '../../management/recovery/write-archive.js';
import { identityOf } from '../../crds/kinds.js';
import { scratch } from '../support/cli.js';
import { PROJECT } from '../support/fleet.js';

const FIXTURE = join(PROJECT, 'test/fixtures/backup-format-1/example.tar.gz.age');
const key = readFileSync(join(FIXTURE, '../test-only.agekey'), 'utf8');
const encrypter = encrypterFor([await identityToRecipient(/AGE-SECRET-KEY-\S+/.exec(key)![0])]);
const original = readFileSync(FIXTURE);

function open(bytes: Uint8Array, keyText = key) {
  const path = join(scratch().folder, 'backup');
  writeFileSync(path, bytes);
  return withArchive(path, decrypterFor([keyText]), ({ manifest }) => manifest);
}

/** The fixture with other files in it, and encrypted again, so that age finds no fault. */
async function repacked(edit: (files: Record<string, Buffer>, manifest: any) => void) {
  const files: Record<string, Buffer> = {};
  const entries = tar.extract();
  entries.end(gunzipSync(await decrypterFor([key]).decrypt(original)));
  for await (const entry of entries) files[entry.header.name] = await buffer(entry as any);
  const manifest = JSON.parse(files['manifest.json'].toString());
  edit(files, manifest);
  const pack = tar.pack();
  for (const [name, content] of Object.entries(files))
    pack.entry({ name }, name === 'manifest.json' ? JSON.stringify(manifest) : content);
  pack.finalize();
  return encrypter.encrypt(gzipSync(await buffer(pack as any)));
}

describe('an archive of format 1', () => {
  it('opens, with its objects and the keys of its snapshot', async () => {
    await withArchive(FIXTURE, decrypterFor([key]), ({ manifest, objects, snapshots, sha256 }) => {
      expect(manifest).toMatchObject({ format: 1, fleet: 'example', complete: true, missing: [] });
      expect(sha256).toBe(createHash('sha256').update(original).digest('hex'));
      expect(objects.map(identityOf)).toEqual([
        'Namespace web',
        'Cluster web/shop',
        'Machine web/shop-a',
        'Secret web/shop-ca',
      ]);
      expect([...snapshots.keys()]).toEqual(['management', 'datastore/default']);
      expect([...lastingKeys(snapshots.get('datastore/default')!)].map((each) => `${each.key}=${each.value}`)).toEqual([
        '/web_shop/configmaps/default/greeting=second',
        '/web_shop/namespaces/kube-system=made up',
      ]);
    });
  });

  it('opens with a field and a file that a later version has added', async () => {
    const later = await repacked((files, manifest) => {
      files['notes.txt'] = Buffer.from('new');
      manifest.note = 'new';
    });
    expect(await open(later)).toMatchObject({ fleet: 'example' });
  });
});

it.each([
  ['a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16 and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('reads a key or a manifest that was saved with %s', async (_, save) => {
  const context: any = { cwd: scratch().folder, env: {} };
  const text = `${/AGE-SECRET-KEY-\S+/.exec(key)}\n`;
  writeFileSync(join(context.cwd, 'file'), save(text));
  expect(await readSecretText('--age-key-file', 'file', context)).toBe(text);
  expect((await readFileOrUrl('file', context, '')).text).toBe(text);
});

describe('reading refuses', () => {
  it('a flipped bit or a cut, wherever it is', async () => {
    for (const at of [0, 30, 150, 200, original.length >> 1, original.length - 1]) {
      const flipped = Buffer.from(original);
      flipped[at] ^= 1;
      await expect(open(flipped)).rejects.toThrow(/is damaged|is not encrypted to this key/);
      await expect(open(original.subarray(0, at))).rejects.toThrow('is damaged');
    }
  });

  it.each<[string, Parameters<typeof repacked>[0]]>([
    ['objects.jsonl does not match its checksum', (files) => (files['objects.jsonl'] = Buffer.from('{}\n'))],
    ['it lacks etcd/datastore/default.db', (files) => delete files['etcd/datastore/default.db']],
    ['it has no manifest.json', (files) => delete files['manifest.json']],
    ['manifest.json has no valid fleet', (_, manifest) => delete manifest.fleet],
    ['it holds 4 objects, not 3', (_, manifest) => manifest.kinds.pop()],
    ['has format 2, and this version reads up to 1', (_, manifest) => (manifest.format = 2)],
    [
      'the etcd snapshot does not match the checksum at its end',
      (files, manifest) => {
        const path = 'etcd/management.db';
        files[path][5000] ^= 1;
        manifest.files.find((each) => each.path === path).sha256 = createHash('sha256')
          .update(files[path])
          .digest('hex');
      },
    ],
  ])('an archive of which it says: %s', async (words, edit) => {
    await expect(open(await repacked(edit))).rejects.toThrow(words);
  });

  it('another key, and a file that is no key', async () => {
    await expect(open(original, await generateIdentity())).rejects.toThrow('is not encrypted to this key');
    expect(() => decrypterFor(['age1public'])).toThrow('holds no usable age private key');
  });

  it('a key in place of the archive, without quoting it', async () => {
    const { message } = await open(Buffer.from(`${await generateIdentity()}\n`)).catch((error) => error);
    expect(message).toMatch(/it is not an age file$/);
  });
});

describe('writing', () => {
  const contents = (snapshots = new Map()) => ({
    fleet: 'a',
    takenAt: new Date(),
    types: [],
    objects: [],
    snapshots,
    missing: [],
  });

  it('leaves no file when it fails half way', async () => {
    const { folder } = scratch();
    const snapshot = await Spool.of([Buffer.alloc(1_000_000)]);
    await snapshot.file.truncate(500_000);
    await expect(
      writeArchive(join(folder, 'backup'), contents(new Map([['management', snapshot]])), encrypter),
    ).rejects.toThrow('shrunk');
    await snapshot.close();
    expect(readdirSync(folder)).toEqual([]);
  });

  it('removes the draft of a backup that was killed', async () => {
    const { folder } = scratch();
    // That of another process, which had this one's id.
    writeFileSync(draftOf(join(folder, 'earlier')).replace(/-\w{8}(-\w{8}\.butler-draft)$/, '-00000000$1'), 'half');
    await writeArchive(join(folder, 'backup'), contents(), encrypter);
    expect(readdirSync(folder)).toEqual(['backup']);
  });

  it('does not replace a file that has appeared meanwhile', async () => {
    const path = join(scratch().folder, 'backup');
    writeFileSync(path, 'older');
    await expect(writeArchive(path, contents(), encrypter)).rejects.toThrow('replaces no file');
    expect(readFileSync(path, 'utf8')).toBe('older');
  });

  it('does not quote a private key that is given as a recipient', async () => {
    const identity = await generateIdentity();
    expect(() => encrypterFor([identity])).toThrow(/^age recipient 1 is not a public key$/);
  });
});
