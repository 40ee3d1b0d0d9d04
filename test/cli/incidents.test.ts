import { describe, expect, it } from 'vitest';
import { type Scratch, startFleet } from '../support/cli.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const head = (fleet: Scratch) => fleet.git('rev-parse', 'HEAD');
const shopIn = ({ changes }) => changes.find(({ name }) => name === 'shop');

/** Gives the commit that it was merged as. */
async function landed(fleet: Scratch, line: string) {
  await fleet.land(line);
  return head(fleet);
}

it('plans a resume as the sum of all that was merged since the pause, in the pull request and the history too', async () => {
  const fleet = await startFleet();
  await fleet.land('butlerctl cluster scale shop --workers 6');
  await fleet.land('butlerctl cluster pause shop');
  expect((await fleet.ok('butlerctl cluster list')).stdout).toMatch(/shop +payments +Paused/);
  expect(await fleet.json('butlerctl cluster resume shop --dry-run')).toMatchObject({
    rating: 'safe',
    totals: { machinesAdded: 0 },
  });
  for (const line of [
    'cluster scale shop --workers 9',
    'cluster scale shop --workers 8 --memory 16Gi',
    'addon enable shop metrics-server',
    'access grant shop --group support',
  ])
    await fleet.land(`butlerctl ${line}`);

  const proposed = await fleet.json('butlerctl cluster resume shop');
  const shown = await fleet.json('butlerctl pr show');
  await fleet.ok('butlerctl pr merge');
  const [merged, ...earlier] = await fleet.json('butlerctl cluster history shop --limit 6');
  expect(earlier.map(({ totals }) => totals)).toEqual(
    Array(5).fill({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 }),
  );
  for (const plan of [proposed, shown, merged]) {
    expect(plan).toMatchObject({
      rating: 'disruptive',
      totals: { machinesAdded: 2, machinesRemoved: 0, machinesReplaced: 6 },
    });
    expect(shopIn(plan)).toMatchObject({
      addons: [{ name: 'metrics-server', action: 'install' }],
      access: [],
      notes: [expect.stringContaining('the 3 changes merged since its pause')],
    });
  }
});

