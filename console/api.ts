// What the console's server and its pages say to each other. Types only, so that both can use it.
// Whatever is returned holds only what the caller may see: another team's cluster is a 404, like one that is not there.
import type { Role } from '../crds/fields.js';
import type { ClusterPhase, MachinePool, MachineShape } from '../crds/tenant-cluster.js';
import type { Measure, QuotaStatus } from '../crds/usage.js';
import type { Plan, Rating } from '../gitops/plan/plan.js';
import type { ClusterEvent, MachineState } from '../kube/observed.js';
import type { Condition } from '../kube/objects.js';
import type { Change, CreateCluster, PoolShape } from './change.js';

export type { Change, ClusterEvent, Condition, CreateCluster, Plan, PoolShape, Rating, Role };

/** The body of every answer that is not a 2xx. 401 means "sign in", and 429 comes with Retry-After. */
export interface ApiError {
  readonly message: string;
  /** What to do about it. */
  readonly help?: string;
}

export interface Person {
  readonly email: string;
  readonly displayName?: string;
  readonly isPlatformAdmin: boolean;
  /** Every namespace that they see as a whole. A platform admin is `admin` of each. Operators and admins propose. */
  readonly roles: Readonly<Record<string, Role>>;
}

export interface Session {
  /** `local` is `butleradm console`: it opens `/#token=…`, and the page posts that to /api/session/token. */
  readonly mode: 'local' | 'cluster';
  readonly fleet: string;
  /** Absent until signed in. */
  readonly user?: Person;
  /** Comes with `user`. Every request but a GET or a sign-in carries it, in the header `x-csrf-token`. */
  readonly csrfToken?: string;
  /**
   * Send the browser to `/auth/login/NAME?next=/PATH`. It comes back to PATH, or to `/?signInError=CODE` with a
   * `SignInError`.
   */
  readonly providers: readonly { readonly name: string; readonly displayName: string }[];
  /** Whether the fleet has users who sign in with a password. */
  readonly hasPasswords: boolean;
}

/** `expired`: start again. `refused`: this account may not sign in. `issuer`: the identity provider failed. */
export type SignInError = 'expired' | 'refused' | 'issuer';

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

/**
 * The status controller's phases. Then: only in a proposal; merged but not applied yet; applied but not yet seen by
 * the controller; a tombstone whose cluster is gone; and no management cluster to ask.
 */
export type Phase = ClusterPhase | 'Proposed' | 'NotSynced' | 'NoStatus' | 'Deleted' | 'Unknown';

export interface ClusterRow extends ClusterName {
  /** In Git. */
  readonly state: 'Proposed' | 'Active' | 'Deleted' | 'NotInGit';
  readonly phase: Phase;
  /** The Kubernetes version that Git asks for. */
  readonly version: string;
  readonly provider: string;
  /** Wanted, by the status if there is one, else the least that Git asks for. */
  readonly workers: number;
  readonly workersReady?: number;
  /** Its status describes the spec before the last merge. */
  readonly isBehind?: true;
  /** Why somebody should look at it. */
  readonly attention?: string;
  /** How many open proposals change it. Absent for none. */
  readonly proposals?: number;
}

/** Whether statuses can be trusted. */
export interface LiveConnection {
  readonly state: 'Connected' | 'Connecting' | 'OutOfReach';
  readonly message?: string;
}

export interface QuotaAmount {
  readonly measure: Measure;
  /** Such as "CPUs", or "nodes on provider lab". */
  readonly label: string;
  /** Memory and storage are in MiB. */
  readonly used: number;
  /** Absent for no limit. */
  readonly limit?: number;
}

export interface Quota {
  readonly team: string;
  readonly status: QuotaStatus;
  readonly amounts: readonly QuotaAmount[];
}

export interface AddressPool {
  readonly name: string;
  readonly cidr: string;
  readonly total: number;
  readonly used: number;
  readonly free: number;
  /** Of `used`, what the clusters that the caller sees hold. */
  readonly yours: number;
}

/** Something that needs attention, and is not one cluster's. */
export interface Notice {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly help?: string;
}

export interface FleetOverview {
  /** Phases, version spread and what needs attention are counted from these. */
  readonly clusters: readonly ClusterRow[];
  readonly quotas: readonly Quota[];
  readonly addressPools: readonly AddressPool[];
  readonly notices: readonly Notice[];
  readonly openProposals: number;
}

/** It has either `replicas`, or `autoscaling`. */
export type Pool = MachineShape & Pick<MachinePool, 'name' | 'replicas' | 'autoscaling'>;

export type Machine = Omit<MachineState, 'providerID'>;

export interface InstalledAddon {
  readonly name: string;
  readonly version: string;
  readonly namespace: string;
}

export interface Member {
  readonly kind: 'user' | 'group';
  readonly name: string;
  readonly role: Role;
}

export interface Access extends Member {
  readonly through: 'team' | 'grant';
  readonly expiresAt?: string;
}

/** From Git and the cached status, so it answers at once. */
export interface ClusterDetail extends ClusterRow {
  /** Where its intent is. Absent unless it is merged. */
  readonly file?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly providerType?: string;
  readonly bootstrap?: string;
  readonly controlPlane: { readonly type?: string; readonly replicas?: number };
  readonly networking: { readonly podCIDR?: string; readonly serviceCIDR?: string; readonly loadBalancerPool?: string };
  readonly isProtected: boolean;
  readonly expiresAt?: string;
  readonly createdAt?: string;
  readonly endpoint?: string;
  readonly runningVersion?: string;
  readonly pools: readonly Pool[];
  readonly conditions: readonly Condition[];
  readonly addons: readonly InstalledAddon[];
  readonly access: readonly Access[];
  readonly openProposals: readonly Pick<ProposalSummary, 'id' | 'title'>[];
  /** Versions that it could move to, oldest first. The form may take any other too. */
  readonly upgrades: readonly string[];
  /** `inspect` is for `addons`, `access`, /activity and /history, which the holder of a mere grant may not read. */
  readonly can: { readonly propose: boolean; readonly inspect: boolean };
  /** The kinds that the caller may download now. `user` holds no secret, and asks `butlerctl` for a token. */
  readonly kubeconfigs: readonly KubeconfigKind[];
}

