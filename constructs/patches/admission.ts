// What only a webhook or a controller would otherwise refuse, after the merge. Butler's own objects break none of
// these rules, so they are for patched ones.
import { differences, getAt, isMapping } from '../../lib/data.js';
import { overlaps, rangeOfCidr } from '../../lib/units.js';
import type { Manifest } from '../manifest.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN } from '../upstream/cluster-api.js';
import { kubeadmViolations, talosViolations } from './admission-bootstrap.js';
import { Fields, within, type Rule, type Subject, type Violation } from './admission-rule.js';
import type { Cluster } from '../model/cluster.js';

const LEAVE = 'leave it to Butler';
const VERSION = 'set controlPlane.version';
const ADDRESS = 'set controlPlane.address or controlPlane.exposure';

/** Fields that tie objects together or are checked in the intent, each with what to do instead. */
const unchanged = (helpByPath: Record<string, string>): Rule =>
  function* ({ patched, original }) {
    for (const [path, help] of Object.entries(helpByPath)) {
      if (differences(original.get(path), patched.get(path)).length === 0) continue;
      yield { message: `${path} cannot be patched`, help };
    }
  };

const absent =
  (path: string, reason: string, help: string): Rule =>
  ({ patched }) =>
    patched.has(path) ? [{ message: `${path} ${reason}`, help }] : [];

const metadataRule = (path: string): Rule =>
  function* ({ patched, original }) {
    for (const field of ['labels', 'annotations'].map((each) => `${path}.${each}`)) {
      const entries = patched.get(field) ?? {};
      if (!isMapping(entries) || Object.values(entries).some((value) => typeof value !== 'string')) {
        yield { message: `${field} must map names to text`, help: 'put numbers, true and false in quotes' };
      }
    }
    // Selectors and Butler's commands find objects by them.
    for (const [key, value] of Object.entries(original.get(`${path}.labels`) ?? {})) {
      if (getAt(patched.get(`${path}.labels`), [key]) === value) continue;
      yield { message: `the label ${key} in ${path} cannot be patched`, help: 'add labels of your own beside it' };
    }
  };

const amounts = (...paths: string[]): Rule =>
  function* ({ patched }) {
    for (const path of paths.filter((each) => patched.has(each))) {
      const amount = patched.get(path);
      if (typeof amount === 'string' ? /^\d+%$/.test(amount) : Number.isInteger(amount) && Number(amount) >= 0)
        continue;
      yield { message: `${path} is ${JSON.stringify(amount)}`, help: 'write a number, or a percentage such as 25%' };
    }
  };

const rollingUpdate = (path: string): Rule =>
  function* ({ patched }) {
    if ((patched.get(path) ?? 'RollingUpdate') === 'RollingUpdate') return;
    const message = `${path} must be RollingUpdate: a change removes the old template from Git, so under OnDelete the old machines could not be made again`;
    yield { message, help: 'pace a rollout with maxSurge and maxUnavailable' };
  };

const TAINTS_GATE = 'needs the feature gate MachineTaintPropagation, which is off';

function* machineNaming({ patched }: Subject): Generator<Violation> {
  const template = patched.get('spec.machineNaming.template');
  if (typeof template !== 'string' || template.includes('{{ .random }}')) return;
  yield { message: 'spec.machineNaming.template gives every machine one name', help: 'include {{ .random }}' };
}

function* poolScaling({ patched }: Subject): Generator<Violation> {
  const bounds = [AUTOSCALER_MIN, AUTOSCALER_MAX].map((key) => getAt(patched.get('metadata.annotations'), [key]));
  const [min, max] = bounds.map((bound) => (typeof bound === 'string' && /^\d+$/.test(bound) ? Number(bound) : NaN));
  const help = "set the pool's replicas or autoscaling";
  if (bounds.every((bound) => bound === undefined)) {
    if (!patched.has('spec.replicas')) yield { message: 'without replicas or bounds, the pool shrinks to 1', help };
  } else if (patched.has('spec.replicas')) {
    yield { message: 'spec.replicas would undo whatever the autoscaler does', help };
  } else if (!(Number(min) <= Number(max))) {
    yield { message: "the autoscaler's bounds are not two numbers in order", help };
  }
  const pace = patched.under('spec.rollout.strategy.rollingUpdate');
  const isNone = (amount: unknown): boolean => amount === 0 || amount === '0%';
  if (isNone(pace.get('maxSurge')) && isNone(pace.get('maxUnavailable') ?? 0)) {
    yield { message: 'with maxSurge and maxUnavailable both 0, no machine could be replaced', help: 'raise one' };
  }
}

