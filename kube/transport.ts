// Raw JSON over HTTPS. The library's typed clients drop fields that their models misname, such as a NetworkPolicy's `from`.
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { parseOrKeep } from '../lib/data.js';
import type { ClientConfig } from './config.js';
import { Connection } from './connection.js';
import { ApiError, asError, KubeError, UnreachableError } from './errors.js';

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** For the whole call once it has credentials, its answer included. @default the client's */
  readonly timeoutSeconds?: number;
}

export interface Call extends CallOptions {
  /** @default 'GET' */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent as JSON, unless it is a form's URLSearchParams. */
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string | string[]>>;
}

const TCP_KEEP_ALIVE_MS = 15_000;

export class Transport {
  readonly server: string;
  readonly connection: Connection;

  constructor(
    config: ClientConfig,
    private readonly timeoutSeconds: number,
  ) {
    this.server = config.server;
    this.connection = new Connection(config, timeoutSeconds);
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

  private parse<T>(body: string): T {
    const value = parseOrKeep(body);
    if (typeof value === 'string') throw new KubeError(`${this.server} does not answer like a Kubernetes API server`);
    return value as T;
  }

  private async *stream(call: Call): AsyncGenerator<string> {
    const seconds = call.timeoutSeconds ?? this.timeoutSeconds;
    const cancel = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    // AbortSignal.any would keep every call alive for as long as the caller's signal, on Node 20.
    const abort = (): void => cancel.abort();
    call.signal?.addEventListener('abort', abort);
    try {
      call.signal?.throwIfAborted();
      const options = await new Promise<RequestOptions>((resolve, reject) => {
        cancel.signal.addEventListener('abort', () => reject(asError(cancel.signal.reason)));
        this.connection.options().then(resolve, reject);
      });
      // Only now, since a person may take minutes to sign in through a plugin.
      timer = setTimeout(() => cancel.abort(new Error(`no answer in ${seconds} s`)), seconds * 1000);
      const response = (await this.send(call, options, cancel.signal)).setEncoding('utf8');
      const code = response.statusCode ?? 0;
      if (code === 401) this.connection.credentials.forget();
      if (code >= 300) throw new ApiError(code, parseOrKeep(await text(response)), call.path);
      yield* response as AsyncIterable<string>;
    } catch (error) {
      call.signal?.throwIfAborted();
      if (error instanceof KubeError) throw error;
      const { proxy } = this.connection;
      const place = proxy ? `${this.server} through the proxy ${proxy.host}` : this.server;
      throw new UnreachableError(place, asError(cancel.signal.aborted ? cancel.signal.reason : error));
    } finally {
      clearTimeout(timer);
      call.signal?.removeEventListener('abort', abort);
    }
  }

  private send(call: Call, options: RequestOptions, signal: AbortSignal): Promise<IncomingMessage> {
    const { method = 'GET', path, query = {}, body } = call;
    const url = new URL(this.server + path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const common = { Accept: 'application/json', 'Content-Type': 'application/json', 'User-Agent': 'butler' };
    const written = body instanceof URLSearchParams ? body.toString() : JSON.stringify(body);
    // With a string, Node would write the headers in the body's encoding.
    const payload = body === undefined ? undefined : Buffer.from(written);
    // Node would send the body of a DELETE without saying so.
    const length = payload && { 'Content-Length': payload.length };
    return new Promise((resolve, reject) => {
      const attempt = (): void => {
        const headers = { ...common, ...length, ...(options.headers as object), ...call.headers };
        const request = (url.protocol === 'http:' ? http : https).request(url, { ...options, method, headers, signal });
        let isAnswered = false;
        request.on('socket', (socket) => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
        // The agent would pass the proxy's refusal on as the API server's answer.
        request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
          if (statusCode !== 200) reject(new Error(`the proxy answered HTTP ${statusCode}`));
        });
        signal.addEventListener('abort', () => {
          reject(asError(signal.reason));
          if (!request.socket && !call.signal?.aborted) this.connection.hangUpOnProxy();
        });
        request.on('response', (response) => {
          isAnswered = true;
          resolve(response);
        });
        request.on('error', (error: NodeJS.ErrnoException) => {
          // The server closed an idle connection just as it was reused.
          if (!isAnswered && method === 'GET' && request.reusedSocket && error.code === 'ECONNRESET') attempt();
          else reject(error);
        });
        request.end(payload);
      };
      attempt();
    });
  }
}
