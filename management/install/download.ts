import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { ButlerError } from '../../lib/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { decode } from '../../lib/encoding.js';
import { readArtifactFile, type Get } from './artifact.js';
import { createFetch, rootCause } from '../../lib/node/http.js';
import { reasonOf } from '../../lib/node/file-errors.js';

const TIMEOUT_SECONDS = 120;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const isLocal = (url: URL): boolean => LOOPBACK.test(url.hostname);

const getWith =
  (env: NodeJS.ProcessEnv): Get =>
  async (url, headers) => {
    // What it holds will run as the cluster's administrator.
    if (url.protocol !== 'https:' && !isLocal(url)) throw new Error('it is not an HTTPS URL');
    const response = await createFetch({ env })(url, { headers, signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) });
    if (!isLocal(url) && !response.url.startsWith('https:')) throw new Error('it redirects to plain HTTP');
    const challenge = response.headers.get('www-authenticate') ?? '';
    return { status: response.status, challenge, body: Buffer.from(await response.arrayBuffer()) };
  };

async function download(place: string, get: Get): Promise<Buffer> {
  if (place.startsWith('oci:')) return readArtifactFile(place, 'install.yaml', get, isLocal);
  const { status, body } = await get(new URL(place));
  if (status !== 200) throw new Error(`HTTP ${status}`);
  return body;
}

export const isUrl = (place: string): boolean => /^(https?|oci):\/\//.test(place);

/** The text of a file, of an HTTPS URL, or of the install.yaml in an OCI artifact, and the checksum of its bytes. */
export async function readFileOrUrl(
  place: string,
  { cwd, env }: { readonly cwd: string; readonly env: NodeJS.ProcessEnv },
  help: string,
): Promise<{ text: string; sha256: string }> {
  try {
    const bytes = await (isUrl(place) ? download(place, getWith(env)) : readFile(resolve(cwd, place)));
    return { text: decode(bytes), sha256: hash('sha256', bytes) };
  } catch (error) {
    const reason = reasonOf(rootCause(error));
    throw new ButlerError(withoutCredentials(`cannot read ${place}: ${reason}`), help);
  }
}
