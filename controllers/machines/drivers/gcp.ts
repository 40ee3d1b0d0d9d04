// Compute Engine. A name is unique in its zone, and a machine's zone follows from its name.
import { GCP_SIZES, needsHyperdisk } from '../../../crds/providers/gcp.js';
import { MARK_TAG, type Creation, type DriverFactory, type Identity, type Machine } from '../driver.js';
import type { MachineDriver, Probe, Settings, Task, Vm } from '../driver.js';
import { finalError, nameTaken, unlessMissing } from '../errors.js';
import { existenceProbe, instanceTypeOf, needsNetwork, OWN_NETWORKS, spread } from './common.js';
import { ComputeApi, relative } from './gcp-api.js';

interface Zonal {
  readonly selfLink: string;
  readonly status: string;
  readonly labels?: Readonly<Record<string, string>>;
}

interface Instance extends Zonal {
  readonly networkInterfaces?: readonly { networkIP?: string; accessConfigs?: { natIP?: string }[] }[];
}

const LARGEST_USER_DATA = 256 * 1024;

const asLabel = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^-\w]/g, '_')
    .slice(0, 63);

const labelsOf = ({ labels, mark }: Machine): Record<string, string> => ({
  ...Object.fromEntries(Object.entries(labels).map(([key, value]) => [asLabel(key), asLabel(value)])),
  [MARK_TAG]: mark,
});

class Gcp implements MachineDriver {
  readonly lagSeconds = 60;
  readonly site: string;
  private readonly project: string;
  private region?: { readonly zones: string[] };

  constructor(
    private readonly api: ComputeApi,
    private readonly settings: Settings<'gcp'>,
  ) {
    this.project = `projects/${settings.projectID}`;
    this.site = `${api.origin}/${this.project}/regions/${settings.region}`;
  }

  probes(images: readonly string[]): Probe[] {
    const { projectID, region } = this.settings;
    const { network, subnetwork } = this.networkPaths;
    const path = subnetwork ?? network;
    return [
      {
        subject: 'credentials',
        remedy: `give a current key of a service account with Compute Admin on ${projectID}`,
        run: async () => `${projectID} accepts the key, and has ${(await this.zones()).length} zones in ${region}`,
      },
      ...images
        .map((name) => this.imagePath(name))
        .map((image) =>
          existenceProbe(
            'image',
            `image ${image}`,
            () => this.api.get(image),
            'check its name and imageProject, and let the service account use it',
          ),
        ),
      path
        ? existenceProbe('network', `network ${path}`, () => this.api.get(path), 'check network, subnetwork and region')
        : OWN_NETWORKS,
    ];
  }

  async vet(machine: Machine): Promise<void> {
    if (!this.settings.network) throw needsNetwork('network');
    instanceTypeOf(machine, GCP_SIZES);
    const group =
      machine.loadBalancerTarget && `${await this.zoneOf(machine)}/instanceGroups/${machine.loadBalancerTarget}`;
    if (group && !(await this.api.get(group))) {
      throw finalError(
        'InvalidRequest',
        `there is no ${group}`,
        'create an unmanaged instance group of that name in each zone, or set zone',
      );
    }
  }

  async find(machine: Identity): Promise<Vm | undefined> {
    const { ours, isNameTaken } = await this.locate(machine);
    if (!ours && isNameTaken) throw nameTaken(machine.name);
    if (!ours) return undefined;
    const { networkIP, accessConfigs } = ours.networkInterfaces?.[0] ?? {};
    return {
      id: relative(ours.selfLink),
      state: ours.status === 'RUNNING' ? 'running' : ours.status === 'TERMINATED' ? 'stopped' : 'busy',
      addresses: networkIP ? [networkIP] : [],
      publicAddress: accessConfigs?.[0]?.natIP,
    };
  }

