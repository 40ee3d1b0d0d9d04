import { describe, expect, it } from 'vitest';
import { authorRule } from '../../../gitops/gate/author.js';
import { judge } from '../../support/change.js';
import { harvesterProvider, load, resource, toText } from '../../support/fleet.js';
import {
  clusterOf,
  data,
  edited,
  FLEET,
  MEMBERS,
  messagesOf,
  PEOPLE,
  SHOP,
  TEAMS,
  user,
  USERS,
  web,
} from './support.js';

/** The rule alone, which needs no rendering. */
const ruleOn = (before, after) => {
  const change = { before: load(before), after: load(after) } as any;
  return (author) => [...authorRule({ ...change, author })];
};

const LOGINS = ['stranger', 'former', 'neighbour', 'viewer', 'operator', 'admin', 'platform'];
const ALLOWED = { operator: LOGINS.slice(-3), admin: LOGINS.slice(-2), platform: LOGINS.slice(-1) };

const shop = (spec = {}, metadata = {}) => ({ [SHOP]: clusterOf('shop', spec, metadata) });
const teams = (spec) => ({ [TEAMS]: [web(spec), data()] });
const scaled = shop({ machinePools: [{ name: 'default', replicas: 4 }] });
const addon = resource('TenantAddon', 'shop-grafana', { clusterRef: { name: 'shop' }, addon: 'grafana' });
const grant = resource('ClusterAccess', 'guest', {
  clusterRef: { name: 'shop' },
  user: 'g@example.com',
  role: 'viewer',
});
const granted = { 'fleet/teams/web/grant.yaml': grant };
const secret = (metadata = {}) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'token', ...metadata } });
const patches = [{ target: { kind: 'Cluster' }, merge: { metadata: { labels: { site: 'a' } } } }];
const noIngress = shop({ addons: { ingress: { enabled: false } } });
const audited = {
  ...shop({}, { labels: { env: 'prod' } }),
  'fleet/platform/audit.yaml': resource('PlatformAddon', 'audit', {
    addon: 'grafana',
    clusterSelector: { matchLabels: { env: 'prod' } },
  }),
};

// The change, the least role that may make it, its edits, and how the base differs from FLEET.
const TABLE: [string, keyof typeof ALLOWED, object, object?][] = [
  ['create a cluster', 'operator', { 'fleet/teams/web/blog.yaml': clusterOf('blog') }],
  ['scale a cluster', 'operator', scaled],
  ['delete a cluster', 'operator', shop({ state: 'Deleted' })],
  [
    'delete a cluster with its grants',
    'operator',
    { ...shop({ state: 'Deleted' }), 'fleet/teams/web/grant.yaml': null },
    granted,
  ],
  ['protect a cluster', 'operator', shop({ deletionProtection: true })],
  [
    'scale a cluster that has patches',
    'operator',
    shop({ patches, machinePools: [{ name: 'default' }] }),
    shop({ patches }),
  ],
  ['enable an addon', 'operator', { [SHOP]: [clusterOf('shop'), addon] }],
  ["set a team's Secret", 'operator', { 'fleet/teams/web/token.yaml': secret() }],
  ["comment in the team's folder", 'operator', { [SHOP]: `# Ours\n${toText(FLEET[SHOP])}` }],
  ["rename a file in the team's folder", 'operator', { [SHOP]: null, 'fleet/teams/web/store.yaml': FLEET[SHOP] }],
  ["write notes in the team's folder", 'operator', { 'fleet/teams/web/README.md': 'Ours' }],
  ['grant access', 'admin', granted],
  ['revoke access', 'admin', { 'fleet/teams/web/grant.yaml': null }, granted],
  ['add a member', 'admin', teams({ access: { users: [...MEMBERS, { name: 'new@example.com' }] } })],
  [
    'make every member an admin',
    'admin',
    teams({ access: { users: MEMBERS.map((each) => ({ ...each, role: 'admin' })) } }),
  ],
  ['lift deletion protection', 'admin', shop(), shop({ deletionProtection: true })],
  ['set a limit', 'platform', teams({ resourceLimits: { maxClusters: 99 } })],
  ['remove a limit', 'platform', teams({}), teams({ resourceLimits: { maxClusters: 1 } })],
  ["set the team's provider", 'platform', teams({ providerConfigRef: { name: 'lab' } })],
  ["set the team's recipients", 'platform', teams({ secrets: { ageRecipients: [`age1${'q'.repeat(58)}`] } })],
  [
    'annotate the Team',
    'platform',
    { [TEAMS]: [{ ...web(), metadata: { name: 'web', annotations: { a: 'b' } } }, data()] },
  ],
  ['move the Team to another file', 'platform', { [TEAMS]: data(), 'fleet/platform/web.yaml': web() }],
  ['create a team', 'platform', { 'fleet/platform/new.yaml': resource('Team', 'new', { access: { users: MEMBERS } }) }],
  [
    'make everyone a platform admin',
    'platform',
    { [USERS]: LOGINS.map((name) => user(name, { isPlatformAdmin: true })) },
  ],
  [
    'change a provider',
    'platform',
    { 'fleet/platform/lab.yaml': harvesterProvider({ limits: { maxNodesPerTeam: 9 } }) },
  ],
  ['add patches', 'platform', shop({ patches })],
  ['remove patches', 'platform', shop(), shop({ patches })],
  ['create a cluster with patches', 'platform', { 'fleet/teams/web/blog.yaml': clusterOf('blog', { patches }) }],
  ['switch off a platform addon', 'platform', noIngress],
  ['switch it back on', 'platform', shop(), noIngress],
  ['relabel a cluster out of a PlatformAddon', 'platform', shop(), audited],
  ['remove a tombstone', 'platform', { [SHOP]: null }, shop({ state: 'Deleted' })],
  [
    'create a cluster without a team',
    'platform',
    { 'fleet/clusters/x.yaml': clusterOf('x', {}, { namespace: 'butler-tenants' }) },
  ],
  [
    'move a cluster to another team',
    'platform',
    { [SHOP]: null, 'fleet/teams/data/shop.yaml': clusterOf('shop', {}, { namespace: 'data' }) },
  ],
  ["move a cluster out of the team's folder", 'platform', { [SHOP]: null, 'fleet/clusters/shop.yaml': FLEET[SHOP] }],
  [
    "put a team's Secret where the platform's key opens it",
    'platform',
    { 'fleet/platform/token.yaml': secret({ namespace: 'web' }) },
  ],
  ['generate a cluster', 'platform', { 'fleet/generated/app.yaml': clusterOf('blog') }],
  ['write a TypeScript app', 'platform', { 'fleet/platform/app.ts': 'export {};' }],
  ["put code in the team's folder", 'platform', { 'fleet/teams/web/app.ts': 'export {};' }],
  ['change butler.yaml', 'platform', { 'butler.yaml': 'name: other\n' }],
  ["comment in the platform's file", 'platform', { [USERS]: `# Mine\n${toText(PEOPLE)}` }],
  ['comment on both teams', 'platform', { [TEAMS]: `${toText(web())}# Mine\n---\n${toText(data())}# Mine\n` }],
];

