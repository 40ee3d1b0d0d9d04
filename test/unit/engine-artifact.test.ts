import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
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

  expect(await read('good')).toBe('kind: List\n');
  await expect(read('damaged')).rejects.toThrow('does not match its digest');
  await expect(loadEngineManifests(INSTALLERS.flux, undefined, environment)).rejects.toThrow(
    `cannot read oci://${imageMirror}/manifests/flux:v2.9.4: HTTP 404`,
  );
});