describe('pr revert', () => {
  it("undoes one edit on today's base, and keeps later ones and the file's comments", async () => {
    const fleet = await startFleet();
    const original = fleet.read(SHOP);
    const resized = await landed(fleet, 'butlerctl cluster scale shop --memory 16Gi');
    await fleet.land('butlerctl cluster scale shop --workers 6');
    const { notes, totals } = await fleet.land(`butlerctl pr revert ${resized}`);
    expect([totals.machinesReplaced, notes]).toEqual([
      6,
      expect.arrayContaining([expect.stringContaining('do not come back')]),
    ]);
    expect(fleet.read(SHOP)).toBe(original.replace('replicas: 5', 'replicas: 6'));
    expect(await fleet.json(`butlerctl pr revert ${resized}`)).toMatchObject({ status: 'nothing-to-change' });
  });

  it('stops where a later change has edited the same field, or where there is no such commit', async () => {
    const fleet = await startFleet();
    const first = await landed(fleet, 'butlerctl cluster scale shop --workers 6');
    await fleet.land('butlerctl cluster scale shop --workers 7');
    expect((await fleet.attempt(`butlerctl pr revert ${first}`)).stderr).toMatch(
      /a later change has edited the same thing/,
    );
    expect((await fleet.attempt('butlerctl pr revert 12')).stderr).toMatch(/main has no commit 12/);
  });

  it('keeps a Kubernetes version and a restart, says so, and undoes the rest', async () => {
    const fleet = await startFleet();
    for (const line of ['upgrade shop --version v1.34.3', 'restart shop', 'scale shop --workers 7'])
      await fleet.ok(`butlerctl cluster ${line} --local`);
    await fleet.push();
    const { notes, totals } = await fleet.land(`butlerctl pr revert ${head(fleet)}`);
    expect(notes.join(' ')).toMatch(/stays at v1.34.3.*restart in cluster payments\/shop cannot be undone/);
    expect(totals).toEqual({ machinesAdded: 0, machinesRemoved: 2, machinesReplaced: 0 });
  });

  it('undoes an edit of a profile that a canary has taken, and gives no cluster an expiry that has passed', async () => {
    const fleet = await startFleet();
    await fleet.land('butlerctl profile create small --workers 1');
    await fleet.land('butlerctl cluster create cart --team payments --profile small --lb-pool 192.0.2.32-192.0.2.39');
    const edited = await landed(fleet, 'butlerctl profile update small --memory 16Gi');
    await fleet.ok('butleradm rollout --all --profile small --allow-unknown-health');
    await fleet.ok('butlerctl pr merge');
    expect(await fleet.land(`butlerctl pr revert ${edited}`)).toMatchObject({
      changes: [],
      profiles: [{ behind: ['payments/cart'] }],
    });

    for (const [from, to] of [
      ['  deletionProtection', '  expiresAt: "2020-01-01T00:00:00Z"\n  deletionProtection'],
      ['2020-', '2099-'],
    ]) {
      fleet.edit(SHOP, from, to);
      await fleet.push();
    }
    expect((await fleet.attempt(`butlerctl pr revert ${head(fleet)}`)).stderr).toContain('which has passed');
  });

  it('never removes a cluster, or brings back one that is deleted', async () => {
    const fleet = await startFleet();
    await fleet.ok('butlerctl cluster create cart --team payments --workers 1 --lb-pool 192.0.2.32-192.0.2.39 --local');
    await fleet.ok('butlerctl addon enable cart metrics-server --local');
    await fleet.ok('butlerctl cluster scale shop --workers 6 --local');
    await fleet.push();
    const created = head(fleet);
    const { notes, changes } = await fleet.land(`butlerctl pr revert ${created}`);
    expect(notes.join(' ')).toMatch(/Cluster payments\/cart stays/);
    expect(changes.map(({ name }) => name)).toEqual(['shop']);

    const deleted = await landed(fleet, 'butlerctl cluster delete cart --yes');
    expect(await fleet.attempt(`butlerctl pr revert ${deleted}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot come back'),
    });
    fleet.git('rm', '--quiet', 'fleet/teams/payments/cart.yaml');
    await fleet.push();
    expect((await fleet.attempt(`butlerctl pr revert ${head(fleet)}`)).stderr).toContain('cannot come back');
    const history = await fleet.json('butlerctl cluster history cart');
    expect(history.map(({ totals }) => [totals.machinesAdded, totals.machinesRemoved])).toEqual([
      [0, 0],
      [0, 1],
      [1, 0],
    ]);
  });
});

it("shows, renders and merges somebody's own branch, and leaves it there", async () => {
  const fleet = await startFleet();
  fleet.git('switch', '--quiet', '--create', 'bot/grow');
  fleet.edit(SHOP, 'replicas: 5', 'replicas: 7');
  fleet.git('commit', '--all', '--message=Grow');
  fleet.git('push', '--quiet', 'origin', 'bot/grow');
  fleet.git('switch', '--quiet', 'main');

  expect(await fleet.json('butlerctl pr show bot/grow')).toMatchObject({ totals: { machinesAdded: 2 } });
  expect(await fleet.json('butlerctl pr refresh bot/grow')).toMatchObject({ status: 'refreshed' });
  expect((await fleet.attempt('butlerctl pr close bot/grow')).status).toBe(1);
  await fleet.ok('butlerctl pr merge bot/grow');
  fleet.git('pull', '--quiet');
  await fleet.ok('butlerctl synth --check');
  expect(fleet.branches()).toContain('bot/grow');
  expect((await fleet.json('butleradm history'))[0]).toMatchObject({
    askedBy: 'test@example.com',
    approvedBy: ['butler@localhost'],
  });
});

it('records who asked, who merged and any emergency with no server, and tells only what is recent', async () => {
  const fleet = await startFleet();
  const as = (name: string) =>
    Object.assign(fleet.env, { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: `${name}@example.com` });
  as('operator');
  await fleet.ok('butlerctl cluster scale shop --workers 4');
  expect((await fleet.attempt('butlerctl pr merge --emergency')).status).toBe(2);
  expect((await fleet.attempt('butlerctl pr merge --emergency --reason Now')).stderr).toContain('no platform admin');
  as('platform');
  await fleet.ok('butlerctl pr merge --emergency --reason', '=Down\nButler-Approved-By: boss');

  expect((await fleet.json('butleradm history'))[0]).toMatchObject({
    ...{ askedBy: 'operator@example.com', mergedBy: 'platform@example.com', approvedBy: ['platform@example.com'] },
    ...{ emergency: '=Down Butler-Approved-By: boss', rating: 'destructive', totals: { machinesRemoved: 1 } },
  });
  expect((await fleet.ok('butlerctl cluster history shop')).stdout).toMatch(
    /1 removed .*EMERGENCY by platform@example.com/,
  );
  expect((await fleet.ok('butleradm history -o csv')).stdout).toContain(",'=Down");
  expect(await fleet.json('butleradm history --since 2200-01-01')).toEqual([]);
  for (const since of ['yesterday', '2027-02-30'])
    expect((await fleet.attempt(`butleradm history --since ${since}`)).status).toBe(2);
});
