import { orElse } from '../../../lib/errors.js';
import type { DriverOptions } from '../driver.js';
import { httpError, type ProviderError } from '../errors.js';
import { fetchFor, withDeadline } from './connection.js';

type Parameters = Readonly<Record<string, string | number | undefined>>;

export interface ApiCall {
  /** @default 'GET' */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly query?: Parameters;
  readonly json?: object;
  readonly form?: Parameters;
  readonly headers?: Readonly<Record<string, string | undefined>>;
}

export interface Answer<T = unknown> {
  readonly status: number;
  readonly statusText: string;
  /** `undefined` unless it is JSON. */
  readonly body: T;
  header(name: string): string | undefined;
}

export interface Dialect {
  authorization?(): string | Promise<string>;
  /** What an answer of 300 or more means. */
  refusal(answer: Answer): ProviderError;
}

const LONGEST_RETRY_AFTER_SECONDS = 600;

/** The meaning that its status has anywhere. */
export function plainRefusal(answer: Answer, message: string): ProviderError {
  const asked = Math.min(Number(answer.header('retry-after')), LONGEST_RETRY_AFTER_SECONDS);
  return httpError(answer.status, message, asked || undefined);
}

const encoded = (parameters: Parameters = {}): string =>
  Object.entries(parameters)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encodeURIComponent(value)}`))
    .join('&');

/** For a path with a part that the user or the provider chose. */
export const escaped = (text: TemplateStringsArray, ...parts: readonly (string | number)[]): string =>
  String.raw(text, ...parts.map((part) => encodeURIComponent(part)));

/** One server's API. It retries nothing, follows no redirect, and sends its credentials nowhere else. */
export class JsonApi {
  readonly origin: string;

  constructor(
    url: string,
    private readonly options: DriverOptions,
    private readonly dialect: Dialect,
  ) {
    this.origin = new URL(url).origin;
  }

  async send<T>(path: string, call: ApiCall = {}): Promise<Answer<T>> {
    const authorization = await this.dialect.authorization?.();
    const answer = await this.exchange(path, { ...call, headers: { ...call.headers, authorization } });
    if (answer.status >= 300) throw this.dialect.refusal(answer);
    return answer as Answer<T>;
  }

  async read<T>(path: string, call?: ApiCall): Promise<T> {
    const { body } = await this.send<T | undefined>(path, call);
    if (body) return body;
    throw httpError(502, `${this.origin} does not answer like the API of ${this.options.config.spec.type}`);
  }

  private exchange(path: string, { method = 'GET', query, json, form, headers }: ApiCall): Promise<Answer> {
    const url = [`${this.origin}/${path.replace(/^\//, '')}`, encoded(query)].filter(Boolean).join('?');
    const type = form ? 'application/x-www-form-urlencoded' : 'application/json';
    return withDeadline(this.options, this.origin, async (signal) => {
      const all = { accept: 'application/json', 'content-type': type, 'user-agent': 'butler', ...headers };
      const response = await fetchFor(this.options)(url, {
        method,
        headers: Object.entries(all).filter(([, value]) => value !== undefined),
        body: form ? encoded(form) : JSON.stringify(json),
        signal,
      });
      const { status, statusText } = response;
      const text = await response.text();
      const body = orElse((): unknown => JSON.parse(text));
      return { status, statusText, body, header: (name: string) => response.headers.get(name) ?? undefined };
    });
  }
}
