// The three ways to ask for an addon: in one cluster, in many, and in the management cluster.
import type * as z from 'zod';
import { releaseName } from './addon-definition.js';
import * as f from './fields.js';
import { list, object, oneOf, optional, required, section, sections, text } from './fields.js';
import { defineKind, statusWith, type StateOf } from './kind.js';

const addon = required(f.dnsLabel, 'Its name in the catalog.');

const release = {
  version: optional(f.chartVersion, "The chart's version. Default: the catalog's."),
  values: optional(f.freeform, "Helm values, merged over the catalog's: lists replace, and null removes a default."),
};

export const valuesSource = object({
  kind: optional(oneOf('Secret'), 'Always Secret.'),
  name: required(f.dnsName, "A Secret in the addon's namespace."),
  valuesKey: optional(
    f.matching(/^[-._a-zA-Z0-9]+$/, 'name an entry of the Secret'),
    'Its entry. Default: values.yaml.',
  ),
  targetPath: optional(text, 'The one value to set, such as auth.password. Default: the entry is a values file.'),
});
export type ValuesSource = z.output<typeof valuesSource>;
export const valuesFrom = optional(list(valuesSource), 'Secret values, merged over `values`.');

const state = {
  phase: optional(
    oneOf('Pending', 'Installing', 'Installed', 'Upgrading', 'Uninstalling', 'Failed'),
    'Where it is in its life.',
  ),
  installedVersion: optional(text, 'The chart version that is installed.'),
  message: optional(text, 'What Helm last said.'),
};
export type AddonState = StateOf<typeof state>;
const status = statusWith(state);

const columns = {
  Addon: '.spec.addon',
  Version: '.spec.version',
  Installed: '.status.installedVersion',
  Phase: '.status.phase',
};

export const tenantAddon = defineKind({
  description: 'An addon in one tenant cluster.',
  plural: 'tenantaddons',
  shortNames: ['ta'],
  scope: 'Team',
  columns: { Cluster: '.spec.clusterRef.name', ...columns },
  spec: object({
    clusterRef: required(f.nameRef, 'The cluster, in the same namespace.'),
    addon: addon.optional(),
    helm: section("A chart of the team's own, instead of `addon`.", {
      repository: required(f.chartRepository, 'The Helm repository or OCI registry path.'),
      chart: required(text, "The chart's name there."),
      releaseName: optional(releaseName, "The Helm release's name. Default: the chart's."),
      namespace: optional(f.dnsLabel, "The namespace to install into. Default: the release's name."),
      storageNamespace: optional(f.dnsLabel, "Where Helm keeps the release's records. Default: its namespace."),
      createNamespace: optional(f.flag, 'Creates the namespace if it is missing. Default: true.'),
      secretRef: optional(f.nameRef, "A Secret in the addon's namespace with the repository's credentials."),
    }),
    ...release,
    valuesFrom,
    dependsOn: optional(list(f.nameRef), 'Addons of the same cluster to install first, by addon or TenantAddon name.'),
  }),
  status,
});

export const labelSelector = object({
  matchLabels: optional(f.labels, 'Labels that a cluster must have.'),
  matchExpressions: sections('Tests that its labels must pass.', {
    key: required(f.labelKey, 'The label.'),
    operator: required(oneOf('In', 'NotIn', 'Exists', 'DoesNotExist'), 'The test.'),
    values: optional(list(f.labelValue), 'For In and NotIn.'),
  }),
});
export type LabelSelector = z.output<typeof labelSelector>;

export const platformAddon = defineKind({
  description: 'An addon in every tenant cluster that matches a label selector.',
  plural: 'platformaddons',
  shortNames: ['pa'],
  scope: 'Global',
  columns: { Addon: '.spec.addon', Version: '.spec.version' },
  spec: object({
    addon,
    clusterSelector: optional(labelSelector, 'The TenantClusters that get it. Default: all.'),
    ...release,
    valuesFrom: optional(
      list(valuesSource.extend({ name: required(f.dnsName, 'A Secret of the platform, in butler-system.') })),
      'Secret values, merged over `values`. Teams can then set no values of this addon.',
    ),
  }),
});

export const managementAddon = defineKind({
  description: 'An addon in the management cluster.',
  plural: 'managementaddons',
  shortNames: ['ma'],
  scope: 'Global',
  columns,
  spec: object({ addon, ...release, valuesFrom, paused: optional(f.flag, 'Suspends its installs and upgrades.') }),
  status,
});
