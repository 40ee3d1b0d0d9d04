import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { cluster, filesIn, smallFleet, synth } from '../support/fleet.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const RENDERED_SHOP = 'rendered/clusters/payments/shop/cluster.yaml';

async function synthesized() {
  const fleet = scratch();
  fleet.write(smallFleet());
  await fleet.ok('butlerctl synth');
  return fleet;
}

describe('synth', () => {
  it('writes the same bytes in any time zone and locale', async () => {
    const fleet = scratch();
    fleet.write(smallFleet());
    await fleet.run('butlerctl', ['synth'], { env: { TZ: 'Pacific/Kiritimati', LC_ALL: 'tr_TR.UTF-8' } });
    expect(filesIn(fleet.cwd)).toEqual({ ...smallFleet(), ...synth(smallFleet()).files });
  });

  it('removes only its own stale files, and --check fails on anything else than it would write', async () => {
    const fleet = await synthesized();
    fleet.write({ 'rendered/clusters/payments/shop/mine.yaml': 'kind: Mine', 'rendered/NOTES.md': 'mine' });
    // Flux and Helm would pick these up too.
    const UNSEEN = ['rendered/charts/objects/templates/more.md', 'rendered/sync/node_modules/more.yaml'];
    fleet.write(Object.fromEntries(UNSEEN.map((file) => [file, 'kind: Mine'])));
    rmSync(join(fleet.cwd, SHOP));
    const stale = await fleet.attempt('butlerctl synth --check');
    expect([stale.status, existsSync(join(fleet.cwd, RENDERED_SHOP))]).toEqual([1, true]);
    for (const file of ['cluster', 'mine']) expect(stale.stderr).toContain(`shop/${file}.yaml:1:1: error`);
    for (const file of UNSEEN) expect(stale.stderr).toContain(`${file}:1:1: error`);

    expect((await fleet.ok('butlerctl synth')).stderr).toContain('mine.yaml:1:1: warning');
    expect(Object.keys(filesIn(fleet.cwd)).filter((path) => /shop|NOTES/.test(path))).toEqual([
      'rendered/NOTES.md',
      'rendered/clusters/payments/shop/mine.yaml',
    ]);
  });

  it('leaves the tree as it was after bad intent, a failure halfway, or an emptied fleet', async () => {
    const fleet = await synthesized();
    const rendered = () => filesIn(join(fleet.cwd, 'rendered'));
    const before = rendered();

    fleet.edit(SHOP, '"v1.33.5"', '1.30');
    expect(await fleet.attempt('butlerctl synth')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/shop\.yaml:13:14: error[^]*version: 1\.30[^]*quote/),
    });

    // The first cluster renders differently, and the second then cannot be written.
    fleet.edit(SHOP, '1.30', 'v1.34.3');
    fleet.write({ 'fleet/teams/payments/zoo.yaml': cluster('zoo', { networking: {} }, { namespace: 'payments' }) });
    mkdirSync(join(fleet.folder, 'elsewhere'));
    symlinkSync(join(fleet.folder, 'elsewhere'), join(fleet.cwd, 'rendered/clusters/payments/zoo'));
    expect(await fleet.attempt('butlerctl synth')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('symbolic link'),
    });
    expect(Object.keys(filesIn(fleet.cwd)).filter((path) => !/^(fleet|rendered)\//.test(path))).toEqual([]);

    for (const path of Object.keys(filesIn(join(fleet.cwd, 'fleet')))) rmSync(join(fleet.cwd, 'fleet', path));
    expect(await fleet.attempt('butlerctl synth')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('fleet/ is empty'),
    });
    expect(rendered()).toEqual(before);
  });
});

