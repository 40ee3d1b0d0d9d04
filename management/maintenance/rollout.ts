import type { Fleet } from '../../apps/fleet.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import { closedWindows } from '../../gitops/gate/waves.js';
import { loadFleet, readSource, type LoadedFleet } from '../../gitops/intent/load.js';
import { proposedResources } from '../../gitops/proposals/proposed.js';
import { proposalsOn, type ProposalList } from '../../gitops/proposals/publish.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { withdraw } from '../../gitops/proposals/withdraw.js';
import { progressOf, type Progress, type Surroundings } from '../../gitops/rollout/progress.js';
import { pickRollout, recordIn, teamOf, type Rollout } from '../../gitops/rollout/record.js';
import { holdTopic, nextWave, resumeTopic, steer, waveTopic, type Verb } from '../../gitops/rollout/rollout.js';
import type { Connection, Workspace } from '../../gitops/workspace.js';
import { posix } from 'node:path';
import { memoized } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { ScheduledRun } from './scheduled.js';

export interface Turn {
  readonly outcome: Outcome;
  readonly progress: Progress;
  /** Whether the base has the Rollout. */
  readonly isRecorded: boolean;
}

export interface Which {
  readonly name?: string;
  readonly namespace?: string;
}

export interface RolloutStatus extends Progress {
  /** The proposal of its next wave. */
  readonly open?: PullRequest;
}

function surroundings(
  connection: () => Promise<ProposalList>,
  reach: Surroundings['reach'],
  allowUnknownHealth = false,
): Surroundings {
  return {
    now: Date.now(),
    allowUnknownHealth,
    reach,
    isHeld: async ({ metadata }) => (await proposalsOn(await connection(), holdTopic(metadata))).length > 0,
    async mergedAt({ objects }, rollout) {
      const { git, commit, prefix } = (await connection()).base;
      const file = posix.join(prefix, objects.get(identityOf(rollout))?.document.file.path ?? '');
      return Number(await git.text(['log', '-1', '--first-parent', '--format=%ct', commit, '--', file])) * 1000;
    },
  };
}

export async function proposeNextWave(
  run: ScheduledRun,
  find: (loaded: LoadedFleet) => Rollout,
  { allowUnknownHealth }: { readonly allowUnknownHealth?: boolean },
): Promise<Turn> {
  let reported: Progress | undefined;
  let connecting: Promise<Connection> | undefined;
  // It is first asked for after the fetch that proposing begins with.
  const connection = (): Promise<Connection> => (connecting ??= run.workspace.connect({ fetch: false }));
  const around = surroundings(connection, (fleet) => run.connect(fleet), allowUnknownHealth);
  const outcome = await run.propose(nextWave(find, around, (each) => (reported = each)));
  const progress = reported as Progress;
  const { services } = (await connection()).forge;
  // A wave under review outlasts a passing wait, but must not merge by itself meanwhile.
  if (!['waiting', 'soaking', 'unknown'].includes(progress.state)) await run.withdrawOutdated(outcome);
  else if (services && !run.options.dryRun) {
    const open = await proposalsOn(await connection(), outcome.change.topic);
    for (const { id } of open) await services.cancelAutoMerge(id);
  }
  // On GitLab, nothing else runs the gate again that has failed while the window was closed.
  const hasWindow = progress.waves.find(({ isMerged }) => !isMerged)?.window;
  if (hasWindow && outcome.status === 'unchanged' && closedWindows(outcome.change).length === 0)
    await services?.retryGate(outcome.pullRequest);
  return { outcome, progress, isRecorded: !!recordIn(outcome.change.before.fleet, progress.rollout.metadata) };
}

const unbegun = memoized((rollout: Rollout): Rollout => ({ ...rollout, spec: { ...rollout.spec, waves: [] } }));

/** Those of the base, and then those whose first wave is only proposed. */
export function rolloutsAmong(fleet: Fleet, proposed: readonly Resource[]): Rollout[] {
  const coming = proposed.flatMap((each) =>
    each.kind === 'Rollout' && !recordIn(fleet, each.metadata) ? [unbegun(each)] : [],
  );
  return [...new Map([...fleet.resources.all('Rollout'), ...coming].map((each) => [identityOf(each), each])).values()];
}

interface RolloutsIn {
  readonly connection: ProposalList;
  readonly loaded: LoadedFleet;
  readonly rollouts: readonly Rollout[];
}

export async function rolloutsIn(run: ScheduledRun, { name, namespace }: Which): Promise<RolloutsIn> {
  const connection = await run.workspace.connect();
  const loaded = loadFleet(await readSource(connection.base));
  const proposed = (await proposedResources(connection, loaded.fleet.defaultNamespace)).map(({ resource }) => resource);
  const rollouts = rolloutsAmong(loaded.fleet, proposed).filter((each) => !namespace || teamOf(each) === namespace);
  return { connection, loaded, rollouts: name === undefined ? rollouts : [pickRollout(rollouts, name)] };
}

export async function statusOf(
  { connection, loaded, rollouts }: RolloutsIn,
  reach: Surroundings['reach'],
): Promise<RolloutStatus[]> {
  requireValid(loaded.diagnostics);
  const around = surroundings(() => Promise.resolve(connection), reach);
  const found = [];
  for (const rollout of rollouts) {
    const [open] = await proposalsOn(connection, waveTopic(rollout.metadata));
    found.push({ ...(await progressOf(loaded, rollout, around)), open });
  }
  return found;
}

/** Closes the proposals that would undo what the verb has just proposed, and gives them. */
export async function withdrawAgainst(
  workspace: Workspace,
  verb: Verb,
  place: Rollout['metadata'],
): Promise<PullRequest[]> {
  const closed: PullRequest[] = [];
  for (const topic of verb === 'resume' ? [holdTopic(place)] : [waveTopic(place), resumeTopic(place)])
    closed.push(...(await withdraw(workspace, topic)));
  return closed;
}

/** It takes effect at once, and its pull request makes it last. */
export async function steerRollout(run: ScheduledRun, verb: Verb, which: Which): Promise<Outcome> {
  const { metadata } = pickRollout((await rolloutsIn(run, which)).rollouts, undefined);
  const outcome = await run.propose(steer(verb, metadata));
  if (run.options.dryRun || outcome.status === 'refused') return outcome;
  for (const each of await withdrawAgainst(run.workspace, verb, metadata))
    run.workspace.environment.notify(`Closed ${nameOf(each)}: ${each.title}`);
  return outcome;
}

export const mergedRollout =
  (place: Rollout['metadata']) =>
  ({ fleet }: LoadedFleet): Rollout => {
    const known = recordIn(fleet, place);
    if (known) return known;
    throw new ButlerError(`rollout ${place.name} is not on the base branch`, 'merge its first wave; or it has ended');
  };
