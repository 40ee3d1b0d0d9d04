import { Counter, Registry } from 'prom-client';
import { differences, isMapping } from '../../lib/data.js';
import type { KubeClient } from '../../kube/client.js';
import { asError, failedWith } from '../../kube/errors.js';
import type { LiveObject } from '../../kube/objects.js';
import { EVENT } from '../../kube/resource-types.js';
import { keyOf } from './cache.js';
import { oneLine, timestampOf, type Cause } from '../../kube/conditions.js';
import type { Logger } from './log.js';

export interface Notice extends Cause {
  readonly type: 'Normal' | 'Warning';
}

/** The merge patch that turns one value into the other. */
function mergePatch(before: unknown, after: unknown): unknown {
  if (!isMapping(before) || !isMapping(after)) return after ?? null;
  return Object.fromEntries(
    Object.keys({ ...before, ...after }).map((key) => [key, mergePatch(before[key], after[key])]),
  );
}

/** Writes what a controller has found: an object's status, and events about it. */
export class Reporter {
  private readonly writes: Counter<'kind'>;

  constructor(
    private readonly client: KubeClient,
    /** The controller's name in events. */
    private readonly component: string,
    private readonly log: Logger,
    registry = new Registry(),
  ) {
    const [name, help] = ['butler_status_writes_total', 'Changes of status that were written'];
    // A registry takes each metric once, and another controller of this process may have made it.
    this.writes =
      (registry.getSingleMetric(name) as Counter<'kind'> | undefined) ??
      new Counter({ name, help, labelNames: ['kind'], registers: [registry] });
  }

  /**
   * Writes nothing if the status is the same, or if the object has changed since it was read: its cache will bring it
   * back then. The notices become events only with a write, so that each is told once.
   */
  async setStatus(
    object: LiveObject,
    status: object,
    signal: AbortSignal,
    notices: readonly Notice[] = [],
  ): Promise<void> {
    if (differences(object.status, status).length === 0) return;
    try {
      await this.client.patchStatus(object, object.metadata, mergePatch(object.status, status) as object, { signal });
    } catch (error) {
      if (failedWith(error, 'Conflict', 'NotFound')) return;
      throw error;
    }
    this.writes.inc({ kind: object.kind });
    for (const notice of notices) await this.record(object, notice, signal);
  }

  /** An event that cannot be stored is logged, and fails nothing. */
  async record(object: LiveObject, { type, reason, message }: Notice, signal: AbortSignal): Promise<void> {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace, uid } = metadata;
    const time = timestampOf(new Date());
    const fields = { kind, key: keyOf(metadata), reason };
    this.log[type === 'Warning' ? 'warn' : 'info'](oneLine(message), fields);
    const event = {
      ...EVENT,
      // kubectl orders the events of one second by name. Those about an object with no namespace belong in `default`.
      metadata: {
        generateName: `${name.slice(0, 40).replace(/\W+$/, '')}.${Date.now().toString(36)}`,
        namespace: namespace ?? 'default',
      },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: oneLine(message),
      source: { component: this.component },
      reportingComponent: this.component,
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    };
    await this.client.create(event, { signal }).catch((error) => {
      if (!signal.aborted) this.log.warn('cannot record an event', { ...fields, error: asError(error).message });
    });
  }
}