const etcdMembers = (strategy: string): Rule =>
  function* ({ patched }) {
    const replicas = patched.get('spec.replicas');
    const isStacked = !patched.has('spec.kubeadmConfigSpec.clusterConfiguration.etcd.external');
    if (!Number.isInteger(replicas) || Number(replicas) < 1 || (isStacked && Number(replicas) % 2 === 0)) {
      yield { message: 'spec.replicas must be an odd number above 0', help: 'set controlPlane.replicas' };
    }
    const maxSurge = patched.get(`${strategy}.rollingUpdate.maxSurge`) ?? 1;
    if (maxSurge !== 1 && (maxSurge !== 0 || Number(replicas) < 3)) {
      const message = `maxSurge cannot be ${JSON.stringify(maxSurge)} for this control plane`;
      yield { message, help: 'use 1, or 0 with at least 3 replicas' };
    }
  };

function* kubeadmControlPlane({ patched }: Subject): Generator<Violation> {
  const config = patched.under('spec.kubeadmConfigSpec');
  const settings = config.under('clusterConfiguration');
  if (settings.has('etcd.local') && settings.has('etcd.external')) {
    yield { message: 'etcd is both local and external', help: 'remove one' };
  }
  const days = settings.get('certificateValidityPeriodDays');
  const renewal = Number(patched.get('spec.rollout.before.certificatesExpiryDays') ?? 0);
  const ofCa = Number(settings.get('caCertificateValidityPeriodDays') ?? 3650);
  if (typeof days === 'number' && (days <= renewal || days > ofCa)) {
    const help = `they are renewed ${renewal} days before they expire, and their CA lasts ${ofCa}`;
    yield { message: `certificates cannot last ${days} days`, help: `use ${renewal + 1} to ${ofCa}: ${help}` };
  }
  const timeout = 'timeouts.controlPlaneComponentHealthCheckSeconds';
  if (config.get(`initConfiguration.${timeout}`) !== config.get(`joinConfiguration.${timeout}`)) {
    yield { message: `${timeout} differs between initConfiguration and joinConfiguration`, help: 'set it in both' };
  }
}

function* startupTimeout({ patched }: Subject): Generator<Violation> {
  const seconds = patched.get('spec.checks.nodeStartupTimeoutSeconds') ?? 0;
  if (seconds === 0 || (typeof seconds === 'number' && seconds >= 30)) return;
  const message = `nodeStartupTimeoutSeconds cannot be ${JSON.stringify(seconds)}`;
  yield { message, help: 'use at least 30, or 0 to wait for ever' };
}

function* hostedNetwork({ patched, cluster }: Subject): Generator<Violation> {
  const { serviceCIDR } = cluster.spec.networking;
  const isService = (address: unknown): boolean =>
    typeof address === 'string' && overlaps({ start: address, end: address }, rangeOfCidr(serviceCIDR));
  const addresses = patched.list(
    `spec.${patched.has('spec.addons.coreDNS') ? 'addons.coreDNS' : 'network'}.dnsServiceIPs`,
  );
  if (addresses.length === 0 || !addresses.every(isService)) {
    const help = 'give them in addons.coreDNS, or in network where CoreDNS is off';
    yield { message: `dnsServiceIPs must be addresses in ${serviceCIDR}`, help };
  }
  if (patched.has('spec.network.ingress') && patched.has('spec.network.gateway')) {
    yield { message: 'the API server has both an ingress and a gateway', help: 'set controlPlane.exposure' };
  }
  if (patched.list('spec.network.certSANs').some((name) => /^[^:]*:\d+$/.test(String(name)))) {
    yield { message: 'a name in certSANs has a port', help: 'give the host alone' };
  }
}

const keepsIdentity: Rule = ({ patched, original }) =>
  original.has('spec.identityRef') && !patched.has('spec.identityRef')
    ? [{ message: 'spec.identityRef cannot be removed', help: 'name another identity' }]
    : [];

