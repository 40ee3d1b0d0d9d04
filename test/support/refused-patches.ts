// Patches that validation refuses. The controllers tier holds Cluster API's real webhooks to the same list.
import { cluster, fleetOf, harvesterProvider } from './fleet.js';
import { provider } from './providers/harvester.js';

const standalone = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };
const bases = {
  hosted: {},
  kubeadm: { controlPlane: standalone },
  single: { controlPlane: { ...standalone, replicas: 1 } },
  talos: { controlPlane: standalone, bootstrap: 'talos' },
  autoscaled: { machinePools: [{ name: 'default', autoscaling: { min: 1, max: 5 } }] },
};

export const patchedFleet = (base: keyof typeof bases, patches?: object[], providerPatches?: object[]) =>
  fleetOf(
    [cluster('shop', { ...bases[base], patches })],
    [harvesterProvider({ images: provider.spec.images, patches: providerPatches })],
  );

const nest = (path: string, value) => path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
const set = (kind: string, path: string, value) => ({ target: { kind }, merge: nest(path, value) });
const append = (kind: string, path: string, value) => ({
  target: { kind },
  operations: [{ op: 'add', path: `/${path.replaceAll('.', '/')}/-`, value }],
});

const [MD, MHC, KCP, KCT] = ['MachineDeployment', 'MachineHealthCheck', 'KubeadmControlPlane', 'KubeadmConfigTemplate'];
const [SCP, TCP, TCT] = ['StewardControlPlane', 'TalosControlPlane', 'TalosConfigTemplate'];
const taints = [{ key: 'gpu', effect: 'NoSchedule', propagation: 'Always' }];
const secret = { secret: { name: 'site', key: 'file' } };
const pace = 'spec.rollout.strategy.rollingUpdate';
const settings = 'spec.kubeadmConfigSpec.clusterConfiguration';
const script = { path: '/etc/butler/prepare-node.sh', content: 'true' };
const externalEtcd = { endpoints: ['https://etcd.example.com'], caFile: 'ca', certFile: 'cert', keyFile: 'key' };

type Case = [reason: string, base: keyof typeof bases, patch: any];

