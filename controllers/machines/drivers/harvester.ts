// Harvester, through its Kubernetes API. Names are unique there, so creating twice makes nothing twice.
import { ApiError, KubeConfigError, KubeError, UnreachableError } from '../../../kube/index.js';
import type { LiveObject, ObjectName, ResourceType, WithConditions } from '../../../kube/index.js';
import { keyOf } from '../../runtime/cache.js';
import { MARK_LABEL, type DriverOptions, type Identity, type MachineDriver } from '../driver.js';
import { connectionError, finalError, hasReason, httpError, invalidProvider, nameTaken } from '../errors.js';
import { existenceProbe } from './common.js';
import { confinedClient } from './harvester-kubeconfig.js';
import {
  CLAIM,
  claimsOf,
  IMAGE,
  INSTANCE,
  storageClassOfImage,
  VIRTUAL_MACHINE,
  virtualMachineOf,
  type Image,
} from './harvester-objects.js';

const rights = (group: string, resource: string, verbs: string): { group: string; resource: string; verb: string }[] =>
  verbs.split(' ').map((verb) => ({ group, resource, verb }));

/** One kubeconfig serves both this driver and Cluster API's provider, which makes the tenants' machines. */
const RIGHTS = [
  ...rights('kubevirt.io', 'virtualmachines', 'get list create update delete'),
  ...rights('kubevirt.io', 'virtualmachineinstances', 'get list delete'),
  ...rights('cdi.kubevirt.io', 'datavolumes', 'get'),
  ...rights('', 'persistentvolumeclaims', 'get list create delete'),
  ...['secrets', 'services'].flatMap((resource) => rights('', resource, 'get create update delete')),
];

const NETWORK: ResourceType = {
  apiVersion: 'k8s.cni.cncf.io/v1',
  kind: 'NetworkAttachmentDefinition',
  plural: 'network-attachment-definitions',
};

type VirtualMachine = LiveObject<unknown, WithConditions & { printableStatus?: string }>;
type Instance = LiveObject<
  unknown,
  { phase?: string; interfaces?: { name?: string; ipAddress?: string; ipAddresses?: string[] }[] }
>;

const isOurs = (object: LiveObject, { mark }: Identity): boolean => object.metadata.labels?.[MARK_LABEL] === mark;

function translated(error: unknown, server: string): unknown {
  if (error instanceof UnreachableError)
    return connectionError(server, error, "the kubeconfig's certificate-authority-data");
  if (error instanceof KubeConfigError) return finalError('InvalidCredentials', error.message);
  if (error instanceof ApiError && error.failure === 'NotServed') {
    return finalError('NotHarvester', error.message, "use the kubeconfig of Harvester's own cluster");
  }
  if (error instanceof ApiError) return httpError(error.code, `Harvester: ${error.message}`);
  return error instanceof KubeError ? httpError(502, error.message) : error;
}

