import { X509Certificate } from 'node:crypto';
import { connect } from 'node:tls';

/** `foreign`: configured, but by another certificate authority. */
export type NodeState = 'down' | 'maintenance' | 'ours' | 'foreign';

const TALOS_PORT = 50000;
const MAINTENANCE_NAME = 'CN=maintenance-service.talos.dev';
const TIMEOUT_MS = 5000;

/** Tells a node's state from the certificate that it serves. Nothing is sent to it. */
export function probeNode(address: string, authority: string): Promise<NodeState> {
  const { publicKey } = new X509Certificate(authority);
  return new Promise((resolve) => {
    // The certificate is judged below: a node in maintenance mode has one that nobody signed.
    const socket = connect({ host: address, port: TALOS_PORT, ALPNProtocols: ['h2'], rejectUnauthorized: false });
    const finish = (state: NodeState): void => {
      resolve(state);
      socket.destroy();
    };
    socket.setTimeout(TIMEOUT_MS, () => finish('down'));
    socket.on('error', () => finish('down'));
    socket.on('close', () => finish('down'));
    socket.once('secureConnect', () => {
      const served = socket.getPeerX509Certificate();
      if (served?.verify(publicKey)) finish('ours');
      else finish(served?.subject?.split('\n').includes(MAINTENANCE_NAME) ? 'maintenance' : 'foreign');
    });
  });
}
