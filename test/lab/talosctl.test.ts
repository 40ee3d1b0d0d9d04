import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { checkTalosConfig } from '../../controllers/bootstrap/index.js';
import { MachineConfigs } from '../../controllers/bootstrap/machine-config.js';
import { probeNode } from '../../controllers/talos/probe.js';
import { applyFirstConfig, generateConfig, generateSecrets, TalosNode } from '../../controllers/talos/talosctl.js';
import { validateConfig } from '../../controllers/talos/talosctl.js';
import { withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { harvesterProvider } from '../support/fleet.js';
import { describeLab, eventually, labEnv } from '../support/lab/index.js';
import { bootstrapOf } from '../support/talos/intent.js';
import { TalosNodes } from '../support/talos/nodes.js';

const options = { env: labEnv };

async function newCluster() {
  const secrets = await generateSecrets('v1.6.0', options);
  const request = { cluster: 'lab', endpoint: 'https://127.0.0.1:6443', secrets };
  return {
    authority: atob(parse(secrets).certs.os.crt),
    config: await generateConfig({ ...request, type: 'controlplane' }, options),
    talosconfig: await generateConfig({ ...request, type: 'talosconfig' }, options),
  };
}

describeLab('talosctl', () => {
  let nodes: TalosNodes;
  let ours: Awaited<ReturnType<typeof newCluster>>;
  beforeAll(async () => {
    nodes = new TalosNodes({ kubeconfig: 'kind: Config\n' });
    ours = await newCluster();
  });
  afterAll(() => nodes.stop());

  it('takes a node from maintenance mode to a running etcd', async () => {
    const address = '127.70.0.1';
    expect(await probeNode(address, ours.authority)).toBe('down');
    const standIn = await nodes.boot(address);
    expect(await probeNode(address, ours.authority)).toBe('maintenance');
    await applyFirstConfig(address, ours.config, options);
    await eventually(async () => expect(await probeNode(address, ours.authority)).toBe('ours'));

    const node = new TalosNode({ address }, ours.talosconfig, options);
    expect(await node.machineId()).toBe(standIn.machineId);
    expect(await node.etcd()).toEqual({ isRunning: false, isHealthy: false });
    standIn.isTimeInSync = false;
    await expect(node.bootstrap()).rejects.toMatchObject({ code: 'FailedPrecondition' });
    standIn.isTimeInSync = true;
    await node.bootstrap();
    await node.bootstrap();
    expect(await node.etcd()).toEqual({ isRunning: true, isHealthy: true });
    expect(await node.kubeconfig()).toBe('kind: Config\n');
  });

  it('tells a node of another cluster from its own', async () => {
    await nodes.boot('127.70.0.2', (await newCluster()).config);
    expect(await probeNode('127.70.0.2', ours.authority)).toBe('foreign');
  });

  it('gives up on a node that does not answer', async () => {
    await nodes.boot('127.70.0.3', ours.config);
    nodes.options.onCall = () => new Promise(() => {});
    const node = new TalosNode({ address: '127.70.0.3' }, ours.talosconfig, { ...options, timeoutSeconds: 0.3 });
    await expect(node.etcd()).rejects.toThrow('no answer within 0.3s');
  });

  it('repeats no key that talosctl quotes', async () => {
    const { message } = await validateConfig(ours.config.replace('    ca:', '    cax:'), 'metal', options).catch(
      (e) => e,
    );
    expect(message).toContain('cax');
    expect(message).not.toContain('LS0t');
  });

  it('says how to get talosctl', async () => {
    await expect(generateSecrets('v1.12.6', { env: { PATH: nodes.sandbox.folder } })).rejects.toThrow(
      'install talosctl',
    );
  });
});

const specOf = (edits, mirror?: string) => withBootstrapDefaults(bootstrapOf(edits).spec, harvesterProvider(), mirror);

describeLab("a management machine's Talos configuration", () => {
  let secrets: string;
  beforeAll(async () => void (secrets = await generateSecrets('v1.6.0', options)));

  /** talosctl has validated it. */
  async function configOf(edits, role: 'control-plane' | 'worker' = 'control-plane', mirror?: string) {
    const text = await new MachineConfigs(specOf(edits, mirror), secrets, options).of({ name: 'mgmt-x-0', role });
    const [main, ...others] = parseAllDocuments(text).map((document) => document.toJS());
    return { ...main, others };
  }

  it('has the virtual IP, the pinned versions, the installer and the mirror', async () => {
    const schematic = 'ab'.repeat(32);
    const edits = {
      'cluster.kubernetesVersion': 'v1.33.4',
      'network.podCIDR': '10.200.0.0/16',
      talos: { version: 'v1.12.2', schematic },
    };
    const { machine, cluster, others } = await configOf(edits, 'control-plane', 'mirror.example.com/all');
    expect(machine.network.interfaces).toEqual([
      { deviceSelector: { physical: true }, dhcp: true, vip: { ip: '192.0.2.200' } },
    ]);
    expect(machine.install).toMatchObject({
      disk: '/dev/vda',
      image: `factory.talos.dev/installer/${schematic}:v1.12.2`,
    });
    expect([machine.kubelet.image, cluster.apiServer.image].map((image) => image.split(':')[1])).toEqual([
      'v1.33.4',
      'v1.33.4',
    ]);
    expect(machine.registries.mirrors['ghcr.io']).toEqual({
      endpoints: ['https://mirror.example.com/v2/all'],
      overridePath: true,
    });
    expect(cluster).toMatchObject({
      controlPlane: { endpoint: 'https://192.0.2.200:6443' },
      network: { podSubnets: ['10.200.0.0/16'], cni: { name: 'none' } },
      proxy: { disabled: true },
      discovery: { enabled: false },
      allowSchedulingOnControlPlanes: false,
    });
    expect(others).toMatchObject([{ kind: 'HostnameConfig', hostname: 'mgmt-x-0' }]);
    expect(machine.files.map(({ path }) => path)).toEqual([cluster.apiServer.extraArgs['authentication-config']]);
  });

  it('announces no supplied endpoint, and runs workloads where there is no worker, on an older Talos too', async () => {
    const edits = {
      'network.virtualIP': false,
      'cluster.workers': undefined,
      'cluster.kubernetesVersion': 'v1.33.0',
      'talos.version': 'v1.10.0',
    };
    const { machine, cluster, others } = await configOf(edits);
    expect([machine.network, machine.nodeLabels, others]).toEqual([{ hostname: 'mgmt-x-0' }, {}, []]);
    expect(machine.install.image).toBe('ghcr.io/siderolabs/installer:v1.10.0');
    expect(cluster.allowSchedulingOnControlPlanes).toBe(true);
    expect(cluster.apiServer.certSANs).toEqual(['192.0.2.200']);
  });

  it("takes JSON patches, Go Butler's too, on top of Butler's settings", async () => {
    const patches = [
      { op: 'add', path: '/machine/time', value: '{"servers": ["ntp.example.com"]}' },
      { op: 'add', path: '/machine/time/servers/0', value: 'first.example.com' },
      { op: 'add', path: '/machine/time/servers/-', value: 'last.example.com' },
      { op: 'add', path: '/machine/nodeLabels', value: { 'example.com/a': 'on', 'example.com/b': 'off' } },
      { op: 'remove', path: '/machine/nodeLabels/example.com~1a' },
      { op: 'replace', path: '/machine/install/disk', value: '/dev/sdb' },
      { op: 'replace', path: '/cluster/proxy/disabled', value: false, role: 'control-plane' },
    ];
    const { machine } = await configOf({ 'talos.configPatches': patches }, 'worker');
    expect(machine.time.servers).toEqual(['first.example.com', 'ntp.example.com', 'last.example.com']);
    expect([machine.nodeLabels, machine.install.disk]).toEqual([{ 'example.com/b': 'off' }, '/dev/sdb']);
    expect(machine.network.interfaces).toBeUndefined();
  });

  it('keeps the trust in the issuer under a patch that replaces whole lists', async () => {
    const { machine, cluster } = await configOf({
      'talos.configPatches': [
        { op: 'add', path: '/machine/files', value: [{ op: 'create', path: '/var/motd', content: 'hello' }] },
        { op: 'add', path: '/cluster/apiServer/extraArgs', value: { v: 2 } },
      ],
    });
    const { v, 'authentication-config': file } = cluster.apiServer.extraArgs;
    expect([v, machine.files.map(({ path }) => path)]).toEqual([2, ['/var/motd', file]]);
    expect(cluster.apiServer.extraVolumes).toHaveLength(1);
  });

  it.each([
    ['/machine/network', {}, 'removes the virtual IP'],
    ['/machine/kubelet/registerWithFQDN', true, 'renames the Node'],
    ['/cluster/apiServer/extraArgs/oidc-client-id', 'mine', 'declare an IdentityProvider'],
  ])('refuses a patch of %s that would break the cluster', async (path, value, message) => {
    await expect(configOf({ 'talos.configPatches': [{ op: 'add', path, value }] })).rejects.toThrow(message);
  });

  it.each([
    ['/cluster/proxy/disabled', 'configPatches[0] does not fit a worker machine: there is no /cluster/proxy'],
    ['/machine/kubelet/extraMounts/5', 'there is no /machine/kubelet/extraMounts/5'],
  ])('names a patch of %s that does not fit, before any machine exists', async (path, message) => {
    const spec = specOf({ 'talos.configPatches': [{ op: 'replace', path, value: true }] });
    await expect(checkTalosConfig(spec, options)).rejects.toThrow(message);
  });
});
