// Signing in to a fleet, and out of it.
import type { Fleet } from '../apps/fleet.js';
import { viewFleet } from '../gitops/inventory.js';
import type { SignInSettings } from '../gitops/kubeconfig.js';
import { signInSettings } from '../gitops/sign-in-settings.js';
import { contextAt, readUserConfig, type FleetContext } from '../gitops/user-config.js';
import { Workspace, type Environment } from '../gitops/workspace.js';
import { ButlerError, messageOf } from '../lib/errors.js';
import { connect, OutOfReach } from './live/connect.js';
import { contextOfCheckout, contextOfUrl, findContext, saveContext, type CloneRequest } from './sign-in/contexts.js';
import { allLogins, loginKubeconfigFile, readLogin, removeLogin, type Login } from './sign-in/logins.js';
import { revoke } from './sign-in/oidc.js';
import { settingsInKubeconfig, signInWith, type SignInRequest } from './sign-in/sign-in.js';

export interface LoginRequest extends Partial<CloneRequest> {
  /** A checkout, instead of a URL. */
  readonly repo?: string;
  /** A tenant's kubeconfig, instead of either. */
  readonly kubeconfig?: string;
  readonly useBrowser: boolean;
  /** 0 for any free one. */
  readonly port: number;
  readonly stdin: SignInRequest['stdin'];
  readonly warn: (message: string) => void;
}

export interface Session {
  readonly context: string;
  /** Absent for someone who signed in with a kubeconfig. */
  readonly repo?: string;
  readonly user: string;
  readonly server?: string;
  /** For kubectl on the management cluster. */
  readonly kubeconfig?: string;
}

async function contextFor(
  { url, name, path, branch, repo }: LoginRequest,
  environment: Environment,
): Promise<FleetContext> {
  const known = repo ? undefined : readUserConfig(environment.env).contexts.find((each) => each.name === name);
  if (url) return contextOfUrl({ url, name, path, branch }, environment);
  return known ?? contextOfCheckout(Workspace.find(repo, environment), name);
}

async function warnOfGaps(
  fleet: Fleet,
  { refreshToken, expiresAt, server }: Login,
  { warn }: LoginRequest,
  { cwd, env }: Environment,
): Promise<void> {
  if (!refreshToken) warn(`the issuer gave no refresh token, so this sign-in ends at ${expiresAt}`);
  if (!server)
    return warn('the fleet does not say where its management cluster is (ButlerConfig spec.managementCluster)');
  await connect(fleet, { cwd, env, isOptional: true }).catch((error: unknown) => {
    if (!(error instanceof OutOfReach)) throw error;
    warn(`${error.message}\n  fix: ${error.help}`);
  });
}

function signIn(
  settings: SignInSettings,
  context: string,
  request: LoginRequest,
  environment: Environment,
): Promise<Login> {
  const [{ useBrowser, port, stdin }, { cwd, env, notify }] = [request, environment];
  return signInWith(settings, { context, useBrowser, port, cwd, env, stdin, tell: notify });
}

const sessionOf = ({ context, user, server }: Login, env: NodeJS.ProcessEnv, repo?: string): Session => ({
  ...{ context, repo, user, server: server?.endpoint },
  kubeconfig: server && loginKubeconfigFile(env, context),
});

/** Whatever the context is called, a token of the same client would be good at the known management cluster. */
function contradicts({ client, server }: SignInSettings, context: string, known: Login): boolean {
  const isSameClient = known.client.issuer === client.issuer && known.client.clientID === client.clientID;
  const isSameServer =
    known.server?.endpoint === server?.endpoint && known.server?.certificateAuthority === server?.certificateAuthority;
  return (isSameClient || known.context === context) && !isSameServer;
}

/** What a kubeconfig says, or said at the last sign-in. A fleet that the user has is always believed instead. */
async function settingsWithoutFleet(
  { kubeconfig, name, url, repo }: LoginRequest,
  { cwd, env }: Environment,
): Promise<{ context?: string; settings?: SignInSettings }> {
  if (url ?? repo) return {};
  const given = kubeconfig === undefined ? undefined : await settingsInKubeconfig(cwd, kubeconfig);
  const context = given?.context ?? name;
  if (!context || readUserConfig(env).contexts.some((each) => each.name === context)) return { context };
  if (!given) return { context, settings: (await readLogin(env, context))?.settings };
  const other = (await allLogins(env)).find((login) => contradicts(given.settings, context, login));
  if (!other) return given;
  throw new ButlerError(
    `${kubeconfig} would send your token to ${given.settings.server?.endpoint}, but your sign-in to ${other.context} has another address or CA for the management cluster`,
    `if that has changed, run \`butlerctl logout ${other.context}\` first`,
  );
}

/** Signs in to a fleet, and makes its context the current one. A kubeconfig gives a sign-in, but no context. */
export async function logIn(request: LoginRequest, environment: Environment): Promise<Session> {
  const { env, notify } = environment;
  const { context: name = request.name, settings: given } = await settingsWithoutFleet(request, environment);
  if (name && given) {
    notify(`Signing in with ${given.client.issuer}, for the management cluster ${given.server?.endpoint}`);
    return sessionOf(await signIn(given, name, request, environment), env);
  }
  const context = await contextFor({ ...request, name }, environment);
  // A sign-in that fails must not turn later commands to another fleet.
  await saveContext(env, context, { makeCurrent: false });
  const { fleet } = (await viewFleet(Workspace.find(context.repo, environment), { withForge: false })).loaded;
  const settings = signInSettings(fleet);
  if (!settings) {
    throw new ButlerError(
      `the fleet ${fleet.intent.settings.name} has no IdentityProvider that its API servers trust`,
      'a platform admin adds one with `butleradm idp create`; proposing changes needs no sign-in',
    );
  }
  const login = await signIn(settings, context.name, request, environment);
  await saveContext(env, context, { makeCurrent: true });
  await warnOfGaps(fleet, login, request, environment);
  return sessionOf(login, env, context.repo);
}

async function contextNameOf(workspace: Workspace): Promise<string> {
  return (
    contextAt(readUserConfig(workspace.environment.env), workspace.root)?.name ?? (await workspace.settings()).name
  );
}

/** Of the named context, or else the checkout's. There is no `user` if nobody was signed in. */
export async function logOut(
  { name, repo }: { name?: string; repo?: string },
  environment: Environment,
): Promise<{ context: string; user?: string }> {
  const { env, notify } = environment;
  const context = name ?? (await contextNameOf(Workspace.find(repo, environment)));
  if (name && !(await readLogin(env, context))) findContext(env, context);
  const login = await removeLogin(env, context);
  if (login?.refreshToken) {
    await revoke(login.client, login.refreshToken).catch((error: unknown) =>
      notify(`The tokens are gone from this machine, but were not revoked: ${messageOf(error)}`),
    );
  }
  return { context, user: login?.user };
}
