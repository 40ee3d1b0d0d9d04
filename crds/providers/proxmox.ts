import type { z } from 'zod';
import {
  flag,
  httpUrl,
  integer,
  list,
  matching,
  object,
  objectRef,
  optional,
  required,
  section,
  text,
} from '../fields.js';
import { caBundle } from './ca-bundle.js';
import { defineProvider } from './provider.js';

const vmid = integer(100, 999_999_999);

const settings = object({
  credentialsRef: required(objectRef, "A Secret with an API token's ID as `token` and its value as `secret`."),
  endpoint: required(httpUrl, "The API's URL, such as https://pve.example.com:8006."),
  insecure: optional(flag, 'Skips the check of its certificate.'),
  caBundle,
  nodes: required(list(text).min(1, 'name at least one node'), 'The nodes for virtual machines.'),
  storage: required(text, 'The storage for their disks.'),
  templateID: optional(vmid, 'A stock Linux template for any Kubernetes version.'),
  templateNode: optional(
    text,
    'The node that holds the templates named by ID. Tenant clusters need it if `nodes` has several.',
  ),
  bootDisk: optional(
    matching(/^(scsi|virtio|sata)[0-9]+$/, 'name a disk of the template, such as scsi0 or virtio0'),
    "The templates' disk that is grown to a pool's size. Default: scsi0.",
  ),
  bridge: optional(text, 'The bridge or VNet that machines join. Default: vmbr0.'),
  vlan: optional(integer(1, 4094), 'Their VLAN tag. Default: none.'),
  pool: optional(text, 'The resource pool that they are put in. Default: none.'),
  vmidRange: section('The IDs that they may take. Default: any that is free.', {
    start: required(vmid, 'The first ID.'),
    end: required(vmid, 'The last ID.'),
  }),
  memoryPercent: optional(
    integer(1, 1000),
    "How much of a node's memory its virtual machines may be given in all. Default: 100.",
  ),
});

export const proxmox = defineProvider(settings, {
  isCloud: false,
  credentialKeys: ['token', 'secret'],
  siteSettings: ['bootDisk'],
  rootDevice: (own) => (own?.bootDisk?.startsWith('virtio') ? '/dev/vda' : '/dev/sda'),
  stockImage: (own) => own?.templateID?.toString(),
  impliedSite: () => ({ bootDisk: 'scsi0' }),
});

export type TemplateSource =
  | { readonly sourceNode: string; readonly templateID: number }
  | { readonly templateSelector: { matchTags: string[]; matchPolicy: 'uniqueSubset' } };

const BY_ID = /^(?:([A-Za-z0-9][-A-Za-z0-9]*)\/)?([1-9]\d{2,8})$/;
const TAG = /^[a-z0-9_][-a-z0-9_+.]*$/i;

export const TEMPLATE_FORMS =
  'write an ID such as "9000", a node and an ID such as pve1/9000, or tags such as rocky,v1.34.3';

/** Reads an image's name, in one of the `TEMPLATE_FORMS`. */
export function templateSource(image: string, own: z.output<typeof settings>): TemplateSource | undefined {
  const [, node = own.templateNode ?? own.nodes[0], id] = BY_ID.exec(image) ?? [];
  if (node && id) return { sourceNode: node, templateID: Number(id) };
  const tags = image.toLowerCase().split(',');
  if (/^\d+$/.test(image) || !tags.every((tag) => TAG.test(tag))) return undefined;
  return { templateSelector: { matchTags: [...new Set(tags)].sort(), matchPolicy: 'uniqueSubset' } };
}
