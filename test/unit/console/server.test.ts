import { subscribe } from 'node:diagnostics_channel';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildApp } from '../../../console/server/app.js';
import { censored, visibleDiagnostics } from '../../../console/server/censor.js';
import { Viewer } from '../../../console/server/viewer.js';
import { editSpec } from '../../../gitops/operations/spec-edits.js';
import { setUserDisabled } from '../../../gitops/operations/users.js';
import { hashPassword } from '../../../gitops/secrets/password.js';
import { ConsoleClient } from '../../support/console/client.js';
import { clusterOf, emailOf, newSigningKey, person } from '../../support/console/fleet.js';
import { type InProcess, startInProcess } from '../../support/console/in-process.js';
import { harvesterProvider, load, resource } from '../../support/fleet.js';
import { git } from '../../support/forges/git.js';
import { eventually } from '../../support/lab/eventually.js';

const PASSWORD = 'correct horse battery';
const SHOP = { namespace: 'payments', name: 'shop' };
const PROPOSAL = 'butler/prod/upgrade_payments_shop';
/** Whatever only team `search` has. */
const OF_SEARCH = /search|index|sam@|gpu|198\.51|192\.0\.2\.(24|31)\b/i;

const routes = new Set<string>();
subscribe('fastify.initialization', ({ fastify }: any) =>
  fastify.addHook('onRoute', ({ method, url }) => void routes.add(`${method} ${url}`)),
);

let server: InProcess;
const people: Record<string, ConsoleClient> = {};
const soon = <T>(check: () => T) => eventually(check, { interval: 20, timeout: 20_000 });

beforeAll(async () => {
  const gpu = { scope: { type: 'team', teamRef: { name: 'search' } }, network: { poolRefs: [{ name: 'gpu' }] } };
  const grant = { clusterRef: { name: 'shop' }, user: emailOf('gus'), role: 'admin' };
  const files = {
    'fleet/platform/gpu.yaml': [
      harvesterProvider(gpu, 'gpu'),
      resource('NetworkPool', 'gpu', {
        cidr: '198.51.100.0/24',
        reserved: [{ cidr: '198.51.100.64/28', description: 'search (the old one)' }],
      }),
    ],
    'fleet/platform/more.yaml': [
      person('lee', { authType: 'local' }),
      person('pat', { ssoProvider: 'partner' }),
      person('gia', { groups: ['payments-devs'] }),
    ],
    'fleet/teams/payments/grant.yaml': [
      resource('ClusterAccess', 'gus', grant, { namespace: 'payments' }),
      resource(
        'ClusterAccess',
        'ended',
        { ...grant, user: emailOf('was'), expiresAt: '2020-01-01T00:00:00Z' },
        { namespace: 'payments' },
      ),
      resource(
        'ClusterAccess',
        'auditors',
        { clusterRef: { name: 'till' }, group: 'auditors', role: 'viewer' },
        { namespace: 'payments' },
      ),
    ],
    'fleet/teams/payments/till.yaml': clusterOf('payments', 'till', 32),
  };
  server = await startInProcess(files, { 'butler-password-lee': { hash: await hashPassword(PASSWORD) } });
  for (const name of ['alice', 'olga', 'vic', 'gus', 'sam']) people[name] = await server.signIn(name);
  await people.olga.ok('/api/proposals', { action: 'upgrade', ...SHOP, version: 'v1.35.0' });
  await people.sam.ok('/api/proposals', { action: 'scale', namespace: 'search', name: 'index', replicas: 4 });
});
afterAll(() => server?.stop());

