import { setMaxListeners } from 'node:events';
import { asError, failedWith, LEASE, type KubeClient, type LiveObject, type ObjectName } from '../../kube/index.js';
import { pause, repeat } from '../../lib/node/retry.js';
import type { Logger } from './log.js';

export interface LeaseSettings extends Required<ObjectName> {
  /** Unique among the candidates. */
  readonly identity: string;
  /** How long the others wait for a silent leader. */
  readonly seconds: number;
}

type Lease = LiveObject<{
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}>;

/** A leader that cannot renew stops after this share of the lease, well before another may start. */
const TERM_SHARE = 2 / 3;
const ATTEMPTS_PER_LEASE = 6;

/** The API server insists on six decimals. */
const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

export class LeaderElection {
  /** Expiry is counted from when we saw the lease change, so that the candidates' clocks need not agree. */
  private seen = { version: '', at: 0 };

  constructor(
    private readonly client: KubeClient,
    private readonly settings: LeaseSettings,
    private readonly log: Logger,
  ) {}

  /** Calls `lead` for each term won, with a signal that ends the term. It stands again after losing one. */
  async run(lead: (term: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    let hasLed = false;
    await repeat(signal, async () => {
      const until = await this.claim(signal);
      if (until !== undefined && !signal.aborted) {
        hasLed = true;
        await this.serveTerm(until, lead, signal);
      }
      return this.intervalMs;
    });
    if (hasLed) await this.release();
  }

  private get intervalMs(): number {
    return (this.settings.seconds * 1000) / ATTEMPTS_PER_LEASE;
  }

  private async serveTerm(
    until: number,
    lead: (term: AbortSignal) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const term = new AbortController();
    setMaxListeners(0, term.signal);
    const end = (): void => term.abort();
    signal.addEventListener('abort', end);
    let deadline = setTimeout(end, until - performance.now());
    const renew = async (): Promise<void> => {
      await pause(this.intervalMs, term.signal);
      await repeat(term.signal, async () => {
        const renewedUntil = await this.claim(term.signal, end);
        if (renewedUntil !== undefined) {
          clearTimeout(deadline);
          deadline = setTimeout(end, renewedUntil - performance.now());
        }
        return this.intervalMs;
      });
    };
    this.log.info('leading', { identity: this.settings.identity });
    try {
      await Promise.all([lead(term.signal).finally(end), renew()]);
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener('abort', end);
    }
    if (!signal.aborted) this.log.warn('no longer leading', { identity: this.settings.identity });
  }

  /** Takes or renews the lease. Gives the time, by `performance.now()`, until which it is safe to lead. */
  private async claim(signal: AbortSignal, onTaken?: () => void): Promise<number | undefined> {
    const { name, namespace, identity, seconds } = this.settings;
    const started = performance.now();
    const call = { signal, timeoutSeconds: seconds * TERM_SHARE };
    try {
      const lease = await this.client.get<Lease>(LEASE, this.settings, call);
      const isOurs = lease?.spec?.holderIdentity === identity;
      if (lease && !isOurs && this.isHeld(lease)) {
        onTaken?.();
        return undefined;
      }
      const renewed = { holderIdentity: identity, leaseDurationSeconds: seconds, renewTime: microTime() };
      const taken = { acquireTime: renewed.renewTime, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 };
      const spec = { ...lease?.spec, ...renewed, ...(isOurs ? {} : taken) };
      const next = { ...LEASE, metadata: lease?.metadata ?? { name, namespace }, spec };
      await (lease ? this.client.replace(next, call) : this.client.create(next, call));
      return started + seconds * 1000 * TERM_SHARE;
    } catch (error) {
      if (!signal.aborted && !failedWith(error, 'Conflict')) {
        this.log.warn('cannot claim the lease', { lease: `${namespace}/${name}`, error: asError(error).message });
      }
      return undefined;
    }
  }

  private isHeld({ metadata, spec }: Lease): boolean {
    const version = metadata.resourceVersion ?? '';
    if (version !== this.seen.version) this.seen = { version, at: performance.now() };
    const seconds = spec?.leaseDurationSeconds ?? this.settings.seconds;
    return !!spec?.holderIdentity && performance.now() - this.seen.at < seconds * 1000;
  }

  /** Spares the next leader the wait. */
  private async release(): Promise<void> {
    const call = { timeoutSeconds: 5 };
    try {
      const lease = await this.client.get<Lease>(LEASE, this.settings, call);
      if (lease?.spec?.holderIdentity !== this.settings.identity) return;
      await this.client.replace({ ...lease, spec: { ...lease.spec, holderIdentity: '' } }, call);
    } catch (error) {
      this.log.warn('cannot release the lease', { error: asError(error).message });
    }
  }
}
