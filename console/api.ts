// What the console's server and its pages say to each other. Types only, so that both can use it.
// Whatever is returned holds only what the caller may see: another team's cluster is a 404, like one that is not there.
import type { Diagnosis } from '../kube/stuck.js';
import type { AddonValues, ClusterActivity, ClusterDetail, HistoryEntry, KubeconfigKind } from './api/cluster.js';
import type { CatalogEntry, ClusterRow, FleetOverview, LiveConnection } from './api/fleet.js';
import type { PlatformHealth } from './api/platform.js';
import type { ActionResult, ChangeResult, CreateOptions, ProposalDetail, ProposalSummary } from './api/proposals.js';
import type { RolloutView } from './api/rollouts.js';
import type { Session } from './api/session.js';
import type { Team } from './api/teams.js';
import type { Change } from './change.js';

export type { Role } from '../crds/fields.js';
export type { AccessEntry } from '../gitops/operations/access.js';
export type { Plan, Rating } from '../gitops/plan/plan.js';
export type { VersionRow } from '../gitops/reports/versions.js';
export type { Condition } from '../kube/objects.js';
export type { ClusterEvent } from '../kube/observed.js';
export type { Diagnosis, LinkState } from '../kube/stuck.js';
export type * from './api/cluster.js';
export type * from './api/common.js';
export type * from './api/fleet.js';
export type * from './api/platform.js';
export type * from './api/proposals.js';
export type * from './api/rollouts.js';
export type * from './api/session.js';
export type * from './api/teams.js';
export type { Change, ChangeOf, CreateCluster, PoolShape } from './change.js';

type Cluster = '/api/clusters/:namespace/:name';

/** Bodies are JSON. A POST that needs none sends `{}`. */
export type Routes = {
  'GET /api/session': { reply: Session };
  'POST /api/session/token': { body: { token: string }; reply: Session };
  'POST /api/session/password': { body: { email: string; password: string }; reply: Session };
  'POST /api/session/end': { reply: Session };
  'GET /api/fleet': { reply: FleetOverview };
  'GET /api/namespaces/:namespace/options': { reply: CreateOptions };
  /** Changes nothing. */
  'POST /api/plans': { body: Change; reply: ChangeResult };
  'POST /api/proposals': { body: Change; reply: ChangeResult };
  'GET /api/proposals': { reply: readonly ProposalSummary[] };
  'GET /api/proposals/:id': { reply: ProposalDetail };
  'POST /api/proposals/:id/refresh': { reply: ActionResult };
  'POST /api/proposals/:id/close': { reply: ActionResult };
  /** In local mode only. */
  'POST /api/proposals/:id/merge': { body: { head: string; effects?: string }; reply: ActionResult };
  'GET /api/catalog': { reply: readonly CatalogEntry[] };
  'GET /api/teams': { reply: readonly Team[] };
  'GET /api/rollouts': { reply: readonly RolloutView[] };
  /** For platform admins. */
  'GET /api/platform': { reply: PlatformHealth };
} & Record<`GET ${Cluster}`, { reply: ClusterDetail }> &
  Record<`GET ${Cluster}/activity`, { reply: ClusterActivity }> &
  Record<`GET ${Cluster}/diagnosis`, { reply: Diagnosis }> &
  Record<`GET ${Cluster}/addons/:addon/values`, { reply: AddonValues }> &
  Record<`GET ${Cluster}/history`, { reply: readonly HistoryEntry[] }> &
  Record<`POST ${Cluster}/kubeconfig`, { body: { kind: KubeconfigKind }; reply: { filename: string; text: string } }>;

/**
 * `GET /api/stream` sends these as server-sent events, named by their key, with JSON data.
 * With `?cluster=NAMESPACE/NAME` it also sends `activity`.
 */
export interface StreamEvents {
  /** Rows that changed, and the `namespace/name` of those that went. The first on each connection has every row. */
  clusters: { readonly rows: readonly ClusterRow[]; readonly removed: readonly string[]; readonly isComplete: boolean };
  /** First on each connection, then when it changes. */
  live: LiveConnection;
  /** The base branch or the proposals changed, and perhaps the caller's roles: fetch again what is shown. */
  fleet: Record<string, never>;
  /** That cluster's conditions, machines, events or addons changed: fetch it and its activity again. */
  activity: Record<string, never>;
  /** Every 15 seconds. */
  ping: Record<string, never>;
  /** The session is over, and so is the stream. */
  'signed-out': Record<string, never>;
}
