import type { RequestOptions } from 'node:https';
import { getAt } from '../lib/data.js';
import { loadKubeConfig, type ClientConfig, type ConfigSource } from './config.js';
import { ApiError, ignoring } from './errors.js';
import { pathOf, type LiveObject, type ObjectName, type ResourceType } from './objects.js';
import { Transport, type Call, type CallOptions } from './transport.js';

export interface ClientOptions extends ConfigSource {
  /** For each call. @default 30 */
  readonly timeoutSeconds?: number;
  /** For each call that has none of its own. */
  readonly signal?: AbortSignal;
  /** Gets the answer to each write, and the write returns only once this has. */
  readonly afterWrite?: (answer: unknown) => Promise<void>;
}

export interface ListOptions extends CallOptions {
  /** @default every namespace */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** @default 250 */
  readonly pageSize?: number;
}

export interface WatchOptions extends ListOptions {
  /** That of a list, or of the last event seen. @default an ADDED event for all that exists, then changes */
  readonly resourceVersion?: string;
  /** When the server ends the watch. @default 300 */
  readonly timeoutSeconds?: number;
}

export interface ApplyOptions extends CallOptions {
  readonly fieldManager: string;
  /** Take over fields that another manager owns, instead of failing with Conflict. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export interface DeleteOptions extends CallOptions {
  /** Fail with Conflict if another object has taken the name. */
  readonly uid?: string;
  readonly propagationPolicy?: 'Foreground';
}

export interface ObjectList<T> {
  readonly items: T[];
  readonly resourceVersion: string;
}

/** A bookmark's object holds nothing but a resource version. */
export interface WatchEvent<T> {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: T;
}

/** What a write needs to find its place. */
type Addressed = ResourceType & { readonly metadata: ObjectName };

const MERGE_PATCH = { 'Content-Type': 'application/merge-patch+json' };
const WATCH_GRACE_SECONDS = 15;

/** Every call has a timeout, and fails with a KubeError or with the reason of the caller's own signal. */
export class KubeClient {
  private readonly transport: Transport;

  constructor(
    config: ClientConfig,
    private readonly options: ClientOptions = {},
  ) {
    this.transport = new Transport(config, options.timeoutSeconds ?? 30);
  }

  /** Reads the configuration, and calls nothing yet. */
  static async load(options: ClientOptions = {}): Promise<KubeClient> {
    return new KubeClient(await loadKubeConfig(options), options);
  }

  get server(): string {
    return this.transport.server;
  }

  get proxyUrl(): string | undefined {
    return this.transport.connection.proxy?.href;
  }

  /** The credentials, for a connection that is no plain call, such as a WebSocket. */
  connectionOptions(): Promise<RequestOptions> {
    return this.transport.connection.options();
  }

  /** Any path, such as /version. */
  async request<T>(call: Call): Promise<T> {
    const answer = await this.transport.json<T>({ ...call, signal: call.signal ?? this.options.signal });
    if (call.method && call.method !== 'GET') await this.options.afterWrite?.(answer);
    return answer;
  }

  /** `undefined` only when the server knows the kind and has no such object. An unknown kind fails with NotServed. */
  get<T = LiveObject>(type: ResourceType, name: ObjectName, options?: CallOptions): Promise<T | undefined> {
    return this.request<T>({ ...options, path: pathOf(type, name) }).catch(ignoring('NotFound'));
  }

  async list<T = LiveObject>(type: ResourceType, options?: ListOptions): Promise<ObjectList<T>> {
    const pages: ObjectList<T>[] = [];
    for await (const page of this.pages<T>(type, options)) pages.push(page);
    return { items: pages.flatMap(({ items }) => items), resourceVersion: pages[0]?.resourceVersion ?? '' };
  }

