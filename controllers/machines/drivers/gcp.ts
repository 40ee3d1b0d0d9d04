// Compute Engine. A name is unique in its zone, and a machine's zone follows from its name.
import { GCP_SIZES, needsHyperdisk, GCP_USER_DATA } from '../../../crds/providers/gcp.js';
import { MARK_TAG, type DriverOptions, type Identity, type Machine, type MachineDriver } from '../driver.js';
import { invalidProvider, invalidRequest, nameTaken, unlessMissing } from '../errors.js';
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

/** The API refuses even to look another name up, and takes digits alone for the id of some machine. */
const isValidName = (name: string): boolean => /^[a-z]/.test(name);

const asLabel = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^-\w]/g, '_')
    .slice(0, 63);

const labelsOf = ({ labels, mark }: Machine): Record<string, string> => ({
  ...Object.fromEntries(
    Object.entries(labels).map(([key, value]) => [asLabel(key.replace(/^(?=\d)/, 'x')), asLabel(value)]),
  ),
  [MARK_TAG]: mark,
});

export function gcp(options: DriverOptions<'gcp'>): MachineDriver {
  const { projectID, region, zone: onlyZone, network, subnetwork, tags, imageProject = projectID } = options.settings;
  const api = new ComputeApi(options);
  const project = `projects/${projectID}`;
  const networkPaths = {
    network: network && `${project}/global/networks/${network}`,
    subnetwork: subnetwork && `${project}/regions/${region}/subnetworks/${subnetwork}`,
  };
  const networkPath = networkPaths.subnetwork ?? networkPaths.network;
  const imagePath = (image: string): string =>
    image.includes('projects/') ? relative(image) : `projects/${imageProject}/global/images/${image}`;
  let knownRegion: { readonly zones: string[] } | undefined;

  /** By name in each zone, since a list may lag. */
  async function locate({ name, mark }: Identity): Promise<{ ours?: Instance; isNameTaken: boolean }> {
    if (!isValidName(name)) return { isNameTaken: false };
    const namesakes = await Promise.all((await zones()).map((zone) => api.get<Instance>(`${zone}/instances/${name}`)));
    return { ours: namesakes.find((each) => each?.labels?.[MARK_TAG] === mark), isNameTaken: namesakes.some(Boolean) };
  }

  async function firstDisk({ mark }: Identity): Promise<Zonal | undefined> {
    const query = { filter: `labels.${MARK_TAG}="${mark}"` };
    const lists = await Promise.all((await zones()).map((zone) => api.list<Zonal>(`${zone}/disks`, { query })));
    return lists.flat().find(({ labels }) => labels?.[MARK_TAG] === mark);
  }

  async function zones(): Promise<string[]> {
    knownRegion ??= await api.get(`${project}/regions/${region}`);
    if (knownRegion) return knownRegion.zones.map(relative).sort();
    throw invalidProvider(`there is no region ${region} in project ${projectID}`, 'check projectID and region');
  }

  async function zoneOf(machine: Machine): Promise<string> {
    const allowed = (await zones()).filter((path) => !onlyZone || path.endsWith(`/${onlyZone}`));
    const chosen = spread(allowed, machine);
    if (chosen) return chosen;
    throw invalidProvider(`${onlyZone} is not a zone of ${region}`, 'correct zone');
  }

  return {
    lagSeconds: 60,
    site: `${api.origin}/${project}/regions/${region}`,
    probes: {
      credentials: {
        remedy: `give a current key of a service account with Compute Admin on ${projectID}`,
        run: async () => `${projectID} accepts the key, and has ${(await zones()).length} zones in ${region}`,
      },
      image: (name) =>
        existenceProbe(
          `image ${imagePath(name)}`,
          () => api.get(imagePath(name)),
          'check its name and imageProject, and let the service account use it',
        ),
      network: networkPath
        ? existenceProbe(`network ${networkPath}`, () => api.get(networkPath), 'check network, subnetwork and region')
        : OWN_NETWORKS,
    },
    isDone: (task) => api.isDone(task),
    start: (_machine, { id }) => api.begin(`${id}/start`, { method: 'POST' }),

    async vet(machine) {
      if (!network) throw needsNetwork('network');
      if (!isValidName(machine.name))
        throw invalidRequest(`Compute Engine takes no machine named ${machine.name}`, 'start the name with a letter');
      instanceTypeOf(machine, GCP_SIZES);
      const group =
        machine.loadBalancerTarget && `${await zoneOf(machine)}/instanceGroups/${machine.loadBalancerTarget}`;
      if (group && !(await api.get(group))) {
        throw invalidRequest(
          `there is no ${group}`,
          'create an unmanaged instance group of that name in each zone, or set zone',
        );
      }
    },

    async find(machine) {
      const { ours, isNameTaken } = await locate(machine);
      if (!ours && isNameTaken) throw nameTaken(machine.name);
      if (!ours) return undefined;
      const { networkIP, accessConfigs } = ours.networkInterfaces?.[0] ?? {};
      return {
        id: relative(ours.selfLink),
        state: ours.status === 'RUNNING' ? 'running' : ours.status === 'TERMINATED' ? 'stopped' : 'busy',
        addresses: networkIP ? [networkIP] : [],
        publicAddress: accessConfigs?.[0]?.natIP,
      };
    },

    async create(machine, { key, userData }) {
      if (userData && Buffer.byteLength(userData) > GCP_USER_DATA.bytes) {
        throw invalidRequest("the user data is over Compute Engine's 256 KiB", 'shorten the patches');
      }
      const zone = await zoneOf(machine);
      const [type, labels] = [instanceTypeOf(machine, GCP_SIZES), labelsOf(machine)];
      const disk = (
        sizeGB: number,
        diskType = needsHyperdisk(type) ? 'hyperdisk-balanced' : 'pd-balanced',
        sourceImage?: string,
      ): object => ({
        boot: !!sourceImage,
        autoDelete: true,
        initializeParams: {
          diskSizeGb: String(sizeGB),
          diskType: `${zone}/diskTypes/${diskType}`,
          sourceImage,
          labels,
        },
      });
      const accessConfigs = machine.publicAddress ? [{ name: 'External NAT', type: 'ONE_TO_ONE_NAT' }] : undefined;
      const json = {
        name: machine.name,
        machineType: `${zone}/machineTypes/${type}`,
        labels,
        tags: { items: tags },
        disks: [
          disk(machine.diskGB, undefined, imagePath(machine.image)),
          ...machine.extraDisks.map(({ sizeGB, storageClass }) => disk(sizeGB, storageClass)),
        ],
        networkInterfaces: [{ ...networkPaths, accessConfigs }],
        metadata: { items: userData ? [{ key: 'user-data', value: userData }] : [] },
      };
      return api.begin(`${zone}/instances`, { method: 'POST', query: { requestId: key }, json });
    },

    async join({ id }, target) {
      const group = id.replace(/instances\/[^/]+$/, () => `instanceGroups/${target}`);
      const members = await api.list<{ instance: string }>(`${group}/listInstances`, { method: 'POST', json: {} });
      if (members.some(({ instance }) => relative(instance) === id)) return true;
      return api.begin(`${group}/addInstances`, { method: 'POST', json: { instances: [{ instance: id }] } });
    },

    async remove(machine) {
      const left = (await locate(machine)).ours ?? (await firstDisk(machine));
      if (!left || /^(STOPPING|DELETING)$/.test(left.status)) return { gone: !left };
      return { gone: false, task: await unlessMissing(api.begin(left.selfLink, { method: 'DELETE' })) };
    },
  };
}
