// The console that a whole organization shares. It keeps nothing of its own but a clone, so any number can run.
import { createPrivateKey, hkdfSync, type KeyObject } from 'node:crypto';
import type { Fleet } from '../../apps/fleet.js';
import type { KubeClient } from '../../kube/index.js';
import type { Logger } from '../../controllers/runtime/log.js';
import { CONSOLE, CONSOLE_ENTRIES } from '../../crds/console.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { isConsole } from '../../gitops/gate/signed-author.js';
import { authorOf, publicKeyOf } from '../../gitops/gate/signature.js';
import { buildApp } from './app.js';
import { Clone, type Remote } from './clone.js';
import type { Mode } from './context.js';
import { HttpError } from './failure.js';
import { FleetStore } from './fleet-store.js';
import { LiveClusters } from './live-clusters.js';
import { keepCurrent, type RunningConsole } from './serve.js';
import { SignOuts, type SharedState } from './shared-state.js';
import { addOidcRoutes, maySignInWith } from './sign-in/oidc.js';
import { Passwords } from './sign-in/password.js';

export interface InClusterOptions {
  readonly url: URL;
  readonly trustedProxies: number;
  /** Where the clone goes. */
  readonly folder: string;
  readonly branch: string;
  readonly path: string;
  readonly pollSeconds: number;
  readonly env: NodeJS.ProcessEnv;
  readonly shared: SharedState;
  readonly reach: (fleet: Fleet) => Promise<KubeClient>;
  readonly log: Logger;
  readonly pages?: string;
}

interface Setup extends Remote {
  readonly key: KeyObject;
  readonly cookieKey: Buffer;
}

const SESSION_HOURS = 8;
const SET_UP = 'a platform admin runs `butleradm console setup`, and merges that';

async function readSetup(shared: SharedState): Promise<Setup | undefined> {
  const secret = await shared.secret(CONSOLE);
  if (!secret) return undefined;
  const { entries, version } = secret;
  const { signingKey, repositoryUrl, token } = CONSOLE_ENTRIES;
  const [pem, url] = [entries[signingKey], entries[repositoryUrl]];
  const key = pem?.includes('PRIVATE KEY') ? createPrivateKey(pem) : undefined;
  if (!url || key?.asymmetricKeyType !== 'ed25519')
    throw new ButlerError(`Secret ${CONSOLE.name} needs a ${repositoryUrl} and an Ed25519 ${signingKey}: ${SET_UP}`);
  const cookieKey = Buffer.from(
    hkdfSync('sha256', key.export({ format: 'der', type: 'pkcs8' }), version, 'cookies', 32),
  );
  return { url, key, cookieKey, token: entries[token] };
}

/** It is not listening yet. */
export async function startSharedConsole(options: InClusterOptions): Promise<RunningConsole> {
  const { url, trustedProxies, folder, env, shared, log } = options;
  const clone = new Clone(folder, options, { cwd: folder, env, notify: (message) => log.info(message) });
  const store = new FleetStore(clone, log);
  const [signOuts, passwords] = [new SignOuts(shared, SESSION_HOURS), new Passwords(shared)];
  let setup: Setup | undefined;
  let isAbsent = false;
  let hasSignIns = false;
  let account: { token?: string; login?: string } | undefined;

  function current(): Setup {
    // Until the sign-outs are read, an ended session would pass.
    if (setup && hasSignIns) return setup;
    throw isAbsent
      ? new HttpError(503, 'the console is not set up yet', SET_UP)
      : new HttpError(503, 'the console is starting', 'try again shortly, or see its log');
  }

  /** The gate would refuse any other key's proposals, and would judge another account's by that account's rights. */
  async function requireTrusted(fleet: Fleet): Promise<void> {
    const { key, token } = current();
    if (!fleet.config.console?.signingKeys.includes(publicKeyOf(key)))
      throw new HttpError(409, "the console cannot propose: the base branch's ButlerConfig lacks its key", SET_UP);
    if (!account || account.token !== token)
      account = { token, login: await (await clone.connect({ fetch: false })).forge.login() };
    if (account.login === undefined || isConsole(account.login, fleet)) return;
    const message = `the console cannot propose: its token is ${account.login}'s, who is not its spec.console.forgeLogin`;
    throw new HttpError(409, message, SET_UP);
  }

  const mode: Mode = {
    name: 'cluster',
    url,
    trustedProxies,
    sessionHours: SESSION_HOURS,
    cookieKey: () => current().cookieKey,
    authorOf,
    holds: (session, fleet) =>
      !signOuts.hasEnded(session) &&
      (session.password ? passwords.holds(session, fleet) : maySignInWith(session, fleet)),
    signOut: (session) =>
      signOuts.end(session).catch((error: unknown) => {
        log.warn('cannot record a sign-out', { error: messageOf(error) });
        const help = "try again shortly; if you must leave this browser now, delete this site's cookies";
        throw new HttpError(503, 'you are still signed in: the sign-out could not be recorded', help);
      }),
    async requesterOf(session, fleet) {
      await requireTrusted(fleet);
      // Git refuses a name that is all punctuation.
      const name = session.name && /[\p{L}\p{N}]/u.test(session.name) ? session.name : session.email;
      return { identity: session, name, fleet: fleet.intent.settings.name, key: current().key };
    },
    readsKubeconfigs: ({ config }) => !!config.console?.readsKubeconfigs,
    addSignInRoutes(app, context) {
      passwords.addRoute(app, context);
      addOidcRoutes(app, context, shared);
    },
  };
  const reach = (): Promise<KubeClient> => options.reach(store.state.baseline.fleet);
  const live = new LiveClusters({ reach, namespaces: () => [], retrySeconds: Math.min(options.pollSeconds, 5), log });
  const built = await buildApp({ mode, store, live, log }, options.pages);

  const config = { rule: 'static' } as const;
  built.app.get('/healthz', { config }, () => 'ok\n');
  // One that is not set up is ready to say so, and must not hold up an installation.
  built.app.get('/readyz', { config }, (_request, reply) =>
    isAbsent || hasSignIns ? 'ok\n' : reply.code(503).send('the fleet has not been read\n'),
  );

  async function attempt(what: string, work: () => Promise<void>): Promise<void> {
    await work().catch((error: unknown) => log.warn(`cannot read ${what}`, { error: messageOf(error) }));
  }
  // While the API server is away, what was last read stays in force.
  return keepCurrent(built, options.pollSeconds, async () => {
    await attempt("the console's Secret", async () => {
      const found = await readSetup(shared);
      if (found) await clone.use(found);
      else if (!isAbsent) log.warn(`there is no Secret ${CONSOLE.namespace}/${CONSOLE.name}: ${SET_UP}`);
      [setup, isAbsent] = [found, !found];
    });
    if (!setup) return;
    await store.syncBase();
    await attempt('passwords and sign-outs', async () => {
      if (!store.latest) return;
      await Promise.all([signOuts.read(), passwords.read(store.latest.baseline.fleet)]);
      hasSignIns = true;
    });
    if (store.latest) built.context.board.changed();
  });
}
