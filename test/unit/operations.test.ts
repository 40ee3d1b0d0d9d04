import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { exportCluster } from '../../gitops/export.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { disableAddon, enableAddon } from '../../gitops/operations/addons.js';
import { apply } from '../../gitops/operations/apply.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { installAddon, uninstallAddon } from '../../gitops/operations/platform-addons.js';
import { addPool, removePool, scaleCluster } from '../../gitops/operations/pools.js';
import { deleteProvider, saveProvider } from '../../gitops/operations/providers.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, load, resource, smallFleet, synth, toText } from '../support/fleet.js';
import { goButlerFile } from '../support/manifests.js';
import * as aws from '../support/providers/aws.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const WEB = 'fleet/teams/web/clusters.yaml';
const shop = { name: 'shop' };
const given = (content, name = 'given.yaml') => [new SourceFile(name, Buffer.from(toText(content)))];
const specIn = (text: string) => (loadAll(text)[0] as any).spec;
const argo = { 'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' } };

describe('creating a cluster', () => {
  it('writes out enough that no later change of defaults touches it', async () => {
    const { intent } = await operate(fleetOf([]), createCluster({ name: 'shop', namespace: 'web', spec: {} }));
    const newDefaults = [
      resource('Team', 'web', {
        clusterDefaults: { workerCount: 9, workerCPU: 16, workerMemoryGi: 64, workerDiskGi: 500 },
      }),
      resource('ButlerConfig', 'butler', {
        clusterDefaults: { kubernetesVersion: 'v1.35.0', controlPlane: { type: 'standalone' } },
        controlPlaneExposure: { mode: 'Ingress', hostname: '*.k8s.example.com' },
      }),
      harvesterProvider({ images: [{ name: 'default/newer' }] }),
      harvesterProvider({}, 'default'),
    ];
    const { plan } = await judge(intent, { ...intent, 'fleet/platform/platform.yaml': newDefaults });
    expect(plan.changes.filter(({ kind }) => kind === 'TenantCluster')).toEqual([]);
    expect(
      Object.values(specIn(intent['fleet/teams/web/shop.yaml']).addons).map(({ version }: any) => typeof version),
    ).toEqual(Array(5).fill('string'));
  });

  it('picks and writes the smallest instance type that fits', async () => {
    const spec = { machinePools: [{ name: 'default', cpu: 3, memory: '12Gi' }] };
    const { intent } = await operate(
      fleetOf([], [aws.provider]),
      createCluster({ name: 'shop', namespace: 'web', spec }),
    );
    expect(specIn(intent['fleet/teams/web/shop.yaml']).machinePools[0]).toMatchObject({
      instanceType: expect.stringMatching(/^m.*\.xlarge$/),
      cpu: 4,
      memory: '16Gi',
    });
  });

  it('refuses a name that is taken, and a team that is not there', async () => {
    await expect(
      operate(smallFleet(), createCluster({ name: 'shop', namespace: 'payments', spec: {} })),
    ).rejects.toThrow('already exists');
    await expect(
      operate(smallFleet(), createCluster({ name: 'a', namespace: 'paymnts', spec: {} })),
    ).rejects.toMatchObject({ help: 'did you mean payments?' });
  });
});

