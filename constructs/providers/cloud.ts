// What the public clouds have in common.
import { unlessEmpty } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import { minorOf, overlaps, rangeOfCidr } from '../../lib/units.js';
import { machineGroups, type Cluster, type MachineGroup, type ProviderConfig } from '../model/cluster.js';
import { apiServerAt, routeEnv } from '../model/exposure.js';
import { contentHash } from '../hash.js';
import type { EnvVar, Toleration } from '../upstream/kubernetes.js';
import type { Release } from '../addons/release.js';

export const CLOUD_CONTROLLER = 'cloud-controller';
export const CONTROL_PLANE_ROLE = 'node-role.kubernetes.io/control-plane';
export const TALOS_API_PORT = 50000;
export const ANYWHERE = ['0.0.0.0/0'];

/** What a cloud does for its clusters. */
export const SERVICES = { hasLoadBalancers: true, hasCloudController: true, hasFailureDomains: true };

/** A cloud controller's chart, which brings its own source. */
export const controllerChart = (repository: string, name: string, version: string): Omit<Release, 'values'> => ({
  name: CLOUD_CONTROLLER,
  chart: { repository, name, version, ownSource: {} },
  releaseName: name,
  namespace: 'kube-system',
  dependsOn: [],
});

export const isHosted = ({ spec }: Cluster): boolean => spec.controlPlane.type === 'hosted';
export const runsTalos = ({ spec }: Cluster): boolean => spec.bootstrap === 'talos';

/** Talos's control-plane provider dials these machines at their own addresses, never through the load balancer. */
export const isDialledDirectly = (cluster: Cluster, group: MachineGroup): boolean =>
  runsTalos(cluster) && group.role === 'control-plane';

/** At most 51 characters that no other cluster has. It names networks and resource groups, so it can never change. */
export const uniqueName = ({ metadata: { name, namespace } }: Cluster): string =>
  `${`${name}-${namespace}`.slice(0, 40)}-${contentHash([namespace, name])}`;

export interface AllowedNamespaces {
  readonly list?: string[];
}

/** Who may use a provider's identity. Empty means every namespace, so that a new team changes nothing. */
export const allowedNamespaces = ({ spec: { scope } }: ProviderConfig): AllowedNamespaces =>
  scope?.type === 'team' && scope.teamRef ? { list: [scope.teamRef.name] } : {};

/** The entry for the newest minor that is not after the cluster's. */
export function forMinor(byMinor: Readonly<Record<number, string>> & { 30: string }, { spec }: Cluster): string {
  const minor = minorOf(spec.controlPlane.version);
  return Object.entries(byMinor).findLast(([first]) => Number(first) <= minor)?.[1] ?? byMinor[30];
}

/** Chart values that move a cloud controller off the control-plane Nodes where there are none. */
export const cloudControllerNodes = (cluster: Cluster): Record<string, string | null> =>
  isHosted(cluster) ? { [CONTROL_PLANE_ROLE]: null, 'kubernetes.io/os': 'linux' } : { [CONTROL_PLANE_ROLE]: '' };

/** Talos has no kube-proxy, so before the CNI runs the API server is reached only through Talos's local proxy. */
export const apiServerEnv = (cluster: Cluster): EnvVar[] | undefined =>
  runsTalos(cluster) ? apiServerAt({ host: 'localhost', port: 7445 }) : routeEnv(cluster);

/** How a cloud spells something, and the fix for any other spelling. */
export interface Spelling {
  readonly pattern: RegExp;
  readonly help: string;
}

export function* cloudConfigProblems({ spec }: ProviderConfig, image: Spelling): Generator<Problem> {
  for (const field of ['poolRefs', 'subnet', 'gateway', 'dnsServers', 'loadBalancer'] as const) {
    const value = spec.network?.[field];
    if (typeof value !== 'string' && !unlessEmpty(value)) continue;
    yield {
      path: ['spec', 'network', field],
      message: `network.${field} has no effect on ${spec.type}, which gives out addresses itself`,
      help: 'remove it',
    };
  }
  for (const [index, { name }] of (spec.images ?? []).entries()) {
    if (image.pattern.test(name)) continue;
    const path = ['spec', 'images', index, 'name'];
    yield { path, message: `${name} does not name an image on ${spec.type}`, help: image.help };
  }
}

/** Each setting that is given without one that it `needs`. */
export function* missingCompanions<S extends object>(
  { spec: { type } }: ProviderConfig,
  settings: S,
  needs: { readonly [K in keyof S]?: readonly (keyof S & string)[] },
): Generator<Problem> {
  const isGiven = (field: keyof S): boolean => [settings[field] ?? []].flat().length > 0;
  for (const field of Object.keys(needs) as (keyof S & string)[]) {
    const missing = isGiven(field) && needs[field]?.filter((other) => !isGiven(other)).join(' and ');
    if (!missing) continue;
    yield {
      path: ['spec', type, field],
      message: `${field} needs ${missing}`,
      help: `add ${missing}, or remove ${field} to give each cluster a network of its own`,
    };
  }
}

export interface CloudRules {
  readonly image: Spelling;
  readonly instanceType: Spelling;
  readonly failureDomain: Spelling;
  /** Where machines get their addresses, if the cluster makes its own network. */
  readonly machineNetwork?: string;
}

export function* cloudClusterProblems(cluster: Cluster, rules: CloudRules): Generator<Problem> {
  const { type, images } = cluster.provider.spec;
  for (const { group, path } of machineGroups(cluster)) {
    for (const field of ['image', 'instanceType', 'failureDomain'] as const) {
      const value = group[field];
      if (!value || rules[field].pattern.test(value)) continue;
      // A listed image is reported once, where it is listed.
      if (field === 'image' && images?.some(({ name }) => name === value)) continue;
      yield { path: [...path, field], message: `${value} is not a valid ${field} on ${type}`, help: rules[field].help };
    }
  }
  const { machineNetwork } = rules;
  for (const field of ['podCIDR', 'serviceCIDR'] as const) {
    const cidr = cluster.spec.networking[field];
    if (!machineNetwork || !overlaps(rangeOfCidr(cidr), rangeOfCidr(machineNetwork))) continue;
    yield {
      path: ['spec', 'networking', field],
      message: `${cidr} overlaps ${machineNetwork}, where machines on ${type} get their addresses`,
      help: 'choose another network, or remove it to get the default',
    };
  }
}

/** The taints that a Node may have until its cloud controller and CNI run. */
export const NEW_NODE_TAINTS = [
  CONTROL_PLANE_ROLE,
  'node.cloudprovider.kubernetes.io/uninitialized',
  'node.cluster.x-k8s.io/uninitialized',
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/network-unavailable',
  'node.cilium.io/agent-not-ready',
];

/** Not every taint: a Deployment's pod that tolerates a cordon returns to the Node that is being drained. */
export const tolerating = (poolTaintKeys: readonly string[]): Toleration[] => [
  ...NEW_NODE_TAINTS.map((key): Toleration => ({ key, operator: 'Exists', effect: 'NoSchedule' })),
  ...[...new Set(poolTaintKeys)].map((key): Toleration => ({ key, operator: 'Exists' })),
];
