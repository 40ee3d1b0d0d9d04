// The code flow with PKCE. What it must remember is in a signed cookie, so any replica can finish it.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as oidc from 'openid-client';
import type { Fleet } from '../../../apps/fleet.js';
import { primaryProvider, scopesOf, trustedIssuer, type IdentityProvider } from '../../../constructs/identity.js';
import { clientSecretOf } from '../../../crds/console.js';
import { getAt } from '../../../lib/data.js';
import type { Resource } from '../../../crds/kinds.js';
import { ButlerError, messageOf } from '../../../lib/errors.js';
import { createFetch } from '../../../lib/node/http.js';
import { sameName } from '../../../gitops/gate/author-roles.js';
import type { SignInError } from '../../api.js';
import type { Context } from '../context.js';
import { throttle } from '../guards.js';
import type { Person, SessionData } from '../sessions.js';
import type { SharedState } from '../shared-state.js';

interface Attempt {
  readonly provider: string;
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
  readonly next: string;
}

const CALLBACK = '/auth/callback';
const GO_BUTLER_CALLBACK = '/api/auth/callback';
const ATTEMPT_SECONDS = 600;
const TIMEOUT_SECONDS = 15;
/** It goes into commits and pull requests as plain text. Beyond ASCII, a letter's lower case may spell another address. */
const PLAIN_ADDRESS = /^(?!.*[<>`])[!-~]{1,254}$/;
/** A browser drops a cookie of more than 4 KB. */
const MOST_GROUP_BYTES = 1800;

class SignInFailure extends Error {
  constructor(
    readonly code: SignInError,
    reason: string,
  ) {
    super(reason);
  }
}

/** A platform admin is tied to the primary provider unless they name another, since any provider can claim any address. */
const providerOf = ({ spec }: Resource<'User'>, { resources }: Pick<Fleet, 'resources'>): string | undefined =>
  spec.ssoProvider ??
  (spec.isPlatformAdmin ? primaryProvider(resources.all('IdentityProvider'))?.metadata.name : undefined);

/** A User may be tied to one provider, or to none. Another provider's word for their address then counts for nothing. */
export function maySignInWith({ email, identityProvider = '' }: SessionData, { resources }: Fleet): boolean {
  const own = resources.all('User').filter(({ spec }) => sameName(spec.email, email));
  return (
    !!resources.get('IdentityProvider', identityProvider) &&
    own.every(
      (user) =>
        user.spec.authType !== 'local' && (providerOf(user, { resources }) ?? identityProvider) === identityProvider,
    )
  );
}

async function discover(provider: IdentityProvider, shared: SharedState): Promise<oidc.Configuration> {
  const [issuer, reference] = [new URL(provider.spec.oidc.issuer), clientSecretOf(provider)];
  const secret = reference && (await shared.secret(reference))?.entries[reference.key];
  if (reference && !secret)
    throw new ButlerError(`there is no entry ${reference.key} in Secret ${reference.namespace}/${reference.name}`);
  // Without TLS nothing vouches for the token, so that is only for an issuer on this very machine.
  const isLoopback = /^(127\.0\.0\.1|localhost|\[::1\])$/.test(issuer.hostname);
  return oidc.discovery(issuer, provider.spec.oidc.clientID, secret, undefined, {
    timeout: TIMEOUT_SECONDS,
    [oidc.customFetch]: createFetch({ ca: provider.spec.oidc.caBundle }),
    execute: isLoopback ? [oidc.allowInsecureRequests] : [],
  });
}

function groupsKnownTo({ resources }: Fleet, claimed: unknown): string[] {
  const known = new Set([
    ...resources.all('Team').flatMap(({ spec }) => spec.access?.groups?.map(({ name }) => name) ?? []),
    ...resources.all('ClusterAccess').flatMap(({ spec }) => spec.group ?? []),
  ]);
  const groups = [...known].filter((name) => [claimed].flat().includes(name));
  if (Buffer.byteLength(JSON.stringify(groups)) <= MOST_GROUP_BYTES) return groups;
  throw new SignInFailure('refused', `they are in ${groups.length} of the fleet's groups, which a cookie cannot hold`);
}

function personIn(claims: unknown, provider: IdentityProvider, fleet: Fleet): Person {
  const { emailClaim, groupsClaim, hostedDomain } = trustedIssuer(provider);
  const claim = (name: string): unknown => getAt(claims, [name]);
  const [email, name] = [claim(emailClaim), claim('name')];
  if (typeof email !== 'string' || !PLAIN_ADDRESS.test(email))
    throw new SignInFailure('refused', `the token has no usable ${emailClaim} claim`);
  // As for kube-apiserver, a token that does not say is believed.
  if (emailClaim === 'email' && (claim('email_verified') ?? true) !== true)
    throw new SignInFailure('refused', `the issuer has not verified ${email}`);
  if (hostedDomain && claim('hd') !== hostedDomain)
    throw new SignInFailure('refused', `${email} is not of the domain ${hostedDomain}`);
  return {
    email,
    name: (typeof name === 'string' && name.replace(/\p{C}/gu, '').slice(0, 80)) || undefined,
    groups: groupsKnownTo(fleet, claim(groupsClaim)),
    identityProvider: provider.metadata.name,
  };
}

export function addOidcRoutes(app: FastifyInstance, context: Context, shared: SharedState): void {
  const { sessions, store, mode, log } = context;
  const attempts = throttle(app, { max: 120, minutes: 1 });

  function callbackOf({ spec }: IdentityProvider): URL {
    const url = new URL(spec.oidc.redirectURL ?? CALLBACK, mode.url);
    if ([CALLBACK, GO_BUTLER_CALLBACK].some((path) => url.href === mode.url.origin + path)) return url;
    throw new ButlerError(`the redirectURL does not lead back here: remove it, or write ${mode.url.origin}${CALLBACK}`);
  }

  function providerNamed(name: unknown): IdentityProvider {
    const provider = store.state.baseline.fleet.resources.get('IdentityProvider', String(name));
    if (provider) return provider;
    throw new SignInFailure('expired', 'there is no such IdentityProvider');
  }

  /** The page that the person came for. */
  function nextOf(request: FastifyRequest): string {
    const isBeginning = !!getAt(request.params, ['provider']);
    const next = isBeginning ? getAt(request.query, ['next']) : sessions.read<Attempt>(request, 'sign-in')?.next;
    return typeof next === 'string' && /^\/[!-~]{0,500}$/.test(next) ? next : '/';
  }

  async function begin(request: FastifyRequest, reply: FastifyReply): Promise<string> {
    const provider = providerNamed(getAt(request.params, ['provider']));
    const config = await discover(provider, shared);
    const attempt: Attempt = {
      provider: provider.metadata.name,
      ...{ verifier: oidc.randomPKCECodeVerifier(), state: oidc.randomState(), nonce: oidc.randomNonce() },
      next: nextOf(request),
    };
    sessions.write(reply, 'sign-in', attempt, ATTEMPT_SECONDS);
    const { scopes, hostedDomain } = provider.spec.oidc;
    const asksGroups = !scopes && config.serverMetadata().scopes_supported?.includes('groups');
    return oidc.buildAuthorizationUrl(config, {
      redirect_uri: callbackOf(provider).href,
      scope: [...new Set(['openid', ...scopesOf(provider), ...(asksGroups ? ['groups'] : [])])].join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge_method: 'S256',
      code_challenge: await oidc.calculatePKCECodeChallenge(attempt.verifier),
      ...(hostedDomain && { hd: hostedDomain }),
    }).href;
  }

  async function finish(request: FastifyRequest, reply: FastifyReply): Promise<string> {
    const attempt = sessions.read<Attempt>(request, 'sign-in');
    if (!attempt || attempt.state !== getAt(request.query, ['state']))
      throw new SignInFailure('expired', 'this browser has not begun such a sign-in lately');
    sessions.clear(reply, 'sign-in');
    if (getAt(request.query, ['error']) === 'access_denied') throw new SignInFailure('refused', 'the issuer said no');
    const provider = providerNamed(attempt.provider);
    const answer = callbackOf(provider);
    answer.search = new URL(request.url, answer).search;
    const checks = { pkceCodeVerifier: attempt.verifier, expectedState: attempt.state, expectedNonce: attempt.nonce };
    const tokens = await oidc.authorizationCodeGrant(await discover(provider, shared), answer, checks);
    const person = personIn(tokens.claims(), provider, store.state.baseline.fleet);
    if (!sessions.start(reply, person))
      throw new SignInFailure('refused', `${person.email} has no role, is disabled, or must sign in another way`);
    log.info('signed in', { user: person.email, address: request.ip, identityProvider: attempt.provider });
    // After the origin, no path can lead to another site.
    return mode.url.origin + attempt.next;
  }

  const steps = { '/auth/login/:provider': begin, [CALLBACK]: finish, [GO_BUTLER_CALLBACK]: finish };
  for (const [path, step] of Object.entries(steps)) {
    app.get(path, { config: { rule: 'anyone' } }, async (request, reply) => {
      await attempts(request, reply);
      const page = await step(request, reply).catch((error: Error) => {
        const cause =
          error instanceof oidc.ResponseBodyError ? error.error : error.cause instanceof Error && error.cause;
        log.warn('a sign-in failed', { error: messageOf(error), cause: cause ? messageOf(cause) : undefined });
        const back = new URL(mode.url.origin + nextOf(request));
        back.searchParams.set('signInError', error instanceof SignInFailure ? error.code : 'issuer');
        return back.href;
      });
      return reply.redirect(page);
    });
  }
}
