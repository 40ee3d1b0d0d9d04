// Harvester, through its Kubernetes API. Names are unique there, so creating twice makes nothing twice.
import { KubeClient } from '../../../kube/client.js';
import { ApiError, KubeConfigError, KubeError, UnreachableError } from '../../../kube/errors.js';
import type { LiveObject, ObjectName, ResourceType } from '../../../kube/objects.js';
import { keyOf } from '../../runtime/cache.js';
import { MARK_LABEL, type DriverFactory, type DriverOptions, type Identity, type Machine } from '../driver.js';
import type { MachineDriver, Probe, Task, Vm } from '../driver.js';
import { connectionError, finalError, hasReason, httpError, nameTaken } from '../errors.js';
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

interface Conditions {
  readonly conditions?: readonly { type: string; status: string; message?: string }[];
}
type VirtualMachine = LiveObject<unknown, Conditions & { printableStatus?: string }>;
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

class Harvester implements MachineDriver {
  /** The API server gives up on a call after a minute. */
  readonly lagSeconds = 60;
  readonly site: string;
  private readonly namespace: string;

  constructor(
    private readonly client: KubeClient,
    private readonly options: DriverOptions<'harvester'>,
  ) {
    this.namespace = options.settings.namespace ?? 'default';
    this.site = `namespace ${this.namespace} at ${client.server}`;
  }

  probes(images: readonly string[]): Probe[] {
    const network = this.placeOf(this.options.settings.networkName);
    return [
      {
        subject: 'credentials',
        remedy: `use the kubeconfig of a user who has the rights in docs/reference/providers/harvester.md in ${this.namespace}`,
        run: () => this.checkRights(),
      },
      ...images.map<Probe>((name) => ({
        subject: 'image',
        remedy: 'let the user read VirtualMachineImages',
        run: async () => `${name} is imported, with StorageClass ${await this.storageClassOf(name)}`,
      })),
      {
        subject: 'network',
        remedy: 'set networkName to one of `kubectl get network-attachment-definitions -A`, as namespace/name',
        run: async () => {
          if (await this.get(NETWORK, network)) return `the VM network ${keyOf(network)} exists`;
          throw finalError('NotFound', `there is no VM network ${keyOf(network)}`);
        },
      },
    ];
  }

  async find(machine: Identity): Promise<Vm | undefined> {
    const place = { namespace: this.namespace, name: machine.name };
    const vm = await this.get<VirtualMachine>(VIRTUAL_MACHINE, place);
    if (!vm) return undefined;
    if (!isOurs(vm, machine)) throw nameTaken(machine.name);
    const { phase, interfaces = [] } = (await this.get<Instance>(INSTANCE, place))?.status ?? {};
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
  }

  async create(machine: Machine): Promise<Task> {
    const { namespace, options } = this;
    const image = { id: keyOf(this.placeOf(machine.image)), storageClass: await this.storageClassOf(machine.image) };
    for (const claim of claimsOf(machine, namespace, image)) await this.ensure(claim, machine, 'a volume');
    const network = keyOf(this.placeOf(options.settings.networkName));
    await this.ensure(virtualMachineOf(machine, namespace, network), machine);
    return undefined;
  }

  /** KubeVirt starts it. */
  start(): Promise<Task> {
    return Promise.resolve(undefined);
  }

  async remove(machine: Identity): Promise<{ gone: boolean }> {
    const { namespace } = this;
    const labelSelector = `${MARK_LABEL}=${machine.mark}`;
    // In this order, so that no disk goes from under a guest that still runs.
    for (const type of [VIRTUAL_MACHINE, INSTANCE, CLAIM]) {
      const { items } = await this.call(this.client.list(type, { namespace, labelSelector }));
      // KubeVirt removes the instance.
      for (const object of type === INSTANCE ? [] : items) await this.delete(object);
      if (items.length > 0) return { gone: false };
    }
    return { gone: true };
  }

  close(): void {
    this.client.close();
  }

  private async checkRights(): Promise<string> {
    const { namespace } = this;
    await this.get(VIRTUAL_MACHINE, { namespace, name: 'butler-probe' });
    const lacking: string[] = [];
    for (const right of RIGHTS) {
      const review = {
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SelfSubjectAccessReview',
        metadata: {},
        spec: { resourceAttributes: { ...right, namespace } },
      };
      const { status } = await this.call(this.client.create<{ status: { allowed: boolean } }>(review));
      if (!status.allowed) lacking.push(`${right.verb} ${right.resource}`);
    }
    if (lacking.length > 0) throw finalError('Forbidden', `in ${namespace}, the user may not ${lacking.join(', ')}`);
    return `${this.client.server} lets the user manage virtual machines in ${namespace}`;
  }

  /** The image knows its class, so the ProviderConfig's is only compared with it. */
  private async storageClassOf(name: string): Promise<string> {
    const place = this.placeOf(name);
    const storageClassName = storageClassOfImage(keyOf(place), await this.get<Image>(IMAGE, place));
    const { settings, config } = this.options;
    const listed = [...(config.spec.images ?? []), { ...settings, name: settings.imageName }];
    const stated = listed.find((each) => each.name === name)?.storageClassName;
    if (!stated || stated === storageClassName) return storageClassName;
    const message = `the image ${keyOf(place)} has the StorageClass ${storageClassName}, not ${stated}`;
    throw finalError('InvalidProvider', message, 'correct its storageClassName');
  }

  private async ensure(object: LiveObject, machine: Identity, what?: string): Promise<void> {
    try {
      await this.call(this.client.create(object));
    } catch (error) {
      const existing = hasReason(error, 'Conflict') && (await this.get(object, object.metadata));
      if (!existing) throw error;
      if (!isOurs(existing, machine)) throw nameTaken(object.metadata.name, what);
      if (existing.metadata.deletionTimestamp) throw error;
    }
  }

  private async delete(object: LiveObject): Promise<void> {
    const { uid, deletionTimestamp } = object.metadata;
    if (deletionTimestamp) return;
    await this.call(this.client.delete(object, object.metadata, { uid }));
  }

  private placeOf(name: string): ObjectName {
    const [first = '', second] = name.split('/');
    return second ? { namespace: first, name: second } : { namespace: this.namespace, name };
  }

  private get<T = LiveObject>(type: ResourceType, place: ObjectName): Promise<T | undefined> {
    return this.call(this.client.get<T>(type, place));
  }

  private call<T>(sent: Promise<T>): Promise<T> {
    return sent.catch((error) => {
      throw translated(error, this.client.server);
    });
  }
}

export const harvester: DriverFactory<'harvester'> = async (options) =>
  new Harvester(await confinedClient(options.credentials.kubeconfig, options), options);
