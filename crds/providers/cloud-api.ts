import type * as z from 'zod';
import { cidr, list, matching, optional } from '../fields.js';
import { caBundle } from './ca-bundle.js';

const ONLY = "Only for the management cluster's machines and `provider validate`";

export const talosAPISources = optional(
  list(cidr).min(1, 'list a network, or remove it'),
  "The networks that may reach Talos's API, the management cluster's among them. Default: any.",
);

export const apiUrl = (what: string, byDefault: string): z.ZodOptional<z.ZodString> =>
  optional(
    matching(/^https:\/\/[^\s@/]+\/?$/, 'write an https:// URL with no path'),
    `${ONLY}: ${what}. Default: ${byDefault}.`,
  );

/** For a private endpoint or a gateway. Cluster API's providers take no such setting. */
export const cloudApi = (byDefault: string): { endpoint: ReturnType<typeof apiUrl>; caBundle: typeof caBundle } => ({
  endpoint: apiUrl("the API's URL", byDefault),
  caBundle: caBundle.describe(`${ONLY}: a private authority that signed the API's certificate, in PEM.`),
});
