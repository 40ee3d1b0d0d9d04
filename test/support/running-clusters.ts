// Clusters that somebody made without Butler, in the shapes that people have.
const CORE = 'cluster.x-k8s.io';
export const OLD_VERSION = 'v1.33.4';

const network = { pods: { cidrBlocks: ['10.200.0.0/16'] }, services: { cidrBlocks: ['10.201.0.0/16'] } };

const KUBEVIRT = {
  prefix: 'Kubevirt',
  version: 'v1alpha1',
  cluster: { controlPlaneServiceTemplate: { spec: { type: 'LoadBalancer' } } },
  machine: {
    virtualMachineBootstrapCheck: { checkStrategy: 'ssh' },
    virtualMachineTemplate: {
      spec: {
        runStrategy: 'Always',
        template: {
          spec: {
            domain: { cpu: { cores: 6 }, memory: { guest: '12Gi' }, devices: {} },
            volumes: [{ name: 'root', containerDisk: { image: `registry.example.com/node:${OLD_VERSION}` } }],
          },
        },
      },
    },
  },
};

/** Butler has no module for it, and its template tells no size. */
export const OPENSTACK = {
  prefix: 'OpenStack',
  version: 'v1beta1',
  cluster: { identityRef: { name: 'cloud-login', cloudName: 'home' } },
  machine: { flavor: 'large', image: { filter: { name: 'ubuntu-kube-v1.33.4' } } },
};

function maker(namespace: string, api: string, labels?: object) {
  const make = (group: string, kind: string, name: string, spec: object, version = api): any => ({
    apiVersion: `${group}${group && '.'}${CORE}/${version}`,
    kind,
    metadata: { name, namespace, ...(labels && { labels: { ...labels } }) },
    spec: structuredClone(spec),
  });
  const refTo = ({ apiVersion, kind, metadata }: any) =>
    api === 'v1beta2'
      ? { apiGroup: apiVersion.split('/')[0], kind, name: metadata.name }
      : { apiVersion, kind, ...{ name: metadata.name, namespace } };
  return { make, refTo };
}

function deploymentSpec(cluster: string, name: string, machine: object) {
  const labels = { [`${CORE}/cluster-name`]: cluster, [`${CORE}/deployment-name`]: name };
  const template = { metadata: { labels }, spec: { clusterName: cluster, version: OLD_VERSION, ...machine } };
  return { clusterName: cluster, replicas: 2, selector: { matchLabels: { ...labels } }, template };
}

/** Three control-plane machines and the pool `md-0` of two. */
export function kubeadmCluster(name: string, { namespace = 'capi', api = 'v1beta2', provider = KUBEVIRT as any } = {}) {
  const { make, refTo } = maker(namespace, api);
  const infra = (kind: string, called: string, spec: object) =>
    make('infrastructure', provider.prefix + kind, called, spec, provider.version);
  const infrastructure = infra('Cluster', name, provider.cluster);
  const [controlPlaneMachine, machine] = ['cp', 'md-0'].map((part) =>
    infra('MachineTemplate', `${name}-${part}`, { template: { spec: provider.machine } }),
  );
  const kubeletExtraArgs = api === 'v1beta2' ? [{ name: 'max-pods', value: '200' }] : { 'max-pods': '200' };
  const joinConfiguration = { nodeRegistration: { kubeletExtraArgs } };
  const infrastructureRef = refTo(controlPlaneMachine);
  const controlPlane = make('controlplane', 'KubeadmControlPlane', `${name}-cp`, {
    replicas: 3,
    version: OLD_VERSION,
    machineTemplate: api === 'v1beta2' ? { spec: { infrastructureRef } } : { infrastructureRef },
    kubeadmConfigSpec: { clusterConfiguration: { apiServer: { certSANs: ['api.example.com'] } }, joinConfiguration },
  });
  const bootstrap = make('bootstrap', 'KubeadmConfigTemplate', `${name}-md-0`, {
    template: { spec: { joinConfiguration, preKubeadmCommands: ['echo "${HOSTNAME}" >/etc/motd'] } },
  });
  const templates = { bootstrap: { configRef: refTo(bootstrap) }, infrastructureRef: refTo(machine) };
  const pool = make('', 'MachineDeployment', `${name}-md-0`, deploymentSpec(name, `${name}-md-0`, templates));
  const cluster = make('', 'Cluster', name, {
    clusterNetwork: network,
    controlPlaneRef: refTo(controlPlane),
    infrastructureRef: refTo(infrastructure),
  });
  cluster.metadata.labels = { cni: 'calico' };
  return { cluster, infrastructure, controlPlaneMachine, controlPlane, machine, bootstrap, pool };
}