describe('teams', () => {
  const [shop, proposal] = ['/api/clusters/payments/shop', `/api/proposals/${encodeURIComponent(PROPOSAL)}`];

  it.each(['fleet', 'session', 'teams', 'catalog', 'proposals', 'namespaces/payments/options'])(
    'hear nothing of each other in /api/%s',
    async (path) => {
      const { csrfToken, ...shown } = await people.olga.ok(`/api/${path}`);
      expect(JSON.stringify(shown).replace(/opensearch/gi, '')).not.toMatch(OF_SEARCH);
      expect(csrfToken === undefined).toBe(path !== 'session');
    },
  );

  it('see their own clusters, quota and addresses, and a platform admin sees all', async () => {
    expect(await people.vic.ok('/api/fleet')).toMatchObject({
      clusters: [{ name: 'shop', phase: 'Unknown', workers: { min: 3, max: 3 }, proposals: 1 }, { name: 'till' }],
      quotas: [
        { team: 'payments', amounts: expect.arrayContaining([expect.objectContaining({ used: 6, limit: 30 })]) },
      ],
      addressPools: [{ name: 'lab', used: 24, yours: 16 }],
      openProposals: 1,
    });
    const all = await people.alice.ok('/api/fleet');
    expect([all.clusters.length, all.addressPools.length, all.openProposals]).toEqual([3, 2, 2]);
    expect((await people.vic.ok('/api/catalog')).find(({ name }) => name === 'cilium').installed).toBe(2);
  });

  it('learn that the management cluster is out of reach, and only a platform admin why', async () => {
    const streams = [people.vic.stream(), people.alice.stream()];
    await soon(() =>
      expect(streams.map(({ events }) => events.findLast(({ name }) => name === 'live')?.data)).toEqual([
        { state: 'OutOfReach', message: 'the management cluster is out of reach' },
        { state: 'OutOfReach', message: expect.stringContaining('management.example') },
      ]),
    );
    streams.forEach(({ close }) => close());
  });

  it('show the holder of a grant that one cluster, without its people, addons or proposals', async () => {
    expect(await people.gus.ok('/api/fleet')).toMatchObject({
      clusters: [{ name: 'shop' }],
      quotas: [],
      addressPools: [],
    });
    expect(await people.gus.ok(shop)).toMatchObject({ access: [], addons: [], openProposals: [] });
    expect((await people.vic.ok(shop)).access).toContainEqual(
      expect.objectContaining({ source: 'grant', role: 'admin' }),
    );
  });

  it.each([
    [{ action: 'create', name: 'new', lbPool: '192.0.2.25-192.0.2.26' }, 'overlaps addresses that are in use'],
    [{ action: 'create', name: 'new', provider: 'gp' }, 'payments has no provider gp'],
    [{ action: 'create', name: 'new', pools: [{ name: 'a', memory: '8' }] }, '"field":"pools.0.memory"'],
    [{ action: 'scale', name: 'indx', replicas: 1 }, 'no such merged cluster'],
    [{ action: 'scale', name: 'search/index', replicas: 1 }, 'no such merged cluster'],
    [{ action: 'scale', name: 'shop', replicas: 99 }, 'over its quota of nodes'],
  ])('learn why %j is refused, and nothing of each other', async (change, reason) => {
    const { text } = await people.olga.call('/api/plans', { namespace: 'payments', ...change });
    expect(text).toContain(reason);
    expect(text).not.toMatch(OF_SEARCH);
  });

  it.each([
    [{ teamRef: { name: 'serch' } }, 'check the name'],
    [{ teamRef: { name: 'nobody-at-all' } }, 'use one of: payments'],
    [{ providerConfigRef: { name: 'gpo' } }, 'check the name'],
  ])('are not suggested to each other for a hand-written %j', (spec, help) => {
    const { source, fleet } = server.context.store.state.loaded;
    const { diagnostics } = load({
      ...Object.fromEntries(source.files),
      'fleet/teams/payments/new.yaml': clusterOf('payments', 'new', 64, spec),
    });
    const viewer = new Viewer({ verifiedEmail: emailOf('vic') }, fleet);
    expect(JSON.stringify(diagnostics)).toMatch(OF_SEARCH);
    expect(visibleDiagnostics(diagnostics, viewer).at(-1)).toMatchObject({ severity: 'error', help });
  });

  it('do not learn what a reservation is for', async () => {
    const change = { action: 'create', namespace: 'payments', name: 'new', lbPool: '198.51.100.65-198.51.100.66' };
    const { text } = await people.olga.call('/api/plans', change);
    expect(text).toContain('which the platform reserves');
    expect(text).not.toMatch(/search|old one|gpu/);
  });

  it("are not suggested each other's datastores", () => {
    const { fleet } = server.context.store.state.loaded;
    const labels = { 'butler.butlerlabs.dev/team': 'search' };
    const objects = [
      { apiVersion: 'steward.butlerlabs.dev/v1alpha1', kind: 'DataStore', metadata: { name: 'fast', labels } },
    ];
    const viewer = new Viewer({ verifiedEmail: emailOf('vic') }, { ...fleet, intent: { ...fleet.intent, objects } });
    expect(censored('use one of: default, fast', viewer)).toBe('use one of: default');
  });

  it("cannot tell another team's cluster or proposal from one that is not there", async () => {
    const answer = async (path: string) => (await people.sam.call(path)).text;
    expect(await answer(shop)).toBe(await answer('/api/clusters/nobody/nothing'));
    expect(await answer(proposal)).toBe(await answer('/api/proposals/7'));
    expect((await people.sam.call('/api/stream?cluster=payments/shop')).status).toBe(404);
  });

  it("see a proposal's plan, but not the words of a commit that reaches beyond them", async () => {
    expect(await people.vic.ok(proposal)).toMatchObject({
      author: emailOf('olga'),
      plan: { rating: 'disruptive', totals: { machinesReplaced: 3 } },
      diff: expect.stringContaining('+    version: v1.35.0'),
      diagnostics: [],
      can: { close: false },
    });
    const [[founding], [inFull]] = await Promise.all(
      [people.vic, people.alice].map((each) => each.ok(`${shop}/history`)),
    );
    expect(founding).toMatchObject({ commit: inFull.commit, title: 'A change beyond your team', canRevert: false });
    expect(JSON.stringify(founding)).not.toContain('alice');
    expect(inFull.askedBy).toBe(emailOf('alice'));
  });
});

