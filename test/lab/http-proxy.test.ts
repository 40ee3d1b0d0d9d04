import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { findMachine } from '../../controllers/machines/index.js';
import { openGitHub } from '../../gitops/forges/github.js';
import { openGitLab } from '../../gitops/forges/gitlab.js';
import { servedCertificate } from '../../kube/live/certificates.js';
import { createFetch } from '../../lib/node/http.js';
import { readFileOrUrl } from '../../management/install/download.js';
import { checkIssuer } from '../../management/sign-in/issuer-check.js';
import { failureOf, shop } from '../support/forges/contract.js';
import { Contributor, emptyBareRepository } from '../support/forges/contributor.js';
import { startGitHub } from '../support/forges/github.js';
import { startGitLab } from '../support/forges/gitlab.js';
import { hostedFixture } from '../support/forges/hosted-fixture.js';
import { startHttpProxy } from '../support/http-proxy.js';
import { issueLoopbackCertificate } from '../support/lab/certificates.js';
import { describeLab } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { startAzure } from '../support/machines/azure.js';
import { configOf, requestSpec } from '../support/machines/contract.js';
import { type Authority, type Handler, newAuthority, startFront } from '../support/machines/front.js';
import { startGcp } from '../support/machines/gcp.js';
import { startProxmox } from '../support/machines/proxmox.js';

describeLab('connections behind a proxy', suite, { needsUpstreamCrds: false });

