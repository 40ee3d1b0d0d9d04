// What test hosts take for the internet: the public registries, a mirror of them, and Kubernetes's packages.
import { once } from 'node:events';
import { appendFileSync, createReadStream } from 'node:fs';
import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { machineImages } from './machine-images.js';
import { GATEWAY, type Network } from './network.js';
import { run } from './run.js';

export const MIRROR = 'mirror.stack.test';
const PACKAGES = 'pkgs.k8s.io';
const DOCKER_HUB = 'registry-1.docker.io';
export const SERVED_NAMES = [
  MIRROR,
  PACKAGES,
  DOCKER_HUB,
  'ghcr.io',
  'quay.io',
  'registry.k8s.io',
  'registry.example.com',
];

export interface Artifact {
  type: string;
  source: string;
  mirror: string;
}

const repositoryOf = (reference: string) =>
  reference.replace(/^oci:\/\//, '').replace(/(:[\w.-]+)?(@sha256:\w+)?$/, '');

/** BUTLER_TEST_REGISTRY is laid out as a mirror, and `path` is below its /v2/. */
export const askRegistry = (method: string, path: string, accept = '*/*') =>
  new Promise<IncomingMessage>((resolve, reject) =>
    request({ socketPath: join(run.folder, 'registry.sock'), method, path: `/${path}`, headers: { accept } }, resolve)
      .on('error', reject)
      .end(),
  );

export async function startInternet(network: Network) {
  const inMirror = new Map<string, string>();
  const listed = new Set<string>();
  const pulls: { name: string; by?: string }[] = [];

  async function serveRegistry(
    host: string,
    { method = 'GET', url = '', headers, socket }: IncomingMessage,
    response: ServerResponse,
  ) {
    const [, path, part, name] = /^\/v2\/(.+)\/(manifests|blobs|tags)\/([^/?]+)/.exec(url) ?? [];
    if (!path) return void response.writeHead(url === '/v2/' ? 200 : 404).end();
    const repository = `${host === DOCKER_HUB ? 'docker.io' : host}/${path}`;
    const by = socket.remoteAddress;
    // A pull by tag goes on to ask for the digest.
    const isFollowUp =
      name.startsWith('sha256') && pulls.some((pull) => pull.by === by && pull.name.startsWith(`${repository}:`));
    if (part === 'manifests' && !isFollowUp) pulls.push({ name: `${repository}:${name}`, by });
    const reply = await askRegistry(method, `${inMirror.get(repository) ?? path}/${part}/${name}`, headers.accept);
    reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
  }

  const server = createServer(network.tls, (incoming, response) => {
    const { method, url = '', headers, socket } = incoming;
    const line = `${socket.remoteAddress} ${method} ${headers.host}${url}`;
    response.on('close', () => appendFileSync(join(run.logs, 'internet.log'), `${response.statusCode} ${line}\n`));
    if (headers.host !== PACKAGES)
      return void serveRegistry(headers.host!, incoming, response).catch(() => response.destroy());
    const file = createReadStream(
      join(machineImages.packages, decodeURIComponent(new URL(url, 'https://host').pathname)),
    );
    file.on('error', () => response.writeHead(404).end()).pipe(response);
  });
  await once(server.listen(443, GATEWAY), 'listening');

  return {
    /** Every image, chart and manifest that was asked for, whether or not the registry had it. */
    pulledBy: (address?: string) => [
      ...new Set(pulls.filter(({ by }) => !address || by === address).map(({ name }) => name)),
    ],
    /** Both names of all that was published. */
    listed,
    /** Serves these under their upstream names too. */
    publish(artifacts: Artifact[]) {
      for (const { source, mirror } of artifacts) {
        inMirror.set(repositoryOf(source), repositoryOf(mirror).slice(MIRROR.length + 1));
        for (const name of [source, mirror]) {
          listed.add(name.replace(/^oci:\/\/|@sha256:.*/g, ''));
          if (source.includes('@')) listed.add(`${repositoryOf(name)}:${source.split('@')[1]}`);
        }
      }
    },
  };
}
