// The lab and the controllers tier compare these rules with the programs. Here are their words, and their history.
import { describe, expect, it } from 'vitest';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { valuesIn } from '../../gitops/intent/values.js';
import { GENERATED_MARK } from '../../gitops/render/render.js';
import { withValue } from '../../lib/data.js';
import { judge } from '../support/change.js';
import { asMerged, fixture, intentIn, upgraded } from '../support/first-release.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, toText } from '../support/fleet.js';
import { installed } from '../support/installation.js';
import { clusterOn, fixtures, fleetOn } from '../support/providers/index.js';
import { bootstrapOf } from '../support/talos/intent.js';
import { addingFiles, names, noise, ownChart, withChart, withNetworks } from '../support/upstream-inputs.js';

const said = (files) => errorsOf(files).map(({ message, help }) => `${message}: ${help}`);
const warned = (files) => load(files).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
const only = (text: string) => [expect.stringContaining(text)];
const pools = (...specs: object[]) => ({ machinePools: specs.map((spec, index) => ({ name: `p${index}`, ...spec })) });

describe('the pod network', () => {
  it('names the field, the room that it has, and a size that would do', () => {
    expect(errorsOf(withNetworks({ podCIDR: '10.244.0.0/24' }, pools({ replicas: 5 })))).toMatchObject([
      {
        source: expect.stringContaining('podCIDR: 10.244.0.0/24'),
        message: 'podCIDR 10.244.0.0/24 has room for 1 Node, since each takes a /24, but the cluster can have 5',
        help: expect.stringContaining('a /21 or larger'),
      },
    ]);
  });

  const standalone = { controlPlane: { type: 'standalone', address: '192.0.2.9' } };
  it.each([
    [undefined, pools({ replicas: 7 })],
    [undefined, pools({ replicas: 8, rollout: { maxSurge: 0, maxUnavailable: 1 } }, { replicas: 0 })],
    [undefined, { ...standalone, ...pools({ replicas: 3 }) }],
    ['9 during a rollout', pools({ replicas: 8 })],
    ['9 during a rollout', pools({ replicas: 4 }, { replicas: 3 })],
    ['9 during a rollout', pools({ replicas: 6, rollout: { maxSurge: '50%' } })],
    ['9 during a rollout', { ...standalone, ...pools({ replicas: 4 }) }],
    ['can have 20', pools({ autoscaling: { min: 1, max: 20 } })],
  ])('counts every Node that a /21 must hold: %s', (fault, spec) => {
    expect(said(withNetworks({ podCIDR: '10.244.0.0/21' }, spec))).toEqual(fault ? only(fault) : []);
  });

  it('holds 256 Nodes by default', () => {
    expect(said(withNetworks({}, pools({ replicas: 255 })))).toEqual([]);
    expect(said(withNetworks({}, pools({ replicas: 256 })))).toEqual(only('room for 256 Nodes'));
  });

  it.each([
    ['hosted', 'StewardControlPlane', '/spec/controllerManager/extraArgs', ['--node-cidr-mask-size=26']],
    [
      'kubeadm',
      'KubeadmControlPlane',
      '/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/-',
      { value: '26', name: 'node-cidr-mask-size-ipv4' },
    ],
    [
      'talos',
      'TalosControlPlane',
      '/spec/controlPlaneConfig/controlplane/strategicPatches/-',
      'cluster:\n  controllerManager:\n    extraArgs:\n      node-cidr-mask-size: "26"\n',
    ],
  ] as const)('follows a patch that gives %s Nodes smaller ranges', (plane, kind, path, value) => {
    const patches = [{ target: { kind }, operations: [{ op: 'add', path, value }] }];
    const on = (podCIDR) => said(fleetOn('aws', plane, { networking: { podCIDR }, patches }));
    expect(on('10.244.0.0/22')).toEqual([]);
    expect(on('10.244.0.0/23')).toEqual(only('room for 8 Nodes, since each takes a /26'));
  });

  it.each([{ enabled: false }, { values: { ipam: { mode: 'cluster-pool' } } }])(
    'only warns where the CNI may have its own addresses: %j',
    (cni) => {
      expect(warned(withNetworks({ podCIDR: '10.244.0.0/24' }, { addons: { cni } }))).toEqual(only('warning: podCIDR'));
    },
  );

  it.each([
    ['room for 2 Nodes', { 'network.podCIDR': '10.244.0.0/23' }],
    ['larger than Kubernetes allows', { 'network.serviceCIDR': '10.96.0.0/11' }],
  ])('is checked for the management cluster too: %s', (fault, edits) => {
    expect(said(fleetOf([], [harvesterProvider(), bootstrapOf(edits)]))).toEqual(only(fault));
  });
});

it("refuses an API server's address that nothing can reach, and for Steward a name in upper case", () => {
  const hosted = (controlPlane) => said(withNetworks({}, { controlPlane }));
  expect(hosted({ address: '127.0.0.9' })).toEqual(only('loopback'));
  expect(hosted({ certSANs: ['API.example.com'] })).toEqual(only('write api.example.com'));
});

