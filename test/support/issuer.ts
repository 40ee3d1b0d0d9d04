// A stand-in OpenID Connect issuer, for what Gitea lacks: the device flow, revocation, and refresh tokens that work once.
import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { issueLoopbackCertificate } from './lab/certificates.js';
import { Sandbox } from './lab/sandbox.js';
import { keepConnections } from './servers.js';

export async function startStandInIssuer() {
  const sandbox = new Sandbox('issuer');
  await issueLoopbackCertificate(sandbox);
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const state = {
    hasDeviceFlow: true,
    hasKeys: true,
    isDeviceApproved: false,
    renewals: 0,
    refreshTokens: new Set<string>(),
  };
  const codes = new Map<string, URLSearchParams>();

  function tokens(nonce?: string | null) {
    const iat = Math.floor(Date.now() / 1000);
    const claims = {
      iss: url,
      aud: 'butler',
      sub: '1',
      email: 'ada@example.com',
      iat,
      exp: iat + 3600,
      jti: randomUUID(),
      nonce: nonce ?? undefined,
    };
    const body = [{ alg: 'RS256' }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const refresh_token = randomUUID();
    state.refreshTokens.add(refresh_token);
    return {
      token_type: 'bearer',
      access_token: 'unused',
      refresh_token,
      id_token: `${body}.${sign('sha256', Buffer.from(body), privateKey).toString('base64url')}`,
    };
  }

  async function grant(form: URLSearchParams) {
    if (form.has('device_code')) return state.isDeviceApproved ? tokens() : { error: 'authorization_pending' };
    if (form.has('code')) {
      const asked = codes.get(form.get('code')!);
      const challenge = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      return asked?.get('code_challenge') === challenge ? tokens(asked.get('nonce')) : { error: 'invalid_grant' };
    }
    if (!state.refreshTokens.delete(form.get('refresh_token')!)) {
      // A token that is used twice may have been stolen, so the whole session ends.
      state.refreshTokens.clear();
      return { error: 'invalid_grant', error_description: 'the session has ended' };
    }
    state.renewals++;
    await sleep(1000);
    return tokens();
  }

  const routes: Record<string, (form: URLSearchParams) => unknown> = {
    '/.well-known/openid-configuration': () => ({
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      jwks_uri: `${url}/keys`,
      token_endpoint: `${url}/token`,
      revocation_endpoint: `${url}/revoke`,
      device_authorization_endpoint: state.hasDeviceFlow ? `${url}/device` : undefined,
      scopes_supported: ['openid', 'email', 'profile', 'offline_access'],
    }),
    '/keys': () => ({ keys: state.hasKeys ? [publicKey.export({ format: 'jwk' })] : [] }),
    '/device': () => ({
      device_code: 'device',
      user_code: 'WDJB-MJHT',
      verification_uri: `${url}/activate`,
      expires_in: 600,
      interval: 1,
    }),
    '/token': grant,
    '/revoke': (form) => ({ revoked: state.refreshTokens.delete(form.get('token')!) }),
  };
  const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(sandbox.path(name)));
  const server = createServer({ key, cert, ...keepConnections }, async (request, response) => {
    const reply: any = (await routes[request.url!]?.(new URLSearchParams(await text(request)))) ?? {
      error: 'not_found',
    };
    response.writeHead(reply.error ? 400 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as any).port}`;

  return {
    url,
    caFile: sandbox.path('ca.crt'),
    state,
    /** The address that a browser is sent back to. */
    approve(page: string) {
      const [asked, code] = [new URL(page).searchParams, randomUUID()];
      codes.set(code, asked);
      return `${asked.get('redirect_uri')}?code=${code}&state=${asked.get('state')}`;
    },
    async stop() {
      server.close().closeAllConnections();
      await sandbox.close();
    },
  };
}
