import { identityOf } from '../../crds/kinds.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import { closedWindows } from '../../gitops/gate/waves.js';
import { loadFleet, readSource, type LoadedFleet } from '../../gitops/intent/load.js';
import { proposedResources } from '../../gitops/proposals/proposed.js';
import { proposalsOn } from '../../gitops/proposals/publish.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { withdraw } from '../../gitops/proposals/withdraw.js';
import { progressOf, type Progress, type Surroundings } from '../../gitops/rollout/progress.js';
import { pickRollout, recordIn, teamOf, type Rollout } from '../../gitops/rollout/record.js';
import { holdTopic, nextWave, steer, waveTopic, type Verb } from '../../gitops/rollout/rollout.js';
import type { Connection } from '../../gitops/workspace.js';
import { posix } from 'node:path';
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

function surroundings(run: ScheduledRun, allowUnknownHealth = false): Surroundings {
  let connecting: Promise<Connection> | undefined;
  // Whoever asks has just fetched.
  const connection = (): Promise<Connection> => (connecting ??= run.workspace.connect({ fetch: false }));
  return {
    now: Date.now(),
    allowUnknownHealth,
    reach: (fleet) => run.connect(fleet),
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
  const outcome = await run.propose(nextWave(find, surroundings(run, allowUnknownHealth), (each) => (reported = each)));
  const progress = reported as Progress;
  const { services } = (await run.workspace.connect({ fetch: false })).forge;
  // A wave under review outlasts a passing wait, but must not merge by itself meanwhile.
  if (!['waiting', 'soaking', 'unknown'].includes(progress.state)) await run.withdrawOutdated(outcome);
  else if (services && !run.options.dryRun) {
    const open = await proposalsOn(await run.workspace.connect({ fetch: false }), outcome.change.topic);
    for (const { id } of open) await services.cancelAutoMerge(id);
  }
  // On GitLab, nothing else runs the gate again that has failed while the window was closed.
  const hasWindow = progress.waves.find(({ isMerged }) => !isMerged)?.window;
  if (hasWindow && outcome.status === 'unchanged' && closedWindows(outcome.change).length === 0)
    await services?.retryGate(outcome.pullRequest);
  return { outcome, progress, isRecorded: !!recordIn(outcome.change.before.fleet, progress.rollout.metadata) };
}

/** Those of the base, and then those whose first wave is only proposed. */
export async function rolloutsIn(
  run: ScheduledRun,
  { name, namespace }: Which,
): Promise<{ connection: Connection; loaded: LoadedFleet; rollouts: Rollout[] }> {
  const connection = await run.workspace.connect();
  const loaded = loadFleet(await readSource(connection.base));
  const { fleet } = loaded;
  const proposed = (await proposedResources(connection, fleet.defaultNamespace)).flatMap(({ resource }) =>
    resource.kind === 'Rollout' && !recordIn(fleet, resource.metadata)
      ? [{ ...resource, spec: { ...resource.spec, waves: [] } }]
      : [],
  );
  const all = [...fleet.resources.all('Rollout'), ...proposed].filter(
    (each) => !namespace || teamOf(each) === namespace,
  );
  const rollouts = [...new Map(all.map((each) => [identityOf(each), each])).values()];
  return { connection, loaded, rollouts: name === undefined ? rollouts : [pickRollout(rollouts, name)] };
}

export async function statusOf(run: ScheduledRun, which: Which): Promise<(Progress & { open?: PullRequest })[]> {
  const { connection, loaded, rollouts } = await rolloutsIn(run, which);
  requireValid(loaded.diagnostics);
  const found = [];
  for (const rollout of rollouts) {
    const [open] = await proposalsOn(connection, waveTopic(rollout.metadata));
    found.push({ ...(await progressOf(loaded, rollout, surroundings(run))), open });
  }
  return found;
}

/** It takes effect at once, and its pull request makes it last. */
export async function steerRollout(run: ScheduledRun, verb: Verb, which: Which): Promise<Outcome> {
  const { metadata } = pickRollout((await rolloutsIn(run, which)).rollouts, undefined);
  const outcome = await run.propose(steer(verb, metadata));
  if (run.options.dryRun || outcome.status === 'refused') return outcome;
  const outdated = verb === 'resume' ? [holdTopic(metadata)] : [waveTopic(metadata), ['resume', metadata.name]];
  for (const topic of outdated)
    for (const each of await withdraw(run.workspace, topic))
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
