// What `butlerctl login` keeps for each context, and the token that comes of it.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { EXEC_API, type ApiServerAddress, type SignInSettings } from '../../gitops/kubeconfig.js';
import { userFolder } from '../../gitops/user-config.js';
import type { IssuerClient, Tokens } from './oidc.js';
import { readIfThere, whileLocked, writePrivateFile } from '../../lib/node/private-file.js';

export const CONTEXT_NAME = /^[a-z0-9][\w.-]{0,99}$/i;

export interface Login extends Tokens {
  readonly context: string;
  readonly fleet: string;
  readonly client: IssuerClient;
  /** As merged when the user signed in. A checked-out branch cannot send the token elsewhere. */
  readonly server?: ApiServerAddress;
  /** To sign in again without the fleet's repository. */
  readonly settings?: SignInSettings;
}

const RENEW_EARLY = 60_000;

const loginsFolder = (env: NodeJS.ProcessEnv): string => join(userFolder(env), 'logins');
const loginFile = (env: NodeJS.ProcessEnv, context: string): string => join(loginsFolder(env), `${context}.json`);
export const loginKubeconfigFile = (env: NodeJS.ProcessEnv, context: string): string =>
  join(loginsFolder(env), `${context}.kubeconfig`);
export const certificatesFolder = (env: NodeJS.ProcessEnv, context: string): string =>
  join(loginsFolder(env), `${context}.certificates`);

/** They name whoever was signed in before, with the groups of that time. */
const forgetCertificates = (env: NodeJS.ProcessEnv, context: string): Promise<void> =>
  rm(certificatesFolder(env, context), { recursive: true, force: true });

/** A damaged file counts as none, since signing in again is the cure for both. */
export async function readLogin(env: NodeJS.ProcessEnv, context: string): Promise<Login | undefined> {
  const text = await readIfThere(loginFile(env, context));
  try {
    const login: unknown = JSON.parse(text ?? '');
    const needed = [['idToken'], ['expiresAt'], ['fleet'], ['client', 'issuer'], ['client', 'clientID']];
    return needed.every((path) => typeof getAt(login, path) === 'string')
      ? { ...(login as Login), context }
      : undefined;
  } catch {
    return undefined;
  }
}

export async function allLogins(env: NodeJS.ProcessEnv): Promise<Login[]> {
  const files = await readdir(loginsFolder(env)).catch(() => []);
  const contexts = files.flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  return (await Promise.all(contexts.map((context) => readLogin(env, context)))).filter((login) => !!login);
}

const write = (env: NodeJS.ProcessEnv, login: Login): Promise<void> =>
  writePrivateFile(loginFile(env, login.context), `${JSON.stringify(login, null, 2)}\n`);

export const saveLogin = (env: NodeJS.ProcessEnv, login: Login): Promise<void> =>
  whileLocked(loginFile(env, login.context), async () => {
    await write(env, login);
    await forgetCertificates(env, login.context);
  });

export const removeLogin = (env: NodeJS.ProcessEnv, context: string): Promise<Login | undefined> =>
  whileLocked(loginFile(env, context), async () => {
    const login = await readLogin(env, context);
    await rm(loginFile(env, context), { force: true });
    await forgetCertificates(env, context);
    // The kubeconfig holds no token, so it may stay for the sake of contexts that were merged into it.
    const kubeconfig = loginKubeconfigFile(env, context);
    const contexts = (await readIfThere(kubeconfig))?.match(/^ +context:/gm) ?? [];
    if (contexts.length <= 1) await rm(kubeconfig, { force: true });
    return login;
  });

/** Clients ask again a little before the token ends. */
export const execCredential = ({ idToken, expiresAt }: Login): object => ({
  apiVersion: EXEC_API,
  kind: 'ExecCredential',
  status: { token: idToken, expirationTimestamp: new Date(Date.parse(expiresAt) - RENEW_EARLY / 2).toISOString() },
});

export const signInAgain = (context: string): string => `run \`butlerctl login --name ${context}\``;

const lasts = ({ expiresAt }: Login, milliseconds: number): boolean =>
  Date.parse(expiresAt) - Date.now() > milliseconds;

/** Renewed if need be. Issuers may end a session whose refresh token is used twice, so one process does that at a time. */
export async function freshLogin(env: NodeJS.ProcessEnv, context: string, timeoutSeconds?: number): Promise<Login> {
  const read = async (): Promise<Login> => {
    const login = await readLogin(env, context);
    if (login) return login;
    throw new ButlerError(`you are not signed in to ${context}`, signInAgain(context));
  };
  const stored = await read();
  if (lasts(stored, RENEW_EARLY)) return stored;
  return whileLocked(loginFile(env, context), async () => {
    const login = await read();
    if (login.idToken !== stored.idToken && lasts(login, 0)) return login;
    try {
      const { renew } = await import('./oidc.js');
      const renewed = { ...login, ...(await renew(login.client, login, timeoutSeconds)) };
      await write(env, renewed);
      if (lasts(renewed, 0)) return renewed;
      throw new ButlerError(`${login.client.issuer} gave no new ID token`);
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      if (lasts(login, 0)) return login;
      throw new ButlerError(
        `your sign-in to ${context} has expired: ${error.message}`,
        error.help ?? signInAgain(context),
      );
    }
  });
}