describe('plan and check', () => {
  it('say what a hand edit does, and want its rendered/ before it merges', async () => {
    const fleet = await startFleet();
    fleet.edit(SHOP, 'memory: 8Gi', 'memory: 16Gi');
    expect((await fleet.json('butlerctl plan')).totals).toEqual({
      machinesAdded: 0,
      machinesRemoved: 0,
      machinesReplaced: 5,
    });
    expect((await fleet.ok('butlerctl plan --diff')).stdout).toMatch(/^- +guest: 8Gi\n\+ +guest: 16Gi$/m);
    const refused = await fleet.attempt('butlerctl check --base origin/main');
    expect(refused).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('5 machines replaced'),
      stderr: expect.stringContaining(RENDERED_SHOP),
    });
    await fleet.ok('butlerctl synth');
    await fleet.ok('butlerctl check --base origin/main');
  });

  it('judge the result of merging: two branches take the same addresses, and Git sees no conflict', async () => {
    const fleet = await startFleet();
    const create = (name) => `butlerctl cluster create ${name} --team payments --lb-pool 192.0.2.40-192.0.2.47 --local`;
    fleet.git('switch', '--quiet', '--create', 'second');
    await fleet.ok(create('second'));
    fleet.git('add', '--all');
    fleet.git('commit', '--quiet', '--message', 'Second');
    fleet.git('switch', '--quiet', 'main');
    await fleet.ok(create('first'));
    await fleet.ok('butlerctl cluster scale shop -w 6 --local');
    await fleet.push();
    fleet.git('switch', '--quiet', 'second');

    const { status, stderr } = await fleet.attempt('butlerctl check --base origin/main');
    expect(status).toBe(1);
    expect(stderr).toMatch(/second\.yaml:\d+:\d+: error: .*payments\/first/);

    // Nor does the plan take what was merged meanwhile for something that this branch undoes.
    fleet.edit('fleet/teams/payments/second.yaml', /start: .*\n +end: .*/, 'start: 192.0.2.50\n      end: 192.0.2.57');
    const { changes } = await fleet.json('butlerctl plan');
    expect(changes.filter(({ kind }) => kind === 'TenantCluster')).toMatchObject([
      { name: 'second', action: 'create' },
    ]);
  });
});

