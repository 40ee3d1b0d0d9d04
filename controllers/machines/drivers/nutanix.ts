// AHV, through Prism Central's v4 APIs.
import { UUID } from '../../../crds/providers/nutanix.js';
import type { DriverOptions, Identity, Machine, MachineDriver, Step, Task } from '../driver.js';
import { imageNotFound, invalidProvider, invalidRequest, nameTaken, replayed } from '../errors.js';
import { taskFailure, unlessMissing } from '../errors.js';
import { uuidOf } from '../machine.js';
import { describesMark, descriptionOf, existenceProbe, NO_CONFIGURATION, seenAs } from './common.js';
import { escaped } from './json-api.js';
import { PrismApi, wordsOf, type AppMessage } from './nutanix-api.js';

interface NetworkInfo {
  readonly ipv4Config?: { ipAddress?: { value: string } };
  readonly ipv4Info?: { learnedIpAddresses?: { value: string }[] };
}

interface AhvVm {
  readonly extId: string;
  readonly description?: string;
  readonly powerState?: string;
  readonly nics?: readonly { nicNetworkInfo?: NetworkInfo; networkInfo?: NetworkInfo }[];
}

interface PrismTask {
  readonly status: string;
  readonly errorMessages?: readonly AppMessage[];
  readonly legacyErrorMessage?: string;
  readonly entitiesAffected?: readonly { extId: string; rel?: string }[];
}

const VMS = '/api/vmm/v4.0/ahv/config/vms';
const IMAGES = '/api/vmm/v4.0/content/images';
const AHV = 'vmm.v4.ahv.config';
const CREATING = 'create ';
const PASSING = /etag|VM_NOT_FOUND|resources|busy|time.?out|unavailable|power.state/i;

const pathOf = (extId: string): string => VMS + escaped`/${extId}`;

const configDriveOf = ({ name, mark }: Machine): object => ({
  $objectType: `${AHV}.CloudInit`,
  datasourceType: 'CONFIG_DRIVE_V2',
  metadata: btoa(JSON.stringify({ hostname: name, uuid: uuidOf(mark) })),
  cloudInitScript: { $objectType: `${AHV}.Userdata`, value: btoa(NO_CONFIGURATION) },
});

