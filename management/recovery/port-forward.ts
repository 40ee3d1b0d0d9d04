// A loopback port that leads to a pod through the API server, as `kubectl port-forward` makes.
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { WebSocket, type ClientOptions } from 'ws';
import { pathOf, type KubeClient, type ObjectName } from '../../kube/index.js';

export interface Tunnel {
  readonly address: string;
  /** Why the last connection broke. Whoever used it saw only that it closed. */
  readonly failure: () => string | undefined;
  close(): void;
}

/** Each message starts with its channel. The first of each channel holds only the port. */
const DATA_CHANNEL = 0;
const PORT_BYTES = 2;
const HANDSHAKE_MS = 30_000;

function relay(socket: Socket, remote: WebSocket, onFailure: (why: string) => void): void {
  const started = new Set<number | undefined>();
  remote.on('message', (message: Buffer) => {
    const [channel] = message;
    const payload = message.subarray(started.has(channel) ? 1 : 1 + PORT_BYTES);
    started.add(channel);
    if (payload.length === 0) return;
    if (channel !== DATA_CHANNEL) {
      onFailure(payload.toString());
      socket.destroy();
    } else if (!socket.write(payload)) remote.pause();
  });
  socket.on('drain', () => remote.resume());
  remote.on('open', () =>
    socket.on('data', (data) => {
      socket.pause();
      remote.send(Buffer.concat([Buffer.of(DATA_CHANNEL), data]), () => socket.resume());
    }),
  );
  remote.on('error', ({ message }) => onFailure(message)).on('close', () => socket.end());
  socket.on('error', () => undefined).on('close', () => remote.terminate());
}

export async function forwardPort(client: KubeClient, pod: ObjectName, port: number): Promise<Tunnel> {
  const url = `${client.server}${pathOf({ apiVersion: 'v1', kind: 'Pod' }, pod)}/portforward?ports=${port}`;
  const options = { ...(await client.connectionOptions()), handshakeTimeout: HANDSHAKE_MS } as ClientOptions;
  const sockets = new Set<Socket>();
  let failure: string | undefined;
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    const remote = new WebSocket(url, ['v4.channel.k8s.io'], options);
    relay(socket, remote, (why) => (failure ??= `cannot forward a port to pod ${pod.namespace}/${pod.name}: ${why}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    failure: () => failure,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
