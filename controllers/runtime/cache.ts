// The library's informer stays dead after an API server restart, never notices a restored etcd, and keeps whole objects.
import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from '../../kube/client.js';
import { asError, failedWith } from '../../kube/errors.js';
import type { LiveObject, ObjectName, ResourceType } from '../../kube/objects.js';
import { backoffMs, repeat } from '../../lib/node/retry.js';
import type { Logger } from './log.js';

export interface CacheOptions<T> {
  readonly type: ResourceType;
  /** @default every namespace */
  readonly namespace?: string;
  readonly labelSelector?: string;
  /** The part of an object to hold. A change to the rest wakes nobody. @default all of it */
  readonly keep?: (object: T) => T;
  /** The key that `inGroup` finds it under, such as its owner's. */
  readonly groupOf?: (object: T) => string;
}

/** One side is absent when the object appears or goes. */
export type Listener<T> = (before: T | undefined, after: T | undefined) => void;

export const keyOf = ({ namespace, name }: ObjectName): string => (namespace ? `${namespace}/${name}` : name);

const LONGEST_BACKOFF_MS = 10_000;
const UNSERVED_POLL_MS = 5000;
const SHORTEST_WATCH_MS = 1000;
const WARM_UP_FAILURES = 4;

/** A server answers 429 while it fills its own cache of a kind, which it starts only when the kind is first asked for. */
const isRoutine = (error: unknown, failures: number): boolean =>
  failedWith(error, 'Expired') || (failedWith(error, 'TooManyRequests') && failures <= WARM_UP_FAILURES);

/** Every object of one kind, kept current by a list and then a watch. */
export class Cache<T extends LiveObject = LiveObject> {
  private readonly objects = new Map<string, T>();
  private readonly groups = new Map<string, Set<T>>();
  private readonly listeners: Listener<T>[] = [];
  private state: 'stale' | 'watching' | 'unserved' = 'stale';

  constructor(readonly options: CacheOptions<T>) {}

  /** False before the first list, and from any failure until the next. A kind whose CRD is absent is synced and empty. */
  get isSynced(): boolean {
    return this.state !== 'stale';
  }

  get(key: string): T | undefined {
    return this.objects.get(key);
  }

  keys(): string[] {
    return [...this.objects.keys()];
  }

  all(): T[] {
    return [...this.objects.values()];
  }

  /** In the order of their names, so that what is derived from them does not depend on the order of events. */
  inGroup(group: string): T[] {
    return [...(this.groups.get(group) ?? [])].sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  }

  onChange(listener: Listener<T>): void {
    this.listeners.push(listener);
  }

  async run(client: KubeClient, log: Logger, signal: AbortSignal): Promise<void> {
    const { kind, apiVersion } = this.options.type;
    let failures = 0;
    await repeat(signal, async () => {
      const started = performance.now();
      try {
        await this.follow(client, await this.list(client, signal), signal);
        return 0;
      } catch (error) {
        if (signal.aborted) return 0;
        if (failedWith(error, 'NotServed')) {
          if (this.state !== 'unserved') log.info('kind is not installed; watching for it', { kind, apiVersion });
          this.replaceAll(new Map());
          this.state = 'unserved';
          return UNSERVED_POLL_MS;
        }
        // Always list again: the server that comes back may hold an older etcd, which a resumed watch would not show.
        this.state = 'stale';
        failures = performance.now() - started > 2 * LONGEST_BACKOFF_MS ? 1 : failures + 1;
        log[isRoutine(error, failures) ? 'debug' : 'warn']('cache is stale', { kind, error: asError(error).message });
        return backoffMs(failures, LONGEST_BACKOFF_MS);
      }
    });
    this.state = 'stale';
  }

  private async list(client: KubeClient, signal: AbortSignal): Promise<string> {
    const { type, namespace, labelSelector } = this.options;
    const listed = new Map<string, T>();
    let resourceVersion = '';
    for await (const page of client.pages<T>(type, { namespace, labelSelector, signal })) {
      // The kind has been installed since, and what is held is no longer the whole of it.
      if (page.items.length > 0) this.state = 'stale';
      for (const object of page.items) listed.set(keyOf(object.metadata), this.kept(object));
      resourceVersion = page.resourceVersion;
    }
    this.replaceAll(listed);
    this.state = 'watching';
    return resourceVersion;
  }

  private async follow(client: KubeClient, listedAt: string, signal: AbortSignal): Promise<void> {
    const { type, namespace, labelSelector } = this.options;
    let resourceVersion = listedAt;
    while (!signal.aborted) {
      const started = performance.now();
      for await (const event of client.watch<T>(type, { namespace, labelSelector, resourceVersion, signal })) {
        resourceVersion = event.object.metadata.resourceVersion ?? resourceVersion;
        if (event.type === 'BOOKMARK') continue;
        this.store(keyOf(event.object.metadata), event.type === 'DELETED' ? undefined : this.kept(event.object));
      }
      if (performance.now() - started < SHORTEST_WATCH_MS) throw new Error('the server ended the watch at once');
    }
  }

  private kept(object: T): T {
    return this.options.keep?.(object) ?? object;
  }

  private replaceAll(listed: ReadonlyMap<string, T>): void {
    for (const key of new Set([...this.objects.keys(), ...listed.keys()])) this.store(key, listed.get(key));
  }

  private store(key: string, after: T | undefined): void {
    const before = this.objects.get(key);
    if (isDeepStrictEqual(before, after)) return;
    if (after) this.objects.set(key, after);
    else this.objects.delete(key);
    const { groupOf } = this.options;
    if (groupOf && before) {
      const members = this.groups.get(groupOf(before));
      members?.delete(before);
      if (members?.size === 0) this.groups.delete(groupOf(before));
    }
    if (groupOf && after) this.groups.set(groupOf(after), (this.groups.get(groupOf(after)) ?? new Set<T>()).add(after));
    for (const listener of this.listeners) listener(before, after);
  }
}

/** A cache of any kind, as far as the runtime is concerned. */
export type RunnableCache = Pick<Cache, 'isSynced' | 'run'> & { readonly options: { readonly type: ResourceType } };