export function nutanix(options: DriverOptions<'nutanix'>): MachineDriver {
  const { clusterUUID, subnetUUID, project, bootType } = options.settings;
  const api = new PrismApi(options);

  async function locate({ name, mark, knownID }: Identity): Promise<{ ours?: AhvVm; isNameTaken?: boolean }> {
    const isOurs = ({ description }: AhvVm): boolean => describesMark(description, mark);
    const known = knownID && (await unlessMissing(api.get<AhvVm>(pathOf(knownID))));
    if (known && isOurs(known)) return { ours: known };
    const namesakes = await api.named<AhvVm>(VMS, name);
    return { ours: namesakes.find(isOurs), isNameTaken: namesakes.length > 0 };
  }

  /** Each version of each machine gets a request id of its own. */
  async function change(method: 'POST' | 'DELETE', id: string, action: string, { key }: Step): Promise<Task> {
    const etag = (await api.send(pathOf(id))).header('etag');
    return api.begin(pathOf(id) + action, uuidOf(key, id, etag ?? ''), { method, etag });
  }

  async function disksOf({ diskGB, image, extraDisks }: Machine): Promise<object[]> {
    const reference = { $objectType: `${AHV}.ImageReference`, imageExtId: await imageID(image) };
    const backings: object[] = [{ diskSizeBytes: diskGB * 2 ** 30, dataSource: { reference } }];
    for (const { sizeGB, storageClass } of extraDisks) {
      const extId = await containerID(storageClass);
      backings.push({ diskSizeBytes: sizeGB * 2 ** 30, storageContainer: extId && { extId } });
    }
    return backings.map((backing, index) => ({
      diskAddress: { busType: 'SCSI', index },
      backingInfo: { $objectType: `${AHV}.VmDisk`, ...backing },
    }));
  }

  async function imageID(name: string): Promise<string> {
    const [image, other] = UUID.test(name)
      ? [await unlessMissing(api.get<{ extId: string }>(`${IMAGES}/${name}`))]
      : await api.named<{ extId: string }>(IMAGES, name);
    if (!image) throw imageNotFound(name, 'upload it to Prism Central, or give the name or UUID of one that is there');
    if (other) throw invalidRequest(`several images are named ${name}`, 'give the UUID of one');
    return image.extId;
  }

  async function containerID(name: string | undefined): Promise<string | undefined> {
    if (!name || UUID.test(name)) return name;
    const path = '/api/clustermgmt/v4.0/config/storage-containers';
    const containers = await api.named<{ containerExtId: string; clusterExtId: string }>(path, name);
    const container = containers.find(({ clusterExtId }) => clusterExtId === clusterUUID.toLowerCase());
    if (container) return container.containerExtId;
    throw invalidRequest(`the cluster has no storage container ${name}`, "correct the disk's storageClass");
  }

  return {
    // A machine is listed only once its task is done.
    lagSeconds: 120,
    site: seenAs(api.origin, options.credentials.username),
    probes: {
      credentials: {
        remedy: 'give the username and password of a user who can manage virtual machines',
        run: () => api.read(VMS, { query: { $limit: 1 } }).then(() => `${api.origin} accepts the user`),
      },
      image: (name) => ({
        remedy: 'let the user view images',
        run: async () => `${name} is image ${await imageID(name)}`,
      }),
      network: existenceProbe(
        `subnet ${subnetUUID}`,
        () => api.get(`/api/networking/v4.0/config/subnets/${subnetUUID}`),
        'set subnetUUID to a subnet that the user can view',
      ),
      placement: existenceProbe(
        `cluster ${clusterUUID}`,
        () => api.get(`/api/clustermgmt/v4.0/config/clusters/${clusterUUID}`),
        'set clusterUUID to a Prism Element cluster that the user can view',
      ),
    },
    start: (_machine, { id }, step) => change('POST', id, '/$actions/power-on', step),

    async vet(machine) {
      if (project && !UUID.test(project)) {
        throw invalidProvider(`the v4 API cannot look up the project ${project} by name`, 'set project to its UUID');
      }
      for (const { storageClass } of machine.extraDisks) await containerID(storageClass);
    },

    async find(machine) {
      const { ours, isNameTaken } = await locate(machine);
      if (!ours && isNameTaken) throw nameTaken(machine.name);
      if (!ours) return undefined;
      const { nicNetworkInfo, networkInfo } = ours.nics?.[0] ?? {};
      const { ipv4Config, ipv4Info } = nicNetworkInfo ?? networkInfo ?? {};
      const addresses = [ipv4Config?.ipAddress ?? [], ipv4Info?.learnedIpAddresses ?? []]
        .flat()
        .map(({ value }) => value);
      const state = ours.powerState === 'ON' ? 'running' : ours.powerState === 'OFF' ? 'stopped' : 'busy';
      return { id: ours.extId, state, addresses };
    },

    async create(machine, { key }) {
      const json = {
        name: machine.name,
        description: descriptionOf(machine, machine.mark),
        cluster: { extId: clusterUUID },
        project: project && { extId: project },
        numSockets: machine.cpu,
        numCoresPerSocket: 1,
        memorySizeBytes: machine.memoryMB * 2 ** 20,
        bootConfig: bootType === 'uefi' ? { $objectType: `${AHV}.UefiBoot` } : undefined,
        disks: await disksOf(machine),
        guestCustomization: { config: configDriveOf(machine) },
        nics: [{ networkInfo: { nicType: 'NORMAL_NIC', subnet: { extId: subnetUUID } } }],
      };
      // Projects came with v4.1.
      return CREATING + (await api.begin(project ? VMS.replace('v4.0', 'v4.1') : VMS, key, { method: 'POST', json }));
    },

    async isDone(handle) {
      const task = await unlessMissing(
        api.get<PrismTask>(escaped`/api/prism/v4.0/config/tasks/${handle.replace(CREATING, '')}`),
      );
      if (!task) return true;
      const { status, errorMessages = [], legacyErrorMessage, entitiesAffected } = task;
      if (status === 'FAILED' || status === 'CANCELED') {
        const words = wordsOf(errorMessages) || (legacyErrorMessage ?? `the task is ${status}`);
        const isPassing =
          status === 'CANCELED' || PASSING.test([words, ...errorMessages.map(({ errorGroup }) => errorGroup)].join());
        throw taskFailure(`Prism Central: ${words}`, { isFinal: !isPassing });
      }
      if (status !== 'SUCCEEDED') return false;
      const made = handle.startsWith(CREATING) && entitiesAffected?.find(({ rel }) => rel?.endsWith(':vm'));
      if (made && !(await unlessMissing(api.get(pathOf(made.extId))))) throw replayed();
      return true;
    },

    async remove(machine, step) {
      const { ours } = await locate(machine);
      return { gone: !ours, task: ours && (await unlessMissing(change('DELETE', ours.extId, '', step))) };
    },
  };
}
