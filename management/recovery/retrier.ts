// A restore writes while the platform is still starting, so it waits for kinds, webhooks and datastores.
import { isTransient, KubeError } from '../../kube/index.js';
import { identityOf } from '../../crds/kinds.js';
import type { Manifest } from '../../constructs/manifest.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { retry } from '../../lib/node/retry.js';

export const RUN_AGAIN = 'run the same command again: it carries on from there';

/** An admission policy learns of a new CRD up to half a minute late, and refuses all that it matches until then. */
const POLICY_IS_BEHIND = 'failed to find resource referenced by paramKind';

export const mayPass = (error: unknown): boolean =>
  isTransient(error, 'NotServed', 'Conflict') ||
  (error instanceof KubeError && error.message.includes(POLICY_IS_BEHIND));

export interface RetrySettings {
  /** For each thing that is waited for. */
  readonly timeoutSeconds: number;
  /** @default 2000 */
  readonly intervalMs?: number;
}

export class Retrier {
  private readonly announced = new Set<string>();

  constructor(
    private readonly settings: RetrySettings,
    private readonly notify: (message: string) => void,
  ) {}

  /** Repeats `attempt` until it works, or fails in a way that `retryIf` rejects. */
  async waitFor<T>(
    what: string,
    attempt: () => Promise<T>,
    retryIf: (error: unknown) => boolean = () => true,
  ): Promise<T> {
    const { timeoutSeconds, intervalMs = 2000 } = this.settings;
    const onRetry = (error: Error): void => {
      if (!this.announced.has(what)) this.notify(`Waiting for ${what}: ${error.message}`);
      this.announced.add(what);
    };
    try {
      return await retry(attempt, { timeoutMs: timeoutSeconds * 1000, intervalMs, retryIf, onRetry });
    } catch (error) {
      if (!retryIf(error)) throw error;
      throw new ButlerError(
        `gave up waiting for ${what}: ${messageOf(error)}`,
        `see what holds the platform back with \`butleradm status\`, then ${RUN_AGAIN}`,
      );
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