describe('signing in', () => {
  const outcomeOf = async (claims: object, provider = 'sso', next = '/teams') => {
    const client = new ConsoleClient(server.url);
    const page = await client.signInWith(provider, server.issuer.approving(claims), next);
    return [page?.slice(server.url.length), (await client.ok('/api/session')).user?.roles];
  };
  const refused = ['/teams?signInError=refused', undefined];

  it("gives the roles of the token's groups, and leads to no other site", async () => {
    const claims = { email: emailOf('new'), groups: ['others', 'payments-devs'] };
    expect(await outcomeOf(claims)).toEqual(['/teams', { payments: 'operator' }]);
    expect((await outcomeOf(claims, 'sso', 'https://elsewhere.example'))[0]).toBe('/');
    expect(await outcomeOf({ email: emailOf('pat'), hd: 'lab.example' }, 'partner')).toEqual(['/teams', {}]);
    expect(await outcomeOf({ email: emailOf('new'), groups: ['auditors'] })).toEqual(['/teams', {}]);
  });

  it('gives no role, and no admin kubeconfig, for a group that only the User lists', async () => {
    expect(await outcomeOf({ email: emailOf('gia'), groups: ['payments-devs'] })).toEqual([
      '/teams',
      { payments: 'operator' },
    ]);
    const gia = await server.signIn('gia', { groups: ['others'] });
    expect((await gia.ok('/api/session')).user.roles).toEqual({});
    expect((await gia.call('/api/clusters/payments/shop/kubeconfig', { kind: 'admin' })).status).toBe(404);
  });

  it('locks out neither another address nor a browser that has signed in before', async () => {
    const { url } = await server.start(undefined, 1);
    const attempt = async (from: string, password: string, client = new ConsoleClient(url)) =>
      (await client.call('/api/session/password', { email: emailOf('lee'), password }, { 'x-forwarded-for': from }))
        .status;
    const known = new ConsoleClient(url);
    expect(await attempt('2001:db8::1', PASSWORD, known)).toBe(200);
    for (let host = 1; host <= 5; host++) expect(await attempt(`2001:db8::${host}`, 'wrong')).toBe(401);
    expect(await attempt('2001:db8::6', PASSWORD)).toBe(429);
    expect(await attempt('192.0.2.7', PASSWORD)).toBe(200);
    expect(await attempt('2001:db8::1', PASSWORD, known)).toBe(200);
  });

  it.each([
    ['a stranger', { email: emailOf('stranger') }, 'sso'],
    ['an address that is not verified', { email: emailOf('alice'), email_verified: false }, 'sso'],
    ["another provider's user", { email: emailOf('pat') }, 'sso'],
    [
      'a platform admin from a provider that is not the primary one',
      { email: emailOf('alice'), hd: 'lab.example' },
      'partner',
    ],
    [
      "a granted group's namesake at another provider",
      { email: emailOf('new'), hd: 'lab.example', groups: ['auditors'] },
      'partner',
    ],
    ['the holder of a grant that has ended', { email: emailOf('was') }, 'sso'],
    ['a local user', { email: emailOf('lee') }, 'sso'],
    ['another hosted domain', { email: emailOf('pat'), hd: 'other.example' }, 'partner'],
    ['an address that is not plain text', { email: '`@all`@lab.example', groups: ['payments-devs'] }, 'sso'],
  ])('refuses %s', async (_, claims, provider) => expect(await outcomeOf(claims, provider)).toEqual(refused));

  it('refuses an answer that another browser asked for, and a token for another sign-in or client', async () => {
    const begun = await new ConsoleClient(server.url).call('/auth/login/sso');
    const answer = server.issuer.approving({ email: emailOf('alice') })(begun.headers.get('location')!);
    expect(await new ConsoleClient(server.url).signInWith('sso', () => answer)).toContain('signInError=expired');
    for (const wrong of [{ nonce: 'other' }, { aud: 'other' }])
      expect(await outcomeOf({ email: emailOf('alice'), ...wrong })).toEqual(['/teams?signInError=issuer', undefined]);
  });

  it('takes a password, answers a wrong one as an unknown address, and allows five tries', async () => {
    const attempt = (email: string, password = 'not the password') =>
      new ConsoleClient(server.url).call('/api/session/password', { email, password });
    expect((await attempt('LEE@lab.example', PASSWORD)).data.user.email).toBe(emailOf('lee'));
    const unknown = await attempt('nobody@lab.example');
    const tries = await Promise.all(Array.from({ length: 7 }, () => attempt(emailOf('lee'))));
    expect(tries.filter(({ status, text }) => status === 401 && text === unknown.text)).toHaveLength(5);
    const late = await attempt(emailOf('lee'), PASSWORD);
    expect([late.status, Number(late.headers.get('retry-after')) > 0]).toEqual([429, true]);
    expect(server.logs.join('')).not.toMatch(/horse|not the password|nobody@/);
  });
});

