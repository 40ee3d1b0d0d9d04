import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../support/cli.js';
import { filesIn } from '../support/fleet.js';
import { CRD_SOURCES, downloadCrds } from '../support/lab/upstream-crds.js';
import { fixtures } from '../support/providers/index.js';

const SPEC = { group: 'example.com', names: { plural: 'widgets' } };
const FILES = {
  'config/widget.yaml': `---\n${JSON.stringify({ metadata: { name: 'w' }, spec: { ...SPEC, conversion: {} }, status: {} })}`,
  'pkg/schemas.go': ['virtualmachineinstance', 'virtualmachine']
    .map((name) => `\t"${name}": \`openAPIV3Schema:\n  description: ${name}\n\`,\n`)
    .join(''),
};
const checksums = Object.entries(FILES).map(([path, text]) => [path, createHash('sha256').update(text).digest('hex')]);
const SOURCE = {
  folder: 'a',
  repository: 'o/r',
  commit: 'c0ffee',
  labels: { x: 'v1' },
  files: Object.fromEntries(checksums),
};

async function site(served: Record<string, string>) {
  vi.stubEnv('no_proxy', '127.0.0.1');
  const server = createServer(({ url }, response) => {
    const text = served[url.replace('/o/r/c0ffee/', '')];
    response.writeHead(text ? 200 : 404).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const cache = join(scratch().folder, 'cache');
  const download = () =>
    downloadCrds(join(cache, 'crds'), [SOURCE], `http://127.0.0.1:${(server.address() as any).port}`);
  return { cache, download };
}

describe('the upstream CRDs', () => {
  it('are downloaded once, with their contract labels and without webhooks', async () => {
    const served = { ...FILES };
    const { cache, download } = await site(served);
    await download();
    delete served['config/widget.yaml'];
    await download();
    const files = filesIn(join(cache, 'crds/a'));
    expect(Object.keys(files)).toHaveLength(3);
    expect(load(files['example.com_widgets.yaml'])).toEqual({
      metadata: { name: 'w', labels: { x: 'v1' } },
      spec: SPEC,
    });
    expect(load(files['kubevirt.io_virtualmachines.yaml'])).toMatchObject({
      spec: { versions: [{ schema: { openAPIV3Schema: { description: 'virtualmachine' } } }] },
    });
  });

  it.each([
    ['has changed', `${FILES['pkg/schemas.go']}\n`, /schemas\.go has the checksum/],
    ['is gone', undefined, /schemas\.go: HTTP 404/],
  ])('leave nothing behind when a file %s', async (_, text, cause) => {
    const { cache, download } = await site({ ...FILES, 'pkg/schemas.go': text });
    await expect(download()).rejects.toThrow(cause);
    expect(readdirSync(cache)).toEqual([]);
  });

  it('are pinned for every provider', () => {
    const needed = Object.values(fixtures).flatMap(({ crdFolders }) => crdFolders);
    expect(CRD_SOURCES.map(({ folder }) => folder)).toEqual(expect.arrayContaining(needed));
  });
});