describe('scaling', () => {
  it('changes exactly one line of intent, and renders what a full synthesis would', async () => {
    const { intent, files } = await operate(smallFleet(), scaleCluster({ ...shop, replicas: 7 }));
    expect(intent[SHOP]).toBe(smallFleet()[SHOP].replace('replicas: 5', 'replicas: 7'));
    const rendered = 'rendered/clusters/payments/shop/cluster.yaml';
    expect([...files.keys()]).toEqual([SHOP, rendered]);
    expect(files.get(rendered)).toBe(synth(intent).files[rendered]);
  });

  it("keeps a file's encoding and line ends", async () => {
    const saved = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    const { files } = await operate(
      { ...smallFleet(), [SHOP]: saved(smallFleet()[SHOP]) },
      scaleCluster({ ...shop, replicas: 7 }),
    );
    expect(files.get(SHOP)).toEqual(saved(smallFleet()[SHOP].replace('replicas: 5', 'replicas: 7')));
  });

  it("keeps Go Butler's shape for as long as it can say the same", async () => {
    const text = goButlerFile('cluster.yaml');
    const files = { ...fleetOf([]), 'fleet/clusters/app.yaml': text };
    const scaled = await operate(files, scaleCluster({ name: 'wiki', replicas: 4, disk: '80Gi' }));
    expect(scaled.intent['fleet/clusters/app.yaml']).toBe(
      text.replace('replicas: 3', 'replicas: 4').replace('50Gi', '80Gi'),
    );
    const grown = await operate(files, addPool({ name: 'wiki' }, { name: 'batch', replicas: 2 }));
    expect(grown.plan.totals).toEqual({ machinesAdded: 2, machinesRemoved: 0, machinesReplaced: 0 });
  });

  it('goes to autoscaling and back in one step each', async () => {
    const scaled = await operate(smallFleet(), scaleCluster({ ...shop, min: 2, max: 8 }));
    expect(specIn(scaled.intent[SHOP]).machinePools[0]).toEqual({
      name: 'default',
      cpu: 4,
      memory: '8Gi',
      disk: '50Gi',
      autoscaling: { min: 2, max: 8 },
    });
    const fixed = await operate(scaled.intent, scaleCluster({ ...shop, replicas: 5 }));
    expect(synth(fixed.intent).files).toEqual(synth(smallFleet()).files);
    await expect(operate(smallFleet(), scaleCluster({ ...shop, max: 8 }))).rejects.toMatchObject({
      help: expect.stringContaining('--min'),
    });
  });

  it('chooses the instance type afresh for a new size', async () => {
    const created = await operate(
      fleetOf([], [aws.provider]),
      createCluster({ name: 'shop', namespace: 'web', spec: {} }),
    );
    const { plan } = await operate(created.intent, scaleCluster({ ...shop, memory: '32Gi' }));
    expect(plan.changes[0].pools[0]).toMatchObject({
      machinesReplaced: 1,
      machine: { cpu: 4, memory: '32Gi', instanceType: expect.stringMatching(/^r/) },
    });
  });

  it('changes nothing when the pool is that size already', async () => {
    expect((await operate(smallFleet(), scaleCluster({ ...shop, replicas: 5, memory: '8Gi' }))).files.size).toBe(0);
  });

  it('asks which pool, or which namespace, when that is not clear', async () => {
    const two = fleetOf([cluster('shop', { machinePools: [{ name: 'a' }, { name: 'b' }] })]);
    await expect(operate(two, scaleCluster({ ...shop, replicas: 2 }))).rejects.toMatchObject({
      help: expect.stringMatching(/--pool.*a, b/),
    });
    const twice = { ...two, 'fleet/clusters/shop.yaml': cluster('shop', { networking: {} }, { namespace: undefined }) };
    await expect(operate(twice, scaleCluster({ ...shop, replicas: 2 }))).rejects.toThrow('several namespaces');
  });
});

describe('removing a pool', () => {
  const files = fleetOf([
    cluster('shop', { machinePools: [{ name: 'a' }, { name: 'b', autoscaling: { min: 1, max: 3 } }] }),
  ]);

  it('is destructive', async () => {
    const { plan, intent } = await operate(files, removePool(shop, 'b'));
    expect(plan).toMatchObject({ rating: 'destructive', totals: { machinesRemoved: 3 } });
    expect(specIn(intent[WEB]).machinePools).toEqual([{ name: 'a' }]);
  });

  it('under Argo CD empties it first', async () => {
    const emptied = await operate({ ...files, ...argo }, removePool(shop, 'b'));
    expect(specIn(emptied.intent[WEB]).machinePools[1]).toEqual({ name: 'b', replicas: 0 });
    const removed = await operate(emptied.intent, removePool(shop, 'b'));
    expect([emptied.errors, removed.errors, specIn(removed.intent[WEB]).machinePools]).toEqual([
      [],
      [],
      [{ name: 'a' }],
    ]);
  });
});

describe('upgrading', () => {
  const images = ['v1.33.5', 'v1.34.3'].map((kubernetesVersion) => ({
    name: `default/node-${kubernetesVersion}`,
    kubernetesVersion,
  }));
  const at = (version) =>
    fleetOf(
      [
        cluster('shop', {
          controlPlane: { version },
          machinePools: [{ name: 'a', image: `default/node-${version}` }, { name: 'b' }],
        }),
      ],
      [harvesterProvider({ images })],
    );

  it('moves the control plane, every pool and their images together', async () => {
    const { intent, plan } = await operate(at('v1.33.5'), upgradeCluster(shop, 'v1.34.3'));
    expect(synth(intent).files).toEqual(synth(at('v1.34.3')).files);
    expect(plan.totals.machinesReplaced).toBe(2);
  });

  it.each([
    ['v1.34.3', 'v1.35.0', 'no image for Kubernetes v1.35.0'],
    ['v1.33.5', 'v1.35.0', 'one minor'],
    ['v1.34.3', 'v1.33.5', 'downgraded'],
  ])('refuses %s → %s', async (from, to, reason) => {
    await expect(operate(at(from), upgradeCluster(shop, to))).rejects.toThrow(reason);
  });
});

