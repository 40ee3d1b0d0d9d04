// A restore writes while the platform is still starting, so it waits for kinds, webhooks and datastores.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, failedWith, KubeError, UnreachableError } from '../../kube/index.js';
import { identityOf } from '../../crds/kinds.js';
import type { Manifest } from '../../constructs/manifest.js';
import { ButlerError, messageOf } from '../../lib/errors.js';

export const RUN_AGAIN = 'run the same command again: it carries on from there';

export const mayPass = (error: unknown): boolean =>
  error instanceof UnreachableError ||
  failedWith(error, 'NotServed', 'Conflict', 'TooManyRequests') ||
  (error instanceof ApiError && error.code >= 500);

export class Patience {
  private readonly announced = new Set<string>();

  constructor(
    private readonly timeoutSeconds: number,
    private readonly notify: (message: string) => void,
    private readonly pollMs = 2000,
  ) {}

  /** Repeats `attempt` until it works, or fails in a way that `isWorthRepeating` rejects. */
  async waitFor<T>(
    what: string,
    attempt: () => Promise<T>,
    isWorthRepeating: (error: unknown) => boolean = () => true,
  ): Promise<T> {
    const deadline = Date.now() + this.timeoutSeconds * 1000;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!isWorthRepeating(error)) throw error;
        if (Date.now() >= deadline)
          throw new ButlerError(
            `gave up waiting for ${what}: ${messageOf(error)}`,
            `see what holds the platform back with \`butleradm status\`, then ${RUN_AGAIN}`,
          );
        if (!this.announced.has(what)) this.notify(`Waiting for ${what}: ${messageOf(error)}`);
        this.announced.add(what);
      }
      await sleep(this.pollMs);
    }
  }

  async writing<T>(object: Manifest, write: () => Promise<T>): Promise<T> {
    try {
      return await this.waitFor(`the cluster to accept a ${object.kind}`, write, mayPass);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      throw new ButlerError(
        `cannot restore ${identityOf(object)}: ${error.message}`,
        `mend the cause, then ${RUN_AGAIN}`,
      );
    }
  }
}
