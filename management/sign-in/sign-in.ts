import { resolve } from 'node:path';
import { z } from 'zod';
import { managementCluster } from '../../crds/butler-config.js';
import { ButlerError } from '../../lib/errors.js';
import { getAt } from '../../lib/data.js';
import { clusterAt, listAt, named, noteOn, parseKubeconfig, type SignInSettings } from '../../gitops/kubeconfig.js';
import type { Person } from './browser.js';
import { mergeIntoFile, signedInUser } from './kubeconfig.js';
import { CONTEXT_NAME, loginKubeconfigFile, saveLogin, type Login } from './logins.js';
import { signIn } from './oidc.js';
import { readAuthority, readIfThere } from '../../lib/node/private-file.js';

export interface SignInRequest extends Person {
  readonly context: string;
  readonly cwd: string;
  readonly useBrowser: boolean;
  readonly port: number;
}

/** Keeps the tokens, and a kubeconfig for the management cluster if the settings say where that is. */
export async function signInWith(settings: SignInSettings, request: SignInRequest): Promise<Login> {
  const { context, env, useBrowser, port } = request;
  const { fleet, server, scopes, optionalScopes, hostedDomain } = settings;
  const authority = await readAuthority(request.cwd, env.BUTLER_CA_CERT_PATH, 'BUTLER_CA_CERT_PATH');
  const client = {
    ...settings.client,
    clientSecret: env.BUTLER_OIDC_CLIENT_SECRET || undefined,
    certificateAuthority: authority ?? settings.client.certificateAuthority,
  };
  const tokens = await signIn(client, { scopes, optionalScopes, hostedDomain, useBrowser, port }, request);
  const login = { context, fleet, client, server, settings, ...tokens };
  await saveLogin(env, login);
  if (server) {
    const entry = { name: context, target: context, cluster: clusterAt(server), user: signedInUser({ context }, env) };
    // Merged, since `cluster kubeconfig --merge` adds to this file while KUBECONFIG names it.
    await mergeIntoFile(loginKubeconfigFile(env, context), entry, true);
  }
  return login;
}

const texts = z.array(z.string());
const NOTE = z.object({
  context: z.string().regex(CONTEXT_NAME),
  fleet: z.string(),
  client: z.object({
    issuer: z.string(),
    clientID: z.string(),
    emailClaim: z.string(),
    certificateAuthority: z.string().optional(),
  }),
  scopes: texts,
  optionalScopes: texts,
  hostedDomain: z.string().optional(),
  server: managementCluster,
});

/** From the current context of a tenant's kubeconfig, for someone who cannot read the fleet's repository. */
export async function settingsInKubeconfig(
  cwd: string,
  file: string,
): Promise<{ context: string; settings: SignInSettings }> {
  const text = await readIfThere(resolve(cwd, file));
  if (text === undefined) throw new ButlerError(`there is no file ${file}`, 'correct --kubeconfig');
  const config = parseKubeconfig(file, text);
  const name = getAt(named(listAt(config, 'contexts'), config['current-context']), ['context', 'user']);
  const note = NOTE.safeParse(noteOn(getAt(named(listAt(config, 'users'), name), ['user']), 'signIn'));
  if (!note.success) {
    throw new ButlerError(
      `the current context of ${file} does not say how to sign in`,
      "download the cluster's kubeconfig from the console, or have a member run `butlerctl cluster kubeconfig`",
    );
  }
  const { context, ...settings } = note.data;
  return { context, settings };
}
