// The test hosts' network: a bridge, with a resolver that knows a few names, all at the bridge's own address.
import { Resolver } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { issueLoopbackCertificate } from '../lab/certificates.js';
import { output } from '../lab/processes.js';
import { startInSandbox } from '../lab/sandbox.js';
import { machineImages } from './machine-images.js';

export const addressOf = (host: number) => `192.0.2.${host}`;
export const GATEWAY = addressOf(1);

/** Hosts have these numbers. The addresses below and above are for load balancers. */
export const HOST_NUMBERS = Array.from({ length: 100 }, (_, index) => 100 + index);

/** In place of a CNI, each host has a range of pod addresses that is routed to it, whichever cluster it is in. */
export const podRangeOf = (host: number) => `10.244.${host}.0/24`;
export const podRoutes = (own?: number) =>
  HOST_NUMBERS.filter((host) => host !== own).map((host) => `route add ${podRangeOf(host)} via ${addressOf(host)}`);

export const ip = (commands: string[]) => output('ip', ['-batch', '-'], { input: commands.join('\n') });

/** Gives a certificate for `names`, and the authority that every host and pod trusts. */
export function startNetwork(names: string[]) {
  return startInSandbox('network', async (sandbox) => {
    if (Object.keys(networkInterfaces()).length > 0) throw new Error('the stack needs a network namespace of its own');
    const resolver = sandbox.write('resolv.conf', `nameserver ${GATEWAY}\n`);
    await output('mount', ['--bind', resolver, '/etc/resolv.conf']);
    await ip([
      ...['link set lo up', 'link add hosts address 02:00:00:00:00:01 type bridge', 'link set hosts up'],
      `address add ${GATEWAY}/24 dev hosts`,
      ...podRoutes(),
    ]);

    sandbox.write('Corefile', `. {\n bind ${GATEWAY}\n hosts /dev/null {\n ${GATEWAY} ${names.join(' ')}\n }\n}\n`);
    const dns = new Resolver();
    dns.setServers([GATEWAY]);
    await sandbox.spawn(machineImages.coredns, []).ready(() => dns.resolve4(names[0]));

    const ca = await issueLoopbackCertificate(sandbox, { names });
    const read = (name: string) => readFileSync(sandbox.path(name), 'utf8');
    return { caFile: sandbox.path('ca.crt'), ca, tls: { cert: read('tls.crt'), key: read('tls.key') } };
  });
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;