describe('a request', () => {
  const change = { action: 'delete', ...SHOP };

  it.each([
    ['without the CSRF token', () => ({ 'x-csrf-token': '' }), 403],
    ["with another session's", () => ({ 'x-csrf-token': people.alice.csrfToken }), 403],
    ['from another site', () => ({ origin: 'https://elsewhere.example' }), 403],
    ['that a form could send', () => ({ 'content-type': 'text/plain' }), 415],
    [
      'with an edited cookie',
      () => ({ cookie: people.olga.headers.cookie.replace(/(session-\d+=.{30})./, '$1_') }),
      401,
    ],
  ])('%s is refused', async (_, headers, status) =>
    expect((await people.olga.call('/api/proposals', change, headers())).status).toBe(status),
  );

  it('is refused if it is too large, or has a field that no form has', async () => {
    expect((await people.olga.call('/api/proposals', { ...change, name: 'x'.repeat(40_000) })).status).toBe(413);
    expect((await people.olga.call('/api/proposals', { ...change, patches: [] })).status).toBe(400);
  });

  it('is refused after eight hours', async () => {
    onTestFinished(() => void vi.useRealTimers());
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 3600_000 });
    expect((await people.olga.call('/api/fleet')).status).toBe(401);
  });

  it('for a page gets a policy that allows nothing foreign or inline', async () => {
    const { text, headers } = await people.olga.call('/proposals/butler/prod/x_v1.35.0');
    expect(text).toBe('<title>Butler</title>');
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none';.*frame-ancestors 'none'.*script-src 'self';/,
    );
    expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|http/);
    expect((await people.olga.call('/api/nothing')).status).toBe(404);
  });
});

