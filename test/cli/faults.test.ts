// Whatever interrupts a command, intent stays whole, and running it again finishes the job.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type Scratch, scratch, startFleet } from '../support/cli.js';
import { cluster, filesIn, fleetOf, PROJECT, synth } from '../support/fleet.js';

const CLUSTERS = 'fleet/teams/web/clusters.yaml';
const pools = (...names: string[]) => ({ machinePools: names.map((name) => ({ name, replicas: 3 })) });
const blog = cluster('blog', { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } });
const FLEET = fleetOf([cluster('shop', pools('default', 'batch')), blog]);

function onDisk(files = FLEET) {
  const fleet = scratch();
  fleet.write({ ...files, ...synth(files).files });
  return fleet;
}

const leftovers = ({ cwd }: Scratch) => readdirSync(cwd).filter((name) => name.startsWith('.butler-'));

/** With `butlerctl` as a command of the shell. */
const inShell = ({ cwd, env }: Scratch, script: string) =>
  spawnSync('bash', ['-c', `butlerctl() { node "${PROJECT}/dist/bin/butlerctl.js" "$@"; }; ${script}`], {
    cwd,
    env,
    encoding: 'utf8',
  });

/** Kills it one step later each time, until it gets through. Gives the number of kills. */
async function killAtEveryStep(fleet: Scratch, line: string, env: object, afterKill: () => void) {
  for (let step = 1; ; step++) {
    const { status, stderr } = await fleet.run('butlerctl', line.split(' '), {
      env: { ...env, KILL_AT_STEP: String(step) },
    });
    if (status === 0) return step - 1;
    expect({ status, stderr }).toEqual({ status: null, stderr: '' });
    afterKill();
  }
}

describe('after SIGKILL', () => {
  const preload = { NODE_OPTIONS: `--import=${PROJECT}/test/support/kill-at.js` };

  it('synth finishes', async () => {
    const fleet = onDisk();
    const edited = fleetOf([
      cluster('shop', pools('default')),
      { ...blog, metadata: { name: 'news', namespace: 'web' } },
    ]);
    fleet.write(edited);
    const intent = fleet.read(CLUSTERS);
    const kills = await killAtEveryStep(fleet, 'synth', preload, () => expect(fleet.read(CLUSTERS)).toBe(intent));
    expect(kills).toBeGreaterThan(2);
    const rendered = Object.entries(filesIn(fleet.cwd)).filter(([path]) => path.startsWith('rendered/'));
    expect(Object.fromEntries(rendered)).toEqual(synth(edited).files);
    expect(leftovers(fleet)).toEqual([]);
  });

  it.each([1, 2])('an edit of the working tree that was at step %i finishes', async (step) => {
    const fleet = onDisk();
    const [line, intent] = ['cluster scale blog --workers 5 --local', fleet.read(CLUSTERS)];
    const killed = await fleet.run('butlerctl', line.split(' '), { env: { ...preload, KILL_AT_STEP: String(step) } });
    expect([killed.status, fleet.read(CLUSTERS)]).toEqual([null, intent]);
    await fleet.ok(`butlerctl ${line}`);
    expect(fleet.read(CLUSTERS)).toContain('replicas: 5');
    await fleet.ok('butlerctl synth --check');
  });

  it('a proposal is opened once, and the checkout is as it was', async () => {
    const fleet = await startFleet(FLEET);
    const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    const steps = ['fetch', 'fast-import', 'update-index', 'write-tree', 'commit-tree', 'push'];
    fleet.write({
      '../bin/git': `#!/bin/sh
"${git}" "$@"; status=$?
[ "$1" = "$(echo ${steps.join(' ')} none | cut -d ' ' -f "$KILL_AT_STEP")" ] && kill -KILL $PPID
exit $status`,
    });
    chmodSync(join(fleet.folder, 'bin/git'), 0o755);
    const env = { PATH: `${fleet.folder}/bin:${process.env.PATH}`, TMPDIR: fleet.folder };
    const kills = await killAtEveryStep(fleet, 'cluster scale blog --workers 5', env, () =>
      expect(fleet.git('status', '--porcelain')).toBe(''),
    );
    expect(kills).toBe(steps.length);
    expect(fleet.branches()).toEqual([expect.stringContaining('blog'), 'main']);
    await fleet.ok('butlerctl pr merge');
  });
});

// A limit on the size of files makes every larger write fail, as a full disk does.
describe('on a full disk', () => {
  it('an edit of the working tree changes nothing, and says why', () => {
    const fleet = onDisk();
    const before = filesIn(fleet.cwd);
    const { status, stderr } = inShell(fleet, 'ulimit -f 1; butlerctl cluster scale blog --workers 5 --local');
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/^error: cannot write to .*\n {2}fix: .*\n$/),
    });
    expect([filesIn(fleet.cwd), leftovers(fleet)]).toEqual([before, []]);
  });

  it('a proposal pushes nothing, and succeeds once there is room', async () => {
    const fleet = await startFleet(FLEET);
    const { status, stderr } = inShell(fleet, 'ulimit -f 1; butlerctl cluster scale blog --workers 5');
    expect([status, stderr, fleet.branches()]).toEqual([
      1,
      expect.stringMatching(/^error: git \S+ failed: \S/),
      ['main'],
    ]);
    await fleet.ok('butlerctl cluster scale blog --workers 5');
    expect(fleet.branches()).toHaveLength(2);
  });

  it.skipIf(!existsSync('/dev/full'))('a result that cannot be written is a failure', () => {
    const { status, stderr } = inShell(onDisk(), 'butlerctl validate -o json > /dev/full');
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/^error: cannot write the result: .*\n$/),
    });
  });
});

