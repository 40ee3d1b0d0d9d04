// Raw JSON over HTTPS. The library's typed clients drop fields that their models misname, such as a NetworkPolicy's `from`.
import http, { type Agent, type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiError, asError, KubeConfigError, KubeError, UnreachableError } from './errors.js';
import { limitPlugins } from './plugins.js';

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** For the whole call, its answer included. @default the client's */
  readonly timeoutSeconds?: number;
}

export interface Call extends CallOptions {
  /** @default 'GET' */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string | string[]>>;
}

const TCP_KEEP_ALIVE_MS = 15_000;

function parseOrKeep(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}

export class Transport {
  readonly server: string;
  private pool?: { readonly identity: string; readonly agent: Agent };

  constructor(
    private readonly config: KubeConfig,
    private readonly timeoutSeconds: number,
  ) {
    this.server = (config.getCurrentCluster()?.server ?? '').replace(/\/+$/, '');
    limitPlugins(config, timeoutSeconds);
  }

  async json<T>(call: Call): Promise<T> {
    const chunks: string[] = [];
    for await (const chunk of this.stream(call)) chunks.push(chunk);
    return this.parse<T>(chunks.join(''));
  }

  /** One value for each line of the answer, as it arrives. */
  async *jsonLines<T>(call: Call): AsyncGenerator<T> {
    let rest = '';
    for await (const chunk of this.stream(call)) {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) if (line) yield this.parse<T>(line);
    }
  }

  close(): void {
    this.pool?.agent.destroy();
  }

  private parse<T>(body: string): T {
    const value = parseOrKeep(body);
    if (typeof value === 'string') throw new KubeError(`${this.server} does not answer like a Kubernetes API server`);
    return value as T;
  }

  private async *stream(call: Call): AsyncGenerator<string> {
    const seconds = call.timeoutSeconds ?? this.timeoutSeconds;
    const cancel = new AbortController();
    const timer = setTimeout(() => cancel.abort(new Error(`no answer in ${seconds} s`)), seconds * 1000);
    // AbortSignal.any would keep every call alive for as long as the caller's signal, on Node 20.
    const abort = (): void => cancel.abort();
    call.signal?.addEventListener('abort', abort);
    try {
      call.signal?.throwIfAborted();
      const response = (await this.send(call, cancel.signal)).setEncoding('utf8');
      const code = response.statusCode ?? 0;
      if (code >= 300) throw new ApiError(code, parseOrKeep(await text(response)), call.path);
      yield* response as AsyncIterable<string>;
    } catch (error) {
      call.signal?.throwIfAborted();
      if (error instanceof KubeError) throw error;
      throw new UnreachableError(this.server, asError(cancel.signal.aborted ? cancel.signal.reason : error));
    } finally {
      clearTimeout(timer);
      call.signal?.removeEventListener('abort', abort);
    }
  }

  private async send(call: Call, signal: AbortSignal): Promise<IncomingMessage> {
    const { method = 'GET', path, query = {}, body } = call;
    const url = new URL(this.server + path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const common = { Accept: 'application/json', 'Content-Type': 'application/json', 'User-Agent': 'butler' };
    const payload = body === undefined ? undefined : JSON.stringify(body);
    // Node would send the body of a DELETE without saying so.
    const length = payload && { 'Content-Length': Buffer.byteLength(payload) };
    return new Promise((resolve, reject) => {
      const attempt = (options: RequestOptions): void => {
        const headers = { ...common, ...length, ...(options.headers as object), ...call.headers };
        const request = (url.protocol === 'http:' ? http : https).request(url, { ...options, method, headers, signal });
        let isAnswered = false;
        request.on('socket', (socket) => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
        request.on('response', (response) => {
          isAnswered = true;
          resolve(response);
        });
        request.on('error', (error: NodeJS.ErrnoException) => {
          // The server closed an idle connection just as it was reused.
          if (!isAnswered && method === 'GET' && request.reusedSocket && error.code === 'ECONNRESET') attempt(options);
          else reject(error);
        });
        request.end(payload);
      };
      // A credential plugin can hang too.
      signal.addEventListener('abort', () => reject(asError(signal.reason)));
      this.authenticate().then(attempt).catch(reject);
    });
  }

  /** Asked afresh for each call, since tokens and certificates rotate. Connections are kept until a certificate does. */
  async authenticate(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    try {
      await this.config.applyToHTTPSOptions(options);
    } catch (error) {
      throw new KubeConfigError(`cannot get credentials for ${this.server}: ${asError(error).message.trim()}`);
    }
    const identity = [options.ca, options.cert].map((pem) => pem?.toString()).join();
    if (this.pool?.identity !== identity) {
      this.pool = { identity, agent: Object.assign(options.agent as Agent, { keepAlive: true }) };
    }
    return { ...options, agent: this.pool.agent };
  }
}
