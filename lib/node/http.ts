// The one HTTP client. Node's own fetch knows no proxy, and cannot be given a certificate authority.
import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import type { Dispatcher } from 'undici';
import { ButlerError, messageOf, orElse } from '../errors.js';
import { proxyFor } from './proxy.js';

export interface HttpOptions {
  /** For HTTPS_PROXY, HTTP_PROXY, NO_PROXY and NODE_EXTRA_CA_CERTS. @default this process's */
  readonly env?: NodeJS.ProcessEnv;
  /** PEM, trusted beside NODE_EXTRA_CA_CERTS and the public authorities. */
  readonly ca?: string;
  /** With `ca`, the public authorities are not trusted. */
  readonly privateCaOnly?: boolean;
  /** Skips the check of the server's certificate, though not of a proxy's. */
  readonly insecure?: boolean;
}

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** A request got no answer. */
export class ConnectionError extends Error {
  /** Such as ECONNREFUSED. */
  readonly code?: string;

  constructor(error: unknown, proxy?: URL) {
    const cause = rootCause(error);
    super(messageOf(cause) + (proxy ? ` (through the proxy ${proxy.protocol}//${proxy.host})` : ''));
    const { code } = cause as { code?: unknown };
    if (typeof code === 'string') this.code = code;
  }
}

/** `fetch` says only "fetch failed", and nests the useful part. */
export function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

/** A cancelled request leaves its CONNECT open, and that would keep the process alive. */
const TUNNEL_TIMEOUT_MS = 30_000;

/** `undefined` for Node's default, which has NODE_EXTRA_CA_CERTS only as long as no other authority is given. */
function trustOf({ env = process.env, ca, privateCaOnly }: HttpOptions): SecureContext | undefined {
  const file = env.NODE_EXTRA_CA_CERTS;
  if (!ca && (!file || file === process.env.NODE_EXTRA_CA_CERTS)) return undefined;
  const authorities = ca ? [ca] : [];
  if (!ca || !privateCaOnly) authorities.push(...rootCertificates);
  // Node warns at its start of a file that it cannot read, and goes on too.
  if (file) orElse(() => authorities.push(readFileSync(file, 'utf8')));
  return createSecureContext({ ca: authorities });
}

type Undici = typeof import('undici');

/** Shared, since a client may live for less time than a TLS handshake takes. Idle connections close themselves. */
const agents = new Map<string, Dispatcher>();

function agentFor({ Agent, Pool, ProxyAgent }: Undici, proxy: URL | undefined, options: HttpOptions): Dispatcher {
  const { env = process.env, ca, privateCaOnly, insecure } = options;
  const key = JSON.stringify([proxy, env.NODE_EXTRA_CA_CERTS, ca, privateCaOnly, insecure]);
  let agent = agents.get(key);
  if (agent) return agent;
  const tls = { secureContext: trustOf(options), ...(insecure && { rejectUnauthorized: false }) };
  agent = proxy
    ? new ProxyAgent({
        uri: proxy.href.replace(/^socks5h:/, 'socks5:'),
        requestTls: tls,
        proxyTls: { secureContext: trustOf({ env }) },
        // Many proxies allow a tunnel only to port 443.
        proxyTunnel: false,
        clientFactory: (origin, settings) => new Pool(origin, { ...settings, headersTimeout: TUNNEL_TIMEOUT_MS }),
      })
    : new Agent({ connect: tls });
  agents.set(key, agent);
  return agent;
}

/** A `fetch` that fails with the reason of its signal, a ButlerError for a bad proxy setting, or a ConnectionError. */
export function createFetch(options: HttpOptions = {}): Fetch {
  return async (url, init = {}) => {
    const undici = await import('undici');
    let proxy: URL | undefined;
    const dispatcher = new undici.Dispatcher();
    // Chosen for each request, since a redirect may lead to a host that is reached another way.
    dispatcher.dispatch = (request, handler) => {
      proxy = proxyFor(new URL(request.origin ?? url), options.env ?? process.env);
      return agentFor(undici, proxy, options).dispatch(request, handler);
    };
    try {
      return await undici.fetch(url, { ...(init as object), dispatcher });
    } catch (error) {
      init.signal?.throwIfAborted();
      const cause = rootCause(error);
      throw cause instanceof ButlerError ? cause : new ConnectionError(error, proxy);
    }
  };
}
