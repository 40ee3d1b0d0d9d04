import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { inEnv } from '../support/addons.js';
import { fleetOf, harvesterProvider, resource, smallFleet } from '../support/fleet.js';

/** Outside Git, where `--local` is all there is. */
function workingTree(files = {}) {
  const admin = scratch();
  admin.write({ ...smallFleet(), ...files });
  const refusal = async (line: string) => {
    const { status, stderr } = await admin.attempt(line);
    return status === 1 && stderr;
  };
  return { admin, refusal };
}

it('adds, shows, changes and removes a provider, but none that a cluster uses', async () => {
  const { admin, refusal } = workingTree({ 'lab.yaml': harvesterProvider() });
  await admin.ok('butleradm provider create --from-file lab.yaml --local');
  admin.write({ 'lab.yaml': (await admin.ok('butleradm provider get lab')).stdout.replace('default/vms', 'lab/vms') });
  expect(await refusal('butleradm provider create -f lab.yaml --local')).toContain('already exists');
  await admin.ok('butleradm provider update lab --from-file lab.yaml --local');
  expect(admin.read('fleet/platform/providerconfigs/lab.yaml')).toContain('networkName: lab/vms');

  expect(await refusal('butleradm provider delete harvester-prod --local')).toContain('used by payments/shop');
  await admin.ok('butleradm provider delete lab --local');
  expect(await admin.json('butleradm provider list')).toEqual([
    { name: 'harvester-prod', type: 'harvester', kubernetesVersions: [], clusters: 1 },
  ]);
});

it('installs addons in the management cluster, and in the clusters that a selector matches', async () => {
  const { admin, refusal } = workingTree();
  await admin.ok('butleradm addon install grafana --set replicas=2 --local');
  await admin.ok('butleradm addon install metrics-server --selector env!=dev --local');
  await admin.ok('butleradm addon install sealed-secrets --selector env=prod --local');
  expect(await admin.json('butleradm addon list')).toMatchObject([
    { name: 'grafana', kind: 'ManagementAddon' },
    { name: 'metrics-server-not-dev', kind: 'PlatformAddon', clusters: 1 },
    { name: 'sealed-secrets-prod', kind: 'PlatformAddon', clusters: 0 },
  ]);
  expect((await admin.json('butleradm addon get grafana')).values).toMatchObject({ replicas: 2 });
  expect((await admin.json('butleradm addon get sealed-secrets --fleet')).spec.clusterSelector).toEqual({
    matchLabels: { env: 'prod' },
  });

  expect(await refusal('butleradm addon uninstall metrics-server --local')).toContain('pass --fleet');
  const { changes } = await admin.json('butleradm addon uninstall metrics-server --fleet --local');
  expect(changes.flatMap(({ addons = [] }) => addons)).toMatchObject([{ name: 'metrics-server', action: 'remove' }]);
});

it('keeps an addon by environment, promotes its version, and tells which clusters a pin holds back', async () => {
  const admin = scratch();
  admin.write(fleetOf([inEnv('dev'), inEnv('prod', { addons: { cni: { version: '1.19.6' } } })]));
  await admin.ok('butleradm addon install grafana -l env=dev --version 12.1.0 --set replicas=1 --local');
  await admin.ok(
    'butleradm addon install grafana -l env=prod --version 12.0.0 --values-from a.b=login:password --local',
  );
  await admin.ok('butleradm addon promote grafana --from dev --to prod --local');
  expect((await admin.json('butleradm addon get grafana -l env=prod')).spec).toEqual({
    addon: 'grafana',
    clusterSelector: { matchLabels: { env: 'prod' } },
    version: '12.1.0',
    valuesFrom: [{ name: 'login', valuesKey: 'password', targetPath: 'a.b' }],
  });

  const rollout = 'butleradm rollout --all --addon cilium --version 1.19.7';
  expect((await admin.ok('butleradm addon install cilium --fleet --version 1.19.7 --local')).stdout).toContain(rollout);
  const { stdout } = await admin.ok('butleradm addon list');
  expect(stdout).toContain('1.19.6 (1), 1.19.7 (1)');
  expect(stdout).toContain(rollout);

  const { changes } = await admin.json('butlerctl addon enable -l env metrics-server --local');
  expect(changes.map(({ name }) => name)).toEqual(['dev', 'prod']);
  for (const line of ['butlerctl addon enable metrics-server', 'butlerctl addon enable dev metrics-server -l env'])
    expect((await admin.attempt(line)).status).toBe(2);
});

it('removes a NetworkPool, but none that a cluster has addresses from', async () => {
  const { admin, refusal } = workingTree({
    'fleet/platform/networks.yaml': [
      resource('NetworkPool', 'used', { cidr: '192.0.2.0/24' }),
      resource('NetworkPool', 'spare', { cidr: '198.51.100.0/24' }),
    ],
  });
  await admin.ok('butleradm network delete spare --local');
  expect(await refusal('butleradm network delete used --local')).toContain('payments/shop');
  expect(await admin.json('butleradm network list')).toMatchObject([{ name: 'used' }]);
});
