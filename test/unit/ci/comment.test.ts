import { beforeAll, expect, it } from 'vitest';
import { commentOn } from '../../../gitops/ci/report.js';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { hasErrors } from '../../../gitops/diagnostic.js';
import { planMarkdown } from '../../../gitops/plan/markdown.js';
import { judge } from '../../support/change.js';
import { cluster, fleetOf } from '../../support/fleet.js';
import { failureOf } from '../../support/forges/contract.js';
import { git } from '../../support/forges/git.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { addTeam, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

it('keeps one comment as a change passes, is refused and becomes invalid, on the forge that the base names', async () => {
  const { workspace, server } = await fleetOn('github');
  const { pullRequest } = await propose(workspace, addTeam('web'));
  server.settings.login = 'github-actions[bot]';
  git(workspace.root, ['checkout', '--detach', pullRequest.headCommit]);
  const check = (author: string) =>
    runGate(
      workspace,
      { base: 'main', author, comment: true },
      { args: [], print: async (review) => Number(hasErrors(review.diagnostics)) },
    );
  const expectComment = (pattern: RegExp) =>
    expect(server.comments).toMatchObject([{ body: expect.stringMatching(pattern) }]);

  expect(await check('alice')).toBe(0);
  expectComment(/passes[^]*### Plan/);

  expect(await check('stranger')).toBe(1);
  expectComment(/refuses[^]*### Plan[^]*stranger/);

  await workspace.tree.write(new Map([['butler.yaml', 'name: prod\nforge: gitea\nforgeApiUrl: nowhere\n']]));
  await failureOf(check('alice'));
  expectComment(/refuses[^]*butler.yaml:3: .*forgeApiUrl/);
});

it('fits the plan of 500 clusters into a body and a comment on GitHub, with the one deletion first', async () => {
  const pools = (replicas) => ({ networking: {}, machinePools: [{ name: 'default', replicas }] });
  const { plan } = await judge(
    fleetOf([cluster('old', pools(3)), cluster('shop', pools(3))]),
    fleetOf([cluster('old', { ...pools(3), state: 'Deleted' }), cluster('shop', pools(4))]),
  );
  const [deletion, growth] = plan.changes;
  // No two changes are alike, so none can be grouped.
  const growths = Array.from({ length: 499 }, (_, index) => ({
    ...growth,
    name: `shop-${index}`,
    pools: [{ ...growth.pools[0], machinesAdded: 1 + index }],
  }));
  const change = { plan: { ...plan, changes: [deletion, ...growths] }, diagnostics: [] };
  const { workspace, server } = await fleetOn('github');
  const { pullRequest } = await propose(workspace, addTeam('web'));
  const { forge } = await workspace.connect();

  await forge.ensure({ ...pullRequest, body: planMarkdown(change.plan, forge.bodyLimit) });
  await commentOn(forge, pullRequest.id, { fleet: 'prod', commit: pullRequest.headCommit, verdict: change });

  for (const { body } of [server.pullRequests[0], server.comments[0]]) {
    expect(body.length).toBeLessThan(58_000);
    expect(/^\*\*\w+\*\*: .*/m.exec(body)![0]).toMatch(/destructive.*web\/old/);
    expect(body).toMatch(/Left out for length: \d+ more changes/);
    expect(body.match(/^```/gm)!.length % 2).toBe(0);
  }
});
