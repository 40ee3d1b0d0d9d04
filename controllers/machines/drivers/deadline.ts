import { asError } from '../../../kube/errors.js';
import type { DriverOptions } from '../driver.js';
import { connectionError, ProviderError } from '../errors.js';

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
