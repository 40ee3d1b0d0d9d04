// What a protected base promises on every forge with a server: a record of each merge, and two ways past a review.
import { expect, it } from 'vitest';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { hasErrors } from '../../../gitops/diagnostic.js';
import type { PullRequest } from '../../../gitops/forges/forge.js';
import { historyOf } from '../../../gitops/history/history.js';
import { revertChange } from '../../../gitops/history/revert.js';
import { viewFleet } from '../../../gitops/inventory.js';
import { grantAccess } from '../../../gitops/operations/access.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import type { Workspace } from '../../../gitops/workspace.js';
import { cluster, resource } from '../fleet.js';
import { failureOf } from './contract.js';
import { git } from './git.js';
import { twoTeams } from './people.js';
import { addTeam, merge, propose } from './proposal-contract.js';

export const nightFleet = (config = {}) => ({
  ...twoTeams(),
  'fleet/platform/config.yaml': resource('ButlerConfig', 'butler', config),
  'fleet/teams/a/shop.yaml': cluster('shop', {}, { namespace: 'a' }),
});

/** A fleet of `nightFleet` whose base is protected. Alice administers the repository, and Paula does not. */
export interface NightFixture {
  /** A checkout that acts as this account from now on. */
  as: (login: string) => Workspace;
  /** Whether the gate reports a status, or is a job that passes or fails. */
  hasStatus: boolean;
  /** Tells the forge how the jobs have ended. */
  finishJobs: (pullRequest: PullRequest, exitCode: number) => unknown;
  approve: (pullRequest: PullRequest, login: string) => unknown;
  /** All that the base demands, as the forge has it. */
  protection: () => unknown;
}

export function nightContract(setUp: (files: ReturnType<typeof nightFleet>) => Promise<NightFixture>) {
  const scale = (replicas: number) => scaleCluster({ name: 'shop', replicas });
  const REASON = 'Checkout is down';

  async function start(config = {}) {
    const fixture = await setUp(nightFleet(config));
    const { as } = fixture;
    async function check(login: string, { id, headCommit }: PullRequest, flags: object) {
      await as(login).connect();
      const print = async ({ diagnostics }) => Number(hasErrors(diagnostics));
      return runGate(as(login), { base: 'origin/main', head: headCommit, pr: id, ...flags }, { args: [], print });
    }
    const runJobs = async (pullRequest: PullRequest) =>
      fixture.finishJobs(pullRequest, await check('vic', pullRequest, { comment: true, status: fixture.hasStatus }));
    async function proposed(operation, login = 'oli'): Promise<PullRequest> {
      const { pullRequest } = await propose(as(login), operation);
      await runJobs(pullRequest);
      return pullRequest;
    }
    const history = async (withForge = true) =>
      (
        await historyOf(await viewFleet(as('alice'), { withForge }), { cluster: { name: 'shop' }, limit: 1 }, () => {})
      )[0];
    return { ...fixture, check, runJobs, proposed, history };
  }

  it("keeps the plan's summary, who asked and who approved in the merge commit, and reverts by number", async () => {
    const { as, proposed, approve, runJobs, history } = await start();
    const pullRequest = await proposed(scale(5));
    await approve(pullRequest, 'ann');
    await runJobs(pullRequest);
    expect(await merge(as('paula'), pullRequest.id)).toMatchObject({ status: 'merged' });

    const entry = {
      pullRequest: pullRequest.id,
      askedBy: 'oli',
      approvedBy: ['ann'],
      mergedBy: 'paula',
      plan: { totals: { machinesAdded: 2 } },
    };
    expect(await history()).toMatchObject({ ...entry, source: 'forge', title: pullRequest.title });
    expect(await history(false)).toMatchObject({ ...entry, source: 'commit' });
    expect(git(as('alice').root, ['log', '-1', '--format=%(trailers:key=Butler-Plan,valueonly)', 'origin/main'])).toBe(
      'safe; machines: 2 added, 0 removed, 0 replaced',
    );
    const { change } = await propose(as('oli'), revertChange(as('oli'), pullRequest.id));
    expect(change.plan.totals).toMatchObject({ machinesAdded: 0, machinesRemoved: 2 });
  });

  it('lets a platform admin merge alone in an emergency, leaves a record, and protects the base as before', async () => {
    const { as, proposed, runJobs, history, protection, hasStatus } = await start();
    const before = structuredClone(await protection());
    const pullRequest = await proposed(scale(2), 'alice');
    expect(await failureOf(merge(as('alice'), pullRequest.id))).toMatch(/enough approvals/);
    expect(await failureOf(merge(as('ann'), pullRequest.id, { emergency: REASON }))).toMatch(
      /ann is no platform admin/,
    );
    if (!hasStatus) {
      expect(await failureOf(merge(as('alice'), pullRequest.id, { emergency: REASON }))).toMatch(/jobs run again/);
      await runJobs(pullRequest);
    }
    expect(await merge(as('alice'), pullRequest.id, { emergency: REASON })).toMatchObject({ status: 'merged' });
    expect(await protection()).toEqual(before);
    for (const entry of [await history(), await history(false)])
      expect(entry).toMatchObject({ askedBy: 'alice', approvedBy: [], mergedBy: 'alice', emergency: REASON });
  });

  it('lets no other pull request merge by itself while an emergency has the reviews lifted', async () => {
    const { as, proposed, runJobs } = await start();
    const { pullRequest: other, autoMerge } = await propose(as('alice'), addTeam('web'), { autoMerge: true });
    expect(autoMerge).toEqual({ status: 'on' });
    const pullRequest = await proposed(scale(5));
    await merge(as('alice'), pullRequest.id, { emergency: REASON }).catch(async () => {
      await runJobs(pullRequest);
      await merge(as('alice'), pullRequest.id, { emergency: REASON });
    });
    const { forge } = await as('alice').connect();
    expect([(await forge.list()).map(({ id }) => id), await forge.services!.cancelAutoMerge(other.id)]).toEqual([
      [other.id],
      false,
    ]);
  });

  it('takes no emergency past the gate', async () => {
    const { as, protection } = await start();
    const before = structuredClone(await protection());
    const { pullRequest } = await propose(as('oli'), scale(5));
    expect(await failureOf(merge(as('alice'), pullRequest.id, { emergency: REASON }))).toMatch(/rules do not allow it/);
    expect(await protection()).toEqual(before);
  });

  it('merges a safe change with no person, where the platform says so, but never a grant or a loss of machines', async () => {
    const { as, proposed, check, runJobs, approve, history, hasStatus } = await start({
      autoApproval: { forgeLogin: 'approver' },
    });
    for (const operation of [
      grantAccess({ name: 'shop' }, { kind: 'user', name: 'eve@example.com', role: 'viewer' }),
      scale(2),
    ]) {
      const pullRequest = await proposed(operation, 'ann');
      await check('approver', pullRequest, { approve: true });
      expect(await failureOf(merge(as('ann'), pullRequest.id))).toMatch(/enough approvals that count \(0 of 1\)\nhelp/);
      // Even if somebody misuses the account.
      await approve(pullRequest, 'approver');
      expect(await failureOf(merge(as('ann'), pullRequest.id))).toMatch(/approver approves only what needs no person/);
    }

    const pullRequest = await proposed(scale(5));
    await check('approver', pullRequest, { approve: true });
    if (!hasStatus) await runJobs(pullRequest);
    expect(await merge(as('oli'), pullRequest.id)).toMatchObject({ status: 'merged' });
    expect(await history()).toMatchObject({ askedBy: 'oli', approvedBy: ['approver'] });
  });
}
