import type { z } from 'zod';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { createFetch, rootCause, type Fetch } from '../../lib/node/http.js';
import { retry } from '../../lib/node/retry.js';
import { NoAnswer, notAnApi, RateLimited, reasonIn, Refusal, Retryable, retryIfUnanswered } from './api-errors.js';
import type { ApiDescription } from './api-errors.js';
import type { HostedForgeOptions } from './forge.js';
import { throttleSeconds } from './throttling.js';

const timeoutSeconds = 30;
const readRetrySeconds = [1, 3];
/** A forge takes some seconds to notice a push and to work out whether a pull request merges. */
const writeRetrySeconds = [1, 2, 4, 8];
const maxThrottleWaits = 4;
const maxThrottleSeconds = 15 * 60;
const maxReasonLength = 500;

/** Authenticated requests to one forge, with timeouts, rate limits and failures dealt with. */
export class Connection {
  readonly #token: string;
  readonly #fetch: Fetch;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    readonly api: ApiDescription,
    token: string,
    private readonly options: Pick<HostedForgeOptions, 'env' | 'notify' | 'sleep'>,
  ) {
    if (!/^[!-~]+$/.test(token)) {
      throw new ButlerError(
        `the token from ${api.tokenSource} has spaces or other characters that no token has`,
        'set it to the token alone',
      );
    }
    this.#token = token;
    this.#fetch = createFetch({ env: options.env });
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
    if (init.method === 'GET')
      return this.retry(() => this.sendWithinRateLimit(url, init).catch(retryIfUnanswered), readRetrySeconds);
    // Concurrent writes trip secondary rate limits. A write is never repeated here, since it may have happened.
    const write = this.#lastWrite.then(() => this.sendWithinRateLimit(url, init));
    this.#lastWrite = write.catch(() => undefined);
    return write;
  }

  /** No client library checks that a reply has the shape that we rely on. */
  async checked<Reply>(shape: z.ZodType<Reply>, request: Promise<unknown>): Promise<Reply> {
    const reply = shape.safeParse(await request);
    if (!reply.success) throw notAnApi(this.api);
    return reply.data;
  }

  /** Repeats a write while it throws `Retryable`. The attempt must allow for an earlier one having taken effect. */
  retry<Result>(attempt: (isRetry: boolean) => Promise<Result>, waits = writeRetrySeconds): Promise<Result> {
    return retry(attempt, {
      retries: waits.length,
      retryIf: (error) => error instanceof Retryable,
      onRetry: (error, retries) => this.wait(waits[retries] ?? 0, error.message),
    }).catch((error: unknown) => {
      throw error instanceof Retryable ? error.cause : error;
    });
  }

  private sendWithinRateLimit(url: string, init: RequestInit): Promise<Response> {
    const waits: number[] = [];
    const attempt = async (): Promise<Response> => {
      const { response, body } = await this.send(url, init);
      if (response.ok) {
        if (body && !response.headers.get('content-type')?.includes('json')) throw notAnApi(this.api);
        return new Response(body || null, { status: response.status, headers: response.headers });
      }
      const reason = this.printable(reasonIn(body));
      if (response.status >= 500) throw new NoAnswer(this.api, `HTTP ${response.status} ${reason}`.trim());
      const seconds = throttleSeconds(response, reason, waits.length);
      if (seconds === undefined) throw new Refusal(this.api, response.status, reason);
      waits.push(seconds);
      throw new RateLimited(this.api, seconds);
    };
    return retry(attempt, {
      retries: maxThrottleWaits,
      retryIf: (error) => error instanceof RateLimited && waits.reduce((a, b) => a + b) <= maxThrottleSeconds,
      onRetry: (_, retries) => this.wait(waits[retries] ?? 0, 'is applying a rate limit'),
    });
  }

  private async send(url: string, init: RequestInit): Promise<{ response: Response; body: string }> {
    const headers = new Headers(init.headers);
    headers.set('user-agent', 'butler');
    if (!headers.has('accept')) headers.set('accept', 'application/json');
    // Every forge takes this header, and unlike their own ones it is dropped on a redirect to another host.
    headers.set('authorization', `Bearer ${this.#token}`);
    const signal = AbortSignal.timeout(timeoutSeconds * 1000);
    try {
      const response = await this.#fetch(url, { ...init, headers, signal });
      return { response, body: await response.text() };
    } catch (error) {
      if (error instanceof ButlerError) throw error;
      throw new NoAnswer(
        this.api,
        signal.aborted ? `timed out after ${timeoutSeconds} s` : this.printable(messageOf(rootCause(error))),
      );
    }
  }

  /** Waits, after telling the user what the forge is doing. */
  private async wait(seconds: number, because: string): Promise<void> {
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