/** A ClusterClass with its templates, and a cluster of it. */
export function classyCluster(name: string, namespace = 'capi') {
  const { make } = maker(namespace, 'v1beta2');
  const templateRef = ({ apiVersion, kind, metadata }: any) => ({
    templateRef: { apiVersion, kind, name: metadata.name },
  });
  const { machine, bootstrap, infrastructure: own, controlPlane: plane } = kubeadmCluster('standard', { namespace });
  const infrastructure = { ...own, kind: 'KubevirtClusterTemplate', spec: { template: { spec: own.spec } } };
  const controlPlane = make('controlplane', 'KubeadmControlPlaneTemplate', 'standard', {
    template: { spec: { kubeadmConfigSpec: plane.spec.kubeadmConfigSpec } },
  });
  const worker = { class: 'worker', bootstrap: templateRef(bootstrap), infrastructure: templateRef(machine) };
  const clusterClass = make('', 'ClusterClass', 'standard', {
    infrastructure: templateRef(infrastructure),
    controlPlane: { ...templateRef(controlPlane), machineInfrastructure: templateRef(machine) },
    workers: { machineDeployments: [worker] },
  });
  const cluster = make('', 'Cluster', name, {
    clusterNetwork: network,
    topology: {
      classRef: { name: 'standard' },
      version: OLD_VERSION,
      controlPlane: { replicas: 1 },
      workers: { machineDeployments: [{ name: 'md-0', class: 'worker', replicas: 2 }] },
    },
  });
  return { infrastructure, controlPlane, machine, bootstrap, clusterClass, cluster };
}

/** As Go Butler's controller makes a tenant of team `web` on Harvester. */
export function goTenant(name: string, { talos = false, api = 'v1beta1' } = {}) {
  const ours = Object.entries({ tenant: name, 'source-namespace': 'web', 'source-name': name, team: 'web' });
  const { make, refTo } = maker(`${name}-1a2b3c4d`, api, {
    'app.kubernetes.io/managed-by': 'butler',
    [`${CORE}/cluster-name`]: name,
    ...Object.fromEntries(ours.map(([key, value]) => [`butler.butlerlabs.dev/${key}`, value])),
  });
  const infraClusterSecretRef = { apiVersion: 'v1', kind: 'Secret', name: 'harvester', namespace: 'butler-system' };
  const infra = (kind: string, called: string, spec: object) => make('infrastructure', kind, called, spec, 'v1alpha1');
  const infrastructure = infra('KubevirtCluster', name, {
    infraClusterSecretRef,
    controlPlaneServiceTemplate: { spec: { type: 'ClusterIP' } },
  });
  const machine = infra('KubevirtMachineTemplate', `${name}-worker`, {
    template: { spec: { ...KUBEVIRT.machine, infraClusterSecretRef } },
  });
  const hosted = {
    ...{ version: OLD_VERSION, dataStoreName: 'default', network: { serviceType: 'LoadBalancer' } },
    kubelet: { cgroupfs: 'systemd', preferredAddressTypes: ['InternalIP', 'ExternalIP', 'Hostname'] },
    addons: { coreDNS: {}, kubeProxy: {}, konnectivity: {} },
  };
  const controlPlane = make('controlplane', 'StewardControlPlane', name, hosted, 'v1alpha1');
  const bootstrap = make('bootstrap', 'KubeadmConfigTemplate', `${name}-worker`, {
    template: { spec: { preKubeadmCommands: ['swapoff -a'] } },
  });
  const templates = {
    bootstrap: talos ? { dataSecretName: `${name}-talos-bootstrap` } : { configRef: refTo(bootstrap) },
    infrastructureRef: refTo(machine),
  };
  const pool = make('', 'MachineDeployment', `${name}-workers`, deploymentSpec(name, `${name}-workers`, templates));
  const cluster = make('', 'Cluster', name, {
    clusterNetwork: network,
    controlPlaneRef: refTo(controlPlane),
    infrastructureRef: refTo(infrastructure),
  });
  return { cluster, infrastructure, controlPlane, machine, pool, ...(!talos && { bootstrap }) };
}

export const all = (...clusters: object[]): any[] => clusters.flatMap((each) => Object.values(each));

/** A Flux HelmRelease that installs into the cluster, with its repository. */
export const releaseInto = (cluster: string, url: string, spec = {}, namespace = 'capi'): any[] => [
  {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'HelmRepository',
    metadata: { name: 'own-charts', namespace },
    spec: { url, interval: '1h' },
  },
  {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'own-probe', namespace },
    spec: {
      interval: '1h',
      kubeConfig: { secretRef: { name: `${cluster}-kubeconfig` } },
      targetNamespace: 'default',
      chart: { spec: { chart: 'probe', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'own-charts' } } },
      values: { greeting: 'hello' },
      ...spec,
    },
  },
];
