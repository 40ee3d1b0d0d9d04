import { ButlerError, messageOf } from '../../lib/errors.js';
import { type ApiDescription, NoAnswer, notAnApi, rateLimited, reasonIn, Refusal } from './api-errors.js';
import type { HostedForgeOptions } from './forge.js';
import { throttleSeconds } from './throttling.js';

const timeoutSeconds = 30;
const readRetrySeconds = [1, 3];
const maxThrottleWaits = 4;
const maxThrottleSeconds = 15 * 60;
const maxReasonLength = 500;

/** Authenticated requests to one forge, with timeouts, rate limits and failures dealt with. */
export class Connection {
  readonly #token: string;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    readonly api: ApiDescription,
    token: string,
    private readonly options: Pick<HostedForgeOptions, 'notify' | 'sleep'>,
  ) {
    if (!/^[!-~]+$/.test(token)) {
      throw new ButlerError(
        `the token from ${api.tokenSource} has spaces or other characters that no token has`,
        'set it to the token alone',
      );
    }
    this.#token = token;
  }

  /** Takes the token from the variable that `api.tokenSource` names. */
  static fromEnvironment(api: ApiDescription, options: HostedForgeOptions): Connection {
    const token = options.env[api.tokenSource]?.trim();
    if (token) return new Connection(api, token, options);
    throw new ButlerError(
      `no ${api.name} token: ${api.tokenSource} is not set`,
      `set it to an access token that has ${api.tokenNeeds}`,
    );
  }

  /** Like `fetch`, but resolves only with a success whose body has arrived in full. */
  fetch(url: string, init: RequestInit): Promise<Response> {
    if (init.method === 'GET') return this.read(url, init);
    // Concurrent writes trip secondary rate limits. A write is never repeated here, since it may have happened.
    const write = this.#lastWrite.then(() => this.sendWithinRateLimit(url, init));
    this.#lastWrite = write.catch(() => undefined);
    return write;
  }

  private async read(url: string, init: RequestInit): Promise<Response> {
    for (const seconds of readRetrySeconds) {
      try {
        return await this.sendWithinRateLimit(url, init);
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        await this.wait(seconds, 'did not answer');
      }
    }
    return this.sendWithinRateLimit(url, init);
  }

  private async sendWithinRateLimit(url: string, init: RequestInit): Promise<Response> {
    for (let waits = 0, waitedSeconds = 0; ; waits++) {
      const { response, body } = await this.send(url, init);
      if (response.ok) {
        if (body && !response.headers.get('content-type')?.includes('json')) throw notAnApi(this.api);
        return new Response(body || null, { status: response.status, headers: response.headers });
      }
      const reason = this.printable(reasonIn(body));
      if (response.status >= 500) throw new NoAnswer(this.api, `HTTP ${response.status} ${reason}`.trim());
      const seconds = throttleSeconds(response, reason, waits);
      if (seconds === undefined) throw new Refusal(this.api, response.status, reason);
      waitedSeconds += seconds;
      if (waits === maxThrottleWaits || waitedSeconds > maxThrottleSeconds) throw rateLimited(this.api, seconds);
      await this.wait(seconds, 'is applying a rate limit');
    }
  }

  private async send(url: string, init: RequestInit): Promise<{ response: Response; body: string }> {
    const headers = new Headers(init.headers);
    // Every forge takes this header, and unlike their own ones it is dropped on a redirect to another host.
    headers.set('authorization', `Bearer ${this.#token}`);
    const signal = AbortSignal.timeout(timeoutSeconds * 1000);
    try {
      const response = await fetch(url, { ...init, headers, signal });
      return { response, body: await response.text() };
    } catch (error) {
      throw new NoAnswer(
        this.api,
        signal.aborted ? `timed out after ${timeoutSeconds} s` : this.printable(cause(error)),
      );
    }
  }

  /** Waits, after telling the user what the forge is doing. */
  async wait(seconds: number, because: string): Promise<void> {
    this.options.notify(`${this.api.name} ${because}; trying again in ${seconds} s`);
    await this.options.sleep(seconds * 1000);
  }

  private printable(text: string): string {
    return text
      .replaceAll(this.#token, '***')
      .replace(/:\/\/[^\s/]*@/g, '://')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .slice(0, maxReasonLength)
      .trim();
  }
}

/** `fetch` says only "fetch failed", and nests the useful part. */
function cause(error: unknown): string {
  if (error instanceof AggregateError) return cause(error.errors[0]);
  return error instanceof Error && error.cause ? cause(error.cause) : messageOf(error);
}