describe('another replica', () => {
  it('sets a cookie for its one host behind TLS, and holds no session of an old password', async () => {
    const lee = new ConsoleClient((await server.start('https://console.example.com')).url);
    const { headers } = await lee.call('/api/session/password', { email: emailOf('lee'), password: PASSWORD });
    expect(headers.getSetCookie()[0]).toMatch(
      /^__Host-butler-session=\S+ Max-Age=28800; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    );
    expect((await lee.call('/api/fleet')).status).toBe(200);
    server.secrets['butler-password-lee'] = { hash: 'another' };
    lee.url = (await server.start('https://console.example.com')).url;
    expect((await lee.call('/api/fleet')).status).toBe(401);
  });

  it('says how to set it up while it has no Secret, and proposes nothing with a key that the base lacks', async () => {
    const secret = server.secrets['butler-console'];
    delete server.secrets['butler-console'];
    const bare = await new ConsoleClient((await server.start()).url).call('/api/session');
    expect([bare.status, bare.data.help]).toEqual([503, expect.stringContaining('butleradm console setup')]);

    server.secrets['butler-console'] = { ...secret, 'signing-key': newSigningKey().pem };
    const olga = new ConsoleClient((await server.start()).url);
    await olga.signInWith('sso', server.issuer.approving({ email: emailOf('olga') }));
    expect((await olga.call('/api/proposals', { action: 'delete', ...SHOP })).data.message).toContain('lacks its key');
  });
});

