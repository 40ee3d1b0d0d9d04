import * as z from 'zod';
import type { Mapping } from '../lib/data.js';
import { dnsLabel, dnsName, freeform, matching, object, optional, required } from './fields.js';
import { clusterApiVersion, ownMetadata } from './imported.js';

export interface VerbatimTemplate {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly spec: Mapping;
}

const template = (group: string, kind: string): z.ZodType<VerbatimTemplate> =>
  object({
    apiVersion: required(clusterApiVersion(group), 'Its API version.'),
    kind: required(matching(/^[A-Z]\w*Template$/, `name a kind of template, such as ${kind}`), 'Its kind.'),
    name: required(dnsName, 'Its name, which the machines know it by.'),
    ...ownMetadata,
    spec: required(freeform, 'Its spec, as it is applied. Only an imported one takes patches.'),
  });

const ofPool = object({
  release: optional(
    matching(/^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/, 'quote it and give one exact version with no v, as in "0.1.0"'),
    'The release of Butler that rendered them. Default: none did.',
  ),
  insteadOf: optional(
    matching(/^[0-9a-f]{32}$/, 'put back the value that Butler wrote, or remove the entry'),
    "A digest of Butler's own templates for the pool. The entry holds only while the intent gives the same digest. Imported templates have none, and hold until they are removed.",
  ),
  machine: optional(
    template('infrastructure', 'KubevirtMachineTemplate'),
    "The machine template. Default: Butler's own.",
  ),
  bootstrap: optional(
    template('bootstrap', 'KubeadmConfigTemplate'),
    "Workers only: the bootstrap template. Default: Butler's own.",
  ),
  config: optional(
    freeform,
    "The control plane only: its kubeadmConfigSpec, or Talos's controlPlaneConfig. Default: Butler's own.",
  ),
  infrastructure: optional(
    freeform,
    "The control plane only: the spec of the provider's cluster object, which decides the endpoint. Default: Butler's own.",
  ),
});
export type KeptTemplates = z.output<typeof ofPool>;

export const keptTemplates = z.record(dnsLabel, ofPool);
