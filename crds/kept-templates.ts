import * as z from 'zod';
import type { Mapping } from '../lib/data.js';
import { dnsLabel, dnsName, freeform, matching, object, optional, required } from './fields.js';

export interface VerbatimTemplate {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly spec: Mapping;
}

// The patterns keep a sync account from being made to apply anything but a template.
const template = (group: string, kind: string): z.ZodType<VerbatimTemplate> =>
  object({
    apiVersion: required(
      matching(new RegExp(`^${group}\\.cluster\\.x-k8s\\.io/v\\w+$`), `write ${group}.cluster.x-k8s.io/VERSION`),
      'Its API version.',
    ),
    kind: required(matching(/^[A-Z]\w*Template$/, `name a kind of template, such as ${kind}`), 'Its kind.'),
    name: required(dnsName, 'Its name, which the machines know it by.'),
    spec: required(freeform, 'Its spec, as it is applied. No patch is applied to it.'),
  });

const ofPool = object({
  release: optional(
    matching(/^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/, 'quote it and give one exact version with no v, as in "0.1.0"'),
    'The release of Butler that rendered them. Default: none did.',
  ),
  insteadOf: required(
    matching(/^[0-9a-f]{32}$/, 'put back the value that Butler wrote, or remove the entry'),
    "A digest of Butler's own templates for the pool. The entry holds only while the intent gives the same digest.",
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
