import type { Registry } from 'prom-client';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { machineControllerName, machineFinalizer } from '../../crds/machine-controller.js';
import type { ProviderType } from '../../crds/provider-config.js';
import { butlerType, conditionOf, failedWith, type KubeClient, type LiveObject } from '../../kube/index.js';
import { Cache, keyOf } from '../runtime/cache.js';
import { DONE, type Controller, type Outcome } from '../runtime/controller.js';
import type { Logger } from '../runtime/log.js';
import { Reporter, type Notice } from '../runtime/reporter.js';
import type { ProviderConfig } from './driver.js';
import { ProviderError } from './errors.js';
import { Pass } from './pass.js';
import { MACHINE_REQUEST, SEEN_AT, type MachineRequest } from './requests.js';
import { statusOf, verdictOnError, type Verdict } from './status.js';

export interface MachineControllerOptions {
  readonly client: KubeClient;
  readonly log: Logger;
  readonly type: ProviderType;
  /** How often to ask about a machine that is being created or deleted. @default 5 */
  readonly pollSeconds?: number;
  /** @default one that nobody reads */
  readonly registry?: Registry;
}

/** In poll intervals. A final error is tried again too, since its cause may be mended at the provider. */
const POLLS = { running: 12, stalled: 60, longestBackoff: 24 };

const providerKey = ({ spec: { providerRef } }: MachineRequest): string =>
  keyOf({ namespace: SYSTEM_NAMESPACE, ...providerRef });

const keepsMachine = ({ spec }: MachineRequest): boolean =>
  spec.role === 'control-plane' || spec.deletionPolicy === 'Orphan' || !spec.id;

/** Our own writes of status are not, or they would defeat the poll interval. */
const isNews = (before: MachineRequest | undefined, after: MachineRequest): boolean =>
  before?.metadata.uid !== after.metadata.uid ||
  before?.metadata.generation !== after.metadata.generation ||
  (!!before?.metadata.annotations?.[SEEN_AT] && !after.metadata.annotations?.[SEEN_AT]) ||
  (before?.status?.conditions !== undefined && after.status?.conditions === undefined);

export class MachineController implements Controller {
  readonly name = 'machinerequest';
  private readonly requests = new Cache<MachineRequest>({ type: MACHINE_REQUEST, groupOf: providerKey });
  private readonly providers = new Cache<LiveObject & ProviderConfig>({ type: butlerType('ProviderConfig') });
  readonly caches = [this.requests, this.providers];
  private readonly reporter: Reporter;
  private readonly finalizer: string;
  /** Errors in a row, by request. */
  private readonly failures = new Map<string, number>();

  constructor(private readonly options: MachineControllerOptions) {
    const { client, type, log, registry } = options;
    this.reporter = new Reporter(client, machineControllerName(type), log, registry);
    this.finalizer = machineFinalizer(type);
  }

  subscribe(enqueue: (key: string) => void): void {
    this.requests.onChange((before, after) => {
      if (after && isNews(before, after)) enqueue(keyOf(after.metadata));
      if (before && !after) this.failures.delete(keyOf(before.metadata));
    });
    this.providers.onChange((before, after) => {
      const { metadata } = after ?? before ?? {};
      for (const request of metadata ? this.requests.inGroup(keyOf(metadata)) : []) enqueue(keyOf(request.metadata));
    });
  }

  keys(): string[] {
    return this.requests.keys();
  }

  async reconcile(key: string, signal: AbortSignal): Promise<Outcome> {
    const cached = this.requests.get(key);
    // Whoever may write in a team's namespace must not get to use the platform's credentials.
    if (cached?.metadata.namespace !== SYSTEM_NAMESPACE) return DONE;
    const config = this.providers.get(providerKey(cached));
    if (config && config.spec.type !== this.options.type) return DONE;
    // The cache may not have our last write yet, and that says which task is under way.
    const request = await this.options.client.get<MachineRequest>(MACHINE_REQUEST, cached.metadata, { signal });
    if (!request) return DONE;
    try {
      if (providerKey(request) !== providerKey(cached)) return this.after(1);
      return await this.work(new Pass(this.options.client, request, signal), config, signal);
    } catch (error) {
      if (failedWith(error, 'Conflict', 'NotFound')) return this.after(1);
      throw error;
    }
  }

  private async work(pass: Pass, config: ProviderConfig | undefined, signal: AbortSignal): Promise<Outcome> {
    const { request } = pass;
    const { deletionTimestamp, finalizers } = request.metadata;
    if (deletionTimestamp && !finalizers?.includes(this.finalizer)) return DONE;
    if (deletionTimestamp && keepsMachine(request)) return this.finish(pass, 'Orphaned', 'is kept', signal);
    if (request.spec.paused) return DONE;
    if (!config) {
      const message = `ProviderConfig ${providerKey(request)} does not exist`;
      const error = new ProviderError('WaitingForProvider', message, { remedy: 'create it' });
      await this.report(pass, verdictOnError(request, error), signal);
      return DONE;
    }
    if (!deletionTimestamp) await pass.claim(this.finalizer);
    const verdict = await pass.advance(config);
    if (!verdict) return this.finish(pass, 'Deleted', 'is gone', signal);
    await this.report(pass, verdict, signal);
    return this.next(keyOf(request.metadata), verdict);
  }

  private async finish(pass: Pass, reason: string, fate: string, signal: AbortSignal): Promise<Outcome> {
    const { request } = pass;
    await pass.release(this.finalizer);
    const message = `the virtual machine ${request.spec.machineName} ${fate}`;
    await this.reporter.record(request, { type: 'Normal', reason, message }, signal);
    return DONE;
  }

  private report({ request, operation }: Pass, verdict: Verdict, signal: AbortSignal): Promise<void> {
    const { reason, message, isError } = verdict;
    const notice: Notice = { type: isError ? 'Warning' : 'Normal', reason, message };
    const notices = conditionOf(request.status, 'Ready')?.reason === reason ? [] : [notice];
    return this.reporter.setStatus(request, statusOf(request, verdict, operation), signal, notices);
  }

  private next(key: string, { phase, isError, isStalled, retryAfterSeconds }: Verdict): Outcome {
    // The polls between two failed tasks do not end a run of errors.
    if (phase === 'Running' && !isError) this.failures.delete(key);
    if (isStalled) return this.after(POLLS.stalled);
    if (!isError) return this.after(phase === 'Running' ? POLLS.running : 1);
    const failures = this.failures.get(key) ?? 0;
    this.failures.set(key, failures + 1);
    return this.after(Math.min(2 ** failures, POLLS.longestBackoff), retryAfterSeconds);
  }

  private after(polls: number, leastSeconds = 0): Outcome {
    return { kind: 'recheck', afterSeconds: Math.max(polls * (this.options.pollSeconds ?? 5), leastSeconds) };
  }
}
