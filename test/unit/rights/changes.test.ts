import { describe, expect, it } from 'vitest';
import { bindingOf } from '../../../constructs/rights/rbac.js';
import { grantAccess, revokeAccess } from '../../../gitops/operations/access.js';
import { accessChanges } from '../../../gitops/plan/access.js';
import { sectionsOf } from '../../../gitops/plan/describe.js';
import { ObjectDiff } from '../../../gitops/plan/rendered-diff.js';
import { judge, operate } from '../../support/change.js';
import { cluster, load, synth } from '../../support/fleet.js';
import { email, grant, identityProvider, team, twoTeams, user } from '../../support/rights.js';

const shop = { name: 'shop' };
const ada = (role) => ({ kind: 'user', name: email('ada'), role }) as const;
const grantsIn = (files) =>
  load(files)
    .fleet.resources.all('ClusterAccess')
    .map(({ spec }) => [spec.role, spec.expiresAt].join(' ').trim());
const linesOf = ({ plan }, heading: string) => sectionsOf(plan).find((each) => each.heading.includes(heading))?.lines;
const changeOf = ({ plan }, name = 'shop') => plan.changes.find((change) => change.name === name);
const SOON = '2030-01-01T00:00:00Z';

describe('granting', () => {
  it("touches one cluster's files, and changes nothing the second time", async () => {
    const first = await operate(twoTeams(), grantAccess(shop, ada('admin'), SOON));
    expect(first.changed.filter((path) => !path.includes('web/shop'))).toEqual([]);
    expect(linesOf(first, 'web/shop')).toEqual([
      'gains admin access to the cluster: user ada@example.com',
      "gains viewer access to the cluster's status: user ada@example.com",
      expect.stringContaining(`expires at ${SOON}`),
    ]);
    expect((await operate(first.intent, grantAccess(shop, ada('admin'), SOON))).changed).toEqual([]);
  });

  it.each([
    ['operator', 'viewer', undefined, ['viewer']],
    ['operator', 'admin', undefined, ['admin']],
    ['operator', 'operator', SOON, [`operator ${SOON}`]],
    ['operator', 'admin', SOON, ['operator', `admin ${SOON}`]],
  ])('to a lasting %s, as %s until %s, leaves %j', async (held, role, until, left) => {
    const before = twoTeams({ inWeb: [grant('old', { user: 'Ada@example.com', role: held })] });
    expect(grantsIn((await operate(before, grantAccess(shop, ada(role), until))).intent)).toEqual(left);
  });

  it('refuses a disabled user', async () => {
    const before = twoTeams({ platform: [user('ada', { disabled: true })] });
    await expect(operate(before, grantAccess(shop, ada('viewer')))).rejects.toThrow('ada@example.com is disabled');
  });
});

describe('revoking', () => {
  it("removes all of someone's grants and nobody else's", async () => {
    const inWeb = [
      grant('a', { user: email('ada') }),
      grant('b', { user: email('ada'), role: 'admin' }),
      grant('c', { group: email('ada'), role: 'operator' }),
    ];
    const revoked = await operate(twoTeams({ inWeb }), revokeAccess(shop, ada('viewer')));
    expect(grantsIn(revoked.intent)).toEqual(['operator']);
    expect(linesOf(revoked, 'web/shop')).toContain('loses admin access to the cluster: user ada@example.com');
    expect(revoked.plan.rating).toBe('disruptive');
  });

  it('says what the team still gives', async () => {
    const member = { kind: 'user', name: email('viewer') } as const;
    const before = twoTeams({ inWeb: [grant('a', { user: member.name, role: 'admin' })] });
    const revoked = await operate(before, revokeAccess(shop, member));
    expect(linesOf(revoked, 'web/shop')).toEqual(['goes from admin to viewer of the cluster: user viewer@example.com']);
    await expect(operate(revoked.intent, revokeAccess(shop, member))).rejects.toThrow('through their team');
  });

  it('does not pass a mistyped name off as done', async () => {
    await expect(operate(twoTeams(), revokeAccess(shop, ada('viewer')))).rejects.toThrow('holds no grant');
  });
});

