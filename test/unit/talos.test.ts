import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { contentHash } from '../../constructs/hash.js';
import { cluster, errorsOf, fleetOf, openHarvesterProvider, load, synth } from '../support/fleet.js';
import { fleetOn } from '../support/providers/index.js';

const images = [{ name: 'default/image-abcde', talosVersion: 'v1.12.6' }, { name: 'default/image-linux' }];
const controlPlane = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };
const fleet = (spec = {}, provider: object = { images }) =>
  fleetOf([cluster('shop', { bootstrap: 'talos', controlPlane, ...spec })], [openHarvesterProvider(provider)]);
const said = (diagnostics) => diagnostics.map(({ message, help }) => `${message}; ${help}`);

function configsOf(files) {
  const { get } = synth(files);
  const read = (config) => ({ ...config, ...parse(config.strategicPatches[0]) });
  return {
    controlPlane: read(get('TalosControlPlane').spec.controlPlaneConfig.controlplane),
    worker: read(get('TalosConfigTemplate').spec.template.spec),
  };
}

describe('a Talos cluster', () => {
  it('has a control plane that is never pruned, and no health check that nothing would act on', () => {
    const { get, all } = synth(fleet());
    const { metadata, spec } = get('TalosControlPlane', get('Cluster').spec.controlPlaneRef.name);
    expect(metadata.annotations['kustomize.toolkit.fluxcd.io/prune']).toBe('disabled');
    const { apiVersion, kind, name } = spec.infrastructureTemplate;
    expect(get(kind, name).apiVersion).toBe(apiVersion);
    expect(all('MachineHealthCheck').map((check) => check.metadata.name)).toEqual(['shop-default']);
  });

  it("takes the configuration format from the cluster, else from each pool's image", () => {
    expect(configsOf(fleet()).worker.talosVersion).toBe('v1.12.6');
    expect(configsOf(fleet({ talos: { version: 'v1.11.0' } })).controlPlane.talosVersion).toBe('v1.11.0');
    const older = { name: 'default/older', talosVersion: 'v1.11.5' };
    const mixed = configsOf(
      fleet({ machinePools: [{ name: 'a', image: older.name }] }, { images: [...images, older] }),
    );
    expect([mixed.controlPlane.talosVersion, mixed.worker.talosVersion]).toEqual(['v1.12.6', 'v1.11.5']);
  });

  it('gives every machine its disk, installer, time servers, subnets and name', () => {
    const talos = { installDisk: '/dev/sdb', installerImage: 'registry.example.com/installer:v1.12.6' };
    const networking = { podCIDR: '10.8.0.0/16', serviceCIDR: '10.9.0.0/16' };
    const shared = {
      hostname: { source: 'InfrastructureName' },
      machine: { install: { disk: '/dev/sdb', image: talos.installerImage }, time: { servers: ['ntp.example.com'] } },
      cluster: { network: { podSubnets: ['10.8.0.0/16'], serviceSubnets: ['10.9.0.0/16'] } },
    };
    expect(configsOf(fleet({ talos, networking, timeServers: ['ntp.example.com'] }))).toMatchObject({
      controlPlane: { ...shared, generateType: 'controlplane' },
      worker: { ...shared, generateType: 'worker' },
    });
  });

  it('registers workers with their labels and taints', () => {
    const taints = [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }];
    const labels = { tier: '1', 'node-role.kubernetes.io/gpu': '' };
    const files = fleet({ machinePools: [{ name: 'gpu', labels, taints }] });
    const { machine } = configsOf(files).worker;
    expect(machine.nodeLabels).toEqual({ tier: '1' });
    expect(machine.kubelet.extraConfig).toEqual({ registerWithTaints: taints });
    expect(synth(files).get('MachineDeployment').spec.template.metadata.labels).toMatchObject({
      'node-role.kubernetes.io/gpu': '',
    });
  });

  it('leaves networking and Services to Cilium, which needs neither to start', () => {
    expect(configsOf(fleet()).controlPlane.cluster).toMatchObject({
      network: { cni: { name: 'none' } },
      proxy: { disabled: true },
    });
    const values = synth(fleet()).valuesOf('shop-cilium');
    expect(values).toMatchObject({ kubeProxyReplacement: true, k8sServiceHost: 'localhost', k8sServicePort: 7445 });
    expect(values.securityContext.capabilities.ciliumAgent).not.toContain('SYS_MODULE');
  });

  it('keeps kube-proxy for another CNI, without replacing workers', () => {
    const configs = configsOf(fleet({ addons: { cni: { enabled: false }, storage: { enabled: false } } }));
    expect(configs.controlPlane.cluster.proxy).toEqual({ disabled: false });
    expect(configs.worker).toEqual(configsOf(fleet()).worker);
  });

  it('gives Longhorn its data folder and a privileged namespace first', () => {
    const { get, valuesOf } = synth(fleet());
    expect(configsOf(fleet()).worker.machine.kubelet.extraMounts).toMatchObject([{ source: '/var/lib/longhorn' }]);
    expect(valuesOf('shop-namespaces').objects['longhorn-system'].metadata.labels).toEqual({
      'pod-security.kubernetes.io/enforce': 'privileged',
    });
    expect(get('HelmRelease', 'shop-longhorn').spec.dependsOn).toContainEqual({ name: 'shop-namespaces' });
  });

  it.each([
    ['harvester', undefined, 'InfrastructureName'],
    ['nutanix', 'nutanix-cloud-provider', 'InfrastructureName'],
    ['proxmox', 'talos-cloud-controller-manager', 'InfrastructureName'],
    ['aws', 'aws-cloud-controller-manager', undefined],
    ['azure', 'cloud-provider-azure', 'InfrastructureName'],
    ['gcp', 'butler-objects-chart', 'InfrastructureName'],
  ] as const)('gets its providerIDs on %s from the chart %s', (name, chart, hostname) => {
    const { get, all } = synth(fleetOn(name, 'talos'));
    const release = all('HelmRelease').find(({ metadata }) => metadata.name === `${name}-talos-cloud-controller`);
    expect(release?.spec.chart?.spec.chart ?? release?.spec.chartRef.name).toBe(chart);
    const configs = all('TalosConfigTemplate').map(({ spec }) => spec.template.spec);
    for (const config of [...configs, get('TalosControlPlane').spec.controlPlaneConfig.controlplane]) {
      expect(config.hostname?.source).toBe(hostname);
      expect(parse(config.strategicPatches[0]).cluster.externalCloudProvider).toEqual(chart && { enabled: true });
    }
  });

  it.each([
    ['nutanix', true],
    ['proxmox', false],
  ] as const)('announces its address on %s, with DHCP %s', (name, dhcp) => {
    const files = fleetOn(name, 'talos', { machinePools: [{ name: 'default' }] });
    const ip = synth(files).get('TenantCluster').spec.controlPlane.address;
    const { controlPlane, worker } = configsOf(files);
    expect(controlPlane.machine.network.interfaces).toMatchObject([{ dhcp, vip: { ip } }]);
    expect(worker.machine.network).toBeUndefined();
  });

  it.each([
    ['azure', 'true'],
    ['gcp', 'true'],
    ['aws', undefined],
    ['proxmox', undefined],
  ] as const)("on %s sets anonymous-auth to %s, as the load balancer's probe needs", (name, value) => {
    const { get } = synth(fleetOn(name, 'talos'));
    const [patch] = get('TalosControlPlane').spec.controlPlaneConfig.controlplane.strategicPatches;
    expect(parse(patch).cluster.apiServer.extraArgs?.['anonymous-auth']).toBe(value);
  });

  it('keeps its configuration from release to release, since any change replaces machines', () => {
    const hashesOn = (name) => {
      const { get, all } = synth(fleetOn(name, 'talos'));
      const workers = all('TalosConfigTemplate').map(({ metadata }) => metadata.name);
      return [contentHash(get('TalosControlPlane').spec.controlPlaneConfig), ...workers].join(' ');
    };
    expect(['harvester', 'proxmox', 'aws'].map(hashesOn)).toMatchInlineSnapshot(`
      [
        "94d925a581 harvester-talos-default-df0d9c2179 harvester-talos-batch-59d2848416",
        "618555bba3 proxmox-talos-default-3e63270895 proxmox-talos-batch-a137077294",
        "5cade0fe6f aws-talos-default-6706333c9b aws-talos-batch-3bb8e3ccb5",
      ]
    `);
  });

  const on = (image) => ({ controlPlane: { ...controlPlane, image }, machinePools: [{ name: 'default', image }] });

  it.each([
    [on('default/talos'), 'the Talos version of default/talos is not known; set spec.talos.version'],
    [{ machinePools: [{ name: 'a', image: 'default/image-linux' }] }, 'is not a Talos image'],
    [{ machinePools: [{ name: 'a', image: 'default/rocky-9' }] }, 'is not a Talos image'],
    [{ talos: { version: 'v1.13.0' } }, 'format of Talos v1.13.0 is not supported'],
    [{ sshAuthorizedKey: 'ssh-ed25519 AAAA' }, 'sshAuthorizedKey has no effect'],
    [{ controlPlane: { ...controlPlane, replicas: 2 } }, 'must be odd'],
    [{ controlPlane: { type: 'hosted' } }, 'use kubeadm workers, or set controlPlane.type to standalone'],
  ])('refuses %j', (spec, reason) => {
    expect(said(errorsOf(fleet(spec)))).toEqual([expect.stringContaining(reason)]);
  });

  it('refuses an image that is too old for the format or for Kubernetes', () => {
    const provider = { images: [{ name: 'default/old', talosVersion: 'v1.10.5' }] };
    expect(said(errorsOf(fleet({ talos: { version: 'v1.12.0' } }, provider)))).toEqual([
      expect.stringContaining('cannot read the configuration of v1.12.0'),
    ]);
    expect(said(errorsOf(fleet({}, provider)))).toEqual([expect.stringContaining('use Kubernetes v1.28 to v1.33')]);
  });

  it('only warns of an image that it knows nothing about', () => {
    const { diagnostics } = load(fleet({ ...on('default/image-5rs6d'), talos: { version: 'v1.12.0' } }));
    expect(diagnostics.map(({ severity }) => severity)).toEqual(['warning', 'warning', 'warning']);
  });
});
