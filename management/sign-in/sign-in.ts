import type { Fleet } from '../../apps/fleet.js';
import { primaryProvider, scopesOf, trustedIssuer } from '../../constructs/identity.js';
import { ButlerError } from '../../lib/errors.js';
import { clusterAt } from '../../gitops/kubeconfig.js';
import type { Person } from './browser.js';
import { mergeIntoFile, signedInUser } from './kubeconfig.js';
import { loginKubeconfigFile, saveLogin, type Login } from './logins.js';
import { signIn } from './oidc.js';
import { readAuthority } from '../../lib/node/private-file.js';

export interface SignInRequest extends Person {
  readonly context: string;
  readonly cwd: string;
  readonly useBrowser: boolean;
  readonly port: number;
}

/** Keeps the tokens, and a kubeconfig for the management cluster if the fleet says where that is. */
export async function signInToFleet(fleet: Fleet, request: SignInRequest): Promise<Login> {
  const { context, env, useBrowser, port } = request;
  const { name } = fleet.intent.settings;
  const provider = primaryProvider(fleet.resources.all('IdentityProvider'));
  if (!provider) {
    throw new ButlerError(
      `the fleet ${name} has no IdentityProvider that its API servers trust`,
      'a platform admin adds one with `butleradm idp create`; proposing changes needs no sign-in',
    );
  }
  const { url: issuer, clientID, emailClaim, hostedDomain, caBundle } = trustedIssuer(provider);
  const clientSecret = env.BUTLER_OIDC_CLIENT_SECRET || undefined;
  const client = {
    issuer,
    clientID,
    clientSecret,
    emailClaim,
    certificateAuthority:
      (await readAuthority(request.cwd, env.BUTLER_CA_CERT_PATH, 'BUTLER_CA_CERT_PATH')) ?? caBundle,
  };
  const optionalScopes = ['offline_access', ...(provider.spec.oidc.scopes ? [] : ['groups'])];
  const tokens = await signIn(
    client,
    { scopes: scopesOf(provider), optionalScopes, hostedDomain, useBrowser, port },
    request,
  );
  const server = fleet.config.managementCluster;
  const login = { context, fleet: name, client, server, ...tokens };
  await saveLogin(env, login);
  if (server) {
    const entry = { name: context, target: context, cluster: clusterAt(server), user: signedInUser(context, env) };
    // Merged, since `cluster kubeconfig --merge` adds to this file while KUBECONFIG names it.
    await mergeIntoFile(loginKubeconfigFile(env, context), entry, true);
  }
  return login;
}