export async function harvester(options: DriverOptions<'harvester'>): Promise<MachineDriver> {
  const { settings, config, credentials } = options;
  const { namespace = 'default' } = settings;
  const client = await confinedClient(credentials.kubeconfig, options);
  const network = placeOf(settings.networkName);

  async function checkRights(): Promise<string> {
    await get(VIRTUAL_MACHINE, { namespace, name: 'butler-probe' });
    const lacking: string[] = [];
    for (const right of RIGHTS) {
      const review = {
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SelfSubjectAccessReview',
        metadata: {},
        spec: { resourceAttributes: { ...right, namespace } },
      };
      const { status } = await call(client.create<{ status: { allowed: boolean } }>(review));
      if (!status.allowed) lacking.push(`${right.verb} ${right.resource}`);
    }
    if (lacking.length > 0) throw finalError('Forbidden', `in ${namespace}, the user may not ${lacking.join(', ')}`);
    return `${client.server} lets the user manage virtual machines in ${namespace}`;
  }

  /** The image knows its class, so the ProviderConfig's is only compared with it. */
  async function storageClassOf(name: string): Promise<string> {
    const place = placeOf(name);
    const storageClassName = storageClassOfImage(keyOf(place), await get<Image>(IMAGE, place));
    const listed = [...(config.spec.images ?? []), { ...settings, name: settings.imageName }];
    const stated = listed.find((each) => each.name === name)?.storageClassName;
    if (!stated || stated === storageClassName) return storageClassName;
    const message = `the image ${keyOf(place)} has the StorageClass ${storageClassName}, not ${stated}`;
    throw invalidProvider(message, 'correct its storageClassName');
  }

  async function ensure(object: LiveObject, machine: Identity, what?: string): Promise<void> {
    try {
      await call(client.create(object));
    } catch (error) {
      const existing = hasReason(error, 'Conflict') && (await get(object, object.metadata));
      if (!existing) throw error;
      if (!isOurs(existing, machine)) throw nameTaken(object.metadata.name, what);
      if (existing.metadata.deletionTimestamp) throw error;
    }
  }

  function placeOf(name: string): ObjectName {
    const [first = '', second] = name.split('/');
    return second ? { namespace: first, name: second } : { namespace, name };
  }

  function get<T = LiveObject>(type: ResourceType, place: ObjectName): Promise<T | undefined> {
    return call(client.get<T>(type, place));
  }

  function call<T>(sent: Promise<T>): Promise<T> {
    return sent.catch((error) => {
      throw translated(error, client.server);
    });
  }

  return {
    // The API server gives up on a call after a minute.
    lagSeconds: 60,
    site: `namespace ${namespace} at ${client.server}`,
    probes: {
      credentials: {
        remedy: `use the kubeconfig of a user who has the rights in docs/reference/providers/harvester.md in ${namespace}`,
        run: checkRights,
      },
      image: (name) => ({
        remedy: 'let the user read VirtualMachineImages',
        run: async () => `${name} is imported, with StorageClass ${await storageClassOf(name)}`,
      }),
      network: existenceProbe(
        `VM network ${keyOf(network)}`,
        () => get(NETWORK, network),
        'set networkName to one of `kubectl get network-attachment-definitions -A`, as namespace/name',
      ),
    },
    close: () => client.close(),

    async find(machine) {
      const place = { namespace, name: machine.name };
      const vm = await get<VirtualMachine>(VIRTUAL_MACHINE, place);
      if (!vm) return undefined;
      if (!isOurs(vm, machine)) throw nameTaken(machine.name);
      const { phase, interfaces = [] } = (await get<Instance>(INSTANCE, place))?.status ?? {};
      // The guest's other interfaces, such as the CNI's, have no name.
      const nic = interfaces.find(({ name }) => name === 'default');
      const isRunning = phase === 'Running' && !vm.metadata.deletionTimestamp;
      const trouble = vm.status?.conditions?.find(
        ({ type, message }) => message && /^(Failure|PodScheduled)$/.test(type),
      );
      const state = [vm.status?.printableStatus, trouble?.message].filter(Boolean).join(': ');
      return {
        id: vm.metadata.uid ?? machine.name,
        state: isRunning ? 'running' : 'busy',
        addresses: [nic?.ipAddress ?? [], nic?.ipAddresses ?? []].flat(),
        detail: isRunning
          ? 'it has no address yet, which takes DHCP and the qemu-guest-agent extension'
          : state
            ? `Harvester says ${state}`
            : undefined,
      };
    },

    async create(machine) {
      const image = { id: keyOf(placeOf(machine.image)), storageClass: await storageClassOf(machine.image) };
      for (const claim of claimsOf(machine, namespace, image)) await ensure(claim, machine, 'a volume');
      await ensure(virtualMachineOf(machine, namespace, keyOf(network)), machine);
      return undefined;
    },

    async remove(machine) {
      const labelSelector = `${MARK_LABEL}=${machine.mark}`;
      // In this order, so that no disk goes from under a guest that still runs.
      for (const type of [VIRTUAL_MACHINE, INSTANCE, CLAIM]) {
        const { items } = await call(client.list(type, { namespace, labelSelector }));
        // KubeVirt removes the instance.
        for (const { metadata } of type === INSTANCE ? [] : items) {
          if (!metadata.deletionTimestamp) await call(client.delete(type, metadata, { uid: metadata.uid }));
        }
        if (items.length > 0) return { gone: false };
      }
      return { gone: true };
    },
  };
}
