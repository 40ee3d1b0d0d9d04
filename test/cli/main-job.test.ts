import { describe, expect, it, onTestFinished } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { cluster, filesIn, smallFleet } from '../support/fleet.js';
import { startGitHub } from '../support/forges/github.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const CREATE =
  'butlerctl cluster create blog --team payments --workers 3 --pool batch,workers=2,memory=32Gi --lb-pool 192.0.2.32-192.0.2.39';

describe('with plain Git', () => {
  it('proposes, shows, merges and lists a cluster, without disturbing the checkout', async () => {
    const fleet = await startFleet();
    fleet.git('switch', '--quiet', '--create', 'mine');
    fleet.write({ 'staged.txt': 'a' });
    fleet.git('add', 'staged.txt');
    fleet.edit(SHOP, 'replicas: 5', 'replicas: broken');
    const checkout = () => [
      filesIn(fleet.cwd),
      fleet.git('status', '--porcelain', '--branch'),
      fleet.git('for-each-ref', 'refs/heads'),
    ];
    const before = checkout();

    const created = await fleet.json(CREATE);
    expect(created).toMatchObject({
      status: 'created',
      totals: { machinesAdded: 5, machinesRemoved: 0, machinesReplaced: 0 },
    });
    const { id } = created.pullRequest;
    expect(fleet.git('log', '-1', '--format=%B', `origin/${id}`)).toContain('new pool batch: 2 machines added');
    expect(await fleet.json(CREATE)).toMatchObject({ status: 'unchanged', pullRequest: created.pullRequest });
    expect(await fleet.json('butlerctl pr list')).toEqual([created.pullRequest]);
    expect((await fleet.json(`butlerctl pr show ${id}`)).changes).toEqual(created.changes);
    expect((await fleet.ok('butlerctl cluster list')).stdout).toMatch(/^blog +payments +Proposed/m);

    await fleet.ok(`butlerctl pr merge ${id}`);
    expect(fleet.branches()).toEqual(['main']);
    expect(await fleet.json('butlerctl cluster get blog')).toMatchObject({ state: 'Active', workers: { max: 5 } });
    expect(checkout()).toEqual(before);
  });

  it('opens anew after a close, says what it replaces, and proposes nothing for no change', async () => {
    const fleet = await startFleet();
    expect(await fleet.json('butlerctl cluster scale shop -w 5')).toMatchObject({
      status: 'nothing-to-change',
      changes: [],
    });
    expect(await fleet.json('butlerctl cluster scale shop -w 6 --dry-run')).toMatchObject({
      status: 'planned',
      totals: { machinesAdded: 1 },
    });
    expect(fleet.branches()).toEqual(['main']);

    await fleet.ok('butlerctl cluster scale shop -w 6');
    await fleet.ok('butlerctl pr close');
    expect(fleet.branches()).toEqual(['main']);
    expect(await fleet.json('butlerctl cluster scale shop -w 6')).toMatchObject({ status: 'created' });
    expect(await fleet.ok('butlerctl cluster scale shop -w 7')).toMatchObject({
      stderr: expect.stringContaining('loses from it: spec.machinePools.default.replicas: 6'),
      stdout: expect.stringContaining('replaces your earlier proposal: Scale payments/shop to 6 workers'),
    });

    expect((await fleet.ok('butlerctl cluster scale shop -w 5')).stderr).toContain('to 7 workers" is still open');

    Object.assign(fleet.env, { GIT_AUTHOR_NAME: 'Other', GIT_AUTHOR_EMAIL: 'operator@example.com' });
    await fleet.ok('butlerctl cluster scale shop -w 8');
    const titles = (await fleet.json('butlerctl pr list')).map(({ title }) => title);
    expect(titles.sort()).toEqual([7, 8].map((workers) => `Scale payments/shop to ${workers} workers`));
  });

  it('merges two changes to neighbouring lines, and refuses two to one field', async () => {
    const fleet = await startFleet();
    const [count, size] = [
      await fleet.json('butlerctl cluster scale shop -w 7'),
      await fleet.json('butlerctl cluster scale shop --cpu 8'),
    ];
    const rival = await fleet.json('butlerctl cluster scale shop -w 9 --disk 60Gi');
    await fleet.ok(`butlerctl pr merge ${count.pullRequest.id}`);
    expect(await fleet.attempt(`butlerctl pr merge ${size.pullRequest.id}`)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/7 machines replaced[^]*Not merged: it now does more than its plan said/),
    });
    await fleet.ok(`butlerctl pr refresh ${size.pullRequest.id}`);
    expect(await fleet.json(`butlerctl pr merge ${size.pullRequest.id}`)).toMatchObject({
      status: 'merged',
      totals: { machinesReplaced: 7 },
    });
    expect(await fleet.attempt(`butlerctl pr merge ${rival.pullRequest.id}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('conflicts'),
    });

    fleet.git('pull', '--quiet');
    expect(fleet.read(SHOP)).toBe(smallFleet()[SHOP].replace('replicas: 5', 'replicas: 7').replace('cpu: 4', 'cpu: 8'));
    await fleet.ok('butlerctl synth --check');
  });

  it("keeps somebody's own commit on a proposal, and judges it", async () => {
    const fleet = await startFleet();
    const { id } = (await fleet.json('butlerctl cluster scale shop -w 7')).pullRequest;
    fleet.git('switch', '--quiet', id);
    fleet.edit('rendered/clusters/payments/shop/cluster.yaml', 'runStrategy: Always', 'runStrategy: Halted');
    fleet.write({ 'NOTES.md': 'mine' });
    fleet.git('add', '--all');
    fleet.git('commit', '--quiet', '--message', 'By hand');
    fleet.git('push', '--quiet');
    const byHand = fleet.git('rev-parse', 'HEAD');

    expect(await fleet.attempt(`butlerctl pr merge ${id}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('edited by hand'),
    });
    expect((await fleet.json('butlerctl cluster scale shop -w 8')).pullRequest.id).not.toBe(id);
    await fleet.ok(`butlerctl pr refresh ${id}`);
    await fleet.ok(`butlerctl pr merge ${id}`);
    expect(fleet.git('rev-list', 'origin/main')).toContain(byHand);
    expect(fleet.git('show', 'origin/main:NOTES.md')).toBe('mine');
    expect(fleet.git('show', 'origin/main:rendered/clusters/payments/shop/cluster.yaml')).not.toContain('Halted');
  });

  it('reports every fault of bad input, and pushes and writes nothing', async () => {
    const fleet = await startFleet();
    fleet.write({
      '../blog.yaml': cluster(
        'blog',
        { machinePools: [{ name: 'a', memory: 8, replcas: 2 }], networking: { podCIDR: '10.0.0.1/16' } },
        { namespace: 'payments' },
      ),
    });
    for (const flags of ['', ' --local']) {
      const { status, stdout, stderr } = await fleet.attempt(`butlerctl apply -f ../blog.yaml${flags}`);
      expect([status, stdout]).toEqual([1, '']);
      expect(stderr.match(/^\.\.\/blog\.yaml:\d+:\d+: error/gm)).toHaveLength(3);
      expect(stderr).not.toMatch(/^\s+at |warning/m);
    }
    expect([fleet.branches(), fleet.git('status', '--porcelain')]).toEqual([['main'], '']);
  });

  it('proposes and refreshes nothing where the pinned version rendered the fleet differently', async () => {
    const fleet = await startFleet();
    await fleet.ok('butlerctl cluster scale shop -w 7');
    fleet.edit('butler.yaml', /version: .*/, 'version: "0.0.1"');
    fleet.edit('rendered/sync/platform-base.yaml', 'interval: 10m', 'interval: 5m');
    fleet.git('commit', '--quiet', '--all', '--message', 'As an older version left it');
    fleet.git('push', '--quiet');
    for (const line of ['butlerctl cluster scale shop -w 8', 'butlerctl pr merge']) {
      expect(await fleet.attempt(line)).toMatchObject({ status: 1, stderr: expect.stringContaining('Use 0.0.1') });
    }
  });

  it('works with no remote at all', async () => {
    const fleet = scratch();
    fleet.write(smallFleet());
    await fleet.ok('butleradm init . --name solo');
    await fleet.ok('butlerctl cluster scale shop -w 7');
    expect(fleet.read(SHOP)).toContain('replicas: 5');
    await fleet.ok('butlerctl pr merge');
    expect(fleet.read(SHOP)).toContain('replicas: 7');
    expect([fleet.git('status', '--porcelain'), fleet.git('branch')]).toEqual(['', '* main']);
  });
});

