// Reads one file of an OCI artifact that `oras push REFERENCE .` made, from a registry that needs no credentials.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { getAt } from '../../lib/data.js';

export type Get = (
  url: URL,
  headers?: Record<string, string>,
) => Promise<{ readonly status: number; readonly challenge: string; readonly body: Buffer }>;

const REFERENCE = /^oci:\/\/([^/@]+)\/([\w./-]+):([\w.-]+)$/;
const LARGEST_BYTES = 64 * 1024 * 1024;

/** Most registries hand out a token even to those who have no account. */
async function anonymousToken(challenge: string, get: Get): Promise<string | undefined> {
  const { realm, ...query } = Object.fromEntries(
    [...challenge.matchAll(/(realm|service|scope)="([^"]*)"/g)].map(([, name = '', value = '']) => [name, value]),
  );
  if (!/^Bearer /i.test(challenge) || !realm) return undefined;
  const url = new URL(realm);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const { status, body } = await get(url);
  const answer = (status === 200 ? JSON.parse(String(body)) : {}) as Partial<Record<'token' | 'access_token', string>>;
  return answer.token ?? answer.access_token;
}

export async function readArtifactFile(
  reference: string,
  file: string,
  get: Get,
  isLocal: (url: URL) => boolean,
): Promise<Buffer> {
  const [, registry, repository, tag] = REFERENCE.exec(reference) ?? [];
  if (!registry) throw new Error('it is not of the form oci://REGISTRY/PATH:TAG');
  const root = new URL(`https://${registry}/v2/${repository}/`);
  if (isLocal(root)) root.protocol = 'http:';
  const headers: Record<string, string> = { accept: 'application/vnd.oci.image.manifest.v1+json' };
  async function read(path: string): Promise<Buffer> {
    let answer = await get(new URL(path, root), headers);
    const token = answer.status === 401 && (await anonymousToken(answer.challenge, get));
    if (token) answer = await get(new URL(path, root), Object.assign(headers, { authorization: `Bearer ${token}` }));
    if (answer.status !== 200) throw new Error(`HTTP ${answer.status}`);
    return answer.body;
  }

  const layer = getAt(JSON.parse(String(await read(`manifests/${tag}`))), ['layers', 0]);
  if (!String(getAt(layer, ['mediaType'])).endsWith('tar+gzip')) throw new Error('it does not hold a folder');
  const digest = String(getAt(layer, ['digest']));
  const archive = await read(`blobs/${digest}`);
  if (`sha256:${hash('sha256', archive)}` !== digest) throw new Error('its content does not match its digest');
  const entries = tar.extract();
  entries.end(gunzipSync(archive, { maxOutputLength: LARGEST_BYTES }));
  for await (const entry of entries) {
    if (posix.normalize(entry.header.name) === file) return buffer(entry as AsyncIterable<Buffer>);
    entry.resume();
  }
  throw new Error(`it holds no ${file}`);
}
