import { TEMPLATE_FORMS, templateSource } from '../../../crds/providers/proxmox.js';
import type { MachineDriver, Settings } from '../driver.js';
import { finalError, invalidProvider, invalidRequest, imageNotFound } from '../errors.js';
import { escaped } from './json-api.js';
import type { Guest, ProxmoxApi } from './proxmox-api.js';

const PRIVILEGES = [
  ...['Allocate', 'Audit', 'Clone', 'PowerMgmt'].map((name) => `VM.${name}`),
  ...['CPU', 'Disk', 'Memory', 'Network', 'Options'].map((name) => `VM.Config.${name}`),
  'Datastore.AllocateSpace',
];

export async function findTemplate(api: ProxmoxApi, image: string, settings: Settings<'proxmox'>): Promise<Guest> {
  const source = templateSource(image, settings);
  if (!source) throw invalidRequest(`${image} does not name a template`, TEMPLATE_FORMS);
  const isNamed = ({ vmid, tags = '' }: Guest): boolean =>
    'templateID' in source
      ? vmid === source.templateID
      : source.templateSelector.matchTags.every((tag) => tags.toLowerCase().split(';').includes(tag));
  const [template, other] = (await api.guests()).filter(
    (guest) => guest.type === 'qemu' && guest.template && isNamed(guest),
  );
  if (!template)
    throw imageNotFound(image, 'name a template that exists, and give the token VM.Audit and VM.Clone on it');
  if (other)
    throw invalidRequest(
      `templates ${template.vmid} and ${other.vmid} both have the tags ${image}`,
      'name one by its ID',
    );
  return template;
}

export async function onlineNodes(api: ProxmoxApi, { nodes }: Settings<'proxmox'>): Promise<string[]> {
  const known = await api.call<{ node: string; status: string }[]>('/nodes');
  const unknown = nodes.find((name) => !known.some(({ node }) => node === name));
  if (unknown)
    throw invalidProvider(`there is no node ${unknown}`, `in nodes, use ${known.map(({ node }) => node).join(', ')}`);
  return nodes.filter((name) => known.some(({ node, status }) => node === name && status === 'online'));
}

async function privilegesOf(api: ProxmoxApi): Promise<string[]> {
  const byPath = await api.call<Record<string, object>>('/access/permissions');
  return Object.values(byPath).flatMap((privileges) => Object.keys(privileges));
}

/** Tenants have fixed addresses, and can do without. */
export async function requireGuestAgentAccess(api: ProxmoxApi): Promise<void> {
  if ((await privilegesOf(api)).some((name) => /^VM\.(GuestAgent\.(Audit|Unrestricted)|Monitor)$/.test(name))) return;
  const remedy = 'grant it VM.GuestAgent.Audit, or VM.Monitor before Proxmox VE 9';
  throw finalError('Forbidden', "the token may not ask a machine's guest agent for its address", remedy);
}

async function checkToken(api: ProxmoxApi): Promise<string> {
  const { version } = await api.call<{ version: string }>('/version');
  const held = await privilegesOf(api);
  const missing = PRIVILEGES.filter((privilege) => !held.includes(privilege));
  if (missing.length === 0) return `Proxmox VE ${version} accepts the token`;
  throw finalError(
    'Forbidden',
    `the token lacks ${missing.join(', ')}`,
    'grant them to the token itself, and to its user',
  );
}

interface Storage {
  readonly storage: string;
  readonly content: string;
  readonly active?: number;
  readonly shared?: number;
}

const storagesOn = (api: ProxmoxApi, node: string): Promise<Storage[]> => api.call(escaped`/nodes/${node}/storage`);

/** Proxmox clones to another node only from shared storage, and only onto it. */
async function requireShared(api: ProxmoxApi, { vmid, node }: Guest, used: readonly unknown[]): Promise<void> {
  const local = (await storagesOn(api, node)).find(({ storage, shared }) => used.includes(storage) && !shared);
  if (!local) return;
  throw invalidProvider(
    `template ${vmid} cannot be cloned to another node than ${node}, since the storage ${local.storage} is not shared`,
    `use shared storage for the template and as storage, or list only ${node} in nodes`,
  );
}

export function proxmoxProbes(api: ProxmoxApi, settings: Settings<'proxmox'>): MachineDriver['probes'] {
  const { bridge = 'vmbr0', storage, bootDisk = 'scsi0' } = settings;

  async function onEveryNode(what: string, has: (node: string) => Promise<boolean>): Promise<string> {
    const nodes = await onlineNodes(api, settings);
    if (nodes.length === 0) throw finalError('Unavailable', 'none of the nodes is online', 'start one');
    for (const node of nodes) if (!(await has(node))) throw finalError('NotFound', `${node} has no ${what}`);
    return `the ${what} is on ${nodes.join(', ')}`;
  }

  async function checkImage(image: string): Promise<string> {
    const template = await findTemplate(api, image, settings);
    const drive = (await api.configOf(template))?.[bootDisk];
    if (!drive) {
      const message = `template ${template.vmid} has no disk ${bootDisk}`;
      throw invalidProvider(message, 'set bootDisk to its system disk');
    }
    if (settings.nodes.some((node) => node !== template.node))
      await requireShared(api, template, [storage, String(drive).split(':')[0]]);
    return `${image} is template ${template.vmid} on ${template.node}`;
  }

  const hasBridge = async (node: string): Promise<boolean> =>
    (await api.call<{ iface: string }[]>(escaped`/nodes/${node}/network`, { query: { type: 'any_bridge' } })).some(
      ({ iface }) => iface === bridge,
    );
  const hasStorage = async (node: string): Promise<boolean> =>
    (await storagesOn(api, node)).some(
      (each) => each.storage === storage && each.active && each.content.includes('images'),
    );

  return {
    credentials: {
      remedy: "give the token's ID (USER@REALM!NAME) as token, and its value as secret",
      run: () => checkToken(api),
    },
    image: (image) => ({ remedy: 'give the token VM.Audit on it', run: () => checkImage(image) }),
    network: {
      remedy: 'set bridge to one that every node has, and give the token SDN.Use on it',
      run: () => onEveryNode(`bridge ${bridge}`, hasBridge),
    },
    placement: {
      remedy: 'set storage to one that holds disk images, and give the token Datastore.AllocateSpace on it',
      run: () => onEveryNode(`storage ${storage}`, hasStorage),
    },
  };
}
