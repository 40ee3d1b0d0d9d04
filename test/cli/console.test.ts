import { spawn } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { publicKeyOf } from '../../gitops/gate/signature.js';
import { isPasswordOf } from '../../gitops/secrets/password.js';
import { Scratch } from '../support/cli.js';
import { ConsoleClient } from '../support/console/client.js';
import { consoleFleet, foundIn, gitEnvironment, newSigningKey } from '../support/console/fleet.js';
import { PROJECT } from '../support/fleet.js';

const user = new Scratch();
const old = newSigningKey();

beforeAll(async () => {
  user.cwd = join(user.folder, 'fleet');
  Object.assign(user.env, gitEnvironment('alice'));
  mkdirSync(user.cwd);
  await foundIn(user.cwd, consoleFleet(old.publicKey), { forge: 'git' });
});
afterAll(() => user.remove());

it('serves one browser with no cluster, and proposes byte for byte what butlerctl does', async () => {
  const args = [join(PROJECT, 'dist/bin/butleradm.js'), 'console', '-o', 'json'];
  const child = spawn(process.execPath, args, { cwd: user.cwd, env: user.env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const link = new URL(JSON.parse(String(await once(child.stdout, 'data'))).url);
  const token = link.hash.replace('#token=', '');
  const [browser, another] = [new ConsoleClient(link.origin), new ConsoleClient(link.origin)];
  expect(link.hostname).toBe('127.0.0.1');
  expect((await browser.call('/api/fleet')).status).toBe(401);
  expect((await browser.call('/api/session/token', { token: 'a guess' })).status).toBe(401);
  expect((await browser.ok('/api/session/token', { token })).user.email).toBe('alice@lab.example');
  expect((await another.call('/api/session/token', { token })).status).toBe(401);
  const renamed = get(`${link.origin}/api/fleet`, { headers: { ...browser.headers, host: 'elsewhere.example' } });
  expect((await once(renamed, 'response'))[0].resume().statusCode).toBe(403);

  // A command leaves a proposal unchanged only if its own tree has the same id.
  async function proposeBothWays(change: object, line: string) {
    const { proposalId: id } = await browser.ok('/api/proposals', { namespace: 'payments', name: 'shop', ...change });
    expect(await user.json(`butlerctl ${line} --team payments`)).toMatchObject({
      status: 'unchanged',
      pullRequest: { id },
    });
    return `/api/proposals/${encodeURIComponent(id)}`;
  }
  const pools = [
    { memory: '16Gi', name: 'default', replicas: 3 },
    { name: 'batch', max: 5, min: 0, cpu: 8 },
  ];
  const path = await proposeBothWays(
    { action: 'create', labels: { tier: 'gold' }, name: 'cart', version: '1.34.3', pools, lbPoolSize: 4 },
    'cluster create cart --version 1.34.3 -w 3 --memory 16Gi --pool batch,cpu=8,min=0,max=5 --lb-pool-size 4 --label tier=gold',
  );
  await proposeBothWays({ action: 'delete' }, 'cluster delete shop --yes');
  await proposeBothWays(
    { action: 'scale', pool: 'default', max: 5, min: 1, memory: '16Gi' },
    'cluster scale shop --min 1 --max 5 --memory 16Gi',
  );
  const upgrade = await proposeBothWays(
    { action: 'upgrade', version: '1.35.0' },
    'cluster upgrade shop --version 1.35.0',
  );

  async function merge(path: string) {
    const { head, effects } = await browser.ok(path);
    return browser.ok(`${path}/merge`, { head, effects });
  }
  expect((await browser.call(`${path}/merge`, { head: user.git('rev-parse', 'main') })).status).toBe(409);
  expect(await merge(path)).toEqual({});
  expect((await browser.ok('/api/clusters/payments/cart')).state).toBe('Active');

  // The page shows the plan on the current base, so what it confirms has been seen, unless the base moves again.
  const proposeFor = async (change: object) => {
    const { proposalId } = await browser.ok('/api/proposals', { namespace: 'payments', name: 'cart', ...change });
    return `/api/proposals/${encodeURIComponent(proposalId)}`;
  };
  const growTo = async (replicas: number) => merge(await proposeFor({ action: 'scale', pool: 'default', replicas }));
  const resize = await proposeFor({ action: 'scale', pool: 'default', memory: '8Gi' });
  const { head, effects } = await browser.ok(resize);
  await growTo(4);
  expect(await browser.ok(`${resize}/merge`, { head, effects })).toMatchObject({
    refusal: [{ message: 'it now does more than its plan said' }],
  });
  await growTo(5);
  const page = await browser.ok(resize);
  expect(page.plan.totals.machinesReplaced).toBe(5);
  expect(await browser.ok(`${resize}/merge`, { head: page.head, effects: page.effects })).toEqual({});

  user.git('checkout', '--quiet', 'main');
  await user.ok('butlerctl cluster upgrade shop --version 1.35.0 --local');
  user.git('add', '--all');
  user.git('commit', '--quiet', '--message', 'Upgrade by hand');
  expect(await merge(upgrade)).toMatchObject({ refusal: [{ message: 'the base branch has this change already' }] });
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);
});

it("makes a key whose public half is in the fleet, and a password's hash, and prints neither secret", async () => {
  const file = join(user.folder, 'secret.yaml');
  async function secretFrom(line: string, input: string) {
    const result = await user.run('butleradm', [...line.split(' '), '--local', '--secret-file', file], { input });
    expect([result.status, statSync(file).mode & 0o777]).toEqual([0, 0o600]);
    expect(result.stdout + result.stderr + user.git('diff')).not.toMatch(/PRIVATE|hush|scrypt/);
    const { data } = parse(user.read('../secret.yaml'));
    return Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)]));
  }
  const setup = await secretFrom('console setup --token-file - --repository-url https://git.example/f.git', 'hush\n');
  expect(setup).toMatchObject({ 'forge-token': 'hush', 'repository-url': 'https://git.example/f.git' });
  expect(parse(user.read('fleet/platform/config.yaml')).spec.console).toEqual({
    forgeLogin: 'console',
    signingKeys: [publicKeyOf(createPrivateKey(setup['signing-key']))],
  });

  const { hash } = await secretFrom('user password vic --password-file -', '\ufeffhush hush hush\r\n');
  expect(await isPasswordOf(hash, 'hush hush hush')).toBe(true);
  expect(user.read('fleet/platform/users.yaml')).toMatch(/vic@lab.example\n\s+authType: local/);
});
