// Azure Resource Manager, after the models of its Compute and Network SDKs and its page on asynchronous operations.
// A PUT is visible at once, and provisioned later. A machine whose creation fails stays.
import { randomUUID } from 'node:crypto';
import { Refusal, startFront, type Authority, type Call, type Reply } from './front.js';
import { Clock, fields, nextAddress, strayFields, type Site } from './site.js';

const [tenantID, clientID, subscriptionID] = [randomUUID(), randomUUID(), randomUUID()];
const SECRET = 'azure~client+secret';
const GROUP = `/subscriptions/${subscriptionID}/resourceGroups/platform`;
const SUBNET = `${GROUP}/providers/Microsoft.Network/virtualNetworks/platform/subnets/machines`;
const POOL = `${GROUP}/providers/Microsoft.Network/loadBalancers/api/backendAddressPools/control-plane`;
const IMAGE = `${GROUP}/providers/Microsoft.Compute/images/talos`;
const DISKS = `${GROUP}/providers/Microsoft.Compute/disks`;
const VMS = `${GROUP}/providers/Microsoft.Compute/virtualMachines`;
const MARKETPLACE = `/subscriptions/${subscriptionID}/providers/Microsoft.Compute/locations/westeurope/publishers/siderolabs/artifacttypes/vmimage/offers/talos/skus/x64/versions`;

const disk = {
  ...fields('name createOption diskSizeGB deleteOption caching'),
  managedDisk: fields('storageAccountType'),
};
const SHAPES: Record<string, object> = {
  publicIPAddresses: fields('publicIPAllocationMethod publicIPAddressVersion'),
  networkInterfaces: {
    ipConfigurations: [
      {
        name: true,
        properties: fields('subnet privateIPAllocationMethod publicIPAddress loadBalancerBackendAddressPools'),
      },
    ],
  },
  virtualMachines: {
    hardwareProfile: fields('vmSize'),
    storageProfile: {
      imageReference: fields('id publisher offer sku version communityGalleryImageId'),
      osDisk: { ...disk, osType: true },
      dataDisks: [{ ...disk, lun: true }],
    },
    osProfile: {
      ...fields('computerName adminUsername adminPassword customData allowExtensionOperations'),
      linuxConfiguration: fields('disablePasswordAuthentication provisionVMAgent ssh'),
    },
    networkProfile: { networkInterfaces: [{ id: true, properties: fields('primary deleteOption') }] },
    diagnosticsProfile: true,
  },
};

function refuse(status: number, code: string, message: string): never {
  throw new Refusal({ status, body: { error: { code, message } } });
}