/** Only Cluster API's webhooks would refuse these: its CRDs accept them. */
export const refusedByWebhooks: Case[] = [
  ['pods cannot be patched', 'hosted', set('Cluster', 'spec.clusterNetwork.pods.cidrBlocks', ['banana'])],
  ['topology cannot be', 'hosted', set('Cluster', 'spec.topology', { classRef: { name: 'a' }, version: 'v1.34.3' })],
  ['MachineTaintPropagation', 'hosted', set(MD, 'spec.template.spec.taints', taints)],
  ['selector cannot be patched', 'hosted', set(MD, 'spec.selector.matchLabels.tier', 'web')],
  [
    'the label cluster.x-k8s.io/deployment-name',
    'hosted',
    set(MD, 'spec.template.metadata.labels', { 'cluster.x-k8s.io/deployment-name': 'other' }),
  ],
  ['clusterName cannot be patched', 'hosted', set(MD, 'spec.template.spec.clusterName', 'other')],
  ['set controlPlane.version', 'hosted', set(MD, 'spec.template.spec.version', 'banana')],
  ['both 0', 'hosted', set(MD, `${pace}.maxSurge`, 0)],
  ['a percentage', 'hosted', set(MD, `${pace}.maxSurge`, 'many')],
  ['a percentage', 'hosted', set(MD, 'spec.remediation.maxInFlight', 'few')],
  ['include {{ .random }}', 'hosted', set(MD, 'spec.machineNaming.template', '{{ .cluster.name }}')],
  [
    'not two numbers in order',
    'autoscaled',
    set(MD, 'metadata.annotations', { 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size': 'few' }),
  ],
  ['use at least 30', 'hosted', set(MHC, 'spec.checks.nodeStartupTimeoutSeconds', 10)],
  ['a percentage', 'hosted', set(MHC, 'spec.remediation.triggerIf.unhealthyLessThanOrEqualTo', 'half')],
  ['clusterName cannot be patched', 'hosted', set(MHC, 'spec.clusterName', 'other')],
  ['selector cannot be patched', 'hosted', set(MHC, 'spec.selector.matchLabels', null)],
  ['two files have the path', 'hosted', append(KCT, 'spec.template.spec.files', script)],
  [
    'both content and contentFrom',
    'hosted',
    append(KCT, 'spec.template.spec.files', { path: '/a', content: 'a', contentFrom: secret }),
  ],
  [
    'both passwd and passwdFrom',
    'hosted',
    set(KCT, 'spec.template.spec.users', [{ name: 'a', passwd: '!', passwdFrom: secret }]),
  ],
  ['Ignition needs', 'hosted', set(KCT, 'spec.template.spec.format', 'ignition')],
  ['odd number above 0', 'kubeadm', set(KCP, 'spec.replicas', 2)],
  ['odd number above 0', 'kubeadm', set(KCP, 'spec.replicas', 0)],
  ['maxSurge cannot be 2', 'kubeadm', set(KCP, `${pace}.maxSurge`, 2)],
  ['maxSurge cannot be 0', 'single', set(KCP, `${pace}.maxSurge`, 0)],
  ['MachineTaintPropagation', 'kubeadm', set(KCP, 'spec.machineTemplate.spec.taints', taints)],
  ['set controlPlane.version', 'kubeadm', set(KCP, 'spec.version', 'banana')],
  ['include {{ .random }}', 'kubeadm', set(KCP, 'spec.machineNaming.template', 'api')],
  ['two files have the path', 'kubeadm', append(KCP, 'spec.kubeadmConfigSpec.files', script)],
  ['local and external', 'kubeadm', set(KCP, `${settings}.etcd`, { local: { dataDir: '/a' }, external: externalEtcd })],
  ['cannot last 20 days', 'kubeadm', set(KCP, `${settings}.certificateValidityPeriodDays`, 20)],
  [
    'set it in both',
    'kubeadm',
    set(KCP, 'spec.kubeadmConfigSpec.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds', 600),
  ],
];

/** These would fail elsewhere: in a schema, in another project's controller, or at the next change. */
export const refusedByButler: Case[] = [
  ['removes the old template from Git', 'hosted', set(MD, 'spec.rollout.strategy.type', 'OnDelete')],
  ['removes the old template from Git', 'talos', set(TCP, 'spec.rolloutStrategy.type', 'OnDelete')],
  ['undo whatever the autoscaler does', 'autoscaled', set(MD, 'spec.replicas', 3)],
  ['shrinks to 1', 'hosted', set(MD, 'spec.replicas', null)],
  ['bootstrap cannot be patched', 'hosted', set(MD, 'spec.template.spec.bootstrap.configRef', null)],
  ['controlPlaneRef cannot be patched', 'hosted', set('Cluster', 'spec.controlPlaneRef', null)],
  ['in quotes', 'hosted', set('Cluster', 'metadata.annotations.tier', 1)],
  ['the same for every machine', 'hosted', set('KubevirtMachineTemplate', 'spec.template.spec.providerID', 'a://b')],
  ['set controlPlane.address', 'hosted', set('KubevirtCluster', 'spec.controlPlaneEndpoint', { host: '', port: 0 })],
  [
    'a list of {name, value}',
    'hosted',
    set(KCT, 'spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs', { 'max-pods': '200' }),
  ],
  ['files is not a list', 'hosted', set(KCT, 'spec.template.spec.files', 'none')],
  ['a file has no path', 'hosted', append(KCT, 'spec.template.spec.files', 7)],
  ['addresses in 10.96.0.0/12', 'hosted', set(SCP, 'spec.addons.coreDNS.dnsServiceIPs', ['192.0.2.53'])],
  ['addresses in 10.96.0.0/12', 'hosted', set(SCP, 'spec.addons.coreDNS.dnsServiceIPs', ['banana'])],
  ['both an ingress and a gateway', 'hosted', set(SCP, 'spec.network', { ingress: {}, gateway: {} })],
  ['has a port', 'hosted', set(SCP, 'spec.network.certSANs', ['api.example.com:6443'])],
  ['set controlPlane.version', 'hosted', set(SCP, 'spec.version', 'v1.36.0')],
  ['odd number above 0', 'talos', set(TCP, 'spec.replicas', 2)],
  ['is not YAML text', 'talos', append(TCT, 'spec.template.spec.strategicPatches', { machine: {} })],
  ['is not YAML text', 'talos', append(TCT, 'spec.template.spec.strategicPatches', 'machine: [')],
  ['append to strategicPatches', 'talos', set(TCT, 'spec.template.spec.configPatches', [{ op: 'remove', path: '/a' }])],
  ['there is no /spec/nothing', 'hosted', append(MD, 'spec.nothing', 1)],
  ['metadata.name cannot be patched', 'hosted', set(MD, 'metadata.name', 'other')],
];

/** Near misses, which both must accept. */
export const accepted: Case[] = [
  ['no surge with three members', 'kubeadm', set(KCP, `${pace}.maxSurge`, 0)],
  [
    'two machines with external etcd',
    'kubeadm',
    set(KCP, 'spec', {
      replicas: 2,
      kubeadmConfigSpec: { clusterConfiguration: { etcd: { external: externalEtcd } } },
    }),
  ],
  ['short-lived certificates', 'kubeadm', set(KCP, `${settings}.certificateValidityPeriodDays`, 31)],
  ['no startup timeout', 'hosted', set(MHC, 'spec.checks.nodeStartupTimeoutSeconds', 0)],
  ['a rollout without surge', 'hosted', set(MD, pace, { maxSurge: 0, maxUnavailable: '10%' })],
  ['random machine names', 'hosted', set(MD, 'spec.machineNaming.template', 'node-{{ .random }}')],
  ['another machine label', 'hosted', set(MD, 'spec.template.metadata.labels.tier', 'web')],
];
