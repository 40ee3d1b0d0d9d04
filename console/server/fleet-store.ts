// The merged fleet and its open proposals, loaded once for each commit. Requests read this, and never wait for Git.
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import type { Logger } from '../../controllers/runtime/log.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { baselineOf } from '../../gitops/gate/baseline.js';
import type { CommitTree } from '../../gitops/git/commit-tree.js';
import { loadFleet, readSource, type LoadedFleet } from '../../gitops/intent/load.js';
import { inventoryWith, type InventoryEntry } from '../../gitops/inventory.js';
import type { Connection, Workspace } from '../../gitops/workspace.js';
import { HttpError } from './failure.js';
import { readProposal, type OpenProposal } from './open-proposal.js';

export interface FleetState {
  readonly base: CommitTree;
  readonly loaded: LoadedFleet;
  /** What roles and sign-ins are read from, so that a fault in the base lets nobody in and locks nobody out. */
  readonly baseline: LoadedFleet;
  readonly proposals: readonly OpenProposal[];
  /** By `namespace/name`, in that order. */
  readonly clusters: ReadonlyMap<string, InventoryEntry>;
}

type Part = 'base' | 'proposals';

/** Git and the forge get much longer to answer, but by then people should know that they are waiting. */
const SLOW_SECONDS = 10;

/** Runs once at a time. Whoever asks meanwhile shares one further run, which so sees all that they did before. */
function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= running.then(() => {
      next = undefined;
      return (running = work());
    }));
}

/** With the earlier buffer for each unchanged file, only the others are parsed. */
async function load(base: CommitTree, earlier: LoadedFleet | undefined): Promise<LoadedFleet> {
  const { files, links } = await readSource(base);
  const kept = [...files].map(([path, bytes]) => {
    const known = earlier?.source.files.get(path);
    // A copy, since a part of Git's output would keep all of it alive.
    return [path, known?.equals(bytes) ? known : Buffer.from(bytes)] as const;
  });
  return loadFleet({ files: new Map(kept), links });
}

export class FleetStore extends EventEmitter<{ change: [] }> {
  /** Absent until the first load. */
  latest?: FleetState;
  fetchedAt?: string;
  /** Why the base or the proposals may be out of date. */
  readonly trouble: { base?: string; proposals?: string } = {};

  // Apart, so that a forge's rate limit cannot delay the news that somebody is disabled.
  readonly syncBase = coalesced(() => this.attempt('base', () => this.loadBase()));
  readonly syncProposals = coalesced(() => this.attempt('proposals', () => this.loadProposals()));

  constructor(
    readonly workspace: Workspace,
    private readonly log: Logger,
  ) {
    super();
  }

  get state(): FleetState {
    if (this.latest) return this.latest;
    throw new HttpError(503, 'the console has not read the fleet yet', 'try again shortly, or see its log');
  }

  async sync(): Promise<void> {
    await this.syncBase();
    await this.syncProposals();
  }

  /** To the forge, at the base that is loaded. */
  async connection(): Promise<Connection> {
    const { base } = this.state;
    return { ...(await this.workspace.connect({ fetch: false })), base };
  }

  /** Its baseline at an earlier commit. */
  async fleetAt(commit: string): Promise<Fleet> {
    const base = (await this.workspace.repository()).at(commit);
    return (await baselineOf(base, await load(base, this.latest?.loaded))).fleet;
  }

  private async attempt(part: Part, work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.report(part, undefined);
    } catch (error) {
      this.report(part, messageOf(error) + (error instanceof ButlerError && error.help ? ` (${error.help})` : ''));
    }
  }

  private report(part: Part, trouble: string | undefined): void {
    if (this.trouble[part] === trouble) return;
    this.trouble[part] = trouble;
    if (trouble) this.log.warn(`cannot read the ${part}`, { error: trouble });
    if (this.latest) this.emit('change');
  }

  private async awaiting<T>(part: Part, answer: Promise<T>): Promise<T> {
    const slow = `${part === 'base' ? 'Git' : 'the forge'} has not answered for more than ${SLOW_SECONDS} s`;
    const timer = setTimeout(() => this.latest && this.report(part, this.trouble[part] ?? slow), SLOW_SECONDS * 1000);
    return answer.finally(() => clearTimeout(timer));
  }

  private async loadBase(): Promise<void> {
    const repository = await this.workspace.repository();
    try {
      await this.awaiting('base', repository.fetch());
      this.fetchedAt = new Date().toISOString();
    } finally {
      // What was fetched before is better than nothing.
      const base = await repository.findBase();
      if (base && base.commit !== this.latest?.base.commit) {
        const loaded = await load(base, this.latest?.loaded);
        this.publish({ base, loaded, baseline: await baselineOf(base, loaded) }, this.latest?.proposals ?? []);
      }
    }
    if (!this.latest) await repository.base();
  }

  private async loadProposals(): Promise<void> {
    if (!this.latest) return;
    const { loaded, proposals: known } = this.latest;
    const connection = await this.connection();
    const proposals: OpenProposal[] = [];
    for (const pullRequest of await this.awaiting('proposals', connection.forge.list())) {
      const proposal =
        known.find((each) => isDeepStrictEqual(each.pullRequest, pullRequest)) ??
        (await readProposal(connection, pullRequest, loaded.fleet));
      if (proposal) proposals.push(proposal);
    }
    if (proposals.length !== known.length || proposals.some((each) => !known.includes(each)))
      this.publish(this.latest, proposals);
  }

  private publish(
    { base, loaded, baseline }: Omit<FleetState, 'proposals' | 'clusters'>,
    proposals: readonly OpenProposal[],
  ): void {
    const proposed = proposals.flatMap(({ resources, pullRequest }) =>
      resources.map((resource) => ({ resource, pullRequest })),
    );
    let inventory: InventoryEntry[];
    try {
      inventory = inventoryWith(loaded, proposed);
    } catch (error) {
      // Anybody who can push writes proposals, and none may keep the base from being shown.
      this.log.warn('cannot show proposed clusters', { error: messageOf(error) });
      inventory = inventoryWith(loaded, []);
    }
    const clusters = new Map(inventory.map((entry) => [qualifiedName(entry.cluster.metadata), entry]));
    this.latest = { base, loaded, baseline, proposals, clusters };
    this.emit('change');
  }
}
