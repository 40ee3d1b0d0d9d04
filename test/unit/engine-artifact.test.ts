import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { expect, it, onTestFinished } from 'vitest';
import { readFileOrUrl } from '../../management/install/download.js';
import { INSTALLERS } from '../../management/install/installers.js';
import { loadEngineManifests } from '../../management/install/plan.js';
import { load } from '../support/fleet.js';
import { installed } from '../support/installation.js';

it("reads the engine's manifests from the mirror, with an anonymous token, and checks their digest", async () => {
  const pack = tar.pack();
  pack.entry({ name: './kustomization.yaml' }, 'resources: [install.yaml]\n');
  pack.entry({ name: './install.yaml' }, 'kind: List\n');
  pack.finalize();
  const archive = gzipSync(await buffer(pack as any));
  const digest = `sha256:${hash('sha256', archive)}`;
  const manifest = (digest) =>
    JSON.stringify({ layers: [{ mediaType: 'application/vnd.oci.image.layer.v1.tar+gzip', digest }] });
  const served = {
    '/v2/hub/manifests/flux/manifests/good': manifest(digest),
    '/v2/hub/manifests/flux/manifests/damaged': manifest('sha256:0'),
    [`/v2/hub/manifests/flux/blobs/${digest}`]: archive,
    '/v2/hub/manifests/flux/blobs/sha256:0': archive,
  };
  const server = createServer(({ url = '', headers }, response) => {
    const challenge = `Bearer realm="http://${headers.host}/token",service="hub"`;
    if (url === '/token?service=hub') response.end('{"token":"anybody"}');
    else if (headers.authorization !== 'Bearer anybody')
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    else response.writeHead(served[url] ? 200 : 404).end(served[url]);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const imageMirror = `127.0.0.1:${(server.address() as AddressInfo).port}/hub`;
  const environment: any = { cwd: '/', env: {}, fleet: load(installed({ imageMirror })).fleet };
  const read = (tag) => readFileOrUrl(`oci://${imageMirror}/manifests/flux:${tag}`, environment, '');

  expect((await read('good')).text).toBe('kind: List\n');
  await expect(read('damaged')).rejects.toThrow('does not match its digest');
  await expect(loadEngineManifests(INSTALLERS.flux, {}, environment)).rejects.toThrow(
    `cannot read oci://${imageMirror}/manifests/flux:v2.9.4: HTTP 404`,
  );

  served['/v2/hub/manifests/flux/manifests/v2.9.4'] = manifest(digest);
  await expect(loadEngineManifests(INSTALLERS.flux, {}, environment)).rejects.toThrow(
    `and not ${INSTALLERS.flux.manifestsSha256} as Flux v2.9.4 has`,
  );
});

it('takes a download only with the pinned or a given checksum, and a file of your own with a warning', async () => {
  const workload = (kind, name) => JSON.stringify({ apiVersion: 'apps/v1', kind, metadata: { name } });
  const genuine = `${workload('StatefulSet', 'argocd-application-controller')}\n---\n${workload('Deployment', 'argocd-repo-server')}\n`;
  const changed = `${genuine}---\n${workload('Deployment', 'extra')}\n`;
  let served = genuine;
  const server = createServer((_, response) => response.end(served)).listen(0, '127.0.0.1');
  const cwd = mkdtempSync(join(tmpdir(), 'butler-engine-'));
  onTestFinished(() => {
    server.close();
    rmSync(cwd, { recursive: true });
  });
  await once(server, 'listening');
  const manifestsUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/install.yaml`;
  const installer = { ...INSTALLERS.argocd, manifestsUrl, manifestsSha256: hash('sha256', genuine) };
  const notices: string[] = [];
  const environment = { cwd, env: {}, fleet: load(installed({})).fleet, notify: (text) => notices.push(text) };
  const count = async (inputs) => (await loadEngineManifests(installer, inputs, environment)).objects.length;

  expect(await count({})).toBe(2);
  served = changed;
  const engineSha256 = hash('sha256', changed);
  for (const inputs of [{}, { engineManifests: manifestsUrl }])
    await expect(count(inputs)).rejects.toThrow(`${manifestsUrl} has the SHA-256 ${engineSha256}, and not`);
  expect(await count({ engineManifests: manifestsUrl, engineSha256: engineSha256.toUpperCase() })).toBe(3);

  writeFileSync(join(cwd, 'genuine.yaml'), genuine);
  writeFileSync(join(cwd, 'changed.yaml'), changed);
  await expect(count({ engineManifests: 'genuine.yaml', engineSha256 })).rejects.toThrow('as given');
  expect([await count({ engineManifests: 'genuine.yaml' }), notices]).toEqual([2, []]);
  expect([await count({ engineManifests: 'changed.yaml' }), notices]).toEqual([
    3,
    [expect.stringContaining('your own')],
  ]);
});
