import { describe, expect, it } from 'vitest';
import { listUsers } from '../../../gitops/listings.js';
import { createUser, deleteUser, setUserDisabled } from '../../../gitops/operations/users.js';
import { Viewer } from '../../../console/server/viewer.js';
import { judge, operate, snapshotOf, withBase } from '../../support/change.js';
import { cluster, load, resource, synth } from '../../support/fleet.js';
import { fixtures } from '../../support/providers/index.js';
import { grant, identityProvider } from '../../support/rights.js';
import { clusterOf, data, edited, FLEET, MEMBERS, messagesOf, SHOP, TEAMS, user, web } from './support.js';

const ADA = 'fleet/platform/ada.yaml';
const WITH_ADA = edited(FLEET, {
  'fleet/platform/idp.yaml': identityProvider(),
  [TEAMS]: [web({ access: { users: MEMBERS, groups: [{ name: 'sre', role: 'operator' }] } }), data()],
  [ADA]: user('ada', { groups: ['sre'], isPlatformAdmin: true, displayName: 'Ada' }),
});
const asAdmin = { author: { login: 'platform' } };
const reasonsOf = ({ plan }) => plan.changes.flatMap(({ reasons }) => reasons.map(({ reason }) => reason));
const deleted = async () => (await operate(WITH_ADA, deleteUser('ada'), asAdmin)).intent;

describe('a deleted user', () => {
  it('is remembered by address and login alone, also in the management cluster', async () => {
    const change = await operate(WITH_ADA, deleteUser('ada'), asAdmin);
    expect(change.diagnostics).toEqual([]);
    expect(reasonsOf(change)).toContainEqual(expect.stringContaining('refuses the tokens of ada@example.com'));
    expect(synth(change.intent).get('User', 'ada').spec).toEqual({
      email: 'ada@example.com',
      forgeLogin: 'ada',
      disabled: true,
      state: 'Deleted',
    });
    const listed = (all) => listUsers(change.after.fleet, all).some(({ name }) => name === 'ada');
    expect([listed(false), listed(true)]).toEqual([false, true]);
    for (const again of [deleteUser('ada'), setUserDisabled('ada', true)])
      expect((await operate(change.intent, again, asAdmin)).changed).toEqual([]);
  });

  it('is refused by the gate and the console, whatever groups they carry', async () => {
    const files = await deleted();
    const signedIn = { verifiedEmail: 'Ada@example.com', groups: ['sre'], identityProvider: 'company' };
    const scaled = edited(files, { [SHOP]: clusterOf('shop', { machinePools: [{ name: 'default', replicas: 9 }] }) });
    for (const author of [{ login: 'ada' }, signedIn])
      expect((await judge(files, scaled, author)).refusals).toEqual([expect.stringContaining('is disabled')]);
    expect([WITH_ADA, files].map((each) => new Viewer(signedIn, load(each).fleet).isWelcome)).toEqual([true, false]);
  });

  it.each([deleteUser, (who) => setUserDisabled(who, true)])('needs no User to begin with', async (operation) => {
    const { after, notes } = await operate(WITH_ADA, operation('Grouped@example.com'), asAdmin);
    expect(after.fleet.people.disabled).toContain('grouped@example.com');
    expect(notes).toEqual([expect.stringContaining('No User has the address')]);
    await expect(operate(WITH_ADA, operation('adda'), asAdmin)).rejects.toThrow('no User named adda');
  });

  it.each([
    ['its removal', null],
    ['another address', user('ada', { email: 'other@example.com', disabled: true, state: 'Deleted' })],
    ['a User of another name', user('returner', { email: 'ada@example.com' })],
  ])('does not get back in by %s', async (_, replacement) => {
    const files = await deleted();
    const { refusals } = await judge(files, edited(files, { [ADA]: replacement }), asAdmin.author);
    expect(refusals).toEqual([expect.stringContaining('only User ada keeps ada@example.com out')]);
  });

  it('does not get back in with the next synthesis, if their User left the base without the gate', async () => {
    const files = await deleted();
    const without = edited(files, { [ADA]: null });
    const base = withBase({ ...without }, snapshotOf({ ...synth(files).files, ...without }));
    expect((await judge(base, without, asAdmin.author)).refusals).toEqual([expect.stringContaining('only User ada')]);
  });

  it('comes back only by being enabled, which is rated, and without the roles that they had', async () => {
    const files = await deleted();
    await expect(operate(files, createUser('ada@example.com', []), asAdmin)).rejects.toThrow('the deleted User ada');
    const halfway = load(edited(files, { [ADA]: user('ada', { state: 'Deleted' }) }));
    expect(messagesOf(halfway)).toEqual(['a deleted User must be disabled too']);

    const change = await operate(files, setUserDisabled('ada', false), asAdmin);
    expect(change.refusals).toEqual([]);
    expect(reasonsOf(change)).toContainEqual(expect.stringContaining('accept the tokens of ada@example.com again'));
    expect(synth(change.intent).get('User', 'ada').spec).toEqual({ email: 'ada@example.com', forgeLogin: 'ada' });
  });
});

