// Butler and the real program judge the same input, on both sides of each limit.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { unitsOf } from '../../apps/units/index.js';
import { userDataBytes } from '../../constructs/cluster/boot-limits.js';
import { render } from '../../gitops/render/render.js';
import { toYaml } from '../../lib/yaml.js';
import { cluster, errorsOf, fleetOf, load, objectsIn, PROJECT, synth } from '../support/fleet.js';
import { describeLab, eventually, labProgram, output, run, startApiServer } from '../support/lab/index.js';
import type { ApiServer } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { fleetOn } from '../support/providers/index.js';
import { addingFiles, names, ownChart, withChart, withNetworks } from '../support/upstream-inputs.js';

const takes = (files) => errorsOf(files).length === 0;
const despiteErrors = (files, kind: string) =>
  objectsIn(Object.fromEntries(render(unitsOf(load(files).fleet)))).filter((each) => each.kind === kind);
const standalone = (controlPlane = {}, spec = {}) =>
  withNetworks({}, { controlPlane: { type: 'standalone', address: '192.0.2.9', ...controlPlane }, ...spec });

describeLab("upstream's programs", () => {
  let sandbox: Sandbox;
  const attempt = (program: string, ...args: string[]) =>
    run(labProgram(program), args, { cwd: sandbox.folder, env: sandbox.env });
  beforeAll(() => void (sandbox = new Sandbox('upstream')));
  afterAll(() => sandbox?.close());

  async function kubeadmTakes(settings: object) {
    const config = { apiVersion: 'kubeadm.k8s.io/v1beta4', kind: 'ClusterConfiguration', kubernetesVersion: 'v1.34.3' };
    // With an address of its own, kubeadm does not look at this machine's routes.
    const init = {
      ...config,
      kind: 'InitConfiguration',
      kubernetesVersion: undefined,
      localAPIEndpoint: { advertiseAddress: '192.0.2.9' },
    };
    const file = sandbox.write('kubeadm.yaml', [init, { ...config, ...settings }].map(toYaml).join('---\n'));
    return (await attempt('kubeadm', 'config', 'validate', `--config=${file}`)).status === 0;
  }

  it.each([
    ['10.0.0.0/8', '172.16.0.0/12', true],
    ['10.0.0.0/7', '172.16.0.0/12', false],
    ['10.0.0.0/16', '172.0.0.0/11', false],
    ['10.0.0.0/25', '172.16.0.0/12', false],
    ['10.0.0.0/16', '172.16.0.0/28', true],
    ['10.0.0.0/16', '172.16.0.0/29', false],
  ])('kubeadm and Butler agree on pods in %s and Services in %s', async (podCIDR, serviceCIDR, isTaken) => {
    const ofKubeadm = await kubeadmTakes({ networking: { podSubnet: podCIDR, serviceSubnet: serviceCIDR } });
    expect([ofKubeadm, takes(withNetworks({ podCIDR, serviceCIDR }))]).toEqual([isTaken, isTaken]);
  });

  it.each([
    ...['*.example.com', 'API.example.com', '192.0.2.7', 'a'.repeat(253)].map((name) => [name, true] as const),
    ...['a..example.com', 'a-.example.com', 'a.-b.com', 'a'.repeat(254)].map((name) => [name, false] as const),
  ])('kubeadm and Butler agree on a certificate for %s', async (name, isTaken) => {
    const certSANs = [name];
    expect([await kubeadmTakes({ apiServer: { certSANs } }), takes(standalone({ certSANs }))]).toEqual([
      isTaken,
      isTaken,
    ]);
  });

  it.each([
    ...['2026.01.5', 'v1.0.0-rc.0', '1.0.0-0a+001', '18446744073709551615.0.0'].map((each) => [each, true] as const),
    ...['1.0.0-01', '1.0.0-a..b', '1.0.0-a.', '1.0.0+.a', '18446744073709551616.0.0'].map(
      (each) => [each, false] as const,
    ),
  ])('Helm and Butler agree on the chart version %s', async (version, isTaken) => {
    mkdirSync(sandbox.path('app'), { recursive: true });
    sandbox.write('app/Chart.yaml', toYaml({ apiVersion: 'v2', name: 'app', version }));
    const { status } = await attempt('helm', 'template', './app');
    expect([status === 0, takes(withChart({}, { version }))]).toEqual([isTaken, isTaken]);
  });

  it.each([
    ['control-plane', 'controlplane', 'TalosControlPlane'],
    ['worker', 'worker', 'TalosConfigTemplate'],
  ] as const)("Butler's estimate is a little above Talos's configuration of a %s", async (role, type, kind) => {
    const [{ spec }] = synth(fleetOn('aws', 'talos')).all(kind);
    const config = spec.controlPlaneConfig?.controlplane ?? spec.template.spec;
    const endpoint = 'https://web-aws-talos-apiserver-0123456789abcdef.elb.example.com:6443';
    const real = await output(
      labProgram('talosctl'),
      [
        ...['gen', 'config', 'aws-talos', endpoint, `--output-types=${type}`, '--output=-'],
        ...['--with-docs=false', '--with-examples=false'],
        `--config-patch=@${sandbox.write('patch.yaml', config.strategicPatches[0])}`,
      ],
      { env: sandbox.env },
    );
    const excess = userDataBytes(toYaml(config), 'talos', role, {}) - real.length;
    expect(excess).toSatisfy((bytes: number) => bytes >= 0 && bytes < 1000);
  });
});

