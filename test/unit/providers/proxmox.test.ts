import { describe, expect, it } from 'vitest';
import { infrastructureOf } from '../../../constructs/providers/index.js';
import { cluster, errorsOf, fleetOf, load, resource, synth } from '../../support/fleet.js';
import { clusterSpec, provider } from '../../support/providers/proxmox.js';

const CA = '-----BEGIN CERTIFICATE-----\nTUlJQg==\n-----END CERTIFICATE-----\n';

const configured = (settings = {}, spec = {}): any => ({
  ...provider,
  spec: { ...provider.spec, proxmox: { ...provider.spec.proxmox, ...settings }, ...spec },
});
const fleet = (config = provider, spec = {}) =>
  fleetOf([cluster('shop', { ...clusterSpec(false, 0), ...spec })], [config]);
const pool = (fields) => ({ machinePools: [{ name: 'default', ...fields }] });
const nodesAt = (start: string, end: string) => ({
  networking: { ...clusterSpec(false, 0).networking, nodeAddresses: { start, end } },
});
const template = (config = provider, spec = {}) => synth(fleet(config, spec)).get('ProxmoxMachineTemplate');

describe('a Proxmox cluster', () => {
  it('leaves a hosted endpoint to Steward, and its address pool to CAPMOX', () => {
    const { get, all } = synth(fleet());

    expect(get('ProxmoxCluster').spec).toEqual({
      externalManagedControlPlane: true,
      credentialsRef: { name: 'shop-proxmox-credentials' },
      allowedNodes: ['pve1', 'pve2'],
      dnsServers: ['203.0.113.2'],
      ipv4Config: { addresses: ['203.0.113.32-203.0.113.63'], prefix: 24, gateway: '203.0.113.1' },
    });
    expect(all('InClusterIPPool')).toEqual([]);
  });

  it('has each kubelet give its own providerID, and wait for no cloud controller', () => {
    const { joinConfiguration } = synth(fleet()).get('KubeadmConfigTemplate').spec.template.spec;

    expect(joinConfiguration.nodeRegistration.kubeletExtraArgs).toEqual([
      { name: 'provider-id', value: 'proxmox://{{ ds.meta_data.instance_id }}' },
    ]);
  });

  it.each([
    ['9001', { sourceNode: 'pve1', templateID: 9001 }],
    ['pve2/9001', { sourceNode: 'pve2', templateID: 9001 }],
    ['v1.34.3,Rocky', { templateSelector: { matchTags: ['rocky', 'v1.34.3'], matchPolicy: 'uniqueSubset' } }],
  ])('clones the template %s', (image, source) => {
    const { sourceNode, templateID, templateSelector } = template(provider, pool({ image })).spec.template.spec;

    expect({ sourceNode, templateID, templateSelector }).toEqual(source);
  });

  it('gives machines their size, network and ID range', () => {
    const vmidRange = { start: 2000, end: 2999 };
    const config = configured({ bridge: 'vmbr1', vlan: 30, bootDisk: 'virtio0', pool: 'kube', vmidRange });

    expect(template(config, pool({ cpu: 6, memory: '12Gi', disk: '80Gi' })).spec.template.spec).toMatchObject({
      numCores: 6,
      memoryMiB: 12288,
      disks: { bootVolume: { disk: 'virtio0', sizeGb: 80 } },
      network: { networkDevices: [{ bridge: 'vmbr1', vlan: 30 }] },
      pool: 'kube',
      vmIDRange: vmidRange,
    });
  });

  it('keeps the machines of unchanged intent', () => {
    expect(template().metadata.name).toMatchInlineSnapshot(`"shop-default-1d2cfb8b1c"`);
  });

  it('replaces no machine for new nodes, addresses or a new endpoint', () => {
    const changed = configured({ nodes: ['pve3', 'pve2'], endpoint: 'https://pve3.example.com', memoryPercent: 150 });

    expect(template(changed, nodesAt('203.0.113.32', '203.0.113.99')).metadata.name).toBe(template().metadata.name);
  });
});

