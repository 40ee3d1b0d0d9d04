// Whom the fleet let in at earlier commits. A session is held to each one since it began, so Git's history is the
// record of which have ended. That holds for a replica that was not running then, or that fetched two merges at once.
import type { Fleet } from '../../apps/fleet.js';
import { resolveFleet } from '../../apps/resolve-fleet.js';
import type { Kind } from '../../crds/kinds.js';
import type { FleetStore } from './fleet-store.js';
import { Results } from './results.js';
import type { SessionData } from './sessions.js';

const ACCESS_KINDS: readonly Kind[] = ['ButlerConfig', 'ClusterAccess', 'IdentityProvider', 'Team', 'User'];

/** Many are kept, so they hold no clusters. */
function accessIn({ intent }: Fleet): Fleet {
  const resources = intent.resources.filter(({ kind }) => ACCESS_KINDS.includes(kind));
  return resolveFleet({ ...intent, resources, secrets: [], objects: [] }, () => undefined);
}

export class PastFleets {
  private readonly fleets: Results<Fleet>;
  private readonly steps: Results<string[] | undefined>;
  private readonly progress: Results<{ commit: string; hasEnded: boolean }>;

  constructor(
    private readonly store: FleetStore,
    sessionHours: number,
  ) {
    this.fleets = new Results(sessionHours * 3600);
    this.steps = new Results(sessionHours * 3600);
    this.progress = new Results(sessionHours * 3600);
    store.on('change', () => {
      const { base, baseline } = store.state;
      void this.fleets.of(base.commit, () => Promise.resolve(baseline.fleet).then(accessIn));
    });
  }

  /** The commits that were the base from `from` until `to` was. `undefined` if the one does not lead to the other. */
  private between(from: string, to: string): Promise<string[] | undefined> {
    return this.steps.of(`${from}..${to}`, async () => {
      const { git } = await this.store.workspace.repository();
      if (!(await git.isAncestor(from, to))) return undefined;
      const since = await git.text(['rev-list', '--first-parent', `${from}..${to}`]);
      return [from, ...since.split('\n').filter((commit) => commit && commit !== to)];
    });
  }

  /** Whether `admits` held at every commit from the session's first up to the present one, which it leaves out. */
  async allAdmit(session: SessionData, admits: (fleet: Fleet) => boolean): Promise<boolean> {
    const start = { commit: session.commit, hasEnded: false };
    const progress = await this.progress.of(session.id, () => Promise.resolve(start));
    const [from, to] = [progress.commit, this.store.state.base.commit];
    if (progress.hasEnded || from === to) return !progress.hasEnded;
    const commits = await this.between(from, to);
    if (!commits) {
      // Either it began on a replica that is ahead, or a force push has removed the history to judge it by.
      await this.store.syncBase();
      return this.store.state.base.commit !== to && this.allAdmit(session, admits);
    }
    for (const commit of commits) {
      const fleet = await this.fleets.of(commit, async () => accessIn(await this.store.fleetAt(commit)));
      progress.hasEnded ||= !admits(fleet);
    }
    progress.commit = to;
    return !progress.hasEnded;
  }
}