function suite() {
  let authority: Authority;
  let caFile: string;
  let unrelatedCa: string;
  let proxy: Awaited<ReturnType<typeof startHttpProxy>>;
  let env: Record<string, string>;

  beforeAll(async () => {
    const sandbox = new Sandbox('proxy');
    const ca = await issueLoopbackCertificate(sandbox, { names: ['far.test', 'near.test'] });
    const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(sandbox.path(name)));
    [authority, caFile] = [{ ca, cert, key } as Authority, sandbox.path('ca.crt')];
    unrelatedCa = (await newAuthority()).ca;
  });

  beforeEach(async () => {
    proxy = await startHttpProxy();
    onTestFinished(proxy.stop);
    env = { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NO_PROXY: 'near.test', NODE_EXTRA_CA_CERTS: caFile };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    // Without the proxy, only near.test can be found.
    const lookup = dns.lookup;
    vi.spyOn(dns, 'lookup').mockImplementation(((name: string, options: any, done: any) =>
      ['near.test', '127.0.0.1'].includes(name)
        ? lookup('127.0.0.1', options, done)
        : process.nextTick(done, Object.assign(new Error(`no host ${name}`), { code: 'ENOTFOUND' }))) as any);
  });

  /** Node reads its own NODE_EXTRA_CA_CERTS only as it starts, so these callers are given another. */
  const leaveCaToCaller = () => vi.stubEnv('NODE_EXTRA_CA_CERTS', undefined);

  const named = (url: string, host = 'far.test') => url.replace('127.0.0.1', host);

  async function serve(handler: Handler) {
    const front = await startFront(authority, handler);
    onTestFinished(front.stop);
    return front.url;
  }

  async function overTls(plainUrl: string) {
    const { port, pathname } = new URL(plainUrl);
    const { cert, key } = authority;
    const server = createServer({ cert, key }, (socket) =>
      pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {}),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}${pathname}`;
  }

  const forges = {
    GitHub: { start: startGitHub, openForge: openGitHub, tokenVariable: 'GH_TOKEN' },
    GitLab: { start: startGitLab, openForge: openGitLab, tokenVariable: 'GITLAB_TOKEN' },
  };

  async function forgeOn(name: keyof typeof forges) {
    leaveCaToCaller();
    const { start, ...kind } = forges[name];
    const bare = emptyBareRepository();
    const server = await start({ bare, repository: 'acme/fleet' } as any);
    const { token } = server;
    const remoteUrl = 'git@127.0.0.1:acme/fleet.git';
    const contributor = new Contributor(bare);
    const { open } = await hostedFixture({ ...kind, server, token, remoteUrl, contributor } as any);
    const apiUrl = await overTls(server.apiUrl);
    return {
      contributor,
      open: (changes = {}, host?: string) =>
        open({ apiUrl: named(apiUrl, host), env: { ...env, [kind.tokenVariable]: token, ...changes } }),
    };
  }

  it.for(['GitHub', 'GitLab'] as const)('proposes on %s', async (name) => {
    const { open, contributor } = await forgeOn(name);
    const forge = await open();

    const proposal = await forge.ensure(contributor.push(shop));

    expect(await forge.list()).toEqual([proposal]);
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
  });

  it("reads an API server's certificate, and sends it nothing", async () => {
    // The handshake's time limit must not fail this on a busy machine.
    const limit = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(new AbortController().signal);
    onTestFinished(() => limit.mockRestore());
    const asked = vi.fn();
    const url = await serve(asked);
    const subjectAt = async (host: string) => (await servedCertificate(named(url, host), new Date())).subject;

    expect([await subjectAt('near.test'), [...proxy.seen]]).toEqual(['butler-lab-tls', []]);
    expect([await subjectAt('far.test'), [...proxy.seen]]).toEqual(['butler-lab-tls', ['CONNECT far.test']]);
    await expect(servedCertificate(named(url), new Date(), `http://${proxy.address}`)).rejects.toThrow('HTTP 407');
    expect(asked).not.toHaveBeenCalled();
  });

  it('goes straight to loopback and to what NO_PROXY names', async () => {
    const { open } = await forgeOn('GitLab');

    for (const host of ['near.test', '127.0.0.1']) expect(await (await open({}, host)).login()).toBe('alice');
    expect([...proxy.seen]).toEqual([]);
  });

  it('says what is wrong with the proxy or the certificate, and never the password', async () => {
    const { open } = await forgeOn('GitLab');
    const failure = async (changes: object) => failureOf((await open(changes)).login());

    const refused = await failure({ HTTPS_PROXY: `ada:hunter2@${proxy.address}` });
    const malformed = await failure({ HTTPS_PROXY: 'ftp://ada:hunter2@proxy.test' });

    expect(refused).toMatch(new RegExp(`407.*through the proxy http://${proxy.address}`));
    expect(malformed).toContain('HTTPS_PROXY is not an http://');
    expect(refused + malformed).not.toContain('hunter2');
    expect(await failure({ NODE_EXTRA_CA_CERTS: undefined })).toContain('set NODE_EXTRA_CA_CERTS');
  });

  it('downloads, and chooses the way again after a redirect', async () => {
    leaveCaToCaller();
    const url: string = await serve(({ path }) =>
      path === '/moved' ? { status: 302, headers: { location: `${named(url)}/install.yaml` } } : { body: 'kind: List' },
    );

    expect((await readFileOrUrl(`${named(url, 'near.test')}/moved`, { cwd: '/', env }, '')).text).toBe('kind: List');
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
  });

  it("trusts the extra authorities beside an issuer's own", async () => {
    const issuer: string = named(
      await serve(({ path }) => ({ body: path === '/keys' ? { keys: [{}] } : { issuer, jwks_uri: `${issuer}/keys` } })),
    );

    const checks = await checkIssuer({ issuer, certificateAuthority: unrelatedCa, scopes: [] });

    expect(checks.slice(0, 2)).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
  });

  it("reaches a hypervisor, trusting the extra authorities beside the provider's own", async () => {
    const site: any = await startProxmox(authority);
    onTestFinished(site.front.stop);
    site.reset();
    const config = configOf('proxmox', site, { endpoint: named(site.settings.endpoint), caBundle: unrelatedCa });
    const find = () => findMachine({ config, credentials: site.credentials } as any, { spec: requestSpec() });

    expect(await find()).toBeUndefined();
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
    leaveCaToCaller();
    await expect(find()).rejects.toMatchObject({ reason: 'Untrusted' });
  });

  it.for([
    ['azure', startAzure],
    ['gcp', startGcp],
  ] as const)('gets a token for %s from the stated endpoint, and asks nobody else', async ([type, start]) => {
    vi.stubEnv('MSAL_FORCE_REGION', 'TryAutoDetect');
    const site: any = await start(authority);
    onTestFinished(site.front.stop);
    site.reset();
    site.front.url = named(site.front.url);
    const access = JSON.stringify({ config: configOf(type, site), credentials: site.credentials });

    const found = await findMachine(JSON.parse(access.replaceAll('127.0.0.1', 'far.test')), { spec: requestSpec() });

    expect(found).toBeUndefined();
    expect(site.front.calls[0]).toMatchObject({ method: 'POST', path: expect.stringMatching(/\/token$/) });
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
  });

  it("takes AWS's own client through it too", async () => {
    const url = await serve(() => ({
      headers: { 'content-type': 'text/xml' },
      body: '<DescribeInstancesResponse><reservationSet/></DescribeInstancesResponse>',
    }));
    const settings = { region: 'eu-west-1', endpoint: named(url), caBundle: authority.ca };
    const config = { metadata: { name: 'aws' }, spec: { type: 'aws', aws: settings } };
    const credentials = { AccessKeyID: 'id', SecretAccessKey: 'secret' };

    expect(await findMachine({ config, credentials } as any, { spec: requestSpec() })).toBeUndefined();
    expect([...proxy.seen]).toEqual(['CONNECT far.test']);
  });

  it('sends plain HTTP to HTTP_PROXY without a tunnel', async () => {
    const server = await startGitLab({ bare: emptyBareRepository(), repository: 'acme/fleet' });
    onTestFinished(server.stop);

    const response = await createFetch({ env })(`${named(server.apiUrl)}/user`, {
      headers: { authorization: `Bearer ${server.token}` },
    });

    expect(await response.json()).toMatchObject({ username: 'alice' });
    expect([...proxy.seen]).toEqual(['GET far.test']);
  });
}
