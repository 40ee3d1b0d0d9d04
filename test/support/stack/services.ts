// The hypervisor's cluster has no kube-proxy, so a relay at each Service's address leads to the guests that it selects.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { KubeClient } from '../../../kube/index.js';
import { ip } from './network.js';
import type { TestHost } from './test-host.js';

export const SERVICE_RANGE = '198.51.100.0/24';

/** Gives the function that starts the relays which are missing. */
export function serviceRelays(client: KubeClient, namespace: string, guests: () => { vm: any; host: TestHost }[]) {
  const relayed = new Set<string>();

  async function forward(socket: Socket, { selector, ports: [{ targetPort }] }: any) {
    socket.on('error', () => {});
    for (const { vm, host } of guests()) {
      if (Object.entries(selector).some(([key, value]) => vm.spec.template.metadata.labels[key] !== value)) continue;
      const guest = connect(targetPort, host.address);
      const isOpen = await once(guest, 'connect', { signal: AbortSignal.timeout(2000) }).catch(() => false);
      if (isOpen) return void pipeline(socket, guest, socket, () => {});
      guest.destroy();
    }
    socket.destroy();
  }

  return async () => {
    const { items } = await client.list<any>({ apiVersion: 'v1', kind: 'Service' }, { namespace });
    for (const { spec } of items.filter(({ spec }) => spec.selector && !relayed.has(spec.clusterIP))) {
      relayed.add(spec.clusterIP);
      await ip([`address add ${spec.clusterIP}/32 dev hosts`]);
      const relay = createServer((socket) => void forward(socket, spec));
      await once(relay.listen(spec.ports[0].port, spec.clusterIP), 'listening');
    }
  };
}
