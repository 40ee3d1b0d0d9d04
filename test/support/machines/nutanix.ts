// Prism Central's v4 APIs, after the models of Nutanix's Go clients and its articles on request ids and ETags. Names
// need not be unique, and a machine is listed only once its task is done.
import { randomUUID } from 'node:crypto';
import { Refusal, router, startFront, type Authority, type Call } from './front.js';
import { Clock, fields, nextAddress, strayFields, type Site } from './site.js';

const USER = { username: 'butler', password: 'nutanix-pässword' };
const [CLUSTER, SUBNET, IMAGE, CONTAINER] = [randomUUID(), randomUUID(), randomUUID(), randomUUID()];
const AHV = 'vmm.v4.ahv.config';

const reference = fields('$objectType extId');
const VM_SHAPE = {
  ...fields('$objectType name description numSockets numCoresPerSocket numThreadsPerCore memorySizeBytes machineType'),
  cluster: reference,
  bootConfig: fields('$objectType bootOrder bootDevice isSecureBootEnabled'),
  guestCustomization: {
    config: { ...fields('$objectType datasourceType metadata'), cloudInitScript: fields('$objectType value') },
  },
  nics: [{ ...fields('$objectType backingInfo'), networkInfo: { ...fields('nicType ipv4Config'), subnet: reference } }],
  disks: [
    {
      diskAddress: fields('busType index'),
      backingInfo: {
        ...fields('$objectType diskSizeBytes'),
        storageContainer: reference,
        dataSource: { reference: fields('$objectType imageExtId') },
      },
    },
  ],
};

function refuse(status: number, errorGroup: string, message: string): never {
  const error = [{ $objectType: 'vmm.v4.error.AppMessage', severity: 'ERROR', errorGroup, message }];
  throw new Refusal({ status, body: { data: { $objectType: 'vmm.v4.error.ErrorResponse', error } } });
}

function invalid(attributePath: string, message: string): never {
  const error = { error: 'Bad Request', statusCode: 400, validationErrorMessages: [{ attributePath, message }] };
  throw new Refusal({ status: 400, body: { data: { error } } });
}

function page({ query }: Call, all: any[]) {
  const [number, limit] = [Number(query.get('$page') ?? 0), Number(query.get('$limit') ?? 50)];
  if (limit > 100) invalid('$limit', 'must be at most 100');
  const filter = query.get('$filter');
  const name = filter && (/^name eq '((?:[^']|'')*)'$/.exec(filter)?.[1] ?? invalid('$filter', 'cannot be parsed'));
  const matching = all.filter((each) => !name || each.name === name);
  const data = matching.slice(number * limit, (number + 1) * limit);
  // An empty list is left out.
  return { body: { data: data.length > 0 ? data : undefined, metadata: { totalAvailableResults: matching.length } } };
}