describe('a standalone Proxmox cluster', () => {
  const standalone = (spec = {}) => fleet(provider, { ...clusterSpec(true, 0), ...spec });
  const at = (address: string) => ({ controlPlane: { ...clusterSpec(true, 0).controlPlane, address } });

  it('has its address as the endpoint', () => {
    expect(synth(standalone()).get('ProxmoxCluster').spec).toMatchObject({
      externalManagedControlPlane: false,
      controlPlaneEndpoint: { host: '203.0.113.16', port: 6443 },
    });
  });

  it('gets a cloud controller only for Talos, whose kubelet cannot read its providerID', () => {
    const charts = (bootstrap: string) =>
      synth(standalone({ bootstrap }))
        .all('HelmRelease')
        .map(({ spec }) => spec.chart?.spec.chart);

    expect(charts('talos')).toContain('talos-cloud-controller-manager');
    expect(charts('kubeadm')).not.toContain('talos-cloud-controller-manager');
  });

  it.each([
    [at('203.0.113.40'), 'overlaps spec.networking.nodeAddresses'],
    [at('192.0.2.40'), 'is not among the hosts'],
    [pool({ replicas: 28 }), 'can have 33 machines'],
  ])('is refused when its control plane has no usable address: %#', (spec, message) => {
    expect(errorsOf(standalone(spec))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});

describe("Proxmox's Secret", () => {
  const derived = (settings) => infrastructureOf(configured(settings)).credentials.derive?.({});

  it('turns on the certificate check that CAPMOX would skip', () => {
    expect(derived({})).toEqual({ url: 'https://pve.example.com:8006', insecure: 'false' });
    expect(derived({ insecure: true })).toMatchObject({ insecure: 'true' });
    expect(derived({ caBundle: CA })).toMatchObject({ insecure: 'false', root_ca: CA });
  });

  it("holds the URL without the API's path", () => {
    expect(derived({ endpoint: 'https://pve.example.com:8006/api2/json/' })?.url).toBe('https://pve.example.com:8006');
  });
});

describe('Proxmox intent', () => {
  it("is read in Go Butler's shape, and asks which of several nodes holds the template", () => {
    const { credentialsRef, endpoint, storage } = provider.spec.proxmox;
    const network = { mode: 'ipam', ...provider.spec.network };
    const on = (...nodes: string[]) => {
      const proxmox = { endpoint, storage, nodes, templateID: 800 };
      return resource('ProviderConfig', 'proxmox', { provider: 'proxmox', credentialsRef, proxmox, network });
    };

    expect(template(on('pve2')).spec.template.spec).toMatchObject({ sourceNode: 'pve2', templateID: 800, storage });
    expect(load(fleetOf([], [on('pve2', 'pve1')])).diagnostics).toMatchObject([{ severity: 'warning' }]);
    expect(errorsOf(fleet(on('pve2', 'pve1')))).toMatchObject([{ help: expect.stringContaining('templateNode') }]);
  });

  it.each([
    [{ replicas: 31 }, { replicas: 32 }],
    [{ autoscaling: { min: 1, max: 31 } }, { autoscaling: { min: 1, max: 32 } }],
    [
      { replicas: 25, rollout: { maxSurge: '25%' } },
      { replicas: 26, rollout: { maxSurge: '25%' } },
    ],
  ])('needs an address for every machine of a rollout: %j', (fitting, tooLarge) => {
    expect(errorsOf(fleet(provider, pool(fitting)))).toEqual([]);
    expect(errorsOf(fleet(provider, pool(tooLarge)))).toMatchObject([
      { message: expect.stringContaining('has 32 addresses, but the cluster can have 33 machines') },
    ]);
  });

  it.each([
    [configured({}, { network: { subnet: '203.0.113.0/24' } }), {}, 'does not describe their network'],
    [configured({}, { network: { ...provider.spec.network, gateway: '192.0.2.1' } }), {}, 'is not a host of'],
    [configured({ nodes: ['pve1', 'pve1'] }), {}, 'pve1 is given twice'],
    [configured({ vmidRange: { start: 300, end: 200 } }), {}, 'ends before it starts'],
    [configured({ caBundle: CA, insecure: true }), {}, 'caBundle has no effect'],
    [configured({}, { images: [{ name: 'rocky 9' }] }), {}, 'rocky 9 does not name a Proxmox template'],
    [configured({}, { images: [{ name: '9000', storageClassName: 'fast' }] }), {}, 'storageClassName has no effect'],
    [provider, pool({ image: '42' }), '42 does not name a Proxmox template'],
    [provider, pool({ memory: '4100Mi' }), 'not a multiple of 8Mi'],
    [provider, pool({ failureDomain: 'pve1' }), 'has no failure domains'],
    [provider, nodesAt('203.0.113.1', '203.0.113.9'), "takes the gateway's address"],
    [provider, nodesAt('203.0.113.240', '203.0.113.255'), 'is not among the hosts of 203.0.113.0/24'],
  ])('is refused when it cannot work: %#', (config, spec, message) => {
    expect(errorsOf(fleet(config, spec))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});