describe('sizes', () => {
  const large = { text: 'x'.repeat(1_080_000) };
  const half = (key: string) => ({ [key]: 'x'.repeat(600_000) });

  it('are those of the values once every layer is merged, and the largest layer is named', () => {
    const everywhere = resource('PlatformAddon', 'edge', { addon: 'traefik', values: { ...half('a'), more: 'x' } });
    const shop = cluster('shop', { addons: { ingress: { values: half('b') } } });
    expect(errorsOf(fleetOf([shop], [harvesterProvider(), everywhere]))).toMatchObject([
      { file: 'fleet/platform/platform.yaml', message: expect.stringMatching(/traefik have 1,2\d\d,\d+ bytes/) },
    ]);
  });

  it.each([
    ["a team's chart", () => withChart({}, { values: large })],
    [
      'a ManagementAddon',
      () => fleetOf([], [resource('ManagementAddon', 'edge', { addon: 'traefik', values: large })]),
    ],
    ['a part of the installation', () => installed({ certManager: { values: large } })],
  ])('hold for %s', (_, files) => {
    expect(said(files())).toEqual(only('their ConfigMap takes 1,048,576 bytes'));
  });

  it("warn of values that leave little of Helm's record", () => {
    expect(warned(withChart({}, { values: { text: noise(700_000) } }))).toEqual([
      expect.stringMatching(/^warning: the values of app take 6\d% of the Secret/),
    ]);
  });

  it('count a Secret as it will be once it is decrypted', () => {
    const sized = (bytes: number) => {
      const stringData = { a: `ENC[AES256_GCM,data:${Buffer.alloc(bytes).toString('base64')},iv:a,tag:a,type:str]` };
      const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'big' }, stringData };
      return said(fleetOf([secret])).filter((each) => each.includes('has room for'));
    };
    expect(sized(1_048_576)).toEqual([]);
    expect(sized(1_048_577)).toEqual(only('the entries of this Secret have 1,048,577 bytes'));
  });

  const laughs = ['a0: &a0 lol', ...[1, 2, 3, 4, 5, 6].map((n) => `a${n}: &a${n} [${Array(9).fill(`*a${n - 1}`)}]`)];

  it('refuse a resource that aliases make vast, without reading it', () => {
    const file = `${toText(ownChart())}  values:\n${laughs.map((line) => `    ${line}\n`).join('')}`;
    const { diagnostics, objects } = load({ ...fleetOf([cluster('shop')]), 'fleet/teams/web/app.yaml': file });
    expect(diagnostics).toMatchObject([
      { source: expect.stringContaining('a6: &a6'), message: expect.stringMatching(/^aliases expand this to 3,/) },
    ]);
    expect([...objects.keys()].join()).not.toContain('TenantAddon');
  });

  it('refuse a values file of that kind', () => {
    const file = new SourceFile('values.yaml', Buffer.from(laughs.join('\n')), { isValuesFile: true });
    expect(() => valuesIn([file])).toThrow(
      expect.objectContaining({ diagnostics: [expect.objectContaining({ file: 'values.yaml', line: 7 })] }),
    );
  });
});

describe('user data', () => {
  const withFiles = (count: number) => ({
    patches: [addingFiles(...Array.from({ length: count }, (_, index) => noise(10_000, `${index}`)))],
  });

  it.each([
    ['aws', 0, 'compressed, and EC2 takes 16,384 bytes'],
    ['azure', 4, 'Azure takes 65,535 bytes'],
    ['gcp', 23, 'Compute Engine takes 262,144 bytes'],
    ['proxmox', 100, 'a Secret takes 1,048,576 bytes'],
  ] as const)('on %s has room for %i files of 10 KB', (provider, count, fault) => {
    if (count > 0) expect(said(fleetOn(provider, 'kubeadm', withFiles(count)))).toEqual([]);
    expect(said(fleetOn(provider, 'kubeadm', withFiles(count + 3)))).toEqual(only(fault));
  });

  it('is only warned of on Nutanix, whose releases differ', () => {
    expect(warned(fleetOn('nutanix', 'kubeadm', withFiles(2)))).toEqual(only('warning: the user data'));
  });

  it("may be larger on AWS with Secrets Manager, which Talos's machines cannot use", () => {
    const provider = withValue(fixtures.aws.provider, ['spec', 'aws', 'secretsManager'], true);
    expect(said(fleetOf([clusterOn('aws', 'kubeadm', withFiles(3))], [provider]))).toEqual([]);
    const controlPlane = { type: 'standalone', certSANs: names(250) };
    expect(said(fleetOf([clusterOn('aws', 'talos', { controlPlane })], [provider]))).toEqual(only('bytes, and EC2'));
  });

  it("counts the management cluster's patches", () => {
    const patched = (length: number) => {
      const configPatches = [{ op: 'add', path: '/machine/env', value: { A: noise(length) } }];
      const bootstrap = bootstrapOf({ provider: 'aws', 'talos.configPatches': configPatches });
      return said(fleetOf([], [fixtures.aws.provider, bootstrap])).filter((each) => each.includes('user data'));
    };
    expect([patched(10_000), patched(14_000)]).toEqual([[], only('EC2 takes')]);
  });
});

