// The names and rights of the bootstrap controller. They are here so that whatever renders its roles can import them.
import { GROUP } from './kind.js';
import { leaseRules, type PolicyRule } from './policy-rule.js';

/** Its name in events, and that of its Lease. */
export const BOOTSTRAP_CONTROLLER = 'butler-bootstrap';

/** On all that it makes. The value is the ClusterBootstrap's name. */
export const BOOTSTRAP_LABEL = `${GROUP}/bootstrap`;

/** The Secret that holds all that cannot be made again. Its entries are a stored format. */
export const talosSecretName = (cluster: string): string => `${cluster}-talos`;
export const TALOS_SECRET_KEYS = {
  /** Marks the virtual machines as this cluster's. */
  id: 'id',
  /** What `talosctl gen secrets` made. */
  secrets: 'secrets.yaml',
  /** The one machine that may be told to start etcd, written before it is. */
  firstNode: 'firstNode',
  talosconfig: 'talosconfig',
  kubeconfig: 'kubeconfig',
} as const;

/** For a ClusterRole: draining and removing workers. */
export const BOOTSTRAP_CONTROLLER_RULES: readonly PolicyRule[] = [
  { apiGroups: [''], resources: ['nodes'], verbs: ['list', 'patch', 'delete'] },
  { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
  { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
  { apiGroups: [GROUP], resources: ['clusterbootstraps', 'machinerequests'], verbs: ['list', 'watch'] },
];

/** For a Role in butler-system, its Lease included. The names of its Secrets follow those of the machines. */
export const BOOTSTRAP_CONTROLLER_NAMESPACE_RULES: readonly PolicyRule[] = [
  { apiGroups: [GROUP], resources: ['clusterbootstraps'], verbs: ['get'] },
  { apiGroups: [GROUP], resources: ['clusterbootstraps/status'], verbs: ['patch'] },
  { apiGroups: [GROUP], resources: ['machinerequests'], verbs: ['create', 'delete'] },
  { apiGroups: [GROUP], resources: ['providerconfigs'], verbs: ['list'] },
  { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'create', 'patch', 'delete'] },
  { apiGroups: [''], resources: ['events'], verbs: ['create'] },
  ...leaseRules(BOOTSTRAP_CONTROLLER),
];
