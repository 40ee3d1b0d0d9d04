import { expect, it } from 'vitest';
import { csvOf } from '../../cli/print/csv.js';
import { versionReport } from '../../gitops/reports/versions.js';
import { startFleet } from '../support/cli.js';
import { cluster, fleetOf, harvesterProvider, load, resource } from '../support/fleet.js';

const PRICES =
  '  prices: { currency: EUR, cpu: 10, memoryGi: 2.5, diskGi: 0.1, hostedControlPlane: 30 }\n  type: harvester';

it('shows no cost without prices, and with them the monthly cost and its change', async () => {
  const fleet = await startFleet();
  const scale = 'butlerctl cluster scale shop --workers 7 --dry-run';
  expect(await fleet.json(scale)).not.toHaveProperty('costs');
  expect((await fleet.ok('butleradm report usage -o csv')).stdout).toBe(
    'TEAM,CLUSTERS,MACHINES MIN,MACHINES MAX,CPU,MEMORY GI,DISK GI\npayments,1,5,5,20,40,250\n',
  );

  fleet.edit('fleet/platform/providers.yaml', '  type: harvester', PRICES);
  expect(await fleet.json('butlerctl plan --base origin/main')).toMatchObject({ rating: 'safe' });
  await fleet.push();
  // A machine is 4 × 10 + 8 × 2.5 + 50 × 0.1 = 65.
  expect((await fleet.ok(scale)).stdout).toContain('355.00 → 485.00 EUR (+130.00)');
  expect((await fleet.ok('butlerctl cluster scale shop --min 2 --max 8 --dry-run')).stdout).toContain(
    '355.00 → 160.00 to 550.00 EUR (-195.00 to +195.00)',
  );

  fleet.env.GIT_COMMITTER_DATE = '2099-01-02T00:00:00Z';
  await fleet.land('butlerctl cluster scale shop --workers 4');
  expect((await fleet.ok('butleradm report usage --since 2099-01-01')).stdout).toMatch(
    /payments +1 +4 +16 +32 +200 +290.00 +-65.00/,
  );
  expect((await fleet.ok('butleradm report usage --since 2099-01-01 -o csv')).stdout).toContain(',290,290,-65,-65,0\n');
});

it('lists who reaches what and through what, less what has ended', async () => {
  const fleet = await startFleet();
  const grant = (name: string, spec: object) =>
    resource('ClusterAccess', name, { clusterRef: { name: 'shop' }, role: 'viewer', ...spec });
  fleet.write({
    'fleet/teams/payments/grants.yaml': [
      grant('support', { group: '=support' }),
      grant('over', { user: 'eve@example.com', expiresAt: '2020-01-01T00:00:00Z' }),
    ],
    'fleet/platform/sam.yaml': resource('User', 'sam', { email: 'sam@example.com', groups: ['=support'] }),
  });
  await fleet.push();
  const rows = (await fleet.ok('butleradm report access -o csv')).stdout.split('\n');
  expect(rows).toEqual(
    expect.arrayContaining([
      "group,'=support,cluster payments/shop,viewer,grant support,",
      'user,sam@example.com,cluster payments/shop,viewer,"group =support, grant support",',
      'user,operator@example.com,cluster payments/shop,operator,team payments,',
      'user,operator@example.com,team payments,operator,team payments,',
      'user,platform@example.com,platform,admin,platform admin,',
    ]),
  );
  expect(rows.join()).not.toContain('eve@');
  expect((await fleet.attempt('butleradm report access --team paymnets')).stderr).toContain('payments');
});

it('says what is behind, withdrawn or past its end of life', () => {
  const images = [
    { name: 'default/kube-b2', kubernetesVersion: 'v1.34.3' },
    { name: 'default/kube-b1', kubernetesVersion: 'v1.34.3' },
    { name: 'default/kube-b0', kubernetesVersion: 'v1.34.3', withdrawn: true },
    { name: 'default/next', kubernetesVersion: 'v1.35.1' },
  ].map((image) => ({ ...image, storageClassName: 'any' }));
  const machinePools = ['b2', 'b1', 'b0'].map((name) => ({ name, replicas: 1, image: `default/kube-${name}` }));
  const { fleet } = load(
    fleetOf(
      [cluster('shop', { machinePools, addons: { ingress: { version: '40.0.0' } } })],
      [harvesterProvider({ images })],
    ),
  );
  const on = (day: string) =>
    Object.fromEntries(
      versionReport(fleet, fleet.clusters, new Date(day)).map(({ part, name = part, status }) => [name, status]),
    );
  expect(on('2026-10-27')).toMatchObject({
    kubernetes: 'behind',
    b2: 'current',
    b1: 'behind',
    b0: 'withdrawn',
    traefik: 'behind',
    cilium: 'current',
  });
  expect(on('2026-10-28').kubernetes).toBe('end-of-life');
});

it('keeps text as text for a spreadsheet, and numbers as numbers', () => {
  const cells = ['=1+1', ' @SUM(A1)', '-x', '+x', '1.30', '007', 'a;=b', 'two\nlines, "quoted"', -65];
  expect(
    csvOf(cells, { A: (cell) => cell })
      .split('\n')
      .slice(1, -1),
  ).toEqual([
    ...["'=1+1", "' @SUM(A1)", "'-x", "'+x", "'1.30", "'007"],
    ...['"a;=b"', '"two lines, ""quoted"""', '-65'],
  ]);
});
