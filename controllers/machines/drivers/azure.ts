// Azure's virtual machines. The client names each resource, so creating twice makes nothing twice.
import { AZURE_SIZES, COMMUNITY_IMAGE, IMAGE_URN } from '../../../crds/providers/azure.js';
import { MARK_TAG, type Creation, type DriverFactory, type Identity, type Machine } from '../driver.js';
import type { MachineDriver, Probe, Settings, Task, Vm } from '../driver.js';
import { finalError, nameTaken } from '../errors.js';
import { ResourceManager, type ArmResource } from './azure-api.js';
import { machineProperties, partPrefix, tagsOf } from './azure-objects.js';
import { existenceProbe, instanceTypeOf, needsNetwork, OWN_NETWORKS } from './common.js';

type VirtualMachine = ArmResource<{ vmId?: string; instanceView?: { statuses?: { code: string }[] } }>;
type Nic = ArmResource<{
  ipConfigurations?: { properties: { privateIPAddress?: string; publicIPAddress?: object } }[];
}>;

const NETWORK_SETTINGS = 'resourceGroup, vnetName and subnetName';

const isBusy = ({ properties }: ArmResource): boolean =>
  /^(Creating|Updating|Deleting)$/.test(properties.provisioningState ?? '');

class Azure implements MachineDriver {
  readonly lagSeconds = 60;
  readonly site: string;
  private readonly subscription: string;

  constructor(
    private readonly api: ResourceManager,
    private readonly settings: Settings<'azure'>,
  ) {
    this.subscription = `/subscriptions/${settings.subscriptionID}`;
    this.site = `${api.origin}${this.subscription}/resourceGroups/${settings.resourceGroup}`;
  }

  probes(images: readonly string[]): Probe[] {
    const { subscriptionID, resourceGroup, vnetName, subnetName } = this.settings;
    const scope = resourceGroup ? `resource group ${resourceGroup}` : `subscription ${subscriptionID}`;
    return [
      existenceProbe(
        'credentials',
        scope,
        () => this.api.get(resourceGroup ? this.group : this.subscription),
        `check tenantID, clientID and clientSecret, and make the service principal a Contributor of the ${scope}`,
      ),
      ...images.map((image) =>
        existenceProbe(
          'image',
          `image ${image}`,
          () => this.hasImage(image),
          `name an image that the service principal can use in ${this.settings.location}`,
        ),
      ),
      vnetName
        ? existenceProbe(
            'network',
            `subnet ${vnetName}/${subnetName}`,
            () => this.api.get(this.subnet),
            `check ${NETWORK_SETTINGS}`,
          )
        : OWN_NETWORKS,
    ];
  }

