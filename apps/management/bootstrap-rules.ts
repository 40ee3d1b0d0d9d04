// Faults of a ClusterBootstrap that need nothing but its ProviderConfig.
import { FORMATS, kubernetesMinors } from '../../constructs/bootstrap/talos.js';
import { userDataBytes, userDataProblems } from '../../constructs/cluster/boot-limits.js';
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { isInCloud, type FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { address } from '../../crds/fields.js';
import { traitsOf } from '../../crds/provider-config.js';
import type { Path, Problem } from '../../lib/problem.js';
import { machineImage } from '../../crds/providers/machines.js';
import { minorOf } from '../../lib/units.js';
import { toYaml } from '../../lib/yaml.js';
import { CURRENT_RELEASE } from '../releases.js';
import { sizeProblems } from './request-rules.js';

/** `install` would refuse an older one, but only after the machines are built. */
const OLDEST_KUBERNETES = minorOf(CURRENT_RELEASE.kubernetes.management.min);
const LEAST_OF_A_CONTROL_PLANE = { cpu: 2, memoryMB: 2048 };

const at = (field: string): Path => ['spec', ...field.split('.')];
const problem = (field: string, message: string, help: string): Problem => ({ path: at(field), message, help });

function* machineProblems(spec: FullBootstrapSpec): Generator<Problem> {
  const { topology, controlPlane, workers } = spec.cluster;
  const { replicas } = controlPlane;
  if (topology === 'single-node' && replicas !== 1) {
    const message = `a single-node cluster cannot have ${replicas} control-plane machines`;
    yield problem('cluster.controlPlane.replicas', message, 'write 1, or use topology ha');
  } else if (replicas % 2 === 0) {
    const message = `etcd survives no more failures on ${replicas} machines than on ${replicas - 1}`;
    yield problem('cluster.controlPlane.replicas', message, 'use an odd number, such as 3');
  }
  if (topology === 'single-node' && workers?.replicas) {
    yield problem('cluster.workers', 'a single-node cluster has no workers', 'remove them, or use topology ha');
  }
  for (const field of ['cpu', 'memoryMB'] as const) {
    const least = LEAST_OF_A_CONTROL_PLANE[field];
    const message = `${controlPlane[field]} is too little for a Talos control plane`;
    if (controlPlane[field] < least) yield problem(`cluster.controlPlane.${field}`, message, `use ${least} or more`);
  }
  for (const group of ['controlPlane', 'workers'] as const) {
    const size = spec.cluster[group];
    if (size) yield* sizeProblems(size, spec.provider, at(`cluster.${group}`));
    if (isInCloud(spec) || !size?.instanceType) continue;
    yield problem(`cluster.${group}.instanceType`, `${spec.provider} has no instance types`, 'remove it');
  }
}

function* endpointProblems(spec: FullBootstrapSpec): Generator<Problem> {
  const { provider, cluster, network } = spec;
  const endpoint = cluster.controlPlaneEndpoint;
  const field = 'cluster.controlPlaneEndpoint';
  if (!endpoint && cluster.topology === 'ha') {
    const help = isInCloud(spec)
      ? 'create a TCP load balancer for port 6443; write its address here, and its target as spec.network.controlPlaneTarget'
      : "write a free address of the machines' network, outside its DHCP range";
    yield problem(field, 'topology ha needs spec.cluster.controlPlaneEndpoint', help);
  } else if (endpoint && /^(\*|[\d.]+$)/.test(endpoint) && !address.safeParse(endpoint).success) {
    yield problem(field, `${endpoint} is neither a host name nor an IPv4 address`, 'write one of those');
  }
  if (network.virtualIP && isInCloud(spec)) {
    yield problem('network.virtualIP', `a network of ${provider} carries no virtual IP`, 'remove it');
  } else if (network.virtualIP && !address.safeParse(endpoint).success) {
    yield problem('network.virtualIP', 'only an IP address can be announced', `write one as spec.${field}`);
  } else if (!network.virtualIP && network.vipInterface) {
    yield problem('network.vipInterface', 'no virtual IP is announced', 'remove it');
  }
  if (isInCloud(spec) && network.loadBalancerPool) {
    yield problem('network.loadBalancerPool', `a network of ${provider} carries no announced address`, 'remove it');
  }
  if (!isInCloud(spec) && network.controlPlaneTarget) {
    yield problem('network.controlPlaneTarget', `${provider} has no load balancers to join`, 'remove it');
  }
  if (!isInCloud(spec) && network.publicAddresses) {
    yield problem('network.publicAddresses', `${provider} gives out no public addresses`, 'remove it');
  }
}

function* versionProblems({ talos, cluster }: FullBootstrapSpec, provider: ProviderConfig): Generator<Problem> {
  const { version } = talos;
  const { kubernetesVersion } = cluster;
  const name = talos.image ?? machineImage(provider.spec);
  const listed = provider.spec.images?.find((image) => image.name === name);
  const where = `spec.images of ProviderConfig ${provider.metadata.name}`;
  if (!name || (listed && !listed.talosVersion)) {
    const message = name ? `${name} is not a Talos image` : 'there is no image to boot';
    yield problem('talos.image', message, `list a Talos image with its talosVersion in ${where}`);
  }
  if (!version.startsWith('v1.') || minorOf(version) < FORMATS.oldest || minorOf(version) > FORMATS.newest) {
    const help = `use one from v1.${FORMATS.oldest}.0 to v1.${FORMATS.newest}.x`;
    yield problem('talos.version', `Talos ${version} is not supported`, help);
    return;
  }
  if (listed?.talosVersion && minorOf(listed.talosVersion) < minorOf(version)) {
    const message = `${listed.name} holds Talos ${listed.talosVersion}, which cannot read the configuration of ${version}`;
    yield problem('talos.version', message, `use ${listed.talosVersion}, or list a newer image in ${where}`);
  }
  const [first, newest] = kubernetesMinors(version);
  const oldest = Math.max(first, OLDEST_KUBERNETES);
  const minor = minorOf(kubernetesVersion);
  if (!kubernetesVersion.startsWith('v1.') || minor < oldest || minor > newest) {
    const message = `Butler cannot run Kubernetes ${kubernetesVersion} on Talos ${version}`;
    const help =
      oldest > newest
        ? `use a newer Talos, since the platform needs Kubernetes 1.${oldest} or later`
        : `set spec.cluster.kubernetesVersion to one from v1.${oldest}.0 to v1.${newest}.x, or use another Talos`;
    const since = minor >= first && minor <= newest ? '0.2.0' : undefined;
    yield { ...problem('cluster.kubernetesVersion', message, help), since };
  }
}

function* workerImageProblems({ talos, cluster }: FullBootstrapSpec, provider: ProviderConfig): Generator<Problem> {
  const listed = provider.spec.images?.find(({ name }) => name === cluster.workers?.image);
  if (!listed || (listed.talosVersion && minorOf(listed.talosVersion) >= minorOf(talos.version))) return;
  const message = `${listed.name} is not an image of Talos ${talos.version} or later`;
  yield problem('cluster.workers.image', message, 'name one that is, or correct its talosVersion');
}

function* talosProblems({ talos }: FullBootstrapSpec): Generator<Problem> {
  if (talos.schematic && talos.installerImage) {
    yield problem('talos.schematic', 'the schematic has no effect beside installerImage', 'keep one of them');
  }
  for (const [index, { op, value }] of (talos.configPatches ?? []).entries()) {
    if ((op === 'remove') === (value === undefined)) continue;
    const [message, help] = op === 'remove' ? ['takes no value', 'remove the value'] : ['needs a value', 'add one'];
    yield { path: [...at('talos.configPatches'), index], message: `${op} ${message}`, help };
  }
}

function* patchSizeProblems({ provider, talos: { configPatches } }: FullBootstrapSpec): Generator<Problem> {
  const limit = traitsOf(provider).userDataLimit;
  if (!limit || !configPatches) return;
  const bytes = userDataBytes(toYaml(configPatches.map(({ value }) => value)), 'talos', 'control-plane', limit);
  yield* userDataProblems(bytes, limit, 'the control plane', at('talos.configPatches'));
}

export const bootstrapProblems = (spec: FullBootstrapSpec, provider: ProviderConfig): Problem[] => [
  ...machineProblems(spec),
  ...endpointProblems(spec),
  ...versionProblems(spec, provider),
  ...workerImageProblems(spec, provider),
  ...talosProblems(spec),
  ...patchSizeProblems(spec),
];
