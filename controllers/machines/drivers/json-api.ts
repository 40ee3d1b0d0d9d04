import { Agent, request } from 'undici';
import type { DriverOptions } from '../driver.js';
import { httpError, type ProviderError } from '../errors.js';
import { withDeadline } from './deadline.js';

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

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For a path with a part that the user or the provider chose. */
export const escaped = (text: TemplateStringsArray, ...parts: readonly (string | number)[]): string =>
  String.raw(text, ...parts.map((part) => encodeURIComponent(part)));

/** A driver lives for one pass, and a TLS handshake costs more than the pass. Idle connections close themselves. */
const agents = new Map<string, Agent>();

function agentFor(ca: string | undefined, insecure: boolean): Agent {
  const key = JSON.stringify([ca, insecure]);
  const agent = agents.get(key) ?? new Agent({ connect: { ca, rejectUnauthorized: !insecure } });
  agents.set(key, agent);
  return agent;
}

/** One server's API. It retries nothing, follows no redirect, and sends its credentials nowhere else. */
export class JsonApi {
  readonly origin: string;
  private readonly dispatcher: Agent;

  constructor(
    url: string,
    private readonly options: DriverOptions,
    private readonly dialect: Dialect,
  ) {
    const { settings, insecure } = options;
    const ca = 'caBundle' in settings ? settings.caBundle : undefined;
    this.origin = new URL(url).origin;
    this.dispatcher = agentFor(ca, insecure);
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
      const response = await request(url, {
        method,
        headers: { accept: 'application/json', 'content-type': type, 'user-agent': 'butler', ...headers },
        body: form ? encoded(form) : JSON.stringify(json),
        dispatcher: this.dispatcher,
        signal,
      });
      const { statusCode: status, statusText } = response;
      const body = parsed(await response.body.text());
      return { status, statusText, body, header: (name: string) => response.headers[name]?.toString() };
    });
  }
}