  /** One consistent list, a page at a time, for callers that keep only a part of each object. */
  async *pages<T = LiveObject>(type: ResourceType, options: ListOptions = {}): AsyncGenerator<ObjectList<T>> {
    const { namespace, labelSelector, fieldSelector, pageSize = 250, ...call } = options;
    let next: string | undefined;
    do {
      const query = { labelSelector, fieldSelector, limit: pageSize, continue: next };
      const { items, metadata } = await this.request<{
        items: T[] | null;
        metadata: { resourceVersion: string; continue?: string };
      }>({ ...call, path: pathOf(type, { namespace }), query });
      next = metadata.continue;
      // Items of built-in kinds come without these two.
      const typed = (items ?? []).map((item) => ({ apiVersion: type.apiVersion, kind: type.kind, ...item }));
      yield { items: typed, resourceVersion: metadata.resourceVersion };
    } while (next);
  }

  /** One connection's events. It ends when the server ends it, and fails with Expired when the caller must list again. */
  async *watch<T = LiveObject>(type: ResourceType, options: WatchOptions = {}): AsyncGenerator<WatchEvent<T>> {
    const { namespace, labelSelector, fieldSelector, resourceVersion, timeoutSeconds = 300, signal } = options;
    const path = pathOf(type, { namespace });
    const events = this.transport.jsonLines<WatchEvent<T> | { type: 'ERROR'; object: unknown }>({
      path,
      query: { watch: true, allowWatchBookmarks: true, labelSelector, fieldSelector, resourceVersion, timeoutSeconds },
      timeoutSeconds: timeoutSeconds + WATCH_GRACE_SECONDS,
      signal: signal ?? this.options.signal,
    });
    for await (const event of events) {
      if (event.type === 'ERROR') throw new ApiError(Number(getAt(event.object, ['code'])), event.object, path);
      yield event;
    }
  }

  /** Server-side apply. */
  apply<T = LiveObject>(object: Addressed, { fieldManager, force, dryRun, ...call }: ApplyOptions): Promise<T> {
    return this.request<T>({
      ...call,
      method: 'PATCH',
      path: pathOf(object, object.metadata),
      query: { fieldManager, force, dryRun: dryRun ? 'All' : undefined, fieldValidation: 'Strict' },
      headers: { 'Content-Type': 'application/apply-patch+yaml' },
      body: object,
    });
  }

  create<T = LiveObject>(object: ResourceType & { metadata: Partial<ObjectName> }, options?: CallOptions): Promise<T> {
    const path = pathOf(object, { namespace: object.metadata.namespace });
    return this.request<T>({ ...options, method: 'POST', path, body: object });
  }

  /** Fails with Conflict if the object has changed since its `metadata.resourceVersion`. */
  replace<T extends Addressed>(object: T, options?: CallOptions): Promise<T> {
    return this.request<T>({ ...options, method: 'PUT', path: pathOf(object, object.metadata), body: object });
  }

  /** A JSON merge patch: null removes a field, and a list replaces the list. */
  patch<T = LiveObject>(type: ResourceType, name: ObjectName, body: object, options?: CallOptions): Promise<T> {
    return this.request<T>({ ...options, method: 'PATCH', path: pathOf(type, name), headers: MERGE_PATCH, body });
  }

  /** A merge patch of the status. With a `resourceVersion`, it fails with Conflict if the object has changed since. */
  patchStatus<T = LiveObject>(
    type: ResourceType,
    target: ObjectName & { readonly resourceVersion?: string },
    status: object,
    options?: CallOptions,
  ): Promise<T> {
    const path = `${pathOf(type, target)}/status`;
    const body = { metadata: { resourceVersion: target.resourceVersion }, status };
    return this.request<T>({ ...options, method: 'PATCH', path, headers: MERGE_PATCH, body });
  }

  /** Succeeds if it is gone already. */
  async delete(type: ResourceType, name: ObjectName, options: DeleteOptions = {}): Promise<void> {
    const { uid, propagationPolicy, ...call } = options;
    const body = { propagationPolicy, preconditions: { uid } };
    await this.request({ ...call, method: 'DELETE', path: pathOf(type, name), body }).catch(ignoring('NotFound'));
  }

  /** Drops open connections. Idle ones do not keep the process alive. */
  close(): void {
    this.transport.connection.close();
  }
}
