import type { Settings } from '../provider-config.js';

export type TemplateSource =
  | { readonly sourceNode: string; readonly templateID: number }
  | { readonly templateSelector: { matchTags: string[]; matchPolicy: 'uniqueSubset' } };

const BY_ID = /^(?:([A-Za-z0-9][-A-Za-z0-9]*)\/)?([1-9]\d{2,8})$/;
const TAG = /^[a-z0-9_][-a-z0-9_+.]*$/i;

export const TEMPLATE_FORMS =
  'write an ID such as "9000", a node and an ID such as pve1/9000, or tags such as rocky,v1.34.3';

/** Reads an image's name, in one of the `TEMPLATE_FORMS`. */
export function templateSource(image: string, settings: Settings<'proxmox'>): TemplateSource | undefined {
  const [, node = settings.templateNode ?? settings.nodes[0], id] = BY_ID.exec(image) ?? [];
  if (node && id) return { sourceNode: node, templateID: Number(id) };
  const tags = image.toLowerCase().split(',');
  if (/^\d+$/.test(image) || !tags.every((tag) => TAG.test(tag))) return undefined;
  return { templateSelector: { matchTags: [...new Set(tags)].sort(), matchPolicy: 'uniqueSubset' } };
}
