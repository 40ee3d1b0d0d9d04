// Random proposals, merged in random order while the base is edited, squashed, rebased, reverted and rewound.
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { ButlerError } from '../../../lib/errors.js';
import type { CommitTree } from '../../../gitops/git/commit-tree.js';
import { grantAccess } from '../../../gitops/operations/access.js';
import { enableAddon } from '../../../gitops/operations/addons.js';
import { deleteCluster } from '../../../gitops/operations/delete-cluster.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import type { Plan } from '../../../gitops/plan/plan.js';
import { refresh } from '../../../gitops/proposals/refresh.js';
import { planBetween } from '../../../gitops/proposals/seen.js';
import { fleetOf, harvesterProvider } from '../../support/fleet.js';
import { BusyFleet, sized } from '../../support/forges/busy-fleet.js';
import { merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';
import { identityProvider } from '../../support/rights.js';

const EVENTS = ['grow', 'copy', 'move', 'squash', 'rebase', 'revert', 'rewind'];
const FOLDER = 'fleet/teams/web';

const operations = {
  scale: (name: string, n: number) => scaleCluster({ name, replicas: n + 1 }),
  resize: (name: string, n: number) => scaleCluster({ name, cpu: n + 3 }),
  delete: (name: string) => deleteCluster({ name }),
  addon: (name: string) => enableAddon({ name }, 'grafana', {}),
  grant: (name: string) => grantAccess({ name }, { kind: 'user', name: 'ada@example.com', role: 'viewer' }),
};

const n = fc.nat(7);
const verb = fc.constantFrom('scale', 'resize', 'resize', 'delete', 'addon', 'grant');
const wish = fc.record({ verb, n, cluster: n, byHand: fc.boolean() });
/** In each turn, proposals are made until three are open. Then something happens to the base, and one is merged. */
const turn = fc.record({ wishes: fc.array(wish, { minLength: 3, maxLength: 3 }), chosen: n, n });
const story = fc.record({
  turns: fc.array(turn, { minLength: 10, maxLength: 10 }),
  events: fc.shuffledSubarray(EVENTS, { minLength: EVENTS.length }),
});

async function documentsIn(tree: CommitTree): Promise<Record<string, any[]>> {
  const files = await tree.read(await tree.list(FOLDER));
  return Object.fromEntries([...files].map(([path, bytes]) => [path, loadAll(bytes.toString()).filter(Boolean)]));
}

/** Every value of the team's intent, by resource and field. It shares no code with the merge. */
async function valuesIn(tree: CommitTree): Promise<Map<string, unknown>> {
  const leaves = (path: string, value: any): [string, unknown][] =>
    typeof value === 'object'
      ? Object.entries<any>(value).flatMap(([key, each]) => leaves(`${path}.${each.name ?? key}`, each))
      : [[path, value]];
  const documents = Object.values(await documentsIn(tree)).flat();
  return new Map(documents.flatMap(({ kind, metadata, spec }) => leaves(`${kind} ${metadata.name}`, spec)));
}

async function editsBetween(from: CommitTree, to: CommitTree): Promise<string[]> {
  const [before, after] = [await valuesIn(from), await valuesIn(to)];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key));
  return changed.map((key) => `${key} = ${after.get(key)}`);
}

const amountsIn = ({ changes }: Plan) =>
  new Map(
    changes.flatMap(({ kind, name, action, pools, addons, access }) =>
      [
        [action, 1],
        ...pools.flatMap((pool) =>
          ['Added', 'Removed', 'Replaced'].map((verb) => [pool.name + verb, pool[`machines${verb}`]]),
        ),
        ...addons.map((addon) => [`${addon.name} ${addon.action}`, 1]),
        ...access.map((each) => [JSON.stringify(each), 1]),
      ].map(([what, amount]): [string, number] => [`${kind} ${name} ${what}`, amount]),
    ),
  );

const refusal = (error: unknown) => {
  if (!(error instanceof ButlerError)) throw error;
};