export async function startNutanix(authority: Authority) {
  const clock = new Clock();
  const vms = new Map<string, any>();
  const versions = new WeakMap<object, string>();
  const tasks = new Map<string, any>();
  const requests = new Map<string, string>();
  let failure: object | undefined;

  const touch = (vm: any, change: object = {}) => versions.set(Object.assign(vm, change), randomUUID());
  const vmOf = (id: string) => vms.get(id) ?? refuse(404, 'VM_NOT_FOUND', `VM with UUID '${id}' is not found`);
  const known = (id: string, wanted: string, name: string) =>
    id === wanted ? { body: { data: { extId: id, name } } } : refuse(404, 'ENTITY_NOT_FOUND', `${id} is not found`);

  /** A request id that was seen before gets its first task again. `work` gives the error, if there is one. */
  function accept({ headers }: Call, vmID: string, work: () => object | undefined | void) {
    const request = String(headers['ntnx-request-id']);
    if (!/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(request)) invalid('NTNX-Request-Id', 'must be a UUID');
    if (!requests.has(request)) {
      const task: any = { extId: `ZXJnb24=:${randomUUID()}`, status: 'QUEUED' };
      requests.set(request, task.extId);
      tasks.set(task.extId, task);
      clock.later(() => {
        const error = work();
        const entitiesAffected = [
          { rel: 'vmm:content:image', extId: IMAGE },
          { rel: 'vmm:ahv:config:vm', extId: vmID },
        ];
        Object.assign(
          task,
          error ? { status: 'FAILED', errorMessages: [error] } : { status: 'SUCCEEDED', entitiesAffected },
        );
      });
    }
    return {
      status: 202,
      body: { data: { $objectType: 'prism.v4.config.TaskReference', extId: requests.get(request) } },
    };
  }

  /** The ETag is compared when the task runs. */
  const change = (work: (vm: any) => void) => (call: Call, _version: string, id: string) => {
    const vm = vmOf(id);
    const etag = call.headers['if-match'] ?? refuse(428, 'MISSING_ETAG_HEADER', 'If-Match is missing');
    return accept(call, id, () => {
      if (!vms.has(id)) return { errorGroup: 'VM_NOT_FOUND', message: `VM with UUID '${id}' is not found` };
      if (etag !== versions.get(vm)) return { errorGroup: 'VM_ETAG_MISMATCH', message: 'the ETag does not match' };
      work(vm);
    });
  };

  function create(call: Call, version: string) {
    const vm = { ...JSON.parse(call.text), extId: randomUUID(), powerState: 'OFF' };
    const [stray] = strayFields(JSON.parse(call.text), {
      ...VM_SHAPE,
      project: version === 'v4.0' ? undefined : reference,
    });
    if (stray) invalid(stray, 'is not allowed by the schema');
    const [root] = vm.disks;
    if (vm.disks.some(({ backingInfo }: any) => backingInfo.$objectType !== `${AHV}.VmDisk`))
      invalid('disks', 'no type');
    if (root.backingInfo.dataSource.reference.$objectType !== `${AHV}.ImageReference`) invalid('dataSource', 'no type');
    return accept(call, vm.extId, () => {
      const cause = failure;
      failure = undefined;
      if (cause) return cause;
      const places = [
        vm.cluster.extId,
        vm.nics[0].networkInfo.subnet.extId,
        root.backingInfo.dataSource.reference.imageExtId,
      ];
      if (places.join() !== [CLUSTER, SUBNET, IMAGE].join())
        return { errorGroup: 'VM_INVALID_ARGUMENT', message: 'not found' };
      touch(vms.set(vm.extId, vm).get(vm.extId));
    });
  }

  const route = router(
    {
      'GET /api/vmm/*/ahv/config/vms': (call) => page(call, [...vms.values()].reverse()),
      'POST /api/vmm/*/ahv/config/vms': create,
      'GET /api/vmm/*/ahv/config/vms/*': (_, _version, id) => ({
        body: { data: vmOf(id) },
        headers: { etag: versions.get(vmOf(id))! },
      }),
      'POST /api/vmm/*/ahv/config/vms/*/$actions/power-on': change((vm) => {
        touch(vm, { powerState: 'ON' });
        clock.later(() => (vm.nics[0].networkInfo.ipv4Info = { learnedIpAddresses: [{ value: nextAddress() }] }));
      }),
      'DELETE /api/vmm/*/ahv/config/vms/*': change((vm) => vms.delete(vm.extId)),
      'GET /api/prism/v4.0/config/tasks/*': (_, id) => ({
        body: { data: tasks.get(id) ?? refuse(404, 'TASK_NOT_FOUND', 'no such task') },
      }),
      'GET /api/vmm/v4.0/content/images': (call) => page(call, [{ extId: IMAGE, name: 'talos', type: 'DISK_IMAGE' }]),
      'GET /api/vmm/v4.0/content/images/*': (_, id) => known(id, IMAGE, 'talos'),
      'GET /api/networking/v4.0/config/subnets/*': (_, id) => known(id, SUBNET, 'machines'),
      'GET /api/clustermgmt/v4.0/config/clusters/*': (_, id) => known(id, CLUSTER, 'east'),
      'GET /api/clustermgmt/v4.0/config/storage-containers': (call) =>
        page(call, [
          { name: 'fast', containerExtId: randomUUID(), clusterExtId: randomUUID() },
          { name: 'fast', containerExtId: CONTAINER, clusterExtId: CLUSTER },
        ]),
    },
    () => ({ status: 404, body: '<html>404 Not Found</html>' }),
  );
  const basic = `Basic ${Buffer.from(`${USER.username}:${USER.password}`).toString('base64')}`;
  const front = await startFront(authority, (call) =>
    call.headers.authorization === basic ? route(call) : { status: 401, body: { message: 'Authentication failed.' } },
  );

  function addForeign(name: string) {
    const vm = { extId: randomUUID(), name, powerState: 'OFF', disks: [] };
    touch(vms.set(vm.extId, vm).get(vm.extId));
  }

  const site = {
    front,
    vms,
    container: CONTAINER,
    settings: { endpoint: front.url, caBundle: front.ca, clusterUUID: CLUSTER, subnetUUID: SUBNET },
    credentials: USER,
    image: 'talos',
    wrong: {
      credentials: { ...USER, password: 'wrong-password' },
      image: 'absent',
      network: { subnetUUID: randomUUID() },
    },
    throttled: { status: 429, body: { message: 'Rate limit exceeded' } },
    isWrite: ({ method }: Call) => method !== 'GET',
    tick: clock.tick,
    reset() {
      for (const each of [vms, tasks, requests]) each.clear();
      clock.reset();
      failure = undefined;
    },
    machines: () =>
      [...vms.values()].map((vm) => ({
        ...{ name: vm.name, isRunning: vm.powerState === 'ON', labels: vm.description },
        ...{ cpu: vm.numSockets * vm.numCoresPerSocket, memoryMB: vm.memorySizeBytes / 2 ** 20 },
        disksGB: vm.disks.map(({ backingInfo }: any) => backingInfo.diskSizeBytes / 2 ** 30),
        address: vm.nics?.[0].networkInfo.ipv4Info?.learnedIpAddresses[0].value,
      })),
    inventory: () => [...vms.keys()],
    addForeign,
    crowd: (name: string) => Array.from({ length: 120 }).forEach(() => addForeign(name)),
    failNext(cause: string) {
      failure =
        cause === 'quota'
          ? { errorGroup: 'VM_QUOTA_EXCEEDED', message: "the project's quota is exceeded" }
          : { errorGroup: 'NO_HOST_RESOURCES', message: 'No host has enough available resources' };
    },
  };
  return site satisfies Site;
}
