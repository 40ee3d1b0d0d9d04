// What it takes to sign in to a fleet. None of it is secret, so a tenant's kubeconfig carries it.
import type { Fleet } from '../apps/fleet.js';
import { primaryProvider, scopesOf, trustedIssuer } from '../constructs/identity.js';
import type { SignInSettings } from './kubeconfig.js';

/** `undefined` if the fleet has no IdentityProvider. */
export function signInSettings({ resources, intent, config }: Fleet): SignInSettings | undefined {
  const provider = primaryProvider(resources.all('IdentityProvider'));
  if (!provider) return undefined;
  const { url: issuer, clientID, emailClaim, hostedDomain, caBundle } = trustedIssuer(provider);
  return {
    fleet: intent.settings.name,
    client: { issuer, clientID, emailClaim, certificateAuthority: caBundle },
    scopes: scopesOf(provider),
    optionalScopes: ['offline_access', ...(provider.spec.oidc.scopes ? [] : ['groups'])],
    hostedDomain,
    server: config.managementCluster,
  };
}
