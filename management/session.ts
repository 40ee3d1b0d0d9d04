// Signing in to a fleet, and out of it.
import type { Fleet } from '../apps/fleet.js';
import { viewFleet } from '../gitops/inventory.js';
import { contextAt, readUserConfig, type FleetContext } from '../gitops/user-config.js';
import { Workspace, type Environment } from '../gitops/workspace.js';
import { messageOf } from '../lib/errors.js';
import { connect, OutOfReach } from './live/connect.js';
import { contextOfCheckout, contextOfUrl, findContext, saveContext, type CloneRequest } from './sign-in/contexts.js';
import { loginKubeconfigFile, readLogin, removeLogin, type Login } from './sign-in/logins.js';
import { revoke } from './sign-in/oidc.js';
import { signInToFleet, type SignInRequest } from './sign-in/sign-in.js';

export interface LoginRequest extends Partial<CloneRequest> {
  /** A checkout, instead of a URL. */
  readonly repo?: string;
  readonly useBrowser: boolean;
  /** 0 for any free one. */
  readonly port: number;
  readonly stdin: SignInRequest['stdin'];
  readonly warn: (message: string) => void;
}

export interface Session {
  readonly context: string;
  readonly repo: string;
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

/** Signs in to a fleet, and makes its context the current one. */
export async function logIn(request: LoginRequest, environment: Environment): Promise<Session> {
  const { cwd, env, notify } = environment;
  const { useBrowser, port, stdin } = request;
  const context = await contextFor(request, environment);
  // A sign-in that fails must not turn later commands to another fleet.
  await saveContext(env, context, { makeCurrent: false });
  const { fleet } = (await viewFleet(Workspace.find(context.repo, environment), { withForge: false })).loaded;
  const login = await signInToFleet(fleet, { context: context.name, useBrowser, port, cwd, env, stdin, tell: notify });
  await saveContext(env, context, { makeCurrent: true });
  await warnOfGaps(fleet, login, request, environment);
  const kubeconfig = login.server && loginKubeconfigFile(env, context.name);
  return { context: context.name, repo: context.repo, user: login.user, server: login.server?.endpoint, kubeconfig };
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
