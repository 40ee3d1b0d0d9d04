// Proposals that are signed as the console signs them, before the gate as CI runs it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { checkMerge } from '../../../gitops/gate/check.js';
import { writeCommit, writeTree } from '../../../gitops/git/commit.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import { proposalCommit } from '../../../gitops/proposals/publish.js';
import { refresh } from '../../../gitops/proposals/refresh.js';
import { submit } from '../../../gitops/proposals/submit.js';
import type { Connection, Workspace } from '../../../gitops/workspace.js';
import { consoleFleet, emailOf, FLEET, foundIn, newSigningKey } from '../../support/console/fleet.js';
import { git } from '../../support/forges/git.js';

const folder = mkdtempSync(join(tmpdir(), 'butler-signature-'));
const signing = newSigningKey();
const SHOP = 'fleet/teams/payments/shop.yaml';
let workspace: Workspace;
let first: Connection;
let proposal: any;
let signed: { commit: string; tree: string; parent: string; branch: string };

const requester = (name: string, more = {}, groups: string[] = []) => ({
  ...{ identity: { email: emailOf(name), groups }, name, fleet: FLEET, key: signing.key },
  ...more,
});
const scale = (replicas: number) => scaleCluster({ name: 'shop', replicas });
const moveBranch = (name: string, commit: string) => git(folder, ['update-ref', `refs/heads/${name}`, commit]);
const commitOn = async (parent: string, files: Record<string, string>) =>
  writeCommit(first.repository.git, {
    tree: await writeTree(first.repository.at(parent), new Map(Object.entries(files))),
    parents: [parent],
    message: 'Edit by hand\n',
  });
const signedAgain = (by: ReturnType<typeof requester>) =>
  writeCommit(first.repository.git, proposalCommit('Scale', signed, by));
const shopIn = (commit: string) => `${git(folder, ['show', `${commit}:${SHOP}`])}\n`;

/** What it says against the change, or else whom it judged. */
async function gate(head: string, author = 'console') {
  let verdict = '';
  const print = async ({ diagnostics, author }) => {
    verdict = diagnostics[0]?.message ?? `passed for ${author.verifiedEmail ?? author.login}`;
    return 0;
  };
  return runGate(workspace, { base: 'main', head, author }, { args: [], print } as any).then(
    () => verdict,
    (error) => error.message,
  );
}

beforeAll(async () => {
  workspace = await foundIn(folder, consoleFleet(signing.publicKey), { forge: 'git' });
  first = await workspace.connect();
  proposal = ((await submit(workspace, scale(5), { requester: requester('olga') })) as any).pullRequest;
  const { headCommit: commit, branch } = proposal;
  signed = { commit, branch, parent: first.base.commit, tree: git(folder, ['rev-parse', `${commit}^{tree}`]) };
});
beforeEach(() => {
  moveBranch('main', signed.parent);
  moveBranch(signed.branch, signed.commit);
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it('judges the person whom the console signed for, with the groups that they signed in with', async () => {
  expect(await gate(await signedAgain(requester('vic')))).toMatch(
    /^vic@lab.example, a viewer of team payments, may not/,
  );
  expect(await gate(await signedAgain(requester('new', {}, ['payments-devs'])))).toBe('passed for new@lab.example');
});

it('judges anybody else who opens a pull request with that commit by their own role', async () => {
  expect(await gate(signed.commit, 'mallory')).toMatch(/^mallory, who is no User/);
});

it('refuses what is unsigned, or signed by another key, for another fleet, tree or branch', async () => {
  const { git: repository } = first.repository;
  const withMessage = (message: string, tree = signed.tree) =>
    writeCommit(repository, { tree, parents: [signed.parent], message });
  expect(await gate(await withMessage('Scale\n'))).toContain('does not say who asked');
  expect(await gate(await signedAgain(requester('alice', { key: newSigningKey().key })))).toContain(
    'no key in the base',
  );
  expect(await gate(await signedAgain(requester('olga', { fleet: 'dev' })))).toContain('that of another commit');
  const other = git(folder, ['rev-parse', `${await commitOn(signed.commit, { 'NOTES.md': 'x' })}^{tree}`]);
  expect(await gate(await withMessage(git(folder, ['log', '-1', '--format=%B', signed.commit]), other))).toContain(
    'that of another commit',
  );
  const moved = { snapshot: first.repository.at(signed.commit), commit: signed.commit, branch: 'butler/prod/other' };
  await expect(checkMerge(moved, first.base, { login: 'console' })).rejects.toThrow('that of another proposal');
});

it('takes its keys from the base, not from the proposal', async () => {
  const [own, config] = [newSigningKey(), 'fleet/platform/config.yaml'];
  const edited = git(folder, ['show', `main:${config}`]).replace(signing.publicKey, own.publicKey);
  const tree = await writeTree(first.base, new Map([[config, edited]]));
  const commit = proposalCommit('Trust me', { ...signed, tree }, requester('alice', { key: own.key }));
  expect(await gate(await writeCommit(first.repository.git, commit))).toContain('no key in the base');
});

it('refuses commits that are added afterwards, and the console does not sign them in a refresh', async () => {
  const added = await commitOn(signed.commit, { [SHOP]: shopIn(signed.commit).replace('replicas: 5', 'replicas: 9') });
  expect(await gate(added)).toContain(`${SHOP} is not as olga@lab.example asked for it`);
  expect(
    await gate(await commitOn(signed.commit, { 'rendered/clusters/payments/shop/x.yaml': 'a: b\n' })),
  ).not.toContain('passed');
  moveBranch(signed.branch, added);
  await expect(refresh(first, { ...proposal, headCommit: added }, requester('alice'))).rejects.toThrow(
    'is not as olga',
  );
});

it('keeps the signature through `pr refresh`, and has whoever refreshes in the console take it over', async () => {
  moveBranch('main', await commitOn(signed.parent, { [SHOP]: `# The shop.\n${shopIn(signed.parent)}` }));
  const { pullRequest } = await refresh(await workspace.connect(), proposal);
  expect(shopIn(pullRequest.headCommit)).toMatch(/^# The shop[^]*replicas: 5/);
  expect(await gate(pullRequest.headCommit)).toBe('passed for olga@lab.example');
  const again = await refresh(await workspace.connect(), pullRequest, requester('alice'));
  expect(await gate(again.pullRequest.headCommit)).toBe('passed for alice@lab.example');
});

it('refuses a replay of what was squashed into the base and undone since', async () => {
  const squash = (of: string, parent: string) =>
    git(folder, ['commit-tree', '-m', 'Squash', '-p', parent, `${of}^{tree}`]);
  moveBranch('main', squash(signed.parent, squash(signed.commit, signed.parent)));
  expect(await gate(signed.commit)).toContain('merged once already');
});

it('refuses it once its person is disabled, or after two weeks', async () => {
  const users = 'fleet/platform/users.yaml';
  const disabled = git(folder, ['show', `main:${users}`]).replace(/email: olga.*/, '$&\n  disabled: true');
  moveBranch('main', await commitOn(signed.parent, { [users]: disabled }));
  expect(await gate(signed.commit)).toContain('whose User is disabled');
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 15 * 24 * 3600_000 });
  expect(await gate(signed.commit)).toContain('more than 14 days ago');
});
