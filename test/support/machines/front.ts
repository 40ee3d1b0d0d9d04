// The HTTPS server that a driver talks to. It passes calls to a provider, and can lose or replace the answers.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { issueLoopbackCertificate } from '../lab/certificates.js';
import { startInSandbox } from '../lab/sandbox.js';
import { keepConnections } from '../servers.js';

export interface Call {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface Reply {
  /** @default 200 */
  status?: number;
  statusText?: string;
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is text. */
  body?: unknown;
}

export type Handler = (call: Call) => Reply | Promise<Reply>;
export type Fault = (call: Call, pass: () => Promise<Reply>) => Reply | 'lost' | Promise<Reply | 'lost'>;
export type Authority = Awaited<ReturnType<typeof newAuthority>>;
export type Front = Awaited<ReturnType<typeof startFront>>;

/** A stand-in throws this to answer at once. */
export class Refusal extends Error {
  constructor(readonly reply: Reply) {
    super(JSON.stringify(reply));
  }
}

export const newAuthority = () =>
  startInSandbox('authority', async (sandbox) => ({
    ca: await issueLoopbackCertificate(sandbox),
    cert: readFileSync(sandbox.path('tls.crt')),
    key: readFileSync(sandbox.path('tls.key')),
  }));

export async function startFront({ ca, cert, key }: Authority, handler: Handler) {
  async function pass(call: Call): Promise<Reply> {
    try {
      return await handler(call);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }
  const server = https.createServer({ cert, key, ...keepConnections }, async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url!, front.url);
    const { method = '', headers } = request;
    const call = { method, path: decodeURIComponent(pathname), query, headers, text: await text(request) };
    front.calls.push(call);
    const reply = await (front.fault ? front.fault(call, () => pass(call)) : pass(call));
    if (reply === 'lost') return response.destroy();
    response.writeHead(reply.status ?? 200, reply.statusText, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const front = {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ca,
    calls: [] as Call[],
    fault: undefined as Fault | undefined,
    stop: () => server.close().closeAllConnections(),
  };
  return front;
}

/** Passes a call to a real server on loopback. */
export async function forward(url: string, call: Call, ca?: string): Promise<Reply & { body: string }> {
  const headers = { ...call.headers, host: new URL(url).host, 'content-length': Buffer.byteLength(call.text) };
  const target = `${url}${call.path}?${call.query}`;
  const request = (ca ? https : http).request(target, { method: call.method, headers, ca }).end(call.text);
  const [response] = await once(request, 'response');
  const type = response.headers['content-type'];
  return { status: response.statusCode, headers: { 'content-type': type }, body: await text(response) };
}

type Route = (call: Call, ...parts: string[]) => Reply;

/** Keys are a method and a path, with `*` for a part that the route is given. */
export function router(routes: Record<string, Route>, otherwise: Route) {
  const patterns = Object.entries(routes).map(
    ([key, route]) => [new RegExp(`^${key.replace(/[.$]/g, '\\$&').replaceAll('*', '([^/]+)')}$`), route] as const,
  );
  return (call: Call, path = call.path) => {
    for (const [pattern, route] of patterns) {
      const match = pattern.exec(`${call.method} ${path}`);
      if (match) return route(call, ...match.slice(1));
    }
    return otherwise(call);
  };
}
