import { describe, expect, it } from 'vitest';
import { listUsers } from '../../../gitops/listings.js';
import { createUser, deleteUser, setUserDisabled } from '../../../gitops/operations/users.js';
import { Viewer } from '../../../console/server/viewer.js';
import { judge, operate, snapshotOf, withBase } from '../../support/change.js';
import { load, synth } from '../../support/fleet.js';
import { identityProvider } from '../../support/rights.js';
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
