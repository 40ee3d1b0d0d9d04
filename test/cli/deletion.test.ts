import { PassThrough } from 'node:stream';
import { Cli } from 'clipanion';
import { describe, expect, it } from 'vitest';
import { commands as deletionCommands } from '../../cli/butlerctl/deletion.js';
import { startFleet, type Scratch } from '../support/cli.js';
import { cluster, fleetOf } from '../support/fleet.js';

const FILE = 'fleet/teams/web/clusters.yaml';
const small = (name, spec = {}) => cluster(name, { networking: {}, ...spec }, { labels: { env: 'prod' } });

/** Runs a command in this process, where its input can claim to be a terminal. */
async function answering(answer: string, { cwd, env }: Scratch, line: string) {
  const stdin = Object.assign(new PassThrough(), { isTTY: true }).end(answer);
  let printed = '';
  const out = new PassThrough().on('data', (text) => (printed += text));
  const status = await Cli.from(deletionCommands).run(line.split(' '), { cwd, env, stdin, stdout: out, stderr: out });
  return { status, printed };
}

describe('cluster delete', () => {
  it('needs the name on a terminal, --yes without one, and protection lifted before', async () => {
    const fleet = await startFleet(fleetOf([small('shop', { deletionProtection: true })]));
    expect(await fleet.attempt('butlerctl cluster delete shop')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--yes'),
    });
    expect(await fleet.attempt('butlerctl cluster destroy shop --force')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is protected from deletion'),
    });
    await fleet.land('butlerctl cluster unprotect shop');

    for (const answer of ['yes\n', '']) {
      expect(await answering(answer, fleet, 'cluster delete shop')).toMatchObject({
        status: 1,
        printed: expect.stringContaining('nothing was changed'),
      });
    }
    expect(fleet.branches()).toEqual(['main']);
    expect(await answering('shop\n', fleet, 'cluster delete shop')).toMatchObject({
      status: 0,
      printed: expect.stringContaining('3 machines removed'),
    });
    expect(fleet.branches()).toHaveLength(2);
  });
});

describe('sweep', () => {
  it('keeps one proposal in step with what is due, and says what it cannot confirm', async () => {
    const expiresAt = '2020-01-01T00:00:00Z';
    const fleet = await startFleet(fleetOf([small('demo', { expiresAt }), small('old', { state: 'Deleted' })]));
    const first = await fleet.ok('butleradm sweep');
    expect(first.stdout).toContain('Delete expired cluster web/demo');
    expect(first.stderr).toMatch(/management cluster is out of reach[^]*Skipped TenantCluster web\/old/);
    expect((await fleet.json('butleradm sweep')).proposals).toMatchObject([
      { purpose: 'expired-clusters', status: 'unchanged' },
    ]);

    fleet.edit(FILE, expiresAt, '2999-01-01T00:00:00Z');
    await fleet.push();
    expect(await fleet.attempt('butlerctl pr merge')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('its expiry has changed'),
    });
    expect((await fleet.ok('butleradm sweep')).stdout).toBe('Nothing to sweep.\n');
    expect(fleet.branches()).toEqual(['main']);
  });
});

describe('rollout', () => {
  it('has one wave open at a time, until it is complete', async () => {
    const fleet = await startFleet(fleetOf([small('a'), small('b'), small('c')]));
    const rollout = 'butleradm rollout -l env=prod --kubernetes-version 1.34.4';
    expect((await fleet.ok(`${rollout} --dry-run`)).stdout).toMatch(
      /1 \(canary\) +production +next .* web\/a\n2 +production +later .* web\/b, web\/c\n/,
    );
    expect(fleet.branches()).toEqual(['main']);

    await fleet.ok(rollout);
    expect((await fleet.json(rollout)).proposal).toMatchObject({ status: 'unchanged', changes: [{ name: 'a' }] });
    await fleet.ok('butlerctl pr merge');
    expect(await fleet.attempt(`${rollout} --kubeconfig missing`)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('out of reach'),
    });
    expect((await fleet.ok(`${rollout} --allow-unknown-health`)).stdout).toMatch(/was not checked[^]*wave 2 of 2/);
    await fleet.ok('butlerctl pr merge');
    await fleet.ok(`${rollout} --allow-unknown-health`);
    await fleet.ok('butlerctl pr merge');
    expect(await fleet.json(rollout)).toMatchObject({ state: 'complete' });
    expect(fleet.branches()).toEqual(['main']);
  });
});
