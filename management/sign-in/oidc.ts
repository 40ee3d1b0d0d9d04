// Signing in with an OpenID Connect issuer, as a public client.
import * as oidc from 'openid-client';
import { getAt } from '../../lib/data.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { createFetch, rootCause } from '../../lib/node/http.js';
import { listenForRedirect, type Person } from './browser.js';

export interface IssuerClient {
  readonly issuer: string;
  readonly clientID: string;
  /** Some issuers give even desktop clients one. */
  readonly clientSecret?: string;
  readonly emailClaim: string;
  /** PEM, trusted beside the usual roots. */
  readonly certificateAuthority?: string;
}

export interface Tokens {
  readonly user: string;
  readonly idToken: string;
  readonly refreshToken?: string;
  readonly expiresAt: string;
}

export interface SignInOptions {
  readonly scopes: readonly string[];
  /** Asked for only if the issuer knows them. */
  readonly optionalScopes: readonly string[];
  readonly hostedDomain?: string;
  readonly useBrowser: boolean;
  readonly port: number;
}

const TIMEOUT_SECONDS = 15;

function explain(issuer: string, error: unknown): ButlerError {
  if (error instanceof ButlerError) return error;
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    const help = /_client$/.test(error.error)
      ? 'have it registered as a public client, or set BUTLER_OIDC_CLIENT_SECRET and sign in again'
      : undefined;
    return new ButlerError(`${issuer} refused: ${error.error_description ?? error.error}`, help);
  }
  const cause = rootCause(error);
  if (cause instanceof ButlerError) return cause;
  const help = /certificate/i.test(messageOf(cause))
    ? 'give its CA to `butleradm idp` with --ca-file, which sets spec.oidc.caBundle; or, to sign in, with BUTLER_CA_CERT_PATH'
    : "check the network, and the IdentityProvider's issuer";
  return new ButlerError(`no usable answer from ${issuer}: ${messageOf(cause)}`, help);
}

async function withIssuer<T>(
  client: Omit<IssuerClient, 'emailClaim'>,
  work: (config: oidc.Configuration) => Promise<T>,
  timeout = TIMEOUT_SECONDS,
): Promise<T> {
  const { issuer, clientID, clientSecret, certificateAuthority } = client;
  if (!issuer.startsWith('https://'))
    throw new ButlerError(
      `the issuer ${issuer} is not https`,
      'API servers trust no other: correct the IdentityProvider',
    );
  try {
    const options = { timeout, [oidc.customFetch]: createFetch({ ca: certificateAuthority }) };
    return await work(await oidc.discovery(new URL(issuer), clientID, clientSecret, undefined, options));
  } catch (error) {
    throw explain(issuer, error);
  }
}

/** What an issuer publishes to anyone. */
export const discover = (
  client: Pick<IssuerClient, 'issuer' | 'certificateAuthority'>,
): Promise<{ metadata: oidc.ServerMetadata; keys?: unknown }> =>
  withIssuer({ ...client, clientID: 'unused' }, async (config) => {
    const metadata = config.serverMetadata();
    if (!metadata.jwks_uri?.startsWith('https://')) return { metadata };
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const fetch = createFetch({ ca: client.certificateAuthority });
    const reply = await fetch(metadata.jwks_uri, { redirect: 'manual', signal });
    return { metadata, keys: await reply.json().catch(() => undefined) };
  });

type Reply = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

function tokensOf({ emailClaim }: IssuerClient, reply: Reply): Tokens | undefined {
  const claims = reply.claims();
  if (!claims || !reply.id_token) return undefined;
  const user = getAt(claims, [emailClaim]);
  if (typeof user !== 'string') {
    throw new ButlerError(
      `the issuer's token has no ${emailClaim} claim, which API servers name you by`,
      "correct the IdentityProvider's scopes or emailClaim",
    );
  }
  const expiresAt = new Date(claims.exp * 1000).toISOString();
  return { user, idToken: reply.id_token, refreshToken: reply.refresh_token, expiresAt };
}

async function byDevice(config: oidc.Configuration, scope: string, person: Person): Promise<Reply | undefined> {
  if (!config.serverMetadata().device_authorization_endpoint) return undefined;
  // An issuer may offer the flow, but not to this client.
  const device = await oidc.initiateDeviceAuthorization(config, { scope }).catch(() => undefined);
  if (!device) return undefined;
  const page = device.verification_uri_complete ?? device.verification_uri;
  person.tell(`On any device, open this page and confirm the code ${device.user_code}:\n\n  ${page}\n`);
  return oidc.pollDeviceAuthorizationGrant(config, device);
}

async function byRedirect(
  config: oidc.Configuration,
  scope: string,
  options: SignInOptions,
  person: Person,
): Promise<Reply> {
  const [pkceCodeVerifier, state, nonce] = [oidc.randomPKCECodeVerifier(), oidc.randomState(), oidc.randomNonce()];
  const listener = await listenForRedirect(options.port, state, person);
  try {
    const page = oidc.buildAuthorizationUrl(config, {
      redirect_uri: listener.redirectUri,
      scope,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: 'S256',
      ...(options.hostedDomain && { hd: options.hostedDomain }),
    });
    const redirect = await listener.send(page, options.useBrowser);
    return await oidc.authorizationCodeGrant(config, redirect, {
      pkceCodeVerifier,
      expectedState: state,
      expectedNonce: nonce,
    });
  } finally {
    listener.close();
  }
}

export const signIn = (client: IssuerClient, options: SignInOptions, person: Person): Promise<Tokens> =>
  withIssuer(client, async (config) => {
    const known = config.serverMetadata().scopes_supported ?? [];
    const scopes = ['openid', ...options.scopes, ...options.optionalScopes.filter((each) => known.includes(each))];
    const scope = [...new Set(scopes)].join(' ');
    const device = options.useBrowser ? undefined : await byDevice(config, scope, person);
    const tokens = tokensOf(client, device ?? (await byRedirect(config, scope, options, person)));
    if (tokens) return tokens;
    throw new ButlerError(`${client.issuer} gave no ID token`, 'allow the openid scope for the client');
  });

/** What the issuer does not replace stays. */
export async function renew(client: IssuerClient, old: Tokens, timeoutSeconds?: number): Promise<Tokens> {
  const { refreshToken } = old;
  if (!refreshToken) throw new ButlerError(`${client.issuer} gave no refresh token`);
  return withIssuer(
    client,
    async (config) => {
      const reply = await oidc.refreshTokenGrant(config, refreshToken);
      return { ...(tokensOf(client, reply) ?? old), refreshToken: reply.refresh_token ?? refreshToken };
    },
    timeoutSeconds,
  );
}

/** Does nothing where the issuer has no way to. */
export const revoke = (client: IssuerClient, refreshToken: string): Promise<void> =>
  withIssuer(client, async (config) => {
    if (config.serverMetadata().revocation_endpoint)
      await oidc.tokenRevocation(config, refreshToken, { token_type_hint: 'refresh_token' });
  });