const RULES: Partial<Record<string, Rule[]>> = {
  Cluster: [
    unchanged({
      'spec.clusterNetwork.pods': 'set networking.podCIDR',
      'spec.clusterNetwork.services': 'set networking.serviceCIDR',
      'spec.controlPlaneEndpoint': ADDRESS,
      'spec.controlPlaneRef': LEAVE,
      'spec.infrastructureRef': LEAVE,
    }),
    (subject) =>
      unchanged(
        subject.original.has('spec.topology')
          ? { 'spec.topology.version': VERSION, 'spec.topology.workers': 'edit machinePools and imported.pools' }
          : { 'spec.topology': LEAVE },
      )(subject),
  ],
  MachineDeployment: [
    unchanged({
      'spec.clusterName': LEAVE,
      'spec.selector': LEAVE,
      'spec.template.spec.clusterName': LEAVE,
      'spec.template.spec.bootstrap': 'patch the bootstrap template itself',
      'spec.template.spec.infrastructureRef': 'patch the machine template itself',
      'spec.template.spec.version': VERSION,
    }),
    metadataRule('spec.template.metadata'),
    absent('spec.template.spec.taints', TAINTS_GATE, "set the pool's taints"),
    absent('spec.template.spec.providerID', 'would be the same for every machine', 'remove it'),
    rollingUpdate('spec.rollout.strategy.type'),
    amounts(
      'spec.rollout.strategy.rollingUpdate.maxSurge',
      'spec.rollout.strategy.rollingUpdate.maxUnavailable',
      'spec.remediation.maxInFlight',
    ),
    poolScaling,
    machineNaming,
  ],
  MachineHealthCheck: [
    unchanged({ 'spec.clusterName': LEAVE, 'spec.selector': LEAVE }),
    amounts('spec.remediation.triggerIf.unhealthyLessThanOrEqualTo'),
    startupTimeout,
  ],
  KubeadmConfigTemplate: [within('spec.template.spec', kubeadmViolations)],
  KubeadmControlPlane: [
    unchanged({ 'spec.version': VERSION, 'spec.machineTemplate.spec.infrastructureRef': LEAVE }),
    absent('spec.machineTemplate.spec.taints', TAINTS_GATE, 'patch nodeRegistration.taints in kubeadmConfigSpec'),
    rollingUpdate('spec.rollout.strategy.type'),
    etcdMembers('spec.rollout.strategy'),
    machineNaming,
    kubeadmControlPlane,
    within('spec.kubeadmConfigSpec', kubeadmViolations),
  ],
  TalosConfigTemplate: [
    unchanged({ 'spec.template.spec.talosVersion': 'set talos.version' }),
    within('spec.template.spec', talosViolations),
  ],
  TalosControlPlane: [
    unchanged({
      'spec.version': VERSION,
      'spec.infrastructureTemplate': LEAVE,
      'spec.controlPlaneConfig.controlplane.talosVersion': 'set talos.version',
    }),
    rollingUpdate('spec.rolloutStrategy.type'),
    etcdMembers('spec.rolloutStrategy'),
    within('spec.controlPlaneConfig.controlplane', talosViolations),
  ],
  StewardControlPlane: [
    unchanged({
      'spec.version': VERSION,
      'spec.dataStoreName': 'set controlPlane.dataStoreRef',
      'spec.controlPlaneEndpoint': ADDRESS,
    }),
    hostedNetwork,
  ],
};

/** For every provider's cluster and machine template. */
const INFRASTRUCTURE_RULES: Rule[] = [
  unchanged({
    'spec.controlPlaneEndpoint': ADDRESS,
    'spec.externalManagedControlPlane': 'set controlPlane.type',
    'spec.ipv4Config.addresses': 'set networking.nodeAddresses',
  }),
  keepsIdentity,
  absent('spec.template.spec.providerID', 'would be the same for every machine', 'remove it'),
];

export function violationsOf(patched: Manifest, original: Manifest, cluster: Cluster): Violation[] {
  const subject = { patched: new Fields(patched), original: new Fields(original), cluster };
  const rules = original.apiVersion.startsWith('infrastructure.') ? INFRASTRUCTURE_RULES : RULES[original.kind];
  return [metadataRule('metadata'), ...(rules ?? [])].flatMap((rule) => [...rule(subject)]);
}