  async create(machine: Machine, { key, userData }: Creation): Promise<Task> {
    if (userData && Buffer.byteLength(userData) > LARGEST_USER_DATA) {
      throw finalError('InvalidRequest', "the user data is over Compute Engine's 256 KiB", 'shorten the patches');
    }
    const zone = await this.zoneOf(machine);
    const [type, labels] = [instanceTypeOf(machine, GCP_SIZES), labelsOf(machine)];
    const disk = (
      sizeGB: number,
      diskType = needsHyperdisk(type) ? 'hyperdisk-balanced' : 'pd-balanced',
      sourceImage?: string,
    ): object => ({
      boot: !!sourceImage,
      autoDelete: true,
      initializeParams: { diskSizeGb: String(sizeGB), diskType: `${zone}/diskTypes/${diskType}`, sourceImage, labels },
    });
    const accessConfigs = machine.publicAddress ? [{ name: 'External NAT', type: 'ONE_TO_ONE_NAT' }] : undefined;
    const json = {
      name: machine.name,
      machineType: `${zone}/machineTypes/${type}`,
      labels,
      tags: { items: this.settings.tags },
      disks: [
        disk(machine.diskGB, undefined, this.imagePath(machine.image)),
        ...machine.extraDisks.map(({ sizeGB, storageClass }) => disk(sizeGB, storageClass)),
      ],
      networkInterfaces: [{ ...this.networkPaths, accessConfigs }],
      metadata: { items: userData ? [{ key: 'user-data', value: userData }] : [] },
    };
    return this.api.begin(`${zone}/instances`, { method: 'POST', query: { requestId: key }, json });
  }

  start(_machine: Machine, { id }: Vm): Promise<Task> {
    return this.api.begin(`${id}/start`, { method: 'POST' });
  }

  async join({ id }: Vm, target: string): Promise<boolean> {
    const group = id.replace(/instances\/[^/]+$/, () => `instanceGroups/${target}`);
    const members = await this.api.list<{ instance: string }>(`${group}/listInstances`, { method: 'POST', json: {} });
    if (members.some(({ instance }) => relative(instance) === id)) return true;
    await this.api.begin(`${group}/addInstances`, { method: 'POST', json: { instances: [{ instance: id }] } });
    return false;
  }

  isDone(task: string): Promise<boolean> {
    return this.api.isDone(task);
  }

  async remove(machine: Identity): Promise<{ gone: boolean; task?: Task }> {
    const left = (await this.locate(machine)).ours ?? (await this.firstDisk(machine));
    if (!left || /^(STOPPING|DELETING)$/.test(left.status)) return { gone: !left };
    return { gone: false, task: await unlessMissing(this.api.begin(left.selfLink, { method: 'DELETE' })) };
  }

  /** By name in each zone, since a list may lag. */
  private async locate({ name, mark }: Identity): Promise<{ ours?: Instance; isNameTaken: boolean }> {
    const namesakes = await Promise.all(
      (await this.zones()).map((zone) => this.api.get<Instance>(`${zone}/instances/${name}`)),
    );
    return { ours: namesakes.find((each) => each?.labels?.[MARK_TAG] === mark), isNameTaken: namesakes.some(Boolean) };
  }

  private async firstDisk({ mark }: Identity): Promise<Zonal | undefined> {
    const query = { filter: `labels.${MARK_TAG}="${mark}"` };
    const lists = await Promise.all(
      (await this.zones()).map((zone) => this.api.list<Zonal>(`${zone}/disks`, { query })),
    );
    return lists.flat().find(({ labels }) => labels?.[MARK_TAG] === mark);
  }

  private async zones(): Promise<string[]> {
    const { projectID, region } = this.settings;
    this.region ??= await this.api.get(`${this.project}/regions/${region}`);
    if (this.region) return this.region.zones.map(relative).sort();
    throw finalError(
      'InvalidProvider',
      `there is no region ${region} in project ${projectID}`,
      'check projectID and region',
    );
  }

  private async zoneOf(machine: Machine): Promise<string> {
    const { zone, region } = this.settings;
    const chosen = spread(
      (await this.zones()).filter((path) => !zone || path.endsWith(`/${zone}`)),
      machine,
    );
    if (chosen) return chosen;
    throw finalError('InvalidProvider', `${zone} is not a zone of ${region}`, 'correct zone');
  }

  private get networkPaths(): { network?: string; subnetwork?: string } {
    const { network, subnetwork, region } = this.settings;
    return {
      network: network && `${this.project}/global/networks/${network}`,
      subnetwork: subnetwork && `${this.project}/regions/${region}/subnetworks/${subnetwork}`,
    };
  }

  private imagePath(image: string): string {
    const { projectID, imageProject = projectID } = this.settings;
    return image.includes('projects/') ? relative(image) : `projects/${imageProject}/global/images/${image}`;
  }
}

export const gcp: DriverFactory<'gcp'> = (options) => new Gcp(new ComputeApi(options), options.settings);
