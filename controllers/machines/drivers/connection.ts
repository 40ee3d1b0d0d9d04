import { asError } from '../../../kube/errors.js';
import { createFetch, type Fetch } from '../../../lib/node/http.js';
import type { DriverOptions } from '../driver.js';
import { connectionError, ProviderError } from '../errors.js';

/** It follows no redirect, so credentials go nowhere else. */
export function fetchFor({ settings, insecure }: DriverOptions): Fetch {
  const ca = 'caBundle' in settings ? settings.caBundle : undefined;
  const fetch = createFetch({ ca, privateCaOnly: true, insecure });
  return (url, init) => {
    const headers = new Headers(init?.headers);
    // A server that compresses an answer may alter its ETag.
    headers.set('accept-encoding', 'identity');
    return fetch(url, { ...init, headers, redirect: 'manual' });
  };
}

/** Makes one call. It fails with a ProviderError, or with the reason of the caller's own signal. */
export async function withDeadline<T>(
  { signal, timeoutSeconds }: Pick<DriverOptions, 'signal' | 'timeoutSeconds'>,
  server: string,
  send: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const cancel = new AbortController();
  const abort = (): void => cancel.abort(new Error(`no answer in ${timeoutSeconds} s`));
  const timer = setTimeout(abort, timeoutSeconds * 1000);
  signal?.addEventListener('abort', abort);
  try {
    signal?.throwIfAborted();
    return await send(cancel.signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ProviderError) throw error;
    throw connectionError(server, asError(cancel.signal.aborted ? cancel.signal.reason : error));
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