describe('with GitHub', () => {
  it('keeps to one pull request with the plan as its body, and to the published API', async () => {
    const fleet = await startFleet();
    const github = await startGitHub({ bare: fleet.remote, login: 'pay-operator' });
    onTestFinished(() => github.stop());
    fleet.edit('butler.yaml', 'forge: git', `forge: github\nforgeApiUrl: ${github.apiUrl}`);
    await fleet.push();
    const resize = 'butlerctl cluster scale shop --memory 16Gi';

    fleet.env.GH_TOKEN = 'wrong';
    expect(await fleet.attempt(resize)).toMatchObject({ status: 1, stderr: expect.stringMatching(/token/i) });
    expect(fleet.branches()).toEqual(['main']);

    fleet.env.GH_TOKEN = github.token;
    github.faults.loseReply('create');
    await fleet.ok(resize);
    expect((await fleet.ok(resize)).stdout).toContain('Already open as pull request #1');
    expect(github.pullRequests).toMatchObject([
      { body: expect.stringMatching(/5 machines replaced\n +because .*memory: 8Gi → 16Gi/) },
    ]);

    expect(fleet.git('log', '--remotes', '--format=%B')).not.toContain('machines replaced');

    await fleet.ok('butlerctl pr close 1');
    expect(await fleet.json(resize)).toMatchObject({ status: 'created', pullRequest: { id: '2' } });
    await fleet.ok('butlerctl pr merge 2');
    expect(await fleet.json(resize)).toMatchObject({ status: 'nothing-to-change' });
    expect([fleet.branches(), github.pullRequests.length, github.violations]).toEqual([['main'], 2, []]);
  });
});