describe('addon commands', () => {
  it('enable an addon with what it depends on, pinned, and disable it again', async () => {
    const enabled = await operate(smallFleet(), enableAddon(shop, 'istio', { values: { a: null } }));
    expect(enabled.plan.changes[0].addons.map(({ name }) => name).sort()).toEqual(['istio', 'istio-base']);
    expect((loadAll(enabled.intent[SHOP]).at(-1) as any).spec).toMatchObject({
      version: expect.any(String),
      values: { a: null },
    });
    await expect(operate(enabled.intent, disableAddon(shop, 'istio-base'))).rejects.toMatchObject({
      diagnostics: [{ message: expect.stringContaining('depends on') }],
    });
    const without = await operate(enabled.intent, disableAddon(shop, 'istio'));
    expect((await operate(without.intent, disableAddon(shop, 'istio-base'))).intent).toEqual(smallFleet());
  });

  it('merge new values into those that are there', async () => {
    const { intent } = await operate(
      smallFleet(),
      enableAddon(shop, 'prometheus', { values: { server: { replicaCount: 2 } } }),
    );
    expect(intent[SHOP]).toBe(`${smallFleet()[SHOP]}      replicaCount: 2\n`);
  });

  it('let a team upgrade a platform addon, but not disable it', async () => {
    const { plan } = await operate(smallFleet(), enableAddon(shop, 'cilium', { version: '1.19.7' }));
    expect(plan.changes[0].addons).toMatchObject([{ name: 'cilium', action: 'upgrade', after: '1.19.7' }]);
    await expect(operate(smallFleet(), disableAddon(shop, 'cilium'))).rejects.toThrow('platform addon');
  });

  it('install for the fleet or the management cluster, out of the reach of teams', async () => {
    const everywhere = await operate(smallFleet(), installAddon({ kind: 'PlatformAddon', addon: 'metrics-server' }));
    expect(synth(everywhere.intent).get('HelmRelease', 'shop-metrics-server')).toBeDefined();
    await expect(operate(everywhere.intent, disableAddon(shop, 'metrics-server'))).rejects.toThrow('platform addon');
    expect((await operate(everywhere.intent, uninstallAddon('PlatformAddon', 'metrics-server'))).intent).toEqual(
      smallFleet(),
    );
    const central = await operate(
      smallFleet(),
      installAddon({ kind: 'ManagementAddon', addon: 'grafana', paused: true }),
    );
    expect(synth(central.intent).get('HelmRelease', 'grafana').spec).toMatchObject({
      suspend: true,
      releaseName: 'grafana',
    });
  });
});

describe('applying a file', () => {
  it("edits an existing resource in place, and keeps the repository's comments", async () => {
    const [changed] = loadAll(smallFleet()[SHOP].replace('replicas: 5', 'replicas: 6'));
    const { intent } = await operate(smallFleet(), apply({ files: given(changed as object) }));
    expect(intent[SHOP]).toBe(smallFleet()[SHOP].replace('replicas: 5', 'replicas: 6'));
  });

  it("reports every fault at its line in the user's own file", async () => {
    const text =
      `\n\n${toText(cluster('blog', { providerConfigRef: { name: 'nowhere' }, deletionProtection: 'yes' }, { namespace: 'payments' }))}`.replace(
        '"yes"',
        'yes',
      );
    const { diagnostics } = await operate(smallFleet(), apply({ files: given(text) })).catch((error) => error);
    expect(diagnostics.map(({ file, line }) => [file, text.split('\n')[line - 1].trim()])).toEqual([
      ['given.yaml', 'name: nowhere'],
      ['given.yaml', 'deletionProtection: yes'],
    ]);
  });

  it('changes nothing with an export, and makes a second cluster from a renamed one', async () => {
    const files = {
      ...smallFleet(),
      'fleet/platform/pool.yaml': resource('NetworkPool', 'lab', { cidr: '192.0.2.0/24' }),
    };
    const { fleet } = load(files);
    const [source] = fleet.clusters;
    expect((await operate(files, apply({ files: given(exportCluster(fleet, source)) }))).files.size).toBe(0);
    const { plan } = await operate(files, apply({ files: given(exportCluster(fleet, source, 'copy')) }));
    expect(plan.changes[0]).toMatchObject({
      name: 'copy',
      action: 'create',
      addons: expect.arrayContaining([expect.objectContaining({ name: 'metallb-pool' })]),
    });
  });
});

describe('provider commands', () => {
  it('create, update and delete one that no cluster uses', async () => {
    const created = await operate(smallFleet(), saveProvider('create', given(aws.provider)));
    await expect(operate(created.intent, saveProvider('create', given(aws.provider)))).rejects.toThrow(
      'already exists',
    );
    await expect(operate(smallFleet(), saveProvider('update', given(aws.provider)))).rejects.toThrow(
      'no ProviderConfig',
    );
    expect((await operate(created.intent, deleteProvider('aws'))).intent).toEqual(smallFleet());
    await expect(operate(smallFleet(), deleteProvider('harvester-prod'))).rejects.toThrow('used by payments/shop');
  });
});
