// Follows a change through review, merge and sync, until it runs.
import { setTimeout } from 'node:timers/promises';
import { KubeError, type KubeClient } from '../../kube/index.js';
import { mapFewAtOnce } from '../../kube/live/reads.js';
import { progressOf, type Expectation } from '../../kube/live/readiness.js';
import { oneLine } from '../../lib/text.js';
import { toSeconds } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { poll } from '../../lib/node/retry.js';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import type { CommitTree } from '../../gitops/git/commit-tree.js';
import { ProposalFollower } from '../../gitops/proposals/follow.js';
import type { Connection } from '../../gitops/workspace.js';
import { expectationsOf, filesOfCluster, PLATFORM } from './expectations.js';

export interface WaitOptions {
  readonly connection: Connection;
  readonly client: KubeClient;
  /** Such as 1h30m. */
  readonly timeout: string;
  readonly notify: (message: string) => void;
}

const PAUSE = { shortest: 1000, longest: 15_000 };
const FETCH_EVERY = 60_000;

export class Wait {
  private readonly started = Date.now();
  /** The last thing said about each subject. */
  private readonly said = new Map<string, string>();
  private latest = '';
  private pause = PAUSE.shortest;

  constructor(private readonly options: WaitOptions) {}

  async forProposal(pullRequest: PullRequest): Promise<void> {
    const { before, after } = await this.untilMerged(pullRequest);
    this.say(nameOf(pullRequest), `Merged as ${after.commit.slice(0, 7)}`);
    await this.untilLive(before, after, [...(await after.changedSince(before.commit)).keys()]);
  }

  /** For clusters whose change was merged earlier, and may still be under way. */
  forClusters(clusters: readonly string[]): Promise<void> {
    const { base } = this.options.connection;
    return this.untilLive(
      base,
      base,
      clusters.map((cluster) => filesOfCluster(cluster).main),
    );
  }

  async untilMerged(pullRequest: PullRequest): Promise<{ before: CommitTree; after: CommitTree }> {
    const follower = new ProposalFollower(this.options.connection, pullRequest);
    return this.until(async () => {
      const fate = await this.despiteTrouble(() => follower.look());
      if (fate?.state === 'merged') return fate;
      if (fate?.state === 'closed')
        throw new ButlerError(
          `${nameOf(pullRequest)} was closed, and its change is not merged`,
          'run the command again to propose it anew',
        );
      if (fate) {
        const { headCommit, title } = fate.pullRequest;
        const update =
          headCommit === pullRequest.headCommit ? '' : ` of its update ${headCommit.slice(0, 7)}, ${title}`;
        this.say(nameOf(pullRequest), `Waiting for review and merge${update}`);
      }
      return false;
    });
  }

  private async untilLive(before: CommitTree, after: CommitTree, paths: readonly string[]): Promise<void> {
    const { repository } = this.options.connection;
    let [known, fetchedAt] = [after, Date.now()];
    let expectations = await expectationsOf(before, after, paths);
    const pending = new Set(expectations.keys());
    if (pending.size === 0) return;
    const stages = new Map<string, string>();
    await this.until(async () => {
      await this.despiteTrouble(async () => {
        if (Date.now() - fetchedAt > FETCH_EVERY) {
          fetchedAt = Date.now();
          await repository.fetch();
        }
      });
      await this.despiteTrouble(async () => {
        const base = await repository.base();
        const later = base.commit === known.commit ? new Map() : await base.changedSince(known.commit);
        known = base;
        if ([...paths, ...[...pending].map((each) => filesOfCluster(each).main)].some((path) => later.has(path))) {
          this.say('git', `${base.commit.slice(0, 7)} changes the same objects again, so this waits for that`);
          expectations = await expectationsOf(before, base, paths);
        }
      });
      const failures = await this.despiteTrouble(() => this.look(pending, expectations, stages));
      if (failures?.[0]) throw failures[0];
      return pending.size === 0;
    });
    const seen = [...stages.values()];
    if (seen.length > 0 && seen.every((stage) => stage === 'unseen'))
      throw new ButlerError('it is merged, but your rights do not let you see it arrive', 'ask a platform admin');
  }

  /** An end counts when two looks in a row agree, since a status follows its objects a moment later. */
  private async look(
    pending: Set<string>,
    expectations: Map<string, Expectation>,
    stages: Map<string, string>,
  ): Promise<ButlerError[]> {
    const failures = await mapFewAtOnce([...pending], async (subject) => {
      const expectation = expectations.get(subject);
      const { stage, message } = expectation
        ? await progressOf(this.options.client, expectation)
        : { stage: 'ready', message: 'Undone by a later change' };
      const isConfirmed = stages.get(subject) === stage;
      stages.set(subject, stage);
      if (stage === 'syncing' || stage === 'working') this.say(subject, message);
      else if (!isConfirmed) this.pause = PAUSE.shortest;
      else if (stage === 'failed') {
        const help =
          subject === PLATFORM
            ? 'propose a correction'
            : `see \`butlerctl cluster diagnose ${subject}\`, and propose a correction`;
        return [new ButlerError(`${subject}: ${message}`, help)];
      } else {
        this.say(subject, message);
        pending.delete(subject);
      }
      return [];
    });
    return failures.flat();
  }

  /** A long wait sees networks drop and API servers restart. */
  private async despiteTrouble<T>(attempt: () => Promise<T>): Promise<T | undefined> {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof KubeError || error instanceof ButlerError)) throw error;
      this.say('will try again', error.message);
      return undefined;
    }
  }

  private say(subject: string, message: string): void {
    if (this.said.get(subject) === message) return;
    this.said.set(subject, message);
    this.latest = `${subject}: ${message}`;
    this.pause = PAUSE.shortest;
    const seconds = Math.floor((Date.now() - this.started) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
    this.options.notify(`[${clock}] ${oneLine(this.latest)}`);
  }

  private async until<T>(look: () => Promise<T | false>): Promise<T> {
    return (await poll(look, { until: Boolean, onWait: () => this.rest() })) as T;
  }

  private async rest(): Promise<void> {
    const { timeout } = this.options;
    const left = this.started + toSeconds(timeout) * 1000 - Date.now();
    if (left <= 0)
      throw new ButlerError(
        `gave up after ${timeout}. Last seen: ${this.latest}`,
        'the change goes on without this command: follow it with `butlerctl cluster watch`',
      );
    await setTimeout(Math.min(this.pause, left));
    this.pause = Math.min(this.pause * 1.2, PAUSE.longest);
  }
}
