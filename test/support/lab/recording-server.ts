// Servers on loopback that tell what a client sent: a stand-in for an API server, and a proxy of each kind.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http, { type RequestListener } from 'node:http';
import https from 'node:https';
import net, { type AddressInfo, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { issueLoopbackCertificate } from './certificates.js';
import { startInSandbox } from './sandbox.js';

const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
export const idToken = (sub: string, exp = 9_999_999_999) => jwt({ sub, exp });

/** Answers with what identifies the caller. It is an OIDC issuer too, which takes the client's secret only in the form. */
const echo: RequestListener = async (request, response) => {
  const { url, headers, headersDistinct } = request;
  const socket = request.socket as TLSSocket;
  const answer = (code: number, body: object) =>
    void response.writeHead(code, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  if (url.endsWith('/openid-configuration')) return answer(200, { token_endpoint: `https://${headers.host}/token` });
  if (url === '/token') {
    const form = new URLSearchParams(await text(request));
    if (form.get('client_secret') !== 'hush' || form.get('refresh_token') !== 'first') return answer(400, {});
    return answer(200, { access_token: 'unused', id_token: idToken('renewed'), refresh_token: 'second' });
  }
  if (headers.authorization === 'Bearer revoked') return answer(401, {});
  const identity = Object.entries(headersDistinct).filter(([name]) => /^(authorization|impersonate-)/.test(name));
  answer(200, {
    path: new URL(url, 'http://any').pathname,
    serverName: socket.servername || undefined,
    certificate: socket.getPeerCertificate?.().subject?.CN,
    ...Object.fromEntries(identity.map(([name, values]) => [name, Buffer.from(values.join('|'), 'latin1').toString()])),
  });
};

export const startRecordingServers = (names: string[]) =>
  startInSandbox('recording', async (sandbox) => {
    await issueLoopbackCertificate(sandbox, { names });
    const [ca, cert, key] = ['ca.crt', 'tls.crt', 'tls.key'].map((name) => readFileSync(sandbox.path(name), 'utf8'));
    const servers: net.Server[] = [];
    const listen = async (server: net.Server) => {
      servers.push(server);
      server.on('connection', (socket) => socket.on('error', () => undefined).unref());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return (server.address() as AddressInfo).port;
    };
    const secure = await listen(
      https.createServer({ ca, cert, key, requestCert: true, rejectUnauthorized: false }, echo),
    );

    /** What the proxies were asked for. Whatever that is, they lead to the one server. */
    const proxied: string[] = [];
    const tunnel = (socket: Socket) => {
      const onward = net.connect(secure, '127.0.0.1').on('error', () => socket.destroy());
      socket
        .on('error', () => onward.destroy())
        .pipe(onward.unref())
        .pipe(socket);
    };
    const note = ({ method, url, headers }: http.IncomingMessage) => {
      const login = headers['proxy-authorization']?.replace(/^Basic (.*)/, (_, encoded) => ` as ${atob(encoded)}`);
      proxied.push(`${method} ${url}${login ?? ''}`);
    };
    const asProxy = (server: http.Server) =>
      server
        .on('request', (request, response) => (note(request), echo(request, response)))
        .on('connect', (request, socket: Socket) => {
          note(request);
          if (request.url.startsWith('barred')) return void socket.end('HTTP/1.1 404 Not Found\r\n\r\n');
          if (request.url.startsWith('silent')) return;
          socket.write('HTTP/1.1 200 OK\r\n\r\n');
          tunnel(socket);
        });
    const socks = net.createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.of(5, 0));
      const [request] = await once(socket, 'data');
      proxied.push(`SOCKS ${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
      socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      tunnel(socket);
    });
    const ports = {
      secure,
      plain: await listen(http.createServer(echo)),
      proxy: await listen(asProxy(http.createServer())),
      secureProxy: await listen(asProxy(https.createServer({ cert, key }))),
      socks: await listen(socks),
    };
    return { ca, cert, key, ports, proxied, close: () => servers.forEach((server) => server.close()) };
  });