describe("a chart's reference", () => {
  it('says how to split a URL', () => {
    expect(errorsOf(withChart({ chart: 'oci://registry.example.com/web/storefront:1.0.0' }))).toMatchObject([
      {
        source: expect.stringContaining('chart: oci://'),
        help: 'write storefront here, and oci://registry.example.com/web as the repository',
      },
    ]);
  });

  it.each(['bitnami/nginx', 'nginx-1.0.0.tgz'])('warns of %s, which Flux takes and will hardly find', (chart) => {
    expect(warned(withChart({ chart, repository: 'https://charts.example.com' }))).toEqual(only('warning: https:'));
  });

  const chart = { repository: 'https://charts.example.com', name: 'agent', defaultVersion: '1.0.0' };
  const defined = (own) => fleetOf([], [resource('AddonDefinition', 'agent', { chart: { ...chart, ...own } })]);
  const valuesFrom = [{ name: 'values', targetPath: 'a b' }];
  it.each([
    ['no chart named Agent', defined({ name: 'Agent' })],
    ['is a file', defined({ repository: 'https://charts.example.com/index.yaml' })],
    ['version 1.0.0-01', defined({ availableVersions: ['1.0.0-01'] })],
    ['version 1.19.0-a..b', withNetworks({}, { addons: { cni: { version: '1.19.0-a..b' } } })],
    ['value at a b', fleetOf([], [resource('PlatformAddon', 'edge', { addon: 'traefik', valuesFrom })])],
    ['value at a b', installed({ certManager: { valuesFrom } })],
    ['not a folder of a registry', installed({ chartMirror: 'oci://registry.example.com/Charts' })],
  ])('is checked wherever it is written: %s', (fault, files) => {
    expect(said(files)).toContainEqual(expect.stringContaining(fault));
  });
});

describe('a fleet that the first release stored with such faults', () => {
  const LEGACY = 'fleet/clusters/legacy.yaml';
  const RENDERED = 'rendered/clusters/butler-tenants/legacy/cluster.yaml';
  const first = fixture('fleet-format-1');
  const addon = {
    ...ownChart({ chart: 'App' }, { clusterRef: { name: 'legacy' } }),
    metadata: { name: 'app', namespace: 'butler-tenants' },
  };
  const stored = {
    ...first,
    [LEGACY]: `${first[LEGACY]}    podCIDR: 10.244.0.0/24\n`,
    [RENDERED]: first[RENDERED]!.replaceAll('10.244.0.0/16', '10.244.0.0/24'),
    'fleet/clusters/app.yaml': JSON.stringify(addon),
    [RENDERED.replace('cluster.yaml', 'addons.yaml')]: `${GENERATED_MARK}\n${toText(addon)}`,
  };
  const scaled = (files, replicas: number) => ({
    ...files,
    [LEGACY]: files[LEGACY].replace(/workers: \{ replicas: \d/, `workers: { replicas: ${replicas}`),
  });

  it('opens whole, and upgrades with no machine replaced', async () => {
    expect(errorsOf(asMerged(stored))).toEqual([]);
    const { refusals, plan, intent } = await upgraded(stored);
    expect([refusals, plan.totals.machinesReplaced]).toEqual([[], 0]);
    expect(load(intent).diagnostics.filter(({ help }) => help.includes('acceptedText'))).toMatchObject([
      { severity: 'warning', message: 'Flux takes no chart named App' },
      { severity: 'warning', message: expect.stringContaining('room for 1 Node') },
    ]);
  });

  it.each([
    ['no tool', ''],
    ['this tool', 'tool: { version: 0.2.0 }\n'],
  ])('gets its faults listed by an upgrade if it pins %s', async (_, tool) => {
    const { all } = await upgraded(stored);
    const unlisted = { ...(tool ? all : stored), 'butler.yaml': `name: first\nforge: git\n${tool}` };
    expect(errorsOf(intentIn(unlisted))).not.toEqual([]);
    const { refusals, intent } = await upgraded(unlisted);
    expect([refusals, errorsOf(intent)]).toEqual([[], []]);
  });

  it('may shrink or delete the cluster, but not grow it, copy it or bring a mended fault back', async () => {
    const { intent } = await upgraded(stored);
    const refusals = async (before, after) => (await judge(before, after)).refusals;
    expect(await refusals(intent, scaled(intent, 1))).toEqual([]);
    expect(await refusals(intent, scaled(intent, 3))).toEqual(only('room for 1 Node'));
    const deleted = { ...intent, [LEGACY]: intent[LEGACY]!.replace('\nspec:\n', '\nspec:\n  state: Deleted\n') };
    expect(await refusals(intent, deleted)).toEqual([]);
    const copy = intent[LEGACY]!.replace('name: legacy }', 'name: copy }');
    expect(said({ ...intent, 'fleet/clusters/copy.yaml': copy })).toContainEqual(expect.stringContaining('room for 1'));
    const mended = { ...intent, 'fleet/clusters/app.yaml': JSON.stringify(addon).replace('"App"', '"app"') };
    expect(await refusals(mended, intent)).toEqual(only('no chart named App'));
  });
});
