// The rights that the status controller needs. They are here so that whatever renders its roles can import them.
import { SIGNER_RULES } from './credentials.js';
import { OPERATOR_GROUP, PROVIDER_KINDS } from './installation/components.js';
import { GROUP } from './kind.js';
import { leaseRules, readSecrets, rule, type PolicyRule } from './policy-rule.js';

/** Its name in events, and that of its Lease. */
export const STATUS_CONTROLLER = 'butler-controller';

const REPORTED = ['tenantclusters', 'tenantaddons', 'managementaddons', 'teams', 'butlerinstallations'];
const watch = (group: string, ...resources: string[]): PolicyRule => rule(group, resources, 'list', 'watch');

/** For a ClusterRole. */
export const STATUS_CONTROLLER_RULES: readonly PolicyRule[] = [
  watch(GROUP, ...REPORTED, 'butlerconfigs'),
  { apiGroups: [GROUP], resources: REPORTED.map((resource) => `${resource}/status`), verbs: ['patch'] },
  watch('cluster.x-k8s.io', 'clusters', 'machinedeployments', 'machinesets', 'machines'),
  { apiGroups: ['cluster.x-k8s.io'], resources: ['clusters'], verbs: ['get'] },
  watch('controlplane.cluster.x-k8s.io', 'stewardcontrolplanes', 'kubeadmcontrolplanes', 'taloscontrolplanes'),
  // Those of hosted control planes, which say why one does not start.
  watch('', 'pods', 'services'),
  watch('helm.toolkit.fluxcd.io', 'helmreleases'),
  watch('apiextensions.k8s.io', 'customresourcedefinitions'),
  watch(OPERATOR_GROUP, ...PROVIDER_KINDS.map((kind) => `${kind.toLowerCase()}s`)),
  watch('cert-manager.io', 'clusterissuers'),
  watch('steward.butlerlabs.dev', 'datastores'),
  watch('kustomize.toolkit.fluxcd.io', 'kustomizations'),
  { apiGroups: [''], resources: ['events'], verbs: ['create'] },
  ...SIGNER_RULES,
];

/** For a Role in butler-system, its Lease included. */
export const STATUS_CONTROLLER_NAMESPACE_RULES: readonly PolicyRule[] = [
  watch('apps', 'deployments'),
  ...leaseRules(STATUS_CONTROLLER),
];

/** Only for `--check-kubeconfigs`: for a Role beside these clusters. It makes the controller their administrator. */
export const kubeconfigCheckRule = (clusters: readonly [string, ...string[]]): PolicyRule =>
  readSecrets(...clusters.map((name) => `${name}-kubeconfig`));
