// One small row for each cluster, from Git and live state. A row that has not changed stays the same object.
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { isTombstone, workersOf } from '../../constructs/model/cluster.js';
import { ABSENT_PHASES, stateOf, type Absence, type ClusterState } from '../../kube/live/cluster-state.js';
import { conditionOf, oneLine } from '../../kube/conditions.js';
import { PAUSED, type LiveTenantCluster } from '../../kube/observed.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import type { InventoryEntry } from '../../gitops/inventory.js';
import type { ClusterRow, Phase } from '../api.js';
import type { FleetStore } from './fleet-store.js';
import type { LiveClusters } from './live-clusters.js';
import type { OpenProposal } from './open-proposal.js';
import { teamOf, type Viewer } from './viewer.js';

interface Sides {
  readonly entry?: InventoryEntry;
  readonly live?: LiveTenantCluster;
  /** What it means that `live` is absent. */
  readonly absence: Absence;
  readonly team: string;
}

/** Changes that come together are sent together. */
const SETTLE_MS = 100;

function phaseOf({ entry, absence }: Sides, live: ClusterState | undefined): Phase {
  if (live && conditionOf(live, 'Deleted')?.status === 'True') return 'Deleted';
  if (live) return live.reason === PAUSED ? PAUSED : ((live.phase as Phase | undefined) ?? 'NoStatus');
  if (entry?.state === 'Proposed' || entry?.state === 'Deleted') return entry.state;
  return ABSENT_PHASES[absence];
}

function attentionOf({ entry }: Sides, live: ClusterState | undefined, phase: Phase): string | undefined {
  if (live?.stuck) return oneLine(live.stuck.message);
  const ready = live && conditionOf(live, 'Ready');
  if (phase === 'Failed' || (phase === 'Running' && ready && ready.status !== 'True'))
    return oneLine(ready?.message || ready?.reason || 'It has failed');
  return entry ? undefined : 'It was applied by hand, and is not in Git';
}

function rowOf(key: string, sides: Sides): ClusterRow {
  const { entry } = sides;
  const [namespace = '', name = ''] = key.split('/');
  const spec: TenantClusterSpec = entry?.cluster.spec ?? sides.live?.spec ?? {};
  const live = sides.live && stateOf(sides.live, spec);
  const phase = phaseOf(sides, live);
  return {
    namespace,
    name,
    team: sides.team,
    state: entry?.state ?? 'NotInGit',
    phase,
    version: spec.controlPlane?.version ?? '',
    provider: spec.providerConfigRef?.name ?? '',
    workers: workersOf(isTombstone({ spec }) ? [] : (spec.machinePools ?? [])),
    workersDesired: live?.workersDesired,
    workersReady: live?.workersReady,
    isBehind: (live?.phase && !live.isCurrent) || undefined,
    attention: attentionOf(sides, live, phase),
  };
}

export class Board extends EventEmitter<{ change: [] }> {
  private known = new Map<string, Sides & { row: ClusterRow }>();
  private isStale = true;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly store: FleetStore,
    private readonly live: LiveClusters,
  ) {
    super();
    // There is a listener for each stream.
    this.setMaxListeners(0);
    for (const source of [store, live] as EventEmitter[]) source.on('change', () => this.changed());
  }

  /** Also has every stream look again at whether its session holds. */
  changed(): void {
    this.isStale = true;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.emit('change');
    }, SETTLE_MS).unref();
  }

  /** The open proposals that the viewer sees, by the clusters that they change. */
  proposalsFor(viewer: Viewer): Map<string, OpenProposal[]> {
    const byCluster = new Map<string, OpenProposal[]>();
    for (const proposal of this.store.state.proposals.filter((each) => viewer.seesAll(each))) {
      for (const key of proposal.summary.clusters.map(qualifiedName))
        byCluster.set(key, [...(byCluster.get(key) ?? []), proposal]);
    }
    return byCluster;
  }

  /** By `namespace/name`. */
  rowsFor(viewer: Viewer): Map<string, ClusterRow> {
    if (this.isStale) this.update();
    const proposals = this.proposalsFor(viewer);
    const rows = new Map<string, ClusterRow>();
    for (const [key, { row }] of this.known) {
      const count = proposals.get(key)?.length;
      if (viewer.seesCluster(row)) rows.set(key, count ? { ...row, proposals: count } : row);
    }
    return rows;
  }

  private update(): void {
    const { clusters, loaded } = this.store.state;
    const lives = new Map(this.live.all().map((each) => [qualifiedName(each.metadata), each]));
    const next: Board['known'] = new Map();
    for (const key of [...new Set([...clusters.keys(), ...lives.keys()])].sort()) {
      const [entry, live, old] = [clusters.get(key), lives.get(key), this.known.get(key)];
      const [namespace = '', name] = key.split('/');
      const sides = {
        entry,
        live,
        absence: this.live.absenceIn(namespace),
        team: teamOf(loaded.fleet, { namespace, name }),
      };
      const isSame =
        old && old.entry === entry && old.live === live && old.absence === sides.absence && old.team === sides.team;
      const row = isSame ? old.row : rowOf(key, sides);
      next.set(key, { ...sides, row: old && isDeepStrictEqual(old.row, row) ? old.row : row });
    }
    [this.known, this.isStale] = [next, false];
  }
}