describe('every route', () => {
  const CLUSTER = '/api/clusters/:namespace/:name';
  const faultyChange = { action: 'scale', ...SHOP, memory: 'much' };
  const columns = ['nobody', 'sam', 'gus', 'vic', 'olga', 'alice'];
  // Not signed in; another team's admin; holder of a grant; viewer; operator; platform admin. `-` is not called.
  const table: Record<string, string | [string, object]> = {
    'GET /api/session': '200 200 200 200 200 200',
    'GET /api/fleet': '401 200 200 200 200 200',
    'GET /api/catalog': '401 200 200 200 200 200',
    'GET /api/teams': '401 200 200 200 200 200',
    'GET /api/rollouts': '401 200 200 200 200 200',
    'GET /api/platform': '401 403 403 403 403 200',
    'GET /api/stream': '401 404 - - - -',
    [`GET ${CLUSTER}`]: '401 404 200 200 200 200',
    [`GET ${CLUSTER}/activity`]: '401 404 403 200 200 200',
    [`GET ${CLUSTER}/history`]: '401 404 403 200 200 200',
    [`GET ${CLUSTER}/diagnosis`]: '401 404 403 502 502 502',
    [`GET ${CLUSTER}/addons/:addon/values`]: '401 404 403 200 200 200',
    [`POST ${CLUSTER}/kubeconfig`]: ['401 404 403 403 409 409', { kind: 'admin' }],
    'GET /api/namespaces/:namespace/options': '401 404 404 403 200 200',
    'POST /api/plans': ['401 404 404 403 200 200', faultyChange],
    'POST /api/proposals': ['401 404 404 403 200 200', faultyChange],
    'GET /api/proposals': '401 200 200 200 200 200',
    'GET /api/proposals/:id': '401 404 404 200 200 200',
    'POST /api/proposals/:id/merge': ['401 404 404 403 403 403', {}],
    'POST /api/proposals/:id/refresh': ['401 404 404 403 200 -', {}],
    'POST /api/proposals/:id/close': ['401 404 404 403 200 -', {}],
    'POST /api/session/end': ['401 - 200 - - -', {}],
    'POST /api/session/password': ['400 - - - - -', {}],
    'GET /auth/login/:provider': '302 - - - - -',
    'GET /auth/callback': '302 - - - - -',
    'GET /api/auth/callback': '302 - - - - -',
    'GET /healthz': '200 - - - - -',
    'GET /readyz': '200 - - - - -',
    'GET /*': '200 - - - - -',
  };

  it('is in this table, and cannot be added without a rule', async () => {
    expect([...routes].sort()).toEqual(Object.keys(table).sort());
    const { app } = await buildApp(server.context);
    expect(() => app.get('/api/new', () => 'open')).toThrow('does not say who may call it');
  });

  it.each(Object.entries(table))('%s answers each role as the table says', async (route, row) => {
    const [[method, path], [expected, payload]] = [route.split(' '), [row].flat() as [string, object?]];
    const values = { ...SHOP, id: encodeURIComponent(PROPOSAL), provider: 'sso', addon: 'cilium' };
    const url = `${path.replace(/:(\w+)/g, (_, name) => values[name])}?cluster=payments/shop`;
    const statuses: unknown[] = [];
    for (const [index, wanted] of expected.split(' ').entries()) {
      const request = { method: method as 'GET', url, payload, headers: people[columns[index]]?.headers };
      statuses.push(wanted === '-' ? wanted : (await server.app.inject(request)).statusCode);
    }
    expect(statuses.join(' ')).toBe(expected);
  });
});

it('takes a lost role off an open stream, and ends the stream and session of a disabled user', async () => {
  const [olga, vic] = [people.olga.stream(), people.vic.stream()];
  await soon(() => expect([olga, vic].map(({ events }) => events.at(-1)?.data.rows?.length)).toEqual([2, 2]));
  await server.land(async (context) => {
    editSpec(context, context.fleet.resources.get('Team', 'payments')!, [[['access', 'users', 1], undefined]]);
    return setUserDisabled('olga', true)(context);
  });
  await soon(() => expect(olga.hasEnded).toBe(true));
  expect(olga.events.at(-1)?.name).toBe('signed-out');
  expect((await people.olga.call('/api/fleet')).status).toBe(401);
  await soon(() =>
    expect(vic.events.map(({ data }) => data.removed)).toContainEqual(['payments/shop', 'payments/till']),
  );
  expect(JSON.stringify([olga.events, vic.events])).not.toMatch(OF_SEARCH);
  expect((await people.gus.call('/api/fleet')).status).toBe(401);
});

it("spells out what would reorder the text around a proposal's title or a commit's subject", async () => {
  const [title, shown] = ['Safe\u202e\x1b[2J', 'Safe\\u202e\\u001b[2J'];
  await people.alice.ok('/api/proposals', { action: 'upgrade', ...SHOP, version: 'v1.35.0' });
  const commit = git(server.remote, ['commit-tree', '-p', 'main', '-m', title, `${PROPOSAL}^{tree}`]);
  async function pushTo(branch: string, page: string) {
    git(server.remote, ['update-ref', `refs/heads/${branch}`, commit]);
    await server.context.store.sync();
    return people.alice.ok(page);
  }
  expect(await pushTo('butler/prod/odd', '/api/proposals')).toContainEqual(expect.objectContaining({ title: shown }));
  expect((await pushTo('main', '/api/clusters/payments/shop/history'))[0].title).toBe(shown);
});