describe('a credential plugin that hangs', () => {
  it('does not keep the process alive after the call has failed', () => {
    // Its child holds the pipes for as long as the client runs. The server is not dialled without credentials.
    const args = ['-c', '(while kill -0 $PPID 2>/dev/null; do sleep 0.1; done); true'];
    const user = { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'sh', args } };
    const text = JSON.stringify({
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: 'https://api.invalid' } }],
      users: [{ name: 'a', user }],
    });
    const script = `const { KubeClient } = await import(${JSON.stringify(join(PROJECT, 'dist/kube/index.js'))});
      const client = await KubeClient.load({ text: process.argv[1], timeoutSeconds: 0.2 });
      await client.connectionOptions().catch(({ message }) => console.log(message));`;
    const options = { encoding: 'utf8', timeout: 60_000 } as const;
    expect(execFileSync('node', ['--input-type=module', '-e', script, text], options)).toContain(
      'sh gave no answer in 0.2 s',
    );
  });
});

describe('a file in the place of a folder', () => {
  it.each(['apply -f', 'cluster export shop --local -o'])('is named by %s', async (command) => {
    const { stderr } = await onDisk().attempt(`butlerctl ${command} ${CLUSTERS}/x`);
    expect(stderr).toMatch(/clusters.yaml\/x: a part of the path is not a folder\n {2}fix: /);
  });
});

describe('commands at once', () => {
  it('all keep their edits of one file', async () => {
    const fleet = onDisk();
    const lines = [
      'cluster scale blog --workers 5 --local',
      'synth',
      'cluster scale shop --pool batch --workers 7 --local',
    ];
    await Promise.all(lines.map((line) => fleet.ok(`butlerctl ${line}`)));
    expect(fleet.read(CLUSTERS).match(/(?<=replicas: )\d/g)).toEqual(['3', '7', '5']);
    await fleet.ok('butlerctl synth --check');
  });

  it('open one proposal for one change, and another for another', async () => {
    const fleet = await startFleet(FLEET);
    const lines = ['scale blog --workers 5', 'scale blog --workers 5', 'protect shop'].map(
      (line) => `butlerctl cluster ${line}`,
    );
    const results = await Promise.all(lines.map((line) => fleet.attempt(line)));
    for (const [index, { status, stderr }] of results.entries()) {
      if (status === 0) continue;
      expect(stderr).toContain('run it again');
      await fleet.ok(lines[index]);
    }
    expect(await fleet.json('butlerctl pr list')).toHaveLength(2);
  });
});

it('says that the remote is out of reach, and proposes once it is back', async () => {
  const fleet = await startFleet(FLEET);
  const broken = createServer((socket) => socket.resetAndDestroy());
  await once(broken.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void broken.close());
  fleet.git(
    'remote',
    'set-url',
    'origin',
    `http://someone:hunter2@127.0.0.1:${(broken.address() as any).port}/fleet.git`,
  );
  const { status, stderr } = await fleet.attempt('butlerctl cluster scale blog --workers 5');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: cannot fetch from origin[^]*--local/)]);
  expect(stderr).not.toContain('hunter2');
  fleet.git('remote', 'set-url', 'origin', fleet.remote);
  await fleet.ok('butlerctl cluster scale blog --workers 5');
});

it('ends quietly when its reader has had enough', () => {
  const { stdout, stderr } = inShell(
    onDisk(),
    'butlerctl addon catalog --local -o json | head -c 0; echo ${PIPESTATUS[0]}',
  );
  expect({ stdout, stderr }).toEqual({ stdout: '0\n', stderr: '' });
});

describe('nothing outside the fleet is reached', () => {
  it.each(['butler.yaml', 'fleet/teams', 'rendered/clusters'])('through a link at %s', async (path) => {
    const fleet = scratch();
    fleet.cwd = join(fleet.folder, 'fleet');
    const files = { ...FLEET, 'butler.yaml': { name: 'prod' } };
    fleet.write({ ...files, ...synth(files).files, '../outside/.keep': '' });
    const outside = join(fleet.folder, 'outside');
    renameSync(join(fleet.cwd, path), join(outside, 'moved'));
    symlinkSync(join(outside, 'moved'), join(fleet.cwd, path));
    const before = filesIn(outside);
    for (const line of ['synth', 'cluster scale blog --workers 5 --local'])
      expect((await fleet.attempt(`butlerctl ${line}`)).status).toBe(1);
    expect(filesIn(outside)).toEqual(before);
  });

  it('through a name, or a value that Git could take for an option', async () => {
    const fleet = await startFleet(FLEET);
    const marker = join(fleet.folder, 'marker');
    const attempts = [
      ['butlerctl cluster create ../../../marker --team web --local'],
      ['butlerctl cluster create fine --team ../../.. --local'],
      ['butlerctl plan', `--base=--output=${marker}`],
      ['butlerctl check --base main', `--head=--output=${marker}`],
      ['butlerctl pr show --', `--output=${marker}`],
      ['butleradm init ../other', `--remote=--upload-pack=touch ${marker}`],
      ['butlerctl login --no-browser --', `--upload-pack=touch ${marker}`],
    ];
    for (const [line, ...rest] of attempts) expect((await fleet.attempt(line, ...rest)).status, line).not.toBe(0);
    expect(readdirSync(fleet.folder).filter((name) => name.startsWith('marker'))).toEqual([]);
    expect(fleet.git('status', '--porcelain')).toBe('');
  });
});
