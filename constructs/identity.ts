// Whose tokens the management cluster accepts, and how every API server names the people who sign in.
import { OIDC_PREFIX } from '../crds/credentials.js';
import type { Resource } from '../crds/kinds.js';

export type IdentityProvider = Resource<'IdentityProvider'>;

export { OIDC_PREFIX };

export const kubernetesUser = (email: string): string => `${OIDC_PREFIX}${email}`;
export const kubernetesGroup = (group: string): string => `${OIDC_PREFIX}${group}`;

/** What an API server needs to know of an issuer. */
export interface TrustedIssuer {
  readonly url: string;
  readonly clientID: string;
  readonly emailClaim: string;
  readonly groupsClaim: string;
  readonly hostedDomain?: string;
  readonly caBundle?: string;
}

/** The one that API servers trust: the fleet's only one, or else the one marked `primary`. */
export function primaryProvider(providers: readonly IdentityProvider[]): IdentityProvider | undefined {
  const candidates = providers.filter(({ spec }) => spec.primary ?? providers.length === 1);
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** kube-apiserver does not start with any other URL. */
export const isTrustable = ({ spec }: IdentityProvider): boolean =>
  /^https:\/\/[^/@?#]+(\/[^?#]*)?$/.test(spec.oidc.issuer);

export function trustedIssuer({ spec: { oidc } }: IdentityProvider): TrustedIssuer {
  const { issuer: url, clientID, emailClaim = 'email', groupsClaim = 'groups', hostedDomain, caBundle } = oidc;
  return {
    url,
    clientID,
    emailClaim,
    groupsClaim,
    ...(hostedDomain && { hostedDomain }),
    ...(caBundle && { caBundle }),
  };
}

export const scopesOf = ({ spec }: IdentityProvider): readonly string[] =>
  spec.oidc.scopes ?? ['openid', 'email', 'profile'];
