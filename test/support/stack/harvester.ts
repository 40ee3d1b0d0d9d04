// The stack's one stand-in. It is a real API server with KubeVirt's kinds, and boots a test host for each VirtualMachine.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { KubeClient } from '../../../kube/index.js';
import { type ApiServer, startApiServer } from '../lab/index.js';
import { documentedUser, furnish, INSTANCE, VIRTUAL_MACHINE } from '../machines/kubevirt.js';
import { GATEWAY, type Network } from './network.js';
import { run } from './run.js';
import { SERVICE_RANGE, serviceRelays } from './services.js';
import { bootHost, type TestHost } from './test-host.js';

const namespace = 'default';
const SECRET = { apiVersion: 'v1', kind: 'Secret' };
const NETWORK = 'workloads';

export interface VmImage {
  name: string;
  storageClassName: string;
  kubernetesVersion?: string;
}

/** A kubeconfig that works from the test hosts' network. */
async function admitButler(api: ApiServer) {
  const relay = createServer((socket) =>
    pipeline(socket, connect(Number(new URL(api.url).port), '127.0.0.1'), socket, () => {}),
  );
  await once(relay.listen(6443, GATEWAY), 'listening');
  const config = parse(await documentedUser(api, namespace));
  Object.assign(config.clusters[0].cluster, { server: `https://${GATEWAY}:6443`, 'tls-server-name': 'localhost' });
  return stringify(config);
}

export async function startHarvester(network: Network, images: VmImage[]) {
  const flags = [`--service-cluster-ip-range=${SERVICE_RANGE}`];
  const api = await startApiServer({ crds: ['kubevirt'], controllerManager: true, certificateDays: 365, flags });
  const client = await KubeClient.load({ text: api.kubeconfigText });
  await furnish(
    client,
    namespace,
    NETWORK,
    Object.fromEntries(images.map((image) => [image.name.split('/')[1], image.storageClassName])),
  );
  const guests = new Map<string, { vm: any; host: TestHost }>();
  const log = (line: string) =>
    appendFileSync(join(run.logs, 'harvester.log'), `${new Date().toISOString()} ${line}\n`);

  const relayServices = serviceRelays(client, namespace, () => [...guests.values()]);

  function imageOf(vm: any): VmImage & { isConfigured?: boolean } {
    const { name } = vm.metadata;
    const { spec } = vm.spec.template;
    const container = spec.volumes.find((volume: any) => volume.containerDisk)?.containerDisk.image;
    if (container)
      return { name: container, storageClassName: '', kubernetesVersion: container.split(':')[1], isConfigured: true };
    const { storageClassName } = vm.spec.dataVolumeTemplates[0].spec.pvc;
    const image = images.find((each) => each.storageClassName === storageClassName);
    if (!image) throw new Error(`${name} waits for a disk: there is no StorageClass ${storageClassName}`);
    if (spec.networks[0].multus?.networkName !== `${namespace}/${NETWORK}`) throw new Error(`${name} is on no network`);
    return image;
  }

  async function boot(vm: any) {
    const { name, uid } = vm.metadata;
    const { metadata, spec } = vm.spec.template;
    const { isConfigured, ...image } = imageOf(vm);
    const drive = spec.volumes.find((volume: any) => volume.cloudInitConfigDrive).cloudInitConfigDrive;
    const secret: any = await client.get(SECRET, { namespace, name: drive.secretRef.name });
    const userData = Buffer.from(secret.data.userdata, 'base64').toString();
    const host = await bootHost(network, {
      name,
      userData,
      isConfigured,
      preparedFor: image.kubernetesVersion?.slice(1),
    });
    guests.set(uid, { vm, host });
    log(`${name} boots ${image.name} at ${host.address}`);
    const status = {
      phase: 'Running',
      conditions: ['Ready', 'LiveMigratable'].map((type) => ({ type, status: 'True' })),
      interfaces: [{ name: 'default', ipAddress: host.address, ipAddresses: [host.address] }],
    };
    await client.create({ ...INSTANCE, metadata: { ...metadata, namespace, name }, spec, status } as any);
  }

  async function reconcile() {
    await relayServices();
    const vms: any[] = (await client.list(VIRTUAL_MACHINE, { namespace })).items;
    for (const [uid, { host }] of guests) {
      if (vms.some(({ metadata }) => metadata.uid === uid)) continue;
      await host.kill();
      guests.delete(uid);
      log(`${host.name} is deleted`);
      await client.delete(INSTANCE, { namespace, name: host.name });
    }
    for (const vm of vms.filter(({ metadata }) => !guests.has(metadata.uid)))
      await boot(vm).catch((error) => log(error.message));
  }

  let isRunning = true;
  const working = (async () => {
    for (; isRunning; await sleep(1000)) await reconcile().catch((error) => log(error.message));
  })();

  return {
    api,
    kubeconfig: await admitButler(api),
    guests: () => [...guests.values()],
    async stop() {
      isRunning = false;
      await working;
      client.close();
    },
  };
}
