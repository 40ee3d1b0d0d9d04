// The console for the person at the keyboard. It works in their checkout, with their own Git, forge and cluster rights.
import { randomBytes } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import type { Fleet } from '../../apps/fleet.js';
import type { Logger } from '../../controllers/runtime/log.js';
import type { Author } from '../../gitops/gate/rule.js';
import { currentPerson } from '../../gitops/git/commit.js';
import { currentAuthor } from '../../gitops/proposals/merge.js';
import { Workspace } from '../../gitops/workspace.js';
import type { KubeClient } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { connect, type ConnectOptions } from '../../management/live/connect.js';
import { buildApp } from './app.js';
import type { Mode } from './context.js';
import { HttpError } from './failure.js';
import { FleetStore } from './fleet-store.js';
import { throttle } from './guards.js';
import { LiveClusters } from './live-clusters.js';
import { keepCurrent, type RunningConsole } from './serve.js';
import { isSameSecret } from './sessions.js';
import { Viewer } from './viewer.js';

export interface LocalOptions {
  readonly workspace: Workspace;
  /** 0 for any free one. */
  readonly port: number;
  readonly connectOptions: ConnectOptions;
  /** Gets each link that signs in: the first, and another after every sign-out. */
  readonly announce: (link: string) => void;
}

const POLL_SECONDS = 10;

/** Without a token of the forge there is no login, and nothing can be proposed, but the fleet can be shown. */
async function personAt(workspace: Workspace): Promise<{ name: string; email: string; author: Author }> {
  const { name, email } = await currentPerson((await workspace.repository()).git);
  try {
    return { name, email, author: await currentAuthor(await workspace.connect({ fetch: false })) };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { name, email, author: { email } };
  }
}

async function managementClusterOf(fleet: Fleet, options: ConnectOptions): Promise<KubeClient> {
  try {
    // The first try runs no credential plugin on a guess. The second gives credentials that renew themselves.
    await connect(fleet, { ...options, isOptional: true });
    return (await connect(fleet, options)).client;
  } catch (error) {
    throw new ButlerError(messageOf(error) + (error instanceof ButlerError && error.help ? ` (${error.help})` : ''));
  }
}

const quiet = (): void => undefined;

export async function startLocalConsole(options: LocalOptions): Promise<RunningConsole> {
  const { port, connectOptions, announce } = options;
  const { root, environment } = options.workspace;
  // The pages show what is amiss with Git or the cluster, so the terminal gets only the server's own errors.
  const workspace = new Workspace(root, { ...environment, notify: quiet });
  const log: Logger = {
    ...{ debug: quiet, info: quiet, warn: quiet },
    error: (message, fields) => environment.notify(`${message}: ${fields?.error}`),
  };
  const store = new FleetStore(workspace, log);
  await store.sync();
  if (!store.latest) throw new ButlerError(store.trouble.base ?? 'the fleet cannot be read');
  const { name, email, author } = await personAt(workspace);

  const url = new URL('http://127.0.0.1');
  let key = randomBytes(32);
  let token: string | undefined;
  function issueToken(): void {
    token = randomBytes(24).toString('base64url');
    // A fragment reaches no server and no log.
    announce(`${url.origin}/#token=${token}`);
  }
  const mode: Mode = {
    name: 'local',
    url,
    trustedProxies: 0,
    sessionHours: 7 * 24,
    cookieKey: () => key,
    authorOf: () => author,
    holds: () => true,
    requesterOf: () => Promise.resolve(undefined),
    readsKubeconfigs: () => true,
    signOut() {
      key = randomBytes(32);
      return Promise.resolve(issueToken());
    },
    addSignInRoutes(app, { sessions }) {
      const attempts = throttle(app, { max: 20, minutes: 1 });
      app.post('/api/session/token', { config: { rule: 'anyone' } }, async (request, reply) => {
        // The link was opened again, in the browser that used it.
        if (request.caller) return sessions.describe(request.caller);
        await attempts(request, reply);
        if (!token || !isSameSecret(getAt(request.body, ['token']), token))
          throw new HttpError(401, 'this link is not valid, or has been used', 'run `butleradm console` again');
        token = undefined;
        return sessions.describe(sessions.start(reply, { email, name, groups: [] }));
      });
    },
  };
  const namespaces = (): Iterable<string> => new Viewer(author, store.state.baseline.fleet).roles.keys();
  const reach = (): Promise<KubeClient> => managementClusterOf(store.state.loaded.fleet, connectOptions);
  const live = new LiveClusters({ reach, namespaces, retrySeconds: 15, log });
  const built = await buildApp({ mode, store, live, log });
  await built.app.listen({ host: url.hostname, port }).catch((error: NodeJS.ErrnoException) => {
    throw new ButlerError(`cannot listen on port ${port}: ${error.code}`, 'choose another with --port');
  });
  url.port = String((built.app.server.address() as AddressInfo).port);
  issueToken();
  return keepCurrent(built, POLL_SECONDS);
}
