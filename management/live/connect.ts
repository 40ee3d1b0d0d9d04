// The one way from a command to the fleet's management cluster.
import type { Fleet } from '../../apps/fleet.js';
import { FLEET_IDENTITY } from '../../apps/units/platform.js';
import {
  CONFIG_MAP,
  failedWith,
  KubeClient,
  kubeconfigPath,
  KubeError,
  readKubeconfigs,
  type ConfigSource,
} from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { clusterAt, kubeconfigText, noteOn } from '../../gitops/kubeconfig.js';
import { signedInUser } from '../sign-in/kubeconfig.js';
import { allLogins, freshLogin, signInAgain, type Login } from '../sign-in/logins.js';

export interface ConnectOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** From `--kubeconfig`. */
  readonly kubeconfig?: string;
  /** From `--context`. */
  readonly context?: string;
  /** For a command that can do without: it gives up soon, and runs no credential plugin on a guess. */
  readonly isOptional?: boolean;
}

/** The management cluster cannot be found, does not answer, or is not this fleet's. */
export class OutOfReach extends ButlerError {}

interface Route {
  readonly source: ConfigSource;
  readonly ifRejected: string;
}

const SECONDS = { guess: 2, optional: 5, needed: 30 };
const WAYS = 'run `butlerctl login`, or pass --kubeconfig and --context';

const sameServer = (a: unknown, b: unknown): boolean =>
  typeof a === 'string' &&
  typeof b === 'string' &&
  URL.canParse(a) &&
  URL.canParse(b) &&
  new URL(a).href === new URL(b).href;

/** Two fleets may have one name, so the login must be for this fleet's issuer and endpoint too. */
export async function loginFor({ intent, config, issuer }: Fleet, env: NodeJS.ProcessEnv): Promise<Login | undefined> {
  const endpoint = config.managementCluster?.endpoint;
  const logins = (await allLogins(env)).filter(
    ({ fleet, client }) =>
      fleet === intent.settings.name && client.issuer === issuer?.url && client.clientID === issuer.clientID,
  );
  return logins.find(({ server }) => sameServer(server?.endpoint, endpoint)) ?? logins.find(({ server }) => !server);
}

async function byLogin(fleet: Fleet, { env, isOptional }: ConnectOptions): Promise<Route | undefined> {
  const { context, server } = (await loginFor(fleet, env)) ?? {};
  if (!context || !server) return undefined;
  const { idToken } = await freshLogin(env, context, isOptional ? SECONDS.optional : undefined);
  // A command that needs the cluster may outlast the token.
  const user = isOptional ? { token: idToken } : signedInUser({ context }, env);
  return {
    source: { text: kubeconfigText({ name: context, target: context, cluster: clusterAt(server), user }) },
    ifRejected: `${signInAgain(context)}; if that does not help, its API server does not trust the IdentityProvider`,
  };
}

export async function byKubeconfig(fleet: Fleet, options: ConnectOptions): Promise<Route & { isGuess: boolean }> {
  const { kubeconfig, isOptional } = options;
  const path = kubeconfigPath(kubeconfig, options);
  const config = await readKubeconfigs(path).catch((error: Error) => {
    throw new ButlerError(error.message, 'repair it, or name another file');
  });
  if (!config)
    throw new OutOfReach(`${kubeconfig ? '' : 'you are not signed in, and '}there is no kubeconfig at ${path}`, WAYS);

  const bodyOf = (section: 'context' | 'cluster' | 'user', name: unknown): unknown =>
    typeof name === 'string' ? config[section].get(name)?.body : undefined;
  const partOf = (context: unknown, part: 'cluster' | 'user'): unknown =>
    bodyOf(part, getAt(bodyOf('context', context), [part]));
  const names = [...config.context.keys()];
  const current = config.currentContext;
  const endpoint = fleet.config.managementCluster?.endpoint;
  // After `cluster kubeconfig --merge`, the current context is a tenant's, and remembers the one before.
  const usual = noteOn(bodyOf('context', current), 'managementContext') ?? current;
  const matching = [usual, ...names].find((name) => sameServer(getAt(partOf(name, 'cluster'), ['server']), endpoint));
  const context = options.context ?? matching ?? usual;
  if (typeof context !== 'string' || !names.includes(context)) {
    const problem = typeof context === 'string' ? `context ${context}` : 'current context';
    throw new OutOfReach(`${path} has no ${problem}`, options.context ? suggest(options.context, names, WAYS) : WAYS);
  }
  const isGuess = !kubeconfig && !options.context && !matching;
  const hasPlugin = ['exec', 'auth-provider'].some((field) => getAt(partOf(context, 'user'), [field]));
  if (isOptional && isGuess && hasPlugin)
    throw new OutOfReach(`nothing says that the context ${context} leads to it, so its plugin was not run`, WAYS);
  return {
    source: { path, context },
    isGuess,
    ifRejected: `renew the credentials of the context ${context}, or ${WAYS}`,
  };
}

export interface ManagementCluster {
  readonly client: KubeClient;
  /** The kubeconfig's context that leads there, unless the login does. */
  readonly context?: string;
  /** What the client was made from. */
  readonly source: ConfigSource;
}

/** By the flags, the login, KUBECONFIG, then ~/.kube/config. Throws OutOfReach unless it carries the fleet's name. */
export async function connect(fleet: Fleet, options: ConnectOptions): Promise<ManagementCluster> {
  let route: (Route & { isGuess?: boolean }) | undefined;
  try {
    const isNamed = options.kubeconfig !== undefined || options.context !== undefined;
    route = (isNamed ? undefined : await byLogin(fleet, options)) ?? (await byKubeconfig(fleet, options));
    const timeoutSeconds = options.isOptional ? SECONDS.optional : SECONDS.needed;
    const client = await KubeClient.load({ ...route.source, timeoutSeconds });
    await requireFleet(
      client,
      fleet.intent.settings.name,
      options.isOptional && route.isGuess ? SECONDS.guess : undefined,
    );
    return { client, context: route.source.context, source: route.source };
  } catch (error) {
    if (!(error instanceof KubeError || error instanceof ButlerError)) throw error;
    let help = error instanceof ButlerError ? error.help : `check the network, or ${WAYS}`;
    let { message } = error;
    if (failedWith(error, 'Unauthorized')) [message, help] = ['it does not accept your credentials', route?.ifRejected];
    if (failedWith(error, 'Forbidden')) help = 'ask a platform admin to add you to a team';
    throw new OutOfReach(`the management cluster is out of reach: ${message}`, help);
  }
}

export async function requireFleet(client: KubeClient, name: string, timeoutSeconds?: number): Promise<void> {
  const identity = await client.get(CONFIG_MAP, FLEET_IDENTITY, { timeoutSeconds });
  const found = getAt(identity, ['data', 'name']);
  if (found === name) return;
  const place = `ConfigMap ${FLEET_IDENTITY.namespace}/${FLEET_IDENTITY.name}`;
  throw new OutOfReach(
    typeof found === 'string'
      ? `${client.server} manages the fleet ${found}, not ${name}`
      : `${client.server} manages no fleet: it has no ${place}`,
    WAYS,
  );
}

/** For work that the commands and the console share, which reach the management cluster in different ways. */
export type ReachClient = (fleet: Fleet) => Promise<KubeClient>;

export const reachWith =
  (options: ConnectOptions): ReachClient =>
  async (fleet) =>
    (await connect(fleet, options)).client;
