// Makes a real API server that has KubeVirt's CRDs behave as a Harvester: its images and networks, and what KubeVirt's
// controllers do with a VirtualMachine.
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { KubeClient, KubeError } from '../../../kube/index.js';
import { eventually, type ApiServer } from '../lab/index.js';
import { blocksOf } from '../manual.js';

export const VIRTUAL_MACHINE = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachine' };
export const INSTANCE = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachineInstance' };
export const CLAIM = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };

export interface Guest {
  name: string;
  address: string;
  vm: any;
}

export interface KubeVirtOptions {
  /** @default 'default' */
  namespace?: string;
  /** Called once for each new VirtualMachine. Its address is published when this has resolved. */
  onStart?(guest: Guest): unknown;
  onGone?(guest: Guest): unknown;
  /** @default the next of 127.0.1.1, 127.0.1.2, … */
  addressOf?(name: string): string;
}

/** Harvester's, CDI's and Multus's own CRDs are not at hand, so these accept anything. */
const looseCrd = (group: string, version: string, kind: string, plural: string) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [
      {
        name: version,
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
});

/** Gives it a namespace with a network, and images by name with their StorageClasses. */
export async function furnish(client: KubeClient, namespace: string, network: string, images: Record<string, string>) {
  const apply = (object: any) =>
    eventually(() => client.apply(object, { fieldManager: 'harvester' }), { interval: 50 });
  const plural = 'network-attachment-definitions';
  await apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await apply(looseCrd('harvesterhci.io', 'v1beta1', 'VirtualMachineImage', 'virtualmachineimages'));
  await apply(looseCrd('cdi.kubevirt.io', 'v1beta1', 'DataVolume', 'datavolumes'));
  await apply(looseCrd('k8s.cni.cncf.io', 'v1', 'NetworkAttachmentDefinition', plural));
  for (const [name, storageClassName] of Object.entries(images)) {
    await apply({
      apiVersion: 'harvesterhci.io/v1beta1',
      kind: 'VirtualMachineImage',
      metadata: { namespace, name },
      status: { storageClassName, conditions: [{ type: 'Imported', status: 'True' }] },
    });
  }
  const type = { apiVersion: 'k8s.cni.cncf.io/v1', kind: 'NetworkAttachmentDefinition', plural };
  await apply({ ...type, metadata: { namespace, name: network } });
}

/** The role that docs/reference/providers/harvester.md asks for. */
export const documentedRole = () =>
  blocksOf('docs/reference/providers/harvester.md', 'yaml')
    .map((block) => parse(block))
    .find(({ kind }) => kind === 'ClusterRole');

/** A kubeconfig for a user who has that role in a namespace, and nothing else. */
export async function documentedUser(api: ApiServer, namespace: string) {
  const metadata = { name: 'butler', namespace };
  const role = documentedRole();
  const binding = {
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
    roleRef: { kind: role.kind, ...role.metadata },
  };
  await api.apply([
    role,
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: role.apiVersion, kind: 'RoleBinding', metadata, ...binding },
  ]);
  const token = await api.kubectlOrThrow(['create', 'token', 'butler', `--namespace=${namespace}`, '--duration=24h']);
  return api.kubeconfigText.replace(api.token, token.trim());
}

/** `api` needs `crds: ['kubevirt']`. It gets the image `talos` and the network `machines`. */
export async function playKubeVirt(api: ApiServer, options: KubeVirtOptions = {}) {
  let leases = 0;
  const { namespace = 'default', addressOf = () => `127.0.1.${++leases}` } = options;
  const client = await KubeClient.load({ text: api.kubeconfigText });
  await furnish(client, namespace, 'machines', { talos: 'lh-3f6c1a52' });
  const guests = new Map<string, Guest>();
  const started: string[] = [];
  const list = async (type: any): Promise<any[]> => (await client.list(type, { namespace })).items;

  async function boot(vm: any) {
    const { name, uid } = vm.metadata;
    const guest = { name, address: addressOf(name), vm };
    guests.set(uid, guest);
    started.push(name);
    await options.onStart?.(guest);
    const { metadata, spec } = vm.spec.template;
    const interfaces = [
      { interfaceName: 'cilium_host', ipAddress: '127.0.2.1' },
      { name: 'default', interfaceName: 'eth0', ipAddress: guest.address, ipAddresses: [guest.address, 'fe80::1'] },
    ];
    const status = { phase: 'Running', interfaces };
    await client.create({ ...INSTANCE, metadata: { ...metadata, namespace, name }, spec, status } as any);
  }

  /** One round of KubeVirt's work, and of the controller that lets unused volumes go. */
  async function reconcile() {
    const [vms, claims] = [await list(VIRTUAL_MACHINE), await list(CLAIM)];
    for (const [uid, guest] of guests) {
      if (vms.some(({ metadata }) => metadata.uid === uid)) continue;
      guests.delete(uid);
      await options.onGone?.(guest);
      await client.delete(INSTANCE, { namespace, name: guest.name });
    }
    const hasClaim = ({ persistentVolumeClaim: wanted }: any) =>
      !wanted || claims.some(({ metadata }) => metadata.name === wanted.claimName);
    const bootable = vms.filter(
      ({ spec }) => spec.runStrategy === 'Always' && spec.template.spec.volumes.every(hasClaim),
    );
    await Promise.all(bootable.filter(({ metadata }) => !guests.has(metadata.uid)).map(boot));
    for (const { metadata } of claims.filter(({ metadata }) => metadata.deletionTimestamp)) {
      await client.patch(CLAIM, metadata, { metadata: { finalizers: null } });
    }
  }

  let rounds = Promise.resolve();
  const sync = () => (rounds = rounds.catch(() => {}).then(reconcile));
  const stopping = new AbortController();
  const { signal } = stopping;
  const watching = [VIRTUAL_MACHINE, CLAIM].map(async (type) => {
    while (!signal.aborted) {
      try {
        const { resourceVersion } = await client.list(type, { namespace, signal });
        await sync();
        for await (const event of client.watch(type, { namespace, resourceVersion, signal })) {
          if (event.type !== 'BOOKMARK') await sync();
        }
      } catch (error) {
        if (!signal.aborted && !(error instanceof KubeError)) console.error(error);
        await sleep(200, undefined, { ref: false });
      }
    }
  });

  return {
    /** For a ProviderConfig's `spec.harvester`, beside `credentialsRef`. */
    settings: { namespace, networkName: `${namespace}/machines`, imageName: `${namespace}/talos` },
    /** The entries of its Secret. */
    credentials: { kubeconfig: api.kubeconfigText },
    /** The name of every machine that ever started, in order. */
    started,
    guests: () => [...guests.values()],
    virtualMachines: () => list(VIRTUAL_MACHINE),
    volumes: () => list(CLAIM),
    client,
    /** Resolves once KubeVirt has caught up. */
    sync,
    async stop() {
      stopping.abort();
      await Promise.all(watching);
      client.close();
    },
  };
}
