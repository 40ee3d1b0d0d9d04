// Finding and removing machines with no cluster at hand.
import type { MachineRequestState } from '../../crds/machine-request.js';
import { pause, poll } from '../../lib/node/retry.js';
import type { Vm } from './driver.js';
import { withDriver, type Access } from './drivers/index.js';
import { ProviderError } from './errors.js';
import { findOurs, Lifecycle } from './lifecycle.js';
import { identityOf, type Named } from './machine.js';

export interface SavedRequest {
  readonly spec: Named;
  /** Optional. With it, a call to create the machine that may be under way is awaited. */
  readonly status?: MachineRequestState;
}

export interface DestroyOptions {
  /** @default 5 */
  readonly pollSeconds?: number;
  /** @default 900 */
  readonly deadlineSeconds?: number;
  /** Told at each poll what is awaited. */
  readonly onWait?: (message: string) => void;
}

/** The request's own machine. Another's of the same name counts as none. */
export const findMachine = (access: Access, { spec, status }: SavedRequest): Promise<Vm | undefined> =>
  withDriver(access, (driver) => findOurs(driver, identityOf(spec, status?.providerID), status?.operation?.slot));

/** Where these settings and credentials lead, as a request's `SEEN_AT` would say it. It asks the provider nothing. */
export const siteOf = (access: Access): Promise<string> => withDriver(access, ({ site }) => Promise.resolve(site));

/** Removes the request's machine, whatever its role, and resolves once the provider shows that nothing is left of it. */
export function destroyMachine(access: Access, request: SavedRequest, options: DestroyOptions = {}): Promise<void> {
  const { pollSeconds = 5, deadlineSeconds = 900, onWait } = options;
  const { signal = new AbortController().signal } = access;
  const machine = identityOf(request.spec, request.status?.providerID);
  return withDriver(access, async (driver) => {
    const lifecycle = new Lifecycle(driver, request.status?.operation);
    const earlierTask = lifecycle.operation.task;
    const remove = (): Promise<{ message: string; retryAfterSeconds?: number } | undefined> => {
      const awaitsEarlierTask = earlierTask !== undefined && lifecycle.operation.task === earlierTask;
      return lifecycle.remove(machine).catch((error) => {
        if (!(error instanceof ProviderError)) throw error;
        const { isFinal, spendsKey, retryAfterSeconds } = error.details;
        // That the machine's creation failed is no reason to keep what is left of it.
        if (isFinal && !(spendsKey && awaitsEarlierTask)) throw error;
        return { message: error.message, retryAfterSeconds };
      });
    };
    const left = await poll(remove, {
      until: (waiting) => !waiting,
      timeoutMs: deadlineSeconds * 1000,
      async onWait(waiting) {
        onWait?.(waiting?.message ?? '');
        await pause(Math.max(pollSeconds, waiting?.retryAfterSeconds ?? 0) * 1000, signal);
        signal.throwIfAborted();
      },
    });
    if (!left) return;
    const message = `${machine.name} is not gone after ${deadlineSeconds} s: ${left.message}`;
    throw new ProviderError('TimedOut', message, { remedy: 'run the command again' });
  });
}
