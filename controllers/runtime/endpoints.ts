import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { asError } from '../../kube/errors.js';

export interface ListenAddress {
  /** @default every interface */
  readonly host?: string;
  readonly port: number;
}

/** Reads `127.0.0.1:8080`, `[::1]:8080` or `:8080`. */
export function parseListenAddress(text: string): ListenAddress | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^:\s]*)):(\d{1,5})$/.exec(text) ?? [];
  return port && Number(port) < 2 ** 16 ? { host: bracketed ?? (plain || undefined), port: Number(port) } : undefined;
}

/** /healthz ignores the API server, since restarting us would not bring it back. /readyz names the stale caches. */
export async function serveEndpoints(
  address: ListenAddress,
  registry: Registry,
  staleKinds: () => string[],
): Promise<Server> {
  async function answer(path: string | undefined): Promise<[code: number, body: string]> {
    if (path === '/metrics') return [200, await registry.metrics()];
    if (path === '/healthz') return [200, 'ok\n'];
    if (path !== '/readyz') return [404, 'try /healthz, /readyz or /metrics\n'];
    const stale = staleKinds();
    return stale.length === 0 ? [200, 'ok\n'] : [503, `not synced: ${stale.join(', ')}\n`];
  }
  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0];
    const headers = { 'Content-Type': path === '/metrics' ? registry.contentType : 'text/plain' };
    answer(path).then(
      ([code, body]) => response.writeHead(code, headers).end(body),
      (error) => response.writeHead(500).end(asError(error).message),
    );
  });
  await once(server.listen(address), 'listening');
  return server;
}
