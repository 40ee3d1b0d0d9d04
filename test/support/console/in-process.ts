// The shared console in this process, on a bare repository with the forge `git`. Its Secrets and its issuer are stand-ins.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startSharedConsole } from '../../../console/server/in-cluster.js';
import { jsonLogger } from '../../../controllers/runtime/log.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { submit } from '../../../gitops/proposals/submit.js';
import { type FleetFiles, resource } from '../fleet.js';
import { git } from '../forges/git.js';
import { eventually } from '../lab/eventually.js';
import { freePort } from '../lab/ports.js';
import { ConsoleClient } from './client.js';
import { consoleFleet, emailOf, foundIn, newSigningKey } from './fleet.js';
import { keepConnections } from '../servers.js';

/** It gives whatever claims it is told to, and checks the PKCE verifier. */
async function startIssuer() {
  const codes = new Map<string, { asked: URLSearchParams; claims: object }>();
  const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  function exchange(form: URLSearchParams) {
    const { asked, claims } = codes.get(form.get('code')!) ?? {};
    codes.delete(form.get('code')!);
    const challenge = createHash('sha256').update(form.get('code_verifier')!).digest('base64url');
    if (asked?.get('code_challenge') !== challenge) return { error: 'invalid_grant' };
    const iat = Math.floor(Date.now() / 1000);
    const all = { iss: url, aud: 'butler', sub: '1', iat, exp: iat + 60, nonce: asked.get('nonce'), ...claims };
    return {
      token_type: 'bearer',
      access_token: 'unused',
      id_token: `${encoded({ alg: 'RS256' })}.${encoded(all)}.AA`,
    };
  }
  const server = createServer(keepConnections, async (request, response) => {
    const discovery = { issuer: url, authorization_endpoint: `${url}/authorize`, token_endpoint: `${url}/token` };
    const reply: any = request.url === '/token' ? exchange(new URLSearchParams(await text(request))) : discovery;
    response.writeHead(reply.error ? 400 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  const approving = (claims: object) => (page: string) => {
    const [asked, code] = [new URL(page).searchParams, randomUUID()];
    codes.set(code, { asked, claims });
    return `${asked.get('redirect_uri')}?code=${code}&state=${asked.get('state')}`;
  };
  return { url, approving };
}

export type InProcess = Awaited<ReturnType<typeof startInProcess>>;

export async function startInProcess(files: FleetFiles, secrets: Record<string, Record<string, string>> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'butler-console-test-'));
  const [remote, checkout, pages] = ['remote.git', 'fleet', 'pages'].map((name) => join(folder, name));
  [checkout, pages].forEach((path) => mkdirSync(path));
  writeFileSync(join(pages, 'index.html'), '<title>Butler</title>');
  git(folder, ['init', '--quiet', '--bare', remote]);
  const [issuer, signing] = [await startIssuer(), newSigningKey()];
  const oidc = { issuer: issuer.url, clientID: 'butler' };
  const providers = [
    resource('IdentityProvider', 'sso', { type: 'oidc', primary: true, oidc }),
    resource('IdentityProvider', 'partner', { type: 'oidc', oidc: { ...oidc, hostedDomain: 'lab.example' } }),
  ];
  const intent = { ...consoleFleet(signing.publicKey), 'fleet/platform/sso.yaml': providers, ...files };
  const workspace = await foundIn(checkout, intent, { forge: 'git', remote });

  secrets['butler-console'] = { 'signing-key': signing.pem, 'repository-url': remote };
  const logs: string[] = [];
  const stops: (() => Promise<void>)[] = [];
  /** It polls only as it starts. */
  async function start(publicUrl?: string, trustedProxies = 0) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const running = await startSharedConsole({
      ...{ url: new URL(publicUrl ?? url), trustedProxies, branch: 'main', path: '', pollSeconds: 3600, pages },
      folder: join(folder, `clone-${port}`),
      env: { PATH: process.env.PATH },
      shared: {
        secret: async ({ name }) => secrets[name] && { entries: secrets[name], version: '1' },
        signOuts: async () => ({ times: {} }),
        recordSignOuts: async () => {},
      },
      reach: () => Promise.reject(new Error('no route to https://management.example')),
      log: jsonLogger({ write: (line) => logs.push(line) }),
    });
    stops.push(running.stop);
    await running.app.listen({ host: '127.0.0.1', port });
    const isReady = async () => (await running.app.inject('/readyz')).statusCode === 200 || Promise.reject(new Error());
    await eventually(isReady, { interval: 50, logs: () => logs.join('') });
    return { ...running, url };
  }
  const running = await start();

  return {
    ...{ ...running, workspace, remote, issuer, signing, secrets, logs, start },
    async signIn(name: string, claims = {}) {
      const client = new ConsoleClient(running.url);
      await client.signInWith('sso', issuer.approving({ email: emailOf(name), ...claims }));
      return client;
    },
    /** Alice makes a change, and pushes it straight to the base. */
    async land(operation: Operation) {
      const { pullRequest }: any = await submit(workspace, operation, {});
      git(checkout, ['push', '--quiet', 'origin', `${pullRequest.headCommit}:main`, `:${pullRequest.branch}`]);
      await running.context.store.sync();
    },
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