async function play({ turns, events }, tally: Set<string>) {
  const { workspace } = await fleetOn(
    'git',
    fleetOf([sized('a', 1, 3), sized('b', 2, 3)], [harvesterProvider(), identityProvider()]),
  );
  const fleet = new BusyFleet(workspace);
  const { repository, base: first } = await workspace.connect();
  const open = new Map<
    string,
    { name: string; hasRecord: boolean; headCommit: string; edits: string[]; shown: Plan }
  >();
  let copies = 2;

  async function happen(event: string, n: number, [branch, proposal]) {
    const { name, headCommit, hasRecord } = proposal;
    const base = await fleet.base();
    const files = await documentsIn(base);
    const [file, documents] =
      Object.entries(files).find(([, all]) => all.some((each) => each.metadata.name === name)) ?? [];
    // A copy is gone again if the base has been rewound.
    if (!file) return;
    const target = documents.find((each) => each.metadata.name === name);
    const depth = Number(fleet.git('rev-list', '--count', '--first-parent', `${first.commit}..${base.commit}`));
    const back = (steps: number) => fleet.git('rev-parse', `${base.commit}~${Math.min(steps, depth)}`);
    const pool = target.spec.machinePools[0];
    if (event === 'squash') fleet.push('main', fleet.commitTree(`${base.commit}^{tree}`, [back(3)]));
    else if (event === 'revert') fleet.push('main', fleet.commitTree(`${back(1)}^{tree}`, [base.commit]));
    else if (event === 'rewind') fleet.push('main', back(1 + (n % 3)));
    else if (event === 'rebase') {
      // A forge offers it only where Git sees no conflict, and does so to the proposal's own commit.
      if (fleet.git('merge-base', base.commit, headCommit) !== fleet.git('rev-parse', `${headCommit}^`)) return;
      const rebased = await fleet.updateBranch({ branch, headCommit }, 'rebase').catch(() => undefined);
      // A branch that was made by hand has no plan but its diff.
      if (rebased && !hasRecord) proposal.shown = await planBetween(base, base.commit, rebased);
    } else if (event === 'move') {
      const rest = documents.filter((each) => each !== target);
      await fleet.land({ [file]: rest.length > 0 ? rest : null, [`${FOLDER}/${name}-${++copies}.yaml`]: [target] });
    } else {
      if (event === 'copy')
        documents.splice(documents.indexOf(target) + 1, 0, sized(`c${++copies}`, copies, pool.replicas));
      pool.replicas = event === 'grow' ? pool.replicas + 1 + n : 1;
      await fleet.land({ [file]: documents });
    }
  }

  async function make({ verb, n, cluster, byHand }) {
    const base = await fleet.base();
    const living = Object.values(await documentsIn(base))
      .flat()
      .filter(({ kind, spec }) => kind === 'TenantCluster' && !spec.state);
    const name = living[cluster % living.length]?.metadata.name ?? 'a';
    const outcome = await propose(workspace, operations[verb](name, n)).catch(refusal);
    if (!outcome?.pullRequest) return;
    const { branch, headCommit: made } = outcome.pullRequest;
    // An earlier proposal that is the same stays as it is.
    if (outcome.status === 'unchanged') return;
    const headCommit = byHand ? fleet.push(branch, fleet.commitTree(`${made}^{tree}`, [base.commit], verb)) : made;
    const edits = await editsBetween(base, repository.at(headCommit));
    open.set(branch, { name, hasRecord: !byHand, headCommit, edits, shown: outcome.change.plan });
  }

  for (const [index, turn] of turns.entries()) {
    for (const wish of turn.wishes) if (open.size < 3) await make(wish);
    if (open.size === 0) continue;
    const chosen = [...open][turn.chosen % open.size];
    const [branch, proposal] = chosen;
    const event = events[index % events.length];
    // Within the same second, a rebase onto the same base would give the same commit.
    if (event === 'rebase') {
      const { commit } = await fleet.base();
      fleet.push('main', fleet.commitTree(`${commit}^{tree}`, [commit]));
    }
    const heads = () => fleet.git('ls-remote', '--heads', 'origin');
    const earlier = heads();
    await happen(event, turn.n, chosen);
    if (heads() !== earlier) tally.add(event);
    const before = await fleet.base();
    const result = await merge(workspace, branch).catch(refusal);
    const after = await fleet.base();
    tally.add(result ? result.status : 'conflict');
    if (result && result.status === 'needs-another-look') {
      const { review, pullRequest } = await refresh(await workspace.connect(), result.pullRequest);
      Object.assign(proposal, { hasRecord: true, shown: review.plan, headCommit: pullRequest.headCommit });
    } else open.delete(branch);
    if (!result || result.status !== 'merged') {
      expect(after.commit).toBe(before.commit);
      if (!open.has(branch)) fleet.git('push', 'origin', `:${branch}`);
      continue;
    }
    expect(proposal.edits).toEqual(expect.arrayContaining(await editsBetween(before, after)));
    const values = [...(await valuesIn(after))].map(([key, value]) => `${key} = ${value}`);
    expect(values).toEqual(expect.arrayContaining(proposal.edits));
    const allowed = amountsIn(proposal.shown);
    const done = amountsIn(await planBetween(after, before.commit, after.commit));
    expect([...done].filter(([what, amount]) => amount > (allowed.get(what) ?? 0))).toEqual([]);
  }
}

it('changes only what a proposal named, and by no more than its plan said', { timeout: 3_600_000 }, async () => {
  const [seed, numRuns] = [Number(process.env.BUTLER_TEST_SEED ?? 1), Number(process.env.BUTLER_TEST_RUNS ?? 1)];
  const tally = new Set<string>();
  await fc.assert(
    fc.asyncProperty(story, (each) => play(each, tally)),
    { seed, numRuns, endOnFailure: true, unbiased: true },
  );
  expect([...tally]).toEqual(expect.arrayContaining(['merged', 'needs-another-look', ...EVENTS]));
});