describeLab('a real API server', () => {
  let api: ApiServer;
  beforeAll(async () => {
    api = await startApiServer({
      flux: true,
      crds: ['cluster-api', join(PROJECT, 'crds/generated/tenantaddons.butler.butlerlabs.dev.yaml')],
    });
    await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } });
  });
  afterAll(() => api?.stop());

  /** What it says against them, if anything. */
  const refusalOf = (objects: object | object[], dryRun = true) =>
    api.apply(objects, { dryRun }).then(
      () => undefined,
      ({ message }) => message.slice(0, 2000),
    );
  const verdict = (words?: string) => [words && expect.stringContaining(words), !words];

  it('has a controller manager that gives ranges to as many Nodes as Butler says', async () => {
    const sandbox = new Sandbox('node-ranges');
    sandbox.spawn(labProgram('kube-controller-manager'), [
      ...[`--kubeconfig=${api.kubeconfig}`, '--leader-elect=false', '--secure-port=0'],
      ...['--controllers=node-ipam-controller', '--allocate-node-cidrs', '--cluster-cidr=10.244.0.0/22'],
    ]);
    await api.apply(names(5).map((name) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name } })));
    await eventually(async () => {
      expect((await api.list('events')).map(({ reason }) => reason)).toContain('CIDRNotAvailable');
      expect((await api.list('nodes')).filter(({ spec }) => spec.podCIDR)).toHaveLength(4);
    });
    await sandbox.close();
    const rollout = { maxSurge: 0, maxUnavailable: 1 };
    const sized = (replicas) =>
      withNetworks({ podCIDR: '10.244.0.0/22' }, { machinePools: [{ name: 'a', replicas, rollout }] });
    expect([takes(sized(4)), takes(sized(5))]).toEqual([true, false]);
  });

  it.each([
    ['100.64.0', undefined],
    ['127.1.0', 'loopback'],
    ['169.254.0', 'link-local'],
    ['224.0.0', 'multicast'],
  ])('agrees on pods in %s.0/16 as the endpoints of a Service', async (start, words) => {
    const slice = {
      ...{ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata: { name: 'app', namespace: 'web' } },
      ...{ addressType: 'IPv4', endpoints: [{ addresses: [`${start}.5`] }] },
    };
    expect([await refusalOf(slice), takes(withNetworks({ podCIDR: `${start}.0/16` }))]).toEqual(verdict(words));
  });

  it.each([
    [1_048_576, undefined],
    [1_048_577, 'Too long'],
  ])('agrees on values of %i bytes', async (bytes, words) => {
    const files = withChart({}, { values: { a: 'x'.repeat(bytes - 'a: \n'.length) } });
    const map = despiteErrors(files, 'ConfigMap').filter(({ metadata }) => metadata.name.startsWith('shop-app'));
    expect([await refusalOf(map), takes(files)]).toEqual(verdict(words));
  });

  it.each([
    [50_000, undefined],
    [60_000, 'too large'],
  ])('agrees on an addon with %i small values, which fit their ConfigMap', async (count, words) => {
    const values = Object.fromEntries(Array.from({ length: count }, (_, index) => [`key${index}`, 1]));
    const addon = { ...ownChart({}, { values }), metadata: { name: `app-${count}`, namespace: 'web' } };
    const files = { ...fleetOf([cluster('shop')]), 'fleet/teams/web/app.json': JSON.stringify(addon) };
    // Only etcd has this limit, so a dry run passes.
    expect([await refusalOf(addon, false), takes(files)]).toEqual(verdict(words));
  });

  it.each([
    [260_000, undefined],
    [262_144, 'Too long'],
  ])('agrees on an annotation of %i bytes', async (bytes, words) => {
    const metadata = { name: 'app', namespace: 'web', annotations: { note: 'x'.repeat(bytes) } };
    const files = fleetOf([cluster('shop'), { ...ownChart(), metadata }]);
    expect([await refusalOf(despiteErrors(files, 'TenantAddon')), takes(files)]).toEqual(verdict(words));
  });

  it.each([
    [{ targetPath: 'auth.users[0].a\\.b/c_d-e' }, undefined],
    ...['a b', 'a[x]', 'a[123456]', 'a=b', 'a'.repeat(251)].map((targetPath) => [{ targetPath }, 'targetPath']),
    [{ valuesKey: 'a'.repeat(254) }, 'valuesKey'],
  ] as [object, string?][])("agrees, with Flux's CRD, on values from %j", async (source, words) => {
    const files = withChart({}, { valuesFrom: [{ name: 'values', ...source }] });
    const { spec, ...release } = despiteErrors(files, 'HelmRelease').find(
      ({ metadata }) => metadata.name === 'shop-app',
    );
    // The lab's CRD is older than `literal`.
    const valuesFrom = spec.valuesFrom.map((each) => ({ ...each, literal: undefined }));
    expect([await refusalOf({ ...release, spec: { ...spec, valuesFrom } }), takes(files)]).toEqual(verdict(words));
  });

  const inPool = (pool) => standalone({}, { machinePools: [{ name: 'a' }, { name: 'b', ...pool }] });
  const patched = (patch) => standalone({}, { patches: [patch] });
  const adding = (path: string, values: unknown[]) =>
    patched({
      target: { kind: 'KubeadmControlPlane' },
      operations: values.map((value) => ({ op: 'add', path: `/spec/kubeadmConfigSpec/${path}/-`, value })),
    });
  /** They are `length` characters as the kubelet's flag. */
  const labels = (length: number) => ({
    ...Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`k${index + 10}`, 'v'.repeat(45)])),
    z: 'v'.repeat(length - 1002),
  });
  it.each([
    ['certSANs', 100, (count) => standalone({ certSANs: names(count) })],
    ['servers', 100, (count) => standalone({}, { timeServers: names(count) })],
    ['taints', 100, (count) => inPool({ taints: names(count).map((key) => ({ key, effect: 'NoSchedule' })) })],
    ['kubeletExtraArgs', 1024, (length) => inPool({ labels: labels(length) })],
    ['sshAuthorizedKeys', 2048, (length) => standalone({}, { sshAuthorizedKey: 'ssh-rsa '.padEnd(length, 'A') })],
    ['content', 10_240, (length) => patched(addingFiles('x'.repeat(length)))],
    ['postKubeadmCommands', 10_240, (length) => adding('postKubeadmCommands', ['x'.repeat(length)])],
    ['postKubeadmCommands', 999, (count) => adding('postKubeadmCommands', names(count))],
  ])("agrees, with Cluster API's CRDs, that %s ends at %i", async (field, limit, fleetWith) => {
    for (const [amount, words] of [[limit], [limit + 1, field]] as [number, string?][]) {
      const files = fleetWith(amount);
      const objects = ['KubeadmControlPlane', 'KubeadmConfigTemplate'].flatMap((kind) => despiteErrors(files, kind));
      expect([await refusalOf(objects), takes(files)]).toEqual(verdict(words));
    }
  });
});
