import { expect, it } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { smallFleet } from '../support/fleet.js';

it('onboards a team by pull request, and holds it to its quota', async () => {
  const fleet = await startFleet();
  await fleet.land(
    'butleradm team create search --display-name Search --max-nodes 2 --default-workers 2 --default-memory 16Gi',
  );
  await fleet.land('butleradm team add-member search --email viewer@example.com --role operator');
  const created = await fleet.land('butlerctl cluster create index --team search');
  expect(created.quotas).toMatchObject([
    {
      team: 'search',
      amounts: expect.arrayContaining([
        { measure: 'nodes', before: 0, after: 2, limit: 2 },
        { measure: 'memory', before: 0, after: 2 * 16 * 1024 },
      ]),
    },
  ]);
  const [quota] = await fleet.json('butlerctl quota search');
  expect(quota.amounts).toContainEqual({ measure: 'nodes', used: 2, limit: 2, status: 'Warning' });

  const refused = await fleet.attempt('butlerctl cluster scale index --workers 3');
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('nodes: 3, where 2 is the limit') });
  expect(fleet.branches()).toEqual(['main']);

  await fleet.land('butleradm team update search --max-nodes none');
  await fleet.ok('butlerctl cluster scale index --workers 3');
  expect((await fleet.ok('butlerctl pr show')).stdout).toMatch(/quota of team search.*\n +nodes: 2 → 3\n/);
  const viewer = { GIT_AUTHOR_NAME: 'Viewer', GIT_AUTHOR_EMAIL: 'viewer@example.com' };
  const scale = (name) =>
    fleet.run('butlerctl', ['cluster', 'scale', name, '--workers', '6', '--dry-run'], { env: viewer });
  expect(await scale('index')).toMatchObject({ status: 0, stderr: expect.not.stringContaining('may not') });
  expect(await scale('shop')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('a viewer of team payments, may not'),
  });
});

it('writes users, groups, identity providers and settings from flags, and reads them back', async () => {
  const fleet = scratch();
  fleet.write(smallFleet());
  await fleet.ok('butleradm idp create staff --issuer-url https://id.example.com --client-id butler --local');
  await fleet.ok('butleradm team add-group payments --group sre --role admin --identity-provider staff --local');
  await fleet.ok('butleradm user create --email dev@example.com --forge-login dev --group sre --group qa --local');
  await fleet.ok(
    'butleradm config set spec.defaultTeamLimits.maxClusters=3 clusterDefaults.controlPlane=null --local',
    'defaultTeamLimits={maxTotalCPU: 64}',
  );

  expect((await fleet.json('butleradm user list')).find(({ forgeLogin }) => forgeLogin === 'dev')).toMatchObject({
    groups: ['sre', 'qa'],
    teams: [{ name: 'payments', role: 'admin' }],
  });
  expect((await fleet.json('butleradm config get')).spec).toEqual({
    multiTenancy: { mode: 'Optional' },
    clusterDefaults: { kubernetesVersion: 'v1.33.5' },
    defaultTeamLimits: { maxClusters: 3, maxTotalCPU: 64 },
  });
  expect((await fleet.ok('butleradm idp list')).stdout).toMatch(/staff .*https:\/\/id.example.com +butler/);
  await fleet.ok('butleradm idp update staff --primary --local');
  await fleet.ok(
    'butleradm idp create next --issuer-url https://next.example.com --client-id butler --primary --local',
  );
  expect((await fleet.json('butleradm idp list')).filter(({ primary }) => primary)).toMatchObject([{ name: 'next' }]);
  expect((await fleet.ok('butleradm team list')).stdout).toMatch(/payments +Payments +3 +1 +1 +OK/);
});

it.each([
  ['team create search --max-memory 4G', '--max-memory cannot be "4G"'],
  ['team add-member payments --email a@example.com --role boss', 'use one of: admin, operator, viewer'],
  ['team update payments --default-disk 50', '--default-disk cannot be "50"'],
  ['team update payments', 'nothing to set'],
  ['config set multiTenancy.mod=Enforced', 'did you mean mode?'],
])('names the mistake in `%s`', async (line, message) => {
  expect(await scratch().attempt(`butleradm ${line}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