describe('the command line', () => {
  it.each([
    ['butlerctl clutser list', 2, 'did you mean cluster?'],
    ['butlerctl cluster scale shop --workers many', 2, '--workers'],
    ['butlerctl cluster create a --memory 8 --k8s-version 1.30', 2, /--k8s-version[^]*--memory/],
    ['butlerctl -n web cluster upgrade shop', 2, '--version is missing'],
    ['butlerctl addon get shop', 2, 'an argument is missing: butlerctl addon get <cluster> <addon>'],
    ['butlerctl cluster scale shop --worker 3', 2, 'did you mean --workers?'],
    ['butlerctl cluster scale shop -w 3 --local --auto-merge', 2, '--local opens none'],
    ['butlerctl cluster create a --ttl 1w', 2, 'such as 7d'],
    ['butlerctl addon enable shop prometheus --set .=1', 2, '--set takes key=value'],
    ['butlerctl validate', 1, 'butleradm init'],
    ['butlerctl apply -f missing.yaml', 1, 'cannot read missing.yaml'],
  ])('answers `%s` with exit code %i and a remedy', async (line, status, remedy) => {
    expect(await scratch().attempt(line)).toEqual({ status, stdout: '', stderr: expect.stringMatching(remedy) });
  });

  it('finds the fleet by --repo, BUTLER_REPO, a folder above, then the config', async () => {
    const home = scratch();
    home.write({
      ...Object.fromEntries([...'abcd'].map((name) => [`${name}/fleet/platform/${name}.yaml`, 'faulty'])),
      '.butler/config.yaml': 'repo: ~/d',
    });
    const found = async (args, env, cwd) =>
      /platform\/(\w)\.yaml/.exec((await home.run('butlerctl', ['validate', ...args], { env, cwd })).stderr)?.[1];
    const [inC, env] = [join(home.folder, 'c/fleet/platform'), { BUTLER_REPO: join(home.folder, 'b') }];
    const all = [
      found(['--repo', join(home.folder, 'a')], env, inC),
      found([], env, inC),
      found([], {}, inC),
      found([], {}, home.folder),
    ];
    expect(await Promise.all(all)).toEqual([...'abcd']);

    home.write({ '.butler/config.yaml': 'repo:~/d' });
    expect((await home.attempt('butlerctl validate')).stderr).toContain(
      'config.yaml:1:1: error: the file is not a mapping',
    );
  });

  it('writes --ttl as a time of expiry, and judges --author by their role on the base', async () => {
    const fleet = await startFleet();
    const started = Date.now();
    await fleet.ok('butlerctl cluster create demo --team payments --ttl 2d --local');
    const expiry = Date.parse(/expiresAt: "(.*)"/.exec(fleet.read('fleet/teams/payments/demo.yaml'))[1]);
    expect(Math.round((expiry - started) / 3_600_000)).toBe(48);

    const verdicts = ['pay-viewer', 'stranger', 'pay-operator'].map((login) =>
      fleet.attempt(`butlerctl check --base origin/main --author ${login}`),
    );
    expect((await Promise.all(verdicts)).map(({ status }) => status)).toEqual([1, 1, 0]);
  });

  it('gives the flags of a pool to the one named default, wherever it is listed', async () => {
    const fleet = scratch();
    fleet.write(smallFleet());
    const { changes } = await fleet.json(
      'butlerctl cluster create a --pool batch --pool default --workers 3 --lb-pool 192.0.2.1 --local --dry-run',
    );
    const { pools } = changes.find(({ kind, name }) => kind === 'TenantCluster' && name === 'a');
    expect(Object.fromEntries(pools.map(({ name, machinesAdded }) => [name, machinesAdded]))).toEqual({
      batch: 1,
      default: 3,
    });
  });

  it('keeps the files that steer Flux and the gate to platform admins, also outside the fleet', async () => {
    const shared = scratch();
    shared.git('init', '--quiet', '--initial-branch=main');
    shared.write({ '.gitignore': '' });
    const fleet = Object.entries({ ...smallFleet(), 'butler.yaml': 'name: prod\npath: prod\n' });
    shared.write(Object.fromEntries(fleet.map(([path, content]) => [`prod/${path}`, content])));
    await shared.ok('butlerctl synth --repo prod');
    const commit = (files) => {
      shared.write(files);
      shared.git('add', '--all');
      shared.git('commit', '--quiet', '--message=Change');
    };
    commit({});
    const check = () => shared.attempt('butlerctl check --repo prod --base HEAD^ --head HEAD --author pay-operator');

    commit({ 'README.md': 'Not ours' });
    expect(await check()).toMatchObject({ status: 0 });
    commit({ '.sourceignore': 'prod/rendered/clusters/' });
    expect(await check()).toMatchObject({ status: 1, stderr: expect.stringMatching(/may not .*\.sourceignore/) });
  });

  it("takes Helm's --set and --values, and keeps an edit that is refused", async () => {
    const fleet = await startFleet();
    fleet.write({ '../values.yaml': 'a: {b: 1, c: 2}' });
    await fleet.ok(
      'butlerctl addon install shop prometheus --local --values ../values.yaml --set a.b=null,tag=1.30,open=False,list={x,2} --set',
      'd\\.e[0].f=g\\,h',
    );
    expect((await fleet.json('butlerctl addon get shop prometheus --local')).values).toMatchObject({
      a: { b: null, c: 2 },
      tag: '1.30',
      open: false,
      list: ['x', 2],
      'd.e': [{ f: 'g,h' }],
      server: { retention: '30d' },
    });

    fleet.env.EDITOR = 'sed -i s/8Gi/8GB/';
    fleet.env.TMPDIR = fleet.folder;
    const refused = await fleet.attempt('butlerctl cluster edit shop');
    expect(refused.status).toBe(1);
    expect(fleet.read(`../${/kept in .*\/(butler-edit-\S+\.yaml)/.exec(refused.stderr)[1]}`)).toContain('8GB');
    fleet.env.EDITOR = 'sed -i s/8Gi/16Gi/';
    expect(await fleet.json('butlerctl cluster edit shop')).toMatchObject({
      status: 'created',
      totals: { machinesReplaced: 5 },
    });
  });
});
