// What Butler keeps of a cluster that it did not make.
import * as z from 'zod';
import { getAt } from '../lib/data.js';
import * as f from './fields.js';
import { list, object, oneOf, optional, required } from './fields.js';

export const IMPORTED_CONTROL_PLANES = ['KubeadmControlPlane', 'StewardControlPlane', 'TalosControlPlane'] as const;

/** The pattern keeps a sync account from being made to apply anything but Cluster API's kinds. */
export const clusterApiVersion = (group: string): z.ZodString =>
  f.matching(new RegExp(`^${group}\\.cluster\\.x-k8s\\.io/v\\w+$`), `write ${group}.cluster.x-k8s.io/VERSION`);

export const ownMetadata = {
  labels: optional(f.labels, 'Its labels.'),
  annotations: optional(f.annotations, 'Its annotations.'),
};

const rest = {
  ...ownMetadata,
  spec: optional(f.freeform, "Its spec, less what the cluster's own fields say. What stands here wins over those."),
};

const coreVersion = optional(
  oneOf('cluster.x-k8s.io/v1beta1', 'cluster.x-k8s.io/v1beta2'),
  'Its API version. Default: cluster.x-k8s.io/v1beta2.',
);

const ofCluster = optional(f.dnsName, "Its name. Default: the cluster's.");

export const imported = object({
  cluster: optional(object({ apiVersion: coreVersion, ...rest }), 'The Cluster.'),
  infrastructure: optional(
    object({
      apiVersion: required(clusterApiVersion('infrastructure'), 'Its API version.'),
      kind: required(f.matching(/^[A-Z]\w*Cluster$/, 'name a kind such as VSphereCluster'), 'Its kind.'),
      name: ofCluster,
      ...rest,
    }),
    "The provider's cluster object, unless a ClusterClass makes it.",
  ),
  controlPlane: optional(
    object({
      apiVersion: required(clusterApiVersion('controlplane'), 'Its API version.'),
      kind: required(oneOf(...IMPORTED_CONTROL_PLANES), 'Its kind.'),
      name: ofCluster,
      ...rest,
    }),
    'The control plane, unless a ClusterClass makes it.',
  ),
  pools: optional(
    z.record(
      f.dnsLabel,
      object({ apiVersion: coreVersion, name: optional(f.dnsName, 'Its name. Default: CLUSTER-POOL.'), ...rest }),
    ),
    "By pool: its MachineDeployment, or its entry in the Cluster's topology.",
  ),
  healthChecks: optional(
    list(object({ apiVersion: coreVersion, name: required(f.dnsName, 'Its name.'), ...rest })),
    'Its MachineHealthChecks.',
  ),
  withNamespace: optional(f.flag, 'Its team may read all of its namespace, while no other team has a cluster there.'),
  ownAutoscaler: optional(f.flag, 'It came with a cluster autoscaler, so Butler runs none for it.'),
  platformAddons: optional(f.flag, 'It gets the PlatformAddons that select it, as other clusters do. Default: false.'),
});
export type Imported = z.output<typeof imported>;

/** One object, as far as the cluster's own fields do not say it. */
export type ImportedObject = Partial<Record<'apiVersion' | 'kind' | 'name', string>> &
  z.output<z.ZodObject<typeof rest>>;

/** Whether a ClusterClass makes the cluster's objects. */
export const hasTopology = ({ imported }: { imported?: Imported }): boolean =>
  getAt(imported, ['cluster', 'spec', 'topology']) !== undefined;

/** The team that a cluster belongs to, if there is one of this name. Only an imported one can be in another namespace. */
export const ownerNameOf = (cluster: {
  metadata: { namespace?: string };
  spec: { imported?: Imported; teamRef?: { name: string } };
}): string => (cluster.spec.imported && cluster.spec.teamRef?.name) ?? cluster.metadata.namespace ?? '';

/** Whether `-n` or `--team` with this name takes it in. No name takes in all. */
export const isWithin = (cluster: Parameters<typeof ownerNameOf>[0], place: string | undefined): boolean =>
  !place || cluster.metadata.namespace === place || ownerNameOf(cluster) === place;
