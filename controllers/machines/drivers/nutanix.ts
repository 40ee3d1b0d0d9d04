// AHV, through Prism Central's v4 APIs.
import { UUID } from '../../../crds/providers/nutanix.js';
import type { DriverFactory, Identity, Machine, MachineDriver, Probe, Settings, Step, Task, Vm } from '../driver.js';
import { finalError, imageNotFound, nameTaken, replayed, taskFailure, unlessMissing } from '../errors.js';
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

class Nutanix implements MachineDriver {
  /** A machine is listed only once its task is done. */
  readonly lagSeconds = 120;

  constructor(
    private readonly api: PrismApi,
    private readonly settings: Settings<'nutanix'>,
    readonly site: string,
  ) {}

  probes(images: readonly string[]): Probe[] {
    const { api } = this;
    const { subnetUUID, clusterUUID } = this.settings;
    return [
      {
        subject: 'credentials',
        remedy: 'give the username and password of a user who can manage virtual machines',
        run: () => api.read(VMS, { query: { $limit: 1 } }).then(() => `${api.origin} accepts the user`),
      },
      ...images.map<Probe>((name) => ({
        subject: 'image',
        remedy: 'let the user view images',
        run: async () => `${name} is image ${await this.imageID(name)}`,
      })),
      existenceProbe(
        'network',
        `subnet ${subnetUUID}`,
        () => api.get(`/api/networking/v4.0/config/subnets/${subnetUUID}`),
        'set subnetUUID to a subnet that the user can view',
      ),
      existenceProbe(
        'placement',
        `cluster ${clusterUUID}`,
        () => api.get(`/api/clustermgmt/v4.0/config/clusters/${clusterUUID}`),
        'set clusterUUID to a Prism Element cluster that the user can view',
      ),
    ];
  }

  async vet(machine: Machine): Promise<void> {
    const { project } = this.settings;
    if (project && !UUID.test(project)) {
      throw finalError(
        'InvalidProvider',
        `the v4 API cannot look up the project ${project} by name`,
        'set project to its UUID',
      );
    }
    for (const { storageClass } of machine.extraDisks) await this.containerID(storageClass);
  }

  async find(machine: Identity): Promise<Vm | undefined> {
    const { ours, isNameTaken } = await this.locate(machine);
    if (!ours && isNameTaken) throw nameTaken(machine.name);
    if (!ours) return undefined;
    const { nicNetworkInfo, networkInfo } = ours.nics?.[0] ?? {};
    const { ipv4Config, ipv4Info } = nicNetworkInfo ?? networkInfo ?? {};
    const addresses = [ipv4Config?.ipAddress ?? [], ipv4Info?.learnedIpAddresses ?? []]
      .flat()
      .map(({ value }) => value);
    const state = ours.powerState === 'ON' ? 'running' : ours.powerState === 'OFF' ? 'stopped' : 'busy';
    return { id: ours.extId, state, addresses };
  }

  async create(machine: Machine, { key }: Step): Promise<Task> {
    const { clusterUUID, subnetUUID, project, bootType } = this.settings;
    const json = {
      name: machine.name,
      description: descriptionOf(machine, machine.mark),
      cluster: { extId: clusterUUID },
      project: project && { extId: project },
      numSockets: machine.cpu,
      numCoresPerSocket: 1,
      memorySizeBytes: machine.memoryMB * 2 ** 20,
      bootConfig: bootType === 'uefi' ? { $objectType: `${AHV}.UefiBoot` } : undefined,
      disks: await this.disksOf(machine),
      guestCustomization: { config: configDriveOf(machine) },
      nics: [{ networkInfo: { nicType: 'NORMAL_NIC', subnet: { extId: subnetUUID } } }],
    };
    // Projects came with v4.1.
    return CREATING + (await this.api.begin('POST', project ? VMS.replace('v4.0', 'v4.1') : VMS, key, { json }));
  }

  start(_machine: Machine, { id }: Vm, step: Step): Promise<Task> {
    return this.change('POST', id, '/$actions/power-on', step);
  }

  async isDone(handle: string): Promise<boolean> {
    const task = await unlessMissing(
      this.api.get<PrismTask>(escaped`/api/prism/v4.0/config/tasks/${handle.replace(CREATING, '')}`),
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
    if (made && !(await unlessMissing(this.api.get(pathOf(made.extId))))) throw replayed();
    return true;
  }

  async remove(machine: Identity, step: Step): Promise<{ gone: boolean; task?: Task }> {
    const { ours } = await this.locate(machine);
    return { gone: !ours, task: ours && (await unlessMissing(this.change('DELETE', ours.extId, '', step))) };
  }

  private async locate({ name, mark, knownID }: Identity): Promise<{ ours?: AhvVm; isNameTaken?: boolean }> {
    const isOurs = ({ description }: AhvVm): boolean => describesMark(description, mark);
    const known = knownID && (await unlessMissing(this.api.get<AhvVm>(pathOf(knownID))));
    if (known && isOurs(known)) return { ours: known };
    const namesakes = await this.api.named<AhvVm>(VMS, name);
    return { ours: namesakes.find(isOurs), isNameTaken: namesakes.length > 0 };
  }

  /** Each version of each machine gets a request id of its own. */
  private async change(method: 'POST' | 'DELETE', id: string, action: string, { key }: Step): Promise<Task> {
    const etag = (await this.api.send(pathOf(id))).header('etag');
    return this.api.begin(method, pathOf(id) + action, uuidOf(key, id, etag ?? ''), { etag });
  }

  private async disksOf({ diskGB, image, extraDisks }: Machine): Promise<object[]> {
    const reference = { $objectType: `${AHV}.ImageReference`, imageExtId: await this.imageID(image) };
    const backings: object[] = [{ diskSizeBytes: diskGB * 2 ** 30, dataSource: { reference } }];
    for (const { sizeGB, storageClass } of extraDisks) {
      const extId = await this.containerID(storageClass);
      backings.push({ diskSizeBytes: sizeGB * 2 ** 30, storageContainer: extId && { extId } });
    }
    return backings.map((backing, index) => ({
      diskAddress: { busType: 'SCSI', index },
      backingInfo: { $objectType: `${AHV}.VmDisk`, ...backing },
    }));
  }

  private async imageID(name: string): Promise<string> {
    const [image, other] = UUID.test(name)
      ? [await unlessMissing(this.api.get<{ extId: string }>(`${IMAGES}/${name}`))]
      : await this.api.named<{ extId: string }>(IMAGES, name);
    if (!image) throw imageNotFound(name, 'upload it to Prism Central, or give the name or UUID of one that is there');
    if (other) throw finalError('InvalidRequest', `several images are named ${name}`, 'give the UUID of one');
    return image.extId;
  }

  private async containerID(name: string | undefined): Promise<string | undefined> {
    if (!name || UUID.test(name)) return name;
    const path = '/api/clustermgmt/v4.0/config/storage-containers';
    const containers = await this.api.named<{ containerExtId: string; clusterExtId: string }>(path, name);
    const container = containers.find(({ clusterExtId }) => clusterExtId === this.settings.clusterUUID.toLowerCase());
    if (container) return container.containerExtId;
    throw finalError(
      'InvalidRequest',
      `the cluster has no storage container ${name}`,
      "correct the disk's storageClass",
    );
  }
}

export const nutanix: DriverFactory<'nutanix'> = (options) => {
  const api = new PrismApi(options);
  return new Nutanix(api, options.settings, seenAs(api.origin, options.credentials.username));
};
