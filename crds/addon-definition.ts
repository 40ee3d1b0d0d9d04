import type * as z from 'zod';
import * as f from './fields.js';
import { list, object, optional, required, requiredSection, section, sections, text } from './fields.js';
import { defineKind } from './kind.js';

export const releaseName = f.dnsLabel.max(53, 'use at most 53 characters, as Helm does');

const upgradeRules = object({
  downgrades: optional(f.flag, 'Whether it may go back to any earlier version. Default: true.'),
  skipMinors: optional(f.flag, 'Whether it may skip a minor version, up or down. Default: true.'),
});
export type UpgradeRules = z.output<typeof upgradeRules>;

const spec = object({
  displayName: optional(text, 'Its name for people.'),
  description: optional(text, 'What it is for.'),
  category: optional(
    f.oneOf(
      ...(['cni', 'loadbalancer', 'storage', 'certmanager', 'ingress', 'networking', 'observability'] as const),
      ...(['backup', 'gitops', 'security', 'dns', 'database', 'messaging', 'service-mesh', 'other'] as const),
    ),
    'Where the catalog lists it.',
  ),
  platform: optional(f.flag, 'Marks an addon that the platform installs and that a team cannot disable.'),
  chart: requiredSection('Its Helm chart.', {
    repository: required(f.chartRepository, 'The Helm repository or OCI registry path.'),
    name: required(text, "The chart's name there."),
    defaultVersion: required(f.chartVersion, 'The version installed unless another is named.'),
    availableVersions: optional(list(f.chartVersion), 'The only other versions that may be named. Default: any.'),
    kubernetesRanges: sections('Makes it an error to put the chart on a cluster that it would refuse.', {
      version: required(f.chartVersion, 'A chart version. It stands for every patch release of its minor version.'),
      range: required(text, 'The Kubernetes versions that it installs on, such as ">=1.33".'),
    }),
    upgrades: optional(
      upgradeRules,
      'The changes of version that the gate lets through. Default: as for another entry with this chart, else any.',
    ),
  }),
  defaults: section('How it is installed.', {
    namespace: optional(f.dnsLabel, "The namespace to install into. Default: the addon's name."),
    releaseName: optional(releaseName, "The Helm release's name. Default: the addon's name."),
    createNamespace: optional(f.flag, 'Creates the namespace if it is missing. Default: true.'),
    privileged: optional(f.flag, 'Its pods need the privileged Pod Security level, which Talos does not give unasked.'),
    timeout: optional(f.duration, 'How long an install or upgrade may take. Default: 10m.'),
    values: optional(f.freeform, "Helm values, over the chart's own."),
    requiredValues: optional(list(text), 'Dotted paths of values that have no working default.'),
  }),
  dependsOn: optional(list(f.dnsLabel), 'Addons that must be installed first.'),
});
export type AddonDefinitionSpec = z.output<typeof spec>;

/** Addon definitions by name. */
export type Catalog = Readonly<Record<string, AddonDefinitionSpec>>;

export const addonDefinition = defineKind({
  description: 'An entry of the addon catalog. One with a built-in name replaces that entry.',
  plural: 'addondefinitions',
  shortNames: ['ad'],
  scope: 'Global',
  columns: { Category: '.spec.category', Version: '.spec.chart.defaultVersion', Platform: '.spec.platform' },
  spec,
});