export async function startAzure(authority: Authority) {
  const clock = new Clock();
  const resources = new Map<string, any>();
  const operations = new Map<string, object>();
  let failure: object | undefined;

  const ofType = (type: string) => [...resources.values()].filter(({ id }) => id.split('/').at(-2) === type);
  const found = (id: string) =>
    resources.get(id) ?? refuse(404, 'ResourceNotFound', `The Resource '${id}' was not found.`);
  const usersOf = (id: string) =>
    [...resources.values()].filter((each) => each.id !== id && JSON.stringify(each).includes(`"${id}"`));
  const disksOf = ({ properties: { storageProfile } }: any) => [
    storageProfile.osDisk,
    ...(storageProfile.dataDisks ?? []),
  ];
  const store = (id: string, resource: object) =>
    resources.set(id, { ...resource, id, name: id.split('/').at(-1) }).get(id);

  /** `work` gives the error, if there is one. */
  function operation(status: number, work: () => object | undefined | void): Reply {
    const path = `/subscriptions/${subscriptionID}/providers/Microsoft.Compute/locations/westeurope/operations/${randomUUID()}`;
    operations.set(path, { status: 'InProgress' });
    clock.later(() => {
      const error = work();
      operations.set(path, error ? { status: 'Failed', error } : { status: 'Succeeded' });
    });
    return { status, headers: { 'azure-asyncoperation': `${front.url}${path}?api-version=2024-07-01` }, body: '' };
  }

  function allocate(vm: any) {
    const error = failure;
    failure = undefined;
    vm.properties.provisioningState = error ? 'Failed' : 'Succeeded';
    vm.isRunning = !error;
    return error;
  }

  function vetMachine({ storageProfile, osProfile, networkProfile }: any) {
    const { id, publisher } = storageProfile.imageReference;
    if (id ? !resources.has(id) : publisher !== 'siderolabs') refuse(404, 'NotFound', 'The image was not found.');
    if (!osProfile.adminUsername || !(osProfile.adminPassword || osProfile.linuxConfiguration?.ssh)) {
      refuse(400, 'InvalidParameter', "Required parameter 'adminPassword' is missing (null).");
    }
    for (const nic of networkProfile.networkInterfaces) found(nic.id);
  }

  function put({ path, text, headers }: Call) {
    const type = path.split('/').at(-2)!;
    const { location, tags = {}, sku, properties, ...rest } = JSON.parse(text);
    const [stray] = [...Object.keys(rest), ...strayFields(properties, SHAPES[type])];
    if (stray !== undefined || !location) refuse(400, 'InvalidRequestContent', `Could not find member '${stray}'`);
    if (Object.keys(tags).some((key) => /[<>%&\\?/]/.test(key)))
      refuse(400, 'InvalidTagNameCharacters', 'reserved characters');
    if (resources.has(path) && headers['if-none-match'] === '*') refuse(412, 'PreconditionFailed', 'It exists.');
    const ip = properties.ipConfigurations?.[0].properties;
    for (const { id } of [
      ip?.subnet ?? [],
      ip?.publicIPAddress ?? [],
      ip?.loadBalancerBackendAddressPools ?? [],
    ].flat()) {
      if (!resources.has(id)) refuse(400, 'InvalidResourceReference', `Resource ${id} was not found.`);
    }
    if (type === 'virtualMachines') vetMachine(properties);
    const resource = store(path, { location, tags, sku, properties: { ...properties, provisioningState: 'Creating' } });
    if (type === 'virtualMachines') {
      resource.properties.vmId = randomUUID();
      for (const { name } of disksOf(resource)) store(`${DISKS}/${name}`, { managedBy: path, properties: {} });
    }
    return operation(201, () => {
      if (type === 'virtualMachines') return allocate(resource);
      Object.assign(ip ?? resource.properties, { [ip ? 'privateIPAddress' : 'ipAddress']: nextAddress() });
      resource.properties.provisioningState = 'Succeeded';
    });
  }

  function remove(path: string): Reply {
    const resource = resources.get(path);
    if (!resource) return { status: 204, body: '' };
    const isMachine = path.startsWith(VMS);
    if (resource.managedBy) refuse(409, 'OperationNotAllowed', 'The disk is attached to a VM.');
    if (!isMachine && usersOf(path).length > 0)
      refuse(400, path.includes('networkInterfaces') ? 'NicInUse' : 'PublicIPAddressCannotBeDeleted', 'It is in use.');
    resource.properties.provisioningState = 'Deleting';
    return operation(202, () => {
      if (!resources.delete(path) || !isMachine) return;
      for (const { name, deleteOption } of disksOf(resource)) {
        delete resources.get(`${DISKS}/${name}`).managedBy;
        if (deleteOption === 'Delete') resources.delete(`${DISKS}/${name}`);
      }
      for (const { id, properties } of resource.properties.networkProfile.networkInterfaces) {
        if (properties?.deleteOption === 'Delete') resources.delete(id);
      }
    });
  }

  function get({ path, query }: Call): Reply {
    if (operations.has(path)) return { body: operations.get(path) };
    if (path === MARKETPLACE) return { body: [{ name: '1.11.2' }] };
    if (path === DISKS || path === VMS) {
      const [all, from] = [ofType(path.split('/').at(-1)!).reverse(), Number(query.get('$skiptoken') ?? 0)];
      const nextLink =
        from + 50 < all.length ? `${front.url}${path}?api-version=2024-03-02&$skiptoken=${from + 50}` : undefined;
      return { body: { value: all.slice(from, from + 50), nextLink } };
    }
    const { isRunning, properties, ...resource } = found(path);
    const statuses = [{ code: 'ProvisioningState/x' }, { code: `PowerState/${isRunning ? 'running' : 'deallocated'}` }];
    const instanceView = query.get('$expand') === 'instanceView' ? { statuses } : undefined;
    return { body: { ...resource, properties: { ...properties, osProfile: undefined, instanceView } } };
  }

  function token({ text }: Call): Reply {
    const form = Object.fromEntries(new URLSearchParams(text));
    const given = [form.grant_type, form.client_id, form.client_secret, form.scope];
    if (given.join() === ['client_credentials', clientID, SECRET, 'https://management.azure.com/.default'].join()) {
      return { body: { token_type: 'Bearer', expires_in: 3599, access_token: 'azure-token' } };
    }
    const error_description = 'AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 1';
    return { status: 401, body: { error: 'invalid_client', error_description } };
  }

  const front = await startFront(authority, (call) => {
    const { method, path, headers, query } = call;
    if (path === `/${tenantID}/oauth2/v2.0/token`) return token(call);
    if (headers.authorization !== 'Bearer azure-token')
      refuse(401, 'InvalidAuthenticationToken', 'The token is invalid.');
    if (!query.has('api-version')) refuse(400, 'MissingApiVersionParameter', 'The api-version is required.');
    if (!path.startsWith(`/subscriptions/${subscriptionID}`))
      refuse(404, 'SubscriptionNotFound', 'No such subscription.');
    if (method === 'GET') return get(call);
    if (method === 'PUT') return put(call);
    if (method === 'DELETE') return remove(path);
    const vm = found(path.replace(/\/(start|reapply)$/, ''));
    vm.properties.provisioningState = 'Updating';
    return operation(202, () => allocate(vm));
  });

  const FIXTURES = [`/subscriptions/${subscriptionID}`, GROUP, SUBNET, POOL, IMAGE];
  const site = {
    front,
    resources,
    settings: {
      ...{ endpoint: front.url, loginEndpoint: front.url, caBundle: front.ca, tenantID, clientID, subscriptionID },
      ...{ location: 'westeurope', resourceGroup: 'platform', vnetName: 'platform', subnetName: 'machines' },
    },
    credentials: { clientSecret: SECRET },
    image: IMAGE,
    instanceType: 'Standard_D4ls_v5',
    loadBalancer: { name: POOL, members: () => usersOf(POOL).length },
    wrong: {
      credentials: { clientSecret: 'wrong-azure-secret' },
      image: `${IMAGE}-2`,
      network: { subnetName: 'absent' },
    },
    throttled: {
      status: 429,
      headers: { 'retry-after': '0' },
      body: { error: { code: 'RetryableError', message: 'busy' } },
    },
    isWrite: ({ method, path }: Call) => method !== 'GET' && !path.endsWith('/token'),
    tick: clock.tick,
    reset() {
      resources.clear();
      clock.reset();
      failure = undefined;
      for (const id of FIXTURES) store(id, { location: 'westeurope', properties: {} });
    },
    machines: () =>
      ofType('virtualMachines').map((vm) => {
        const { hardwareProfile, networkProfile, osProfile } = vm.properties;
        const ip = resources.get(networkProfile?.networkInterfaces[0].id)?.properties.ipConfigurations[0].properties;
        return {
          ...{
            name: vm.name,
            isRunning: !!vm.isRunning,
            instanceType: hardwareProfile?.vmSize,
            labels: JSON.stringify(vm.tags),
          },
          disksGB: ip ? disksOf(vm).map(({ diskSizeGB }) => diskSizeGB) : [],
          address: ip?.privateIPAddress,
          publicAddress: resources.get(ip?.publicIPAddress?.id)?.properties.ipAddress,
          userData: osProfile?.customData && Buffer.from(osProfile.customData, 'base64').toString(),
        };
      }),
    inventory: () => [...resources.keys()].filter((id) => !FIXTURES.includes(id)),
    addForeign: (name: string) => store(`${VMS}/${name}`, { properties: { provisioningState: 'Succeeded' } }),
    // Its disks are set to outlive it, so they have to be looked for.
    crowd(name: string) {
      for (const each of disksOf(found(`${VMS}/${name}`))) each.deleteOption = 'Detach';
      for (let count = 0; count < 60; count++) store(`${DISKS}/${name}-data-${count}`, { properties: {} });
    },
    failNext(cause: string) {
      if (cause === 'capacity') failure = { code: 'AllocationFailed', message: 'We do not have sufficient capacity.' };
      else {
        front.fault = (call, pass) => {
          if (call.method !== 'PUT' || !call.path.startsWith(VMS)) return pass();
          front.fault = undefined;
          const message = 'Operation could not be completed as it results in exceeding approved Cores quota.';
          return { status: 409, body: { error: { code: 'OperationNotAllowed', message } } };
        };
      }
    },
  };
  return site satisfies Site;
}