describe('the plan', () => {
  it('says what a new member gains, everywhere', async () => {
    const review = await judge(twoTeams({ web: team('web') }), twoTeams({ web: team('web', { ada: 'operator' }) }));
    expect(linesOf(review, 'web/shop')).toEqual([
      'may get the admin kubeconfig: user ada@example.com',
      'gains operator access to the cluster: user ada@example.com',
    ]);
    expect(linesOf(review, 'management')).toEqual(['gains viewer access to namespace web: user ada@example.com']);
    expect(review.plan.changes.map(({ kind }) => kind)).toEqual(['TenantCluster', 'ManagementCluster', 'Team']);
  });

  it('says what a disabled user loses, and restarts nothing', async () => {
    const fleet = (disabled) =>
      twoTeams({ platform: [identityProvider(), user('ada', { isPlatformAdmin: true, disabled })] });
    const review = await judge(fleet(false), fleet(true));
    expect(linesOf(review, '2 clusters')).toEqual([
      'data/lake, web/shop',
      'loses admin access to the cluster: user ada@example.com',
    ]);
    expect(linesOf(review, 'management')).toEqual([
      'loses admin access to the management cluster: user ada@example.com',
      'every API server refuses the tokens of ada@example.com, who is disabled',
    ]);
  });

  const standalone = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };
  const talos = {
    controlPlane: { ...standalone, image: 'default/talos' },
    bootstrap: 'talos',
    talos: { version: 'v1.12.0' },
    machinePools: [{ name: 'default', image: 'default/talos' }],
  };

  it.each([
    ['kubeadm', {}],
    ['Talos', talos],
  ])('replaces and restarts nothing for the first issuer, under %s or hosted', async (_, spec) => {
    const own = cluster('shop', { controlPlane: standalone, ...spec });
    const review = await judge(twoTeams({ shop: own, platform: [] }), twoTeams({ shop: own }));
    expect(changeOf(review).pools).toEqual([]);
    expect(linesOf(review, 'data/lake')).toEqual(['gains admin access to the cluster: user neighbour@example.com']);
    expect(review.refusals).toEqual([]);
  });

  it.each([
    [SOON, '2029-01-01T00:00:00Z', 'disruptive'],
    [undefined, SOON, 'disruptive'],
    [SOON, '2031-01-01T00:00:00Z', 'safe'],
  ])("rates a grant's end that moves from %s to %s as %s", async (before, after, rating) => {
    const until = (expiresAt) => twoTeams({ inWeb: [grant('a', { user: email('ada'), expiresAt })] });
    const review = await judge(until(before), until(after));
    expect(changeOf(review)).toMatchObject({ rating, notes: expect.arrayContaining([expect.stringContaining(after)]) });
  });

  it('finds no change of access in moving from the bindings of release 0.1.0 to a roster', () => {
    const { get, all } = synth(twoTeams());
    const principals = [{ kind: 'user', name: email('neighbour') }] as const;
    const binding = (to) =>
      bindingOf({ metadata: { name: 'old' }, role: { kind: 'Role', name: 'old' }, principals, to, level: 'admin' });
    const values = all('ConfigMap').find(({ metadata }) => metadata.name.startsWith('lake-access-values'));
    const data = { 'values.yaml': JSON.stringify({ objects: { admin: binding('the cluster') } }) };
    const before = [{ ...values, data }, binding('the admin kubeconfig')];
    expect(accessChanges(new ObjectDiff(before, [values, get('ConfigMap', 'lake-roster')]))).toEqual([]);
    expect(accessChanges(new ObjectDiff(before, [values]))).toHaveLength(2);
  });

  it('does not let a grant that expires hide what someone loses beneath it', async () => {
    const inWeb = [grant('a', { user: email('ada'), role: 'admin', expiresAt: SOON })];
    const review = await judge(
      twoTeams({ web: team('web', { ada: 'viewer' }), inWeb }),
      twoTeams({ web: team('web'), inWeb }),
    );
    expect(linesOf(review, 'web/shop')).toContain('loses viewer access to the cluster: user ada@example.com');
  });

  it('warns of a first hostedDomain, which may refuse everyone', async () => {
    const review = await judge(
      twoTeams(),
      twoTeams({ platform: [identityProvider({ hostedDomain: 'typo.example' })] }),
    );
    expect(changeOf(review, 'butler-system')).toMatchObject({
      rating: 'disruptive',
      notes: [expect.stringContaining('refuses the tokens')],
    });
  });

  it('says what the removal of the provider does', async () => {
    const shop = cluster('shop', { controlPlane: standalone });
    const after = twoTeams({ shop, platform: [] });
    const review = await judge(twoTeams({ shop }), after);
    expect(changeOf(review, 'butler-system').notes).toEqual([expect.stringMatching(/^nobody can sign in/)]);
    expect(changeOf(review)).toMatchObject({ pools: [], rating: 'disruptive' });
  });

  it('names a new client, which replaces and restarts nothing, and is silent on what only the console reads', async () => {
    const shop = cluster('shop', { controlPlane: standalone });
    const withOidc = (oidc) => judge(twoTeams({ shop }), twoTeams({ shop, platform: [identityProvider(oidc)] }));
    const review = await withOidc({ clientID: 'new' });
    expect(changeOf(review, 'butler-system')).toMatchObject({
      rating: 'disruptive',
      fields: [{ field: 'IdentityProvider: spec.oidc.clientID', before: 'butler', after: 'new' }],
    });
    expect(changeOf(review)).toBeUndefined();
    expect(changeOf(review, 'lake')).toBeUndefined();
    expect(
      changeOf(await withOidc({ scopes: ['openid'], redirectURL: 'https://example.com' }), 'butler-system'),
    ).toBeUndefined();
  });
});
