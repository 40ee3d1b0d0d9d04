import { CLUSTER_LABEL, type ObjectMeta, type StringMap } from '../manifest.js';
import { CLUSTER_NAME_LABEL } from '../upstream/cluster-api.js';
import type { Cluster } from './cluster.js';

export const LONGEST_LABEL = 63;

/** Cluster API adds two suffixes of six characters to name a machine, and a provider five more to name its disk. */
export const LONGEST_POOL_NAME = LONGEST_LABEL - 12 - 5;

/** Leaves room for a hyphen and a pool's name. It is Azure's limit too. */
export const LONGEST_CLUSTER_NAME = LONGEST_POOL_NAME - 2;

/** The name of something that a cluster has several of: a pool or an addon. */
export const partName = (cluster: Pick<Cluster, 'metadata'>, part: string): string =>
  `${cluster.metadata.name}-${part}`;

export const kubeconfigSecretName = (cluster: Pick<Cluster, 'metadata'>): string => partName(cluster, 'kubeconfig');

const GENERATED_SECRETS = [
  ...['kubeconfig', 'ca', 'etcd', 'proxy', 'sa', 'talos', 'talosconfig', 'datastore-config'],
  ...['admin', 'controller-manager', 'scheduler', 'konnectivity'].map((user) => `${user}-kubeconfig`),
  ...[
    'api-server',
    'api-server-kubelet-client',
    'datastore',
    'front-proxy-ca',
    'front-proxy-client',
    'konnectivity',
    'sa',
  ].map((holder) => `${holder}-certificate`),
];

/** Secrets that Cluster API and the control plane's provider create beside the cluster. */
export const generatedSecretNames = (cluster: Cluster): string[] =>
  GENERATED_SECRETS.map((suffix) => partName(cluster, suffix));

/** Whether a cluster of some name could have a Secret of this one: by default, or through a patch. */
export const looksGenerated = (secretName: string): boolean =>
  [...GENERATED_SECRETS, 'bootstrap-data', 'apiserver-etcd-client', 'trustd-creds'].some((suffix) =>
    secretName.endsWith(`-${suffix}`),
  );

/** Metadata of one of the cluster's objects, named after the cluster unless it is a `part` of it. */
export function metadataOf(cluster: Pick<Cluster, 'metadata'>, part?: string, labels?: StringMap): ObjectMeta {
  const { name, namespace } = cluster.metadata;
  return {
    name: part ? partName(cluster, part) : name,
    namespace,
    labels: { [CLUSTER_LABEL]: name, [CLUSTER_NAME_LABEL]: name, ...labels },
  };
}