  async vet(machine: Machine): Promise<void> {
    const { vnetName, subnetName } = this.settings;
    if (!vnetName || !subnetName) throw needsNetwork(NETWORK_SETTINGS);
    instanceTypeOf(machine, AZURE_SIZES);
    const pool = machine.loadBalancerTarget;
    if (pool && !(/^\/subscriptions\/.*\/backendAddressPools\//i.test(pool) && (await this.api.get(pool)))) {
      throw finalError('InvalidRequest', `there is no backend pool ${pool}`, "give the pool's full resource ID");
    }
  }

  async find(machine: Identity): Promise<Vm | undefined> {
    const ids = this.idsOf(machine);
    const vm = await this.api.get<VirtualMachine>(ids.vm, { $expand: 'instanceView' });
    if (!vm) return undefined;
    if (vm.tags?.[MARK_TAG] !== machine.mark) throw nameTaken(machine.name);
    const { vmId: id = vm.id, instanceView } = vm.properties;
    const power = instanceView?.statuses?.find(({ code }) => code.startsWith('PowerState/'))?.code;
    if (power !== 'PowerState/running') {
      return { id, state: isBusy(vm) || power?.endsWith('ing') ? 'busy' : 'stopped', addresses: [] };
    }
    const { privateIPAddress, publicIPAddress } =
      (await this.api.get<Nic>(ids.nic))?.properties.ipConfigurations?.[0]?.properties ?? {};
    const address = publicIPAddress && (await this.api.get<ArmResource<{ ipAddress?: string }>>(ids.address));
    return {
      id,
      state: 'running',
      addresses: privateIPAddress ? [privateIPAddress] : [],
      publicAddress: address?.properties.ipAddress,
    };
  }

  /** One resource at each call, the machine last. */
  async create(machine: Machine, { userData }: Creation): Promise<Task> {
    const ids = this.idsOf(machine);
    const { publicAddress, loadBalancerTarget: pool } = machine;
    const ip = {
      subnet: { id: this.subnet },
      privateIPAllocationMethod: 'Dynamic',
      publicIPAddress: publicAddress ? { id: ids.address } : undefined,
      loadBalancerBackendAddressPools: pool ? [{ id: pool }] : undefined,
    };
    const parts = [
      ...(publicAddress
        ? [{ id: ids.address, sku: { name: 'Standard' }, properties: { publicIPAllocationMethod: 'Static' } }]
        : []),
      { id: ids.nic, properties: { ipConfigurations: [{ name: 'primary', properties: ip }] } },
      { id: ids.vm, properties: machineProperties(machine, ids.nic, userData) },
    ];
    for (const { id, ...body } of parts) {
      const existing = await this.api.get(id);
      if (!existing)
        return this.api.begin('PUT', id, { location: this.settings.location, tags: tagsOf(machine), ...body });
      if (isBusy(existing) || id === ids.vm) break;
      if (existing.properties.provisioningState === 'Failed') return this.api.begin('DELETE', id);
    }
    return undefined;
  }

  /** A machine whose creation failed stays, and Azure is asked to try again. */
  async start(machine: Machine): Promise<Task> {
    const { vm } = this.idsOf(machine);
    const hasFailed = (await this.api.get(vm))?.properties.provisioningState === 'Failed';
    return this.api.begin('POST', `${vm}/${hasFailed ? 'reapply' : 'start'}`);
  }

  isDone(task: string): Promise<boolean> {
    return this.api.isDone(task);
  }

  async remove(machine: Identity): Promise<{ gone: boolean; task?: Task }> {
    const left = await this.firstLeft(machine);
    if (!left || left.properties.provisioningState === 'Deleting') return { gone: !left };
    return { gone: false, task: await this.api.begin('DELETE', left.id) };
  }

  /** Each uses the next, so this is the order in which they can go. */
  private async firstLeft(machine: Identity): Promise<ArmResource | undefined> {
    const ids = this.idsOf(machine);
    for (const id of [ids.vm, ids.nic, ids.address]) {
      const resource = await this.api.get(id);
      if (resource?.tags?.[MARK_TAG] === machine.mark) return resource;
    }
    const disks = await this.api.list(`${this.group}/providers/Microsoft.Compute/disks`);
    return disks.find(({ name }) => name.startsWith(partPrefix(machine)));
  }

  private get group(): string {
    if (!this.settings.resourceGroup) throw needsNetwork(NETWORK_SETTINGS);
    return `${this.subscription}/resourceGroups/${this.settings.resourceGroup}`;
  }

  private get subnet(): string {
    const { vnetName, subnetName } = this.settings;
    return `${this.group}/providers/Microsoft.Network/virtualNetworks/${vnetName}/subnets/${subnetName}`;
  }

  private idsOf(machine: Identity): { vm: string; nic: string; address: string } {
    return {
      vm: `${this.group}/providers/Microsoft.Compute/virtualMachines/${machine.name}`,
      nic: `${this.group}/providers/Microsoft.Network/networkInterfaces/${partPrefix(machine)}nic`,
      address: `${this.group}/providers/Microsoft.Network/publicIPAddresses/${partPrefix(machine)}ip`,
    };
  }

  private async hasImage(image: string): Promise<boolean> {
    const location = `${this.subscription}/providers/Microsoft.Compute/locations/${this.settings.location}`;
    const [isUrn, publisher, offer, sku, version] = IMAGE_URN.exec(image) ?? [];
    if (isUrn) {
      const path = `${location}/publishers/${publisher}/artifacttypes/vmimage/offers/${offer}/skus/${sku}/versions`;
      const versions = (await this.api.get<{ name: string }[]>(path)) ?? [];
      return versions.some(({ name }) => version === 'latest' || version === name);
    }
    if (COMMUNITY_IMAGE.test(image))
      return !!(await this.api.get(location + image.replace(/\/versions\/latest$/i, '')));
    return image.startsWith('/subscriptions/') && !!(await this.api.get(image));
  }
}

export const azure: DriverFactory<'azure'> = (options) => new Azure(new ResourceManager(options), options.settings);
