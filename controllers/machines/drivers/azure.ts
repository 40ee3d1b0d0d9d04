// Azure's virtual machines. The client names each resource, so creating twice makes nothing twice.
import { AZURE_SIZES, COMMUNITY_IMAGE, IMAGE_URN } from '../../../crds/providers/azure.js';
import { MARK_TAG, type DriverOptions, type Identity, type MachineDriver } from '../driver.js';
import { invalidRequest, nameTaken } from '../errors.js';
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

export function azure(options: DriverOptions<'azure'>): MachineDriver {
  const { subscriptionID, resourceGroup, vnetName, subnetName, location } = options.settings;
  const api = new ResourceManager(options);
  const subscription = `/subscriptions/${subscriptionID}`;
  const scope = resourceGroup ? `resource group ${resourceGroup}` : `subscription ${subscriptionID}`;
  const subnet = (): string =>
    `${group()}/providers/Microsoft.Network/virtualNetworks/${vnetName}/subnets/${subnetName}`;

  /** Each uses the next, so this is the order in which they can go. */
  async function firstLeft(machine: Identity): Promise<ArmResource | undefined> {
    const ids = idsOf(machine);
    for (const id of [ids.vm, ids.nic, ids.address]) {
      const resource = await api.get(id);
      if (resource?.tags?.[MARK_TAG] === machine.mark) return resource;
    }
    const disks = await api.list(`${group()}/providers/Microsoft.Compute/disks`);
    return disks.find(({ name }) => name.startsWith(partPrefix(machine)));
  }

  function group(): string {
    if (!resourceGroup) throw needsNetwork(NETWORK_SETTINGS);
    return `${subscription}/resourceGroups/${resourceGroup}`;
  }

  function idsOf(machine: Identity): { vm: string; nic: string; address: string } {
    return {
      vm: `${group()}/providers/Microsoft.Compute/virtualMachines/${machine.name}`,
      nic: `${group()}/providers/Microsoft.Network/networkInterfaces/${partPrefix(machine)}nic`,
      address: `${group()}/providers/Microsoft.Network/publicIPAddresses/${partPrefix(machine)}ip`,
    };
  }

  async function hasImage(image: string): Promise<boolean> {
    const compute = `${subscription}/providers/Microsoft.Compute/locations/${location}`;
    const [isUrn, publisher, offer, sku, version] = IMAGE_URN.exec(image) ?? [];
    if (isUrn) {
      const path = `${compute}/publishers/${publisher}/artifacttypes/vmimage/offers/${offer}/skus/${sku}/versions`;
      const versions = (await api.get<{ name: string }[]>(path)) ?? [];
      return versions.some(({ name }) => version === 'latest' || version === name);
    }
    if (COMMUNITY_IMAGE.test(image)) return !!(await api.get(compute + image.replace(/\/versions\/latest$/i, '')));
    return image.startsWith('/subscriptions/') && !!(await api.get(image));
  }

  return {
    lagSeconds: 60,
    site: `${api.origin}${subscription}/resourceGroups/${resourceGroup}`,
    probes: {
      credentials: existenceProbe(
        scope,
        () => api.get(resourceGroup ? group() : subscription),
        `check tenantID, clientID and clientSecret, and make the service principal a Contributor of the ${scope}`,
      ),
      image: (image) =>
        existenceProbe(
          `image ${image}`,
          () => hasImage(image),
          `name an image that the service principal can use in ${location}`,
        ),
      network: vnetName
        ? existenceProbe(`subnet ${vnetName}/${subnetName}`, () => api.get(subnet()), `check ${NETWORK_SETTINGS}`)
        : OWN_NETWORKS,
    },
    isDone: (task) => api.isDone(task),

    async vet(machine) {
      if (!vnetName || !subnetName) throw needsNetwork(NETWORK_SETTINGS);
      instanceTypeOf(machine, AZURE_SIZES);
      const pool = machine.loadBalancerTarget;
      if (pool && !(/^\/subscriptions\/.*\/backendAddressPools\//i.test(pool) && (await api.get(pool)))) {
        throw invalidRequest(`there is no backend pool ${pool}`, "give the pool's full resource ID");
      }
    },

    async find(machine) {
      const ids = idsOf(machine);
      const vm = await api.get<VirtualMachine>(ids.vm, { $expand: 'instanceView' });
      if (!vm) return undefined;
      if (vm.tags?.[MARK_TAG] !== machine.mark) throw nameTaken(machine.name);
      const { vmId: id = vm.id, instanceView } = vm.properties;
      const power = instanceView?.statuses?.find(({ code }) => code.startsWith('PowerState/'))?.code;
      if (power !== 'PowerState/running') {
        return { id, state: isBusy(vm) || power?.endsWith('ing') ? 'busy' : 'stopped', addresses: [] };
      }
      const { privateIPAddress, publicIPAddress } =
        (await api.get<Nic>(ids.nic))?.properties.ipConfigurations?.[0]?.properties ?? {};
      const address = publicIPAddress && (await api.get<ArmResource<{ ipAddress?: string }>>(ids.address));
      return {
        id,
        state: 'running',
        addresses: privateIPAddress ? [privateIPAddress] : [],
        publicAddress: address?.properties.ipAddress,
      };
    },

    /** One resource at each call, the machine last. */
    async create(machine, { userData }) {
      const ids = idsOf(machine);
      const { publicAddress, loadBalancerTarget: pool } = machine;
      const ip = {
        subnet: { id: subnet() },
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
        const existing = await api.get(id);
        if (!existing) return api.begin('PUT', id, { location, tags: tagsOf(machine), ...body });
        if (isBusy(existing) || id === ids.vm) break;
        if (existing.properties.provisioningState === 'Failed') return api.begin('DELETE', id);
      }
      return undefined;
    },

    /** A machine whose creation failed stays, and Azure is asked to try again. */
    async start(machine) {
      const { vm } = idsOf(machine);
      const hasFailed = (await api.get(vm))?.properties.provisioningState === 'Failed';
      return api.begin('POST', `${vm}/${hasFailed ? 'reapply' : 'start'}`);
    },

    async remove(machine) {
      const left = await firstLeft(machine);
      if (!left || left.properties.provisioningState === 'Deleting') return { gone: !left };
      return { gone: false, task: await api.begin('DELETE', left.id) };
    },
  };
}
