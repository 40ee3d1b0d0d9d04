import { beforeAll, describe, expect, it } from 'vitest';
import { approversOf } from '../../../gitops/gate/approvers.js';
import { grantAccess } from '../../../gitops/operations/access.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import { createTeam } from '../../../gitops/operations/teams.js';
import { setUserDisabled } from '../../../gitops/operations/users.js';
import { operate } from '../../support/change.js';
import { BusyFleet, sized } from '../../support/forges/busy-fleet.js';
import { failureOf } from '../../support/forges/contract.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { twoTeams, user } from '../../support/forges/people.js';
import { merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

const FILES = {
  ...twoTeams(),
  'fleet/platform/gone.yaml': user('gone', { isPlatformAdmin: true, disabled: true }),
  'fleet/teams/a/shop.yaml': sized('shop', 16, 2, {}, 'a'),
};
const scale = scaleCluster({ name: 'shop', cpu: 4 });

describe('an approval counts', () => {
  const LOGINS = ['alice', 'paula', 'ann', 'oli', 'vic', 'abe', 'gone', 'stranger', 'console'];
  async function whose(operation, author, { files = FILES as any, required = 1 } = {}) {
    const change = await operate(files, operation, { author });
    const { whyNot } = approversOf(change, author.login ?? 'console', required);
    return LOGINS.filter((login) => !whyNot(login));
  }

  it('from others who could make the change', async () => {
    expect(await whose(scale, { login: 'OLI' })).toEqual(['alice', 'paula', 'ann']);
    expect(await whose(createTeam('b', []), { login: 'alice' })).toEqual(['paula']);
    const grant = grantAccess({ name: 'shop' }, { kind: 'group', name: 'support', role: 'viewer' });
    expect(await whose(grant, { login: 'ann' })).toEqual(['alice', 'paula']);
  });

  it('not from the person who asked the console', async () => {
    expect(await whose(scale, { verifiedEmail: 'Ann@example.com' })).toEqual(['alice', 'paula', 'oli']);
  });

  it('from any owner where too few others have the role, as when the other admin is the one who leaves', async () => {
    const owners = ['paula', 'ann', 'oli', 'abe'];
    expect(await whose(setUserDisabled('paula', true), { login: 'alice' })).toEqual(owners);
    expect(await whose(createTeam('b', []), { login: 'alice' }, { required: 2 })).toEqual(owners);
  });

  it('from anybody who is not disabled, if the author is the only owner', async () => {
    const people = [user('alice', { isPlatformAdmin: true }), user('vic'), user('gone', { disabled: true })];
    const files = { 'fleet/platform/people.yaml': people };
    const found = await whose(createTeam('b', []), { login: 'alice' }, { files });
    expect(LOGINS.filter((login) => !found.includes(login))).toEqual(['alice', 'gone']);
    expect(await whose(createTeam('b', []), { verifiedEmail: 'alice@example.com' }, { files })).toEqual(['vic']);
  });
});

async function proposedOn(forge: 'github' | 'gitlab', review: 'none' | 'owner' = 'owner') {
  const { workspace, server } = await fleetOn(forge, FILES);
  await (await workspace.connect()).forge.services!.protect({ checks: ['butler/prod'], review, owners: [] });
  const { headCommit } = (await propose(workspace, scale)).pullRequest;
  const [pull] = server.pullRequests;
  return {
    server,
    pull,
    approve: (login: string) => (pull.approvals ??= []).push({ login, commit: headCommit }),
    gate: (request = {}) => new BusyFleet(workspace).gate(headCommit, { pr: '1', ...request }),
    status: () => server.statuses[headCommit]?.['butler/prod'],
    merge: (options?: object) => merge(workspace, '1', options),
  };
}

it('holds its status on GitHub until an approval counts, and `pr merge` needs no second job', async () => {
  const { gate, status, approve, merge } = await proposedOn('github');
  expect([await gate({ status: true }), status()]).toEqual(['', 'pending']);
  approve('gone');
  expect([await gate({ status: true }), status()]).toEqual([expect.stringContaining('gone is disabled'), 'failure']);
  for (const autoMerge of [false, true]) expect(await failureOf(merge({ autoMerge }))).toContain('gone is disabled');
  approve('ann');
  expect(await merge()).toMatchObject({ status: 'merged' });
});

it('lets `pr merge` pass no gate that has not run', async () => {
  const { approve, merge, status } = await proposedOn('github');
  approve('ann');
  expect([await failureOf(merge()), status()]).toEqual([expect.stringContaining('status check'), undefined]);
});

it('asks for no approval where the forge requires none', async () => {
  const { gate, status } = await proposedOn('github', 'none');
  expect([await gate({ status: true }), status()]).toEqual(['', 'success']);
});

it('fails its job on GitLab only while GitLab could count the wrong approval, and `pr merge` runs it again', async () => {
  const { server, pull, gate, approve, merge } = await proposedOn('gitlab');
  const codeOwners = { approvals_required: 1, eligible_approvers: [{ username: 'ann' }, { username: 'paula' }] };
  server.project.rules.push(codeOwners);
  expect(await gate()).toBe('');

  codeOwners.eligible_approvers.push({ username: 'gone' });
  expect(await gate()).toContain('(0 of 1)');
  pull.pipeline = 'failed';
  approve('gone');
  expect(await failureOf(merge())).toContain('gone is disabled');
  expect(pull.pipeline).toBe('failed');

  approve('ann');
  expect(await gate()).toBe('');
  expect(await failureOf(merge())).toContain('ci_must_pass');
  expect(pull.pipeline).toBe('pending');
});
