import type { FastifyInstance } from 'fastify';
import type { Fleet } from '../../apps/fleet.js';
import type { Logger } from '../../controllers/runtime/log.js';
import type { Author } from '../../gitops/gate/rule.js';
import type { Requester } from '../../gitops/gate/signature.js';
import type { Board } from './board.js';
import type { FleetStore } from './fleet-store.js';
import type { LiveClusters } from './live-clusters.js';
import type { SessionData, Sessions } from './sessions.js';
import type { Viewer } from './viewer.js';

/** All that differs between `butleradm console` and `butler-console`. */
export interface Mode {
  readonly name: 'local' | 'cluster';
  /** Where browsers reach it. */
  readonly url: URL;
  /** How many proxies in front of it may be believed about a caller's address. */
  readonly trustedProxies: number;
  readonly sessionHours: number;
  /** Signs cookies. It throws while the console is not set up. */
  cookieKey(): Buffer;
  authorOf(session: SessionData): Author;
  /** Whether the way that they signed in still holds. Their roles are judged elsewhere. */
  holds(session: SessionData, fleet: Fleet): boolean;
  signOut(session: SessionData): Promise<void>;
  /** Whom a proposal is signed for. Without one, it is made by the user of Git and the forge. */
  requesterOf(session: SessionData, fleet: Fleet): Promise<Requester | undefined>;
  /** Whether it may read tenants' CAs, to sign admin kubeconfigs. */
  readsKubeconfigs(fleet: Fleet): boolean;
  addSignInRoutes(app: FastifyInstance, context: Context): void;
}

export interface Context {
  readonly mode: Mode;
  readonly store: FleetStore;
  readonly live: LiveClusters;
  readonly board: Board;
  readonly sessions: Sessions;
  readonly log: Logger;
}

/** Who makes a request. */
export interface Caller {
  readonly session: SessionData;
  readonly viewer: Viewer;
}
