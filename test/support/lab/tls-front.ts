import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { keepConnections } from '../servers.js';
import { issueLoopbackCertificate } from './certificates.js';
import { freePort } from './ports.js';
import { Sandbox } from './sandbox.js';

/** TLS in front of a server, with a CA of its own. `target` is asked at each request, so that server may start later. */
export async function startTlsFront(address: string, target: () => string) {
  const sandbox = new Sandbox('tls');
  const [ca, port] = await Promise.all([issueLoopbackCertificate(sandbox, { address }), freePort()]);
  const url = `https://${address}:${port}`;
  const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(sandbox.path(name)));
  const front = createServer({ key, cert, ...keepConnections }, (incoming, outgoing) => {
    const headers = { ...incoming.headers, 'x-forwarded-proto': 'https' };
    const forwarded = request(target() + incoming.url, { method: incoming.method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(front.listen(port, address).unref(), 'listening');
  return {
    url,
    ca,
    caFile: sandbox.path('ca.crt'),
    async stop() {
      front.close().closeAllConnections();
      await sandbox.close();
    },
  };
}