it('says that removing a User by hand shuts nobody out', async () => {
  const change = await judge(WITH_ADA, edited(WITH_ADA, { [ADA]: null }), asAdmin.author);
  expect(messagesOf(change, 'warning')).toEqual([expect.stringContaining('ada@example.com are still accepted')]);
});

describe('what a leaver may still know', () => {
  const key = (letter: string) => ({ ageRecipients: [`age1${letter.repeat(58)}`] });
  const addon = (name: string, cluster: string) =>
    resource('TenantAddon', name, {
      clusterRef: { name: cluster },
      addon: 'cnpg',
      valuesFrom: [{ kind: 'Secret', name: `${name}-values` }],
    });
  const files = edited(FLEET, {
    'fleet/platform/config.yaml': resource('ButlerConfig', 'butler', { secrets: key('p') }),
    [TEAMS]: [web({ secrets: key('w') }), data()],
    [SHOP]: [clusterOf('shop'), addon('db', 'shop'), grant('guest', { user: 'guest@example.com', role: 'admin' })],
    'fleet/teams/web/cart.yaml': [clusterOf('cart'), addon('basket', 'cart')],
    'fleet/teams/data/lake.yaml': clusterOf('lake', {}, { namespace: 'data' }),
    [ADA]: user('ada', { isPlatformAdmin: true }),
  });
  const commandsFor = async (operation, fleet = files) =>
    (await operate(fleet, operation, asAdmin)).nextSteps?.map(({ command }) => command);
  const OF_WEB = [
    'butlerctl secret rotate-key --team web --age NEW_PUBLIC_KEY',
    'kubectl edit secret basket-values -n web',
    'kubectl edit secret db-values -n web',
    'butlerctl cluster certs rotate cart -n web',
    'butlerctl cluster certs rotate shop -n web',
  ];

  it("is their team's key, Secrets and clusters for an operator, from both commands", async () => {
    expect(await commandsFor(deleteUser('operator'))).toEqual(OF_WEB);
    expect(await commandsFor(setUserDisabled('operator', true))).toEqual(OF_WEB);
  });

  it('is one cluster and what its addons read for the holder of a grant, and nothing for a viewer', async () => {
    expect(await commandsFor(deleteUser('guest@example.com'))).toEqual([OF_WEB[2], OF_WEB[4]]);
    const { nextSteps, notes } = await operate(files, deleteUser('viewer'), asAdmin);
    expect([nextSteps, notes]).toEqual([[], [expect.stringContaining('nothing to rotate')]]);
  });

  it("is everything for a platform admin, with the platform's key first", async () => {
    const commands = await commandsFor(deleteUser('ada'));
    expect(commands?.[0]).toBe('butleradm secret rotate-key --age NEW_PUBLIC_KEY');
    expect(commands).toEqual(
      expect.arrayContaining([
        ...OF_WEB,
        'kubectl edit secret harvester -n butler-system',
        'butleradm install --git-token-file FILE',
        'butlerctl cluster certs rotate lake -n data',
      ]),
    );
  });

  it("includes the key of each cluster's CA for a platform admin alone", async () => {
    const reasonFor = async (who: string) =>
      (await operate(files, deleteUser(who), asAdmin)).nextSteps?.find(({ command }) => command === OF_WEB[4])?.reason;
    expect(await reasonFor('ada')).toContain('the key of its CA');
    expect(await reasonFor('operator')).not.toContain('key');
  });

  it('is not called nothing, once their deletion has taken their roles away', async () => {
    const { intent } = await operate(files, deleteUser('operator'), asAdmin);
    expect((await operate(intent, deleteUser('operator'), asAdmin)).notes).toEqual([
      expect.stringContaining("only Git's history tells"),
    ]);
  });

  it('may be more by a group that the fleet does not know them to be in', async () => {
    expect(await commandsFor(deleteUser('viewer'), WITH_ADA)).toEqual(['butlerctl secret list --team web']);
  });

  it("includes a provider's credentials where those are inside the cluster", async () => {
    const onNutanix = edited(FLEET, {
      'fleet/platform/lab.yaml': fixtures.nutanix.provider,
      [SHOP]: cluster('shop', fixtures.nutanix.clusterSpec(false, 0)),
    });
    expect(await commandsFor(deleteUser('operator'), onNutanix)).toContain(
      'kubectl edit secret shop-nutanix-credentials -n web',
    );
  });
});
