// A forward proxy on loopback. It alone knows the names under .test, which all lead to loopback.
import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

const CREDENTIALS = 'ada:pass word';

export async function startHttpProxy() {
  /** Such as `CONNECT forge.test`. */
  const seen = new Set<string>();

  /** The status of the refusal, if it is one. */
  function refusal({ method, headers }: IncomingMessage, { hostname }: URL) {
    if (headers['proxy-authorization'] !== `Basic ${btoa(CREDENTIALS)}`) return 407;
    seen.add(`${method} ${hostname}`);
    return hostname.endsWith('.test') ? undefined : 403;
  }

  const server = createServer((incoming, outgoing) => {
    const url = new URL(incoming.url!);
    const status = refusal(incoming, url);
    if (status) return void outgoing.writeHead(status).end();
    const { headers } = incoming;
    delete headers['proxy-authorization'];
    const target = { host: '127.0.0.1', port: url.port, path: url.pathname + url.search };
    const onward = request({ ...target, method: incoming.method, headers, agent: false }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  server.on('connect', (incoming, socket) => {
    const url = new URL(`http://${incoming.url}`);
    const status = refusal(incoming, url);
    if (status) return void socket.on('error', () => {}).end(`HTTP/1.1 ${status} Refused\r\n\r\n`);
    const onward = connect(Number(url.port), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    pipeline(socket, onward, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    address,
    url: `http://${encodeURI(CREDENTIALS)}@${address}`,
    seen,
    stop: () => server.close().closeAllConnections(),
  };
}