export type KubeconfigKind = 'user' | 'admin';

/** Read from the management cluster when asked. */
export interface ClusterActivity {
  /** The lists are empty unless it is. */
  readonly isConnected: boolean;
  readonly machines: readonly Machine[];
  /** Newest first, at most 100. */
  readonly events: readonly ClusterEvent[];
  /** By the names in `ClusterDetail.addons`. One that is not applied yet is missing. */
  readonly addons: readonly { readonly name: string; readonly isReady: boolean; readonly message?: string }[];
}

export interface HistoryEntry {
  readonly commit: string;
  readonly date: string;
  /** Absent, with a neutral `subject`, where the commit also changed what the caller may not see. */
  readonly author?: string;
  readonly subject: string;
  readonly approvedBy?: readonly string[];
  /** A platform admin merged it without a second person. */
  readonly emergency?: { readonly by?: string; readonly reason?: string };
}

export interface Diagnostic extends Notice {
  /** The request's field that is at fault, such as `pools.0.memory`, where that is known. */
  readonly field?: string;
  readonly file?: string;
  readonly line?: number;
  /** That line's text. */
  readonly source?: string;
}

/** A fault in the change itself is a 200 with the status `refused`. A lack of rights is a 403 or 404. */
export interface ChangeResult {
  readonly status: 'refused' | 'nothing-to-change' | 'planned' | 'created' | 'updated' | 'unchanged';
  readonly diagnostics: readonly Diagnostic[];
  /** Absent if it was refused before there was one. */
  readonly plan?: Plan;
  /** The change to intent, as a unified diff. */
  readonly diff?: string;
  /** With `created`, `updated` and `unchanged`. */
  readonly proposalId?: string;
}

/** Of refreshing, closing or merging a proposal. */
export interface ActionResult {
  /** Why it was not done. Absent if it was. */
  readonly refusal?: readonly Diagnostic[];
}

/** What the create form offers. Each list holds only what that team may use. */
export interface CreateOptions {
  readonly providers: readonly {
    readonly name: string;
    readonly type: string;
    /** Newest first. Empty where its images suit any version. */
    readonly versions: readonly string[];
  }[];
  /** What an empty field would come to. */
  readonly defaults: { readonly provider?: string; readonly version?: string; readonly pool?: Pool };
}

export interface ProposalSummary {
  /** A number, or a branch with slashes: encode it in a path. */
  readonly id: string;
  readonly title: string;
  /** Who asked: the person whom the console signed for, else the forge's account. */
  readonly author: string;
  /** Absent with the forge `git`, where `butlerctl pr merge ID` merges it. */
  readonly url?: string;
  readonly clusters: readonly ClusterName[];
  /** Of the plan as it was proposed. Absent where its commits cannot be planned. */
  readonly rating?: Rating;
  readonly totals?: Plan['totals'];
}

export interface ProposalDetail extends ProposalSummary {
  readonly branch: string;
  /** The commit that this is about. */
  readonly head: string;
  /** What merging it now would do. Absent if it cannot be merged: see `diagnostics`. */
  readonly plan?: Plan;
  /** Stands for that plan. A merge sends it back, to say what was confirmed. */
  readonly effects?: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly diff?: string;
  /** The base has moved on since. */
  readonly isBehind: boolean;
  readonly can: { readonly refresh: boolean; readonly close: boolean; readonly merge: boolean };
}

export interface CatalogEntry {
  readonly name: string;
  readonly displayName: string;
  readonly description?: string;
  readonly category: string;
  /** The platform installs it, and a team cannot disable it. */
  readonly isPlatform: boolean;
  readonly version: string;
  readonly otherVersions: readonly string[];
  readonly dependsOn: readonly string[];
  /** Helm values without a default. Such an addon is enabled with `butlerctl addon enable --set`. */
  readonly requiredValues: readonly string[];
  /** How many of the caller's clusters have it. */
  readonly installed: number;
}

export interface Team {
  readonly name: string;
  readonly displayName?: string;
  readonly description?: string;
  /** The caller's. */
  readonly role: Role;
  readonly members: readonly Member[];
  readonly clusters: number;
  readonly quota: Quota;
}

export interface HealthCheck {
  readonly name: string;
  readonly status: 'OK' | 'Progressing' | 'Failed' | 'Unknown';
  readonly message?: string;
}

export interface PlatformHealth {
  readonly isConnected: boolean;
  readonly version: string;
  readonly repository: {
    readonly forge: string;
    readonly engine: string;
    readonly branch: string;
    readonly commit: string;
    readonly fetchedAt?: string;
  };
  /** Such as "Console", "Controllers", "Sync" and "Management addons". */
  readonly groups: readonly { readonly title: string; readonly checks: readonly HealthCheck[] }[];
  readonly providers: readonly { readonly name: string; readonly type: string; readonly clusters: number }[];
  /** What `butlerctl validate` says of the base branch. */
  readonly diagnostics: readonly Diagnostic[];
}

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
  /** For platform admins. */
  'GET /api/platform': { reply: PlatformHealth };
} & Record<`GET ${Cluster}`, { reply: ClusterDetail }> &
  Record<`GET ${Cluster}/activity`, { reply: ClusterActivity }> &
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
