import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { ButlerError, messageOf } from '../../gitops/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';

const TIMEOUT_SECONDS = 120;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

async function download(url: URL, env: NodeJS.ProcessEnv): Promise<string> {
  const isLocal = LOOPBACK.test(url.hostname);
  // What it holds will run as the cluster's administrator.
  if (url.protocol !== 'https:' && !isLocal) throw new Error('it is not an HTTPS URL');
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const proxy = {
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: isLocal ? '*' : (env.no_proxy ?? env.NO_PROXY),
  };
  const dispatcher = new EnvHttpProxyAgent(proxy);
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    if (!isLocal && !response.url.startsWith('https:')) throw new Error('it redirects to plain HTTP');
    return await response.text();
  } finally {
    await dispatcher.destroy();
  }
}

/** The text of a file, or of an HTTPS URL. */
export async function readFileOrUrl(
  place: string,
  { cwd, env }: { readonly cwd: string; readonly env: NodeJS.ProcessEnv },
  help: string,
): Promise<string> {
  try {
    return await (/^https?:\/\//.test(place) ? download(new URL(place), env) : readFile(resolve(cwd, place), 'utf8'));
  } catch (error) {
    const { code, cause } = error as NodeJS.ErrnoException;
    const reason = code === 'ENOENT' ? 'there is no such file' : messageOf(cause ?? error);
    throw new ButlerError(withoutCredentials(`cannot read ${place}: ${reason}`), help);
  }
}