describe('role × change', () => {
  it.each(TABLE)('to %s takes %s', (_, least, edits, setUp = {}) => {
    const before = edited(FLEET, setUp as any);
    const rule = ruleOn(before, edited(before, edits as any));
    expect(LOGINS.filter((login) => rule({ login }).length === 0)).toEqual(ALLOWED[least]);
  });
});

describe('the author', () => {
  const scaling = (setUp = {}) => ruleOn(edited(FLEET, setUp), edited(FLEET, { ...setUp, ...scaled }));

  it('is refused by the gate with the object, their role and who could do it, and still gets a plan', async () => {
    const review = await judge(FLEET, edited(FLEET, scaled), { login: 'viewer' });
    expect(review.diagnostics).toMatchObject([
      {
        severity: 'error',
        file: SHOP,
        line: 4,
        message: 'viewer, a viewer of team web, may not change TenantCluster web/shop',
        help: 'an operator or admin of team web can, or a platform admin',
      },
    ]);
    expect(review.plan.totals.machinesAdded).toBe(1);
  });

  it('is found whatever the case of the login or address', () => {
    const shouting = teams({ access: { users: [{ name: 'OPERATOR@example.com', role: 'operator' }] } });
    expect(scaling(shouting)({ login: 'OpErAtOr' })).toEqual([]);
  });

  it("holds the highest of their own role and their groups'", () => {
    const setUp = (identityProvider?) => ({
      ...teams({ access: { users: MEMBERS, groups: [{ name: 'sre', role: 'operator', identityProvider }] } }),
      [USERS]: [user('viewer', { groups: ['sre'], ssoProvider: 'staff' })],
    });
    expect(scaling(setUp())({ login: 'viewer' })).toEqual([]);
    expect(scaling(setUp('staff'))({ login: 'viewer' })).toEqual([]);
    expect(scaling(setUp('partners'))({ login: 'viewer' })).toHaveLength(1);
  });

  it("cannot borrow a role by claiming another's address", () => {
    for (const login of ['stranger', ''])
      expect(scaling()({ login, email: 'platform@example.com' })).toMatchObject([{ severity: 'error' }]);
  });

  it('is only warned when nobody vouches for the address, and not at all when the fleet does not know it', () => {
    expect(scaling()({ email: 'viewer@example.com' })).toMatchObject([{ severity: 'warning' }]);
    expect(scaling()({ email: 'operator@example.com' })).toEqual([]);
    expect(scaling()({ email: 'stranger@example.com' })).toEqual([]);
  });

  it('is held to their role when a front end vouches for the address', () => {
    expect(scaling()({ verifiedEmail: 'stranger@example.com' })).toMatchObject([{ severity: 'error' }]);
    expect(scaling({ [USERS]: [PEOPLE[0]] })({ verifiedEmail: 'operator@example.com' })).toEqual([]);
  });

  it('is not blamed for line ends that a checkout changed', () => {
    const after = edited(FLEET, { [USERS]: toText(PEOPLE).toString().replaceAll('\n', '\r\n') });
    expect(ruleOn(FLEET, after)({ login: 'viewer' })).toEqual([]);
  });

  it('may found a fleet, but not take over one that has no admin', () => {
    expect(ruleOn({}, FLEET)({ login: 'stranger' })).toEqual([]);
    expect(ruleOn(edited(FLEET, { [USERS]: null }), FLEET)({ login: 'platform' })[0].help).toContain('base branch');
  });
});

describe('the last platform admin', () => {
  it.each([
    ['removed', []],
    ['disabled', [user('platform', { isPlatformAdmin: true, disabled: true })]],
    ['demoted', [user('platform')]],
    ['left without a login', [user('platform', { isPlatformAdmin: true, forgeLogin: undefined })]],
  ])('cannot be %s', async (_, users) => {
    const review = await judge(FLEET, edited(FLEET, { [USERS]: [...users, ...PEOPLE.slice(1)] }), {
      login: 'platform',
    });
    expect(messagesOf(review)).toEqual([expect.stringContaining('would have no platform admin')]);
  });

  it('can hand over', () => {
    const after = edited(FLEET, { [USERS]: [user('heir', { isPlatformAdmin: true })] });
    expect(ruleOn(FLEET, after)({ login: 'platform' })).toEqual([]);
  });
});
