// A base can come to have faults, through two green branches or a direct push. Its rendered/ then says what runs.
import { describe, expect, it } from 'vitest';
import { reviewIntent } from '../../gitops/gate/check.js';
import { snapshotOf } from '../support/change.js';
import {
  cluster,
  errorsOf,
  type FleetFiles,
  fleetOf,
  harvesterProvider,
  resource,
  smallFleet,
  synth,
} from '../support/fleet.js';
import { edited, messagesOf } from './teams/support.js';

const SHOP = 'fleet/teams/payments/shop.yaml';
const TEAMS = 'fleet/platform/teams.yaml';
const PROVIDERS = 'fleet/platform/providers.yaml';
const CONFIG = 'fleet/platform/config.yaml';
const GOOD = smallFleet();
const RENDERED = synth(GOOD).files;

function replacing(path: string, ...pairs: [from: string, to: string][]) {
  for (const [from] of pairs) expect(GOOD[path]).toContain(from);
  return { [path]: pairs.reduce((text, [from, to]) => text.replace(from, to), GOOD[path]) };
}

/** What the gate says to a change from GOOD with these faults to GOOD with these edits. */
async function refusals(faults, edits, login: string, good: FleetFiles = GOOD, rendered = RENDERED) {
  const base = edited(good, faults);
  expect(errorsOf(base)).not.toEqual([]);
  return messagesOf(
    await reviewIntent(snapshotOf(edited(good, edits)), snapshotOf({ ...rendered, ...base }), { login }),
  );
}

const PROTECTED = '  deletionProtection: true\n';
const TWICE = replacing(SHOP, [PROTECTED, PROTECTED + PROTECTED]);
const STANDALONE: [string, string] = ['type: hosted', 'type: standalone\n    address: 192.0.2.9'];
const HARM = replacing(SHOP, [PROTECTED, '  state: Deleted\n'], ['v1.33.5', 'v1.33.4'], STANDALONE);
const GUARDS = ['protected from deletion', 'type of cluster payments/shop is immutable', 'cannot be downgraded'];

describe('a faulty base', () => {
  it.each([
    ['a duplicate key', TWICE, 'pay-operator'],
    ['values of the wrong type', replacing(SHOP, ['true', '"yes"'], ['"v1.33.5"', '1.33']), 'pay-operator'],
    [
      'values that make no sense',
      replacing(SHOP, ['replicas: 5', 'replicas: 5\n      instanceType: big'], [PROTECTED, '']),
      'pay-operator',
    ],
    ['a cluster declared twice', { 'fleet/teams/payments/a.yaml': HARM[SHOP] }, 'pay-operator'],
    ['a binary file', { [SHOP]: Buffer.from([0xff, 0, 0xfe]) }, 'pay-operator'],
    ['a lost provider', { [PROVIDERS]: null }, 'platform-admin'],
    ['unreadable teams and users', { [TEAMS]: '<<<<<<< ours\n: {' }, 'platform-admin'],
    ['a faulty butler.yaml', { 'butler.yaml': 'name: a\nname: b\n' }, 'platform-admin'],
  ])('with %s lifts no guard, and can be repaired', async (_, faults, login) => {
    expect(await refusals(faults, HARM, login)).toEqual(
      expect.arrayContaining(GUARDS.map((each) => expect.stringContaining(each))),
    );
    expect(await refusals(faults, {}, login)).toEqual([]);
  });

  it('is not repaired by removing the cluster', async () => {
    expect(await refusals(TWICE, { [SHOP]: null }, 'pay-operator')).toEqual([
      'cluster payments/shop, which is protected, is removed without a tombstone',
    ]);
  });

  it('keeps quotas, and what takes more than an operator', async () => {
    const edits = replacing(SHOP, ['replicas: 5', 'replicas: 21'], [PROTECTED, '']);
    expect(await refusals(TWICE, edits, 'pay-operator')).toEqual([
      expect.stringContaining('may not lift the deletion protection'),
      expect.stringContaining('over its quota of nodes: 21'),
    ]);
  });

  it('gives nobody a role that was never applied', async () => {
    const user = 'apiVersion: butler.butlerlabs.dev/v1alpha1\nkind: User\nmetadata: { name: operator }\n';
    const planted = {
      'fleet/platform/a.yaml': `${user}spec: { email: operator@example.com, forgeLogin: pay-operator, isPlatformAdmin: true }\n`,
    };
    const raised = replacing(TEAMS, ['maxTotalNodes: 20', 'maxTotalNodes: 99']);
    expect(await refusals(planted, raised, 'pay-operator')).toContainEqual(
      expect.stringContaining('an operator of team payments, may not change spec.resourceLimits'),
    );
    expect(await refusals(TWICE, {}, 'pay-viewer')).toEqual([expect.stringContaining('a viewer of team payments')]);
  });

  it('that hides the default namespace has no cluster in the wrong one', async () => {
    const good = {
      ...replacing(CONFIG, ['spec:\n', 'spec:\n  defaultNamespace: tenants\n']),
      [PROVIDERS]: GOOD[PROVIDERS],
      [TEAMS]: GOOD[TEAMS],
      'fleet/clusters/lab.yaml': cluster('lab', {}, { namespace: undefined }),
    };
    const faults = { [CONFIG]: `${good[CONFIG]}spec: {}\n` };
    const repair = (edits) => refusals(faults, edits, 'platform-admin', good, synth(good).files);
    expect(await repair({})).toEqual([]);
    expect(await repair({ 'fleet/clusters/lab.yaml': null })).toEqual([
      'cluster tenants/lab is removed without a tombstone',
    ]);
  });

  it('brings back no User whom a direct push has removed, whatever else is faulty', async () => {
    const others = GOOD[TEAMS].split('---\n').filter((each) => !each.includes('pay-operator'));
    const good = edited(GOOD, { [TEAMS]: others.join('---\n') });
    const faults = { [CONFIG]: `${GOOD[CONFIG]}spec: {}\n` };
    expect(await refusals(faults, {}, 'pay-operator', good)).toContainEqual(expect.stringContaining('who is no User'));
  });

  it('keeps the last platform admin', async () => {
    const demoted = replacing(TEAMS, ['isPlatformAdmin: true', 'isPlatformAdmin: false']);
    expect(await refusals({ [TEAMS]: ': {' }, demoted, 'platform-admin')).toEqual([
      expect.stringContaining('would have no platform admin'),
    ]);
  });

  it('does not let a provider replace machines unasked while a cluster is repaired', async () => {
    expect(await refusals(TWICE, replacing(PROVIDERS, ['default/workloads', 'default/new']), 'platform-admin')).toEqual(
      [expect.stringContaining('own intent does not change')],
    );
  });

  it('keeps a tombstone final, and lets its file be repaired', async () => {
    const good = edited(GOOD, replacing(SHOP, [PROTECTED, '  state: Deleted\n']));
    const repair = (edits) =>
      refusals({ [SHOP]: `${String(good[SHOP])}: {` }, edits, 'pay-operator', good, synth(good).files);
    expect(await repair({})).toEqual([]);
    expect(await repair({ [SHOP]: GOOD[SHOP] })).toEqual([expect.stringContaining('has been deleted, which is final')]);
  });

  it('refuses to change a cluster whose provider is in neither intent nor rendered/, until that is back', async () => {
    const rendered = Object.fromEntries(
      Object.entries(RENDERED).filter(([path]) => !path.includes('/providerconfig_')),
    );
    const moved = {
      ...replacing(PROVIDERS, ['harvester-prod', 'other']),
      ...replacing(SHOP, ['harvester-prod', 'other']),
    };
    const repair = (edits) => refusals({ [PROVIDERS]: null }, edits, 'platform-admin', GOOD, rendered);
    expect(await repair(moved)).toContainEqual(expect.stringContaining('hide what cluster payments/shop is'));
    expect(await repair({})).toEqual([]);
  });

  it('in which two protected clusters share such an address is repaired in two steps', async () => {
    const at = (name: string, spec = {}, annotations?: object) =>
      cluster(name, { controlPlane: { address: '192.0.2.9' }, networking: {}, ...spec }, { annotations });
    const [a, b] = ['a', 'b'].map((name) => at(name, { deletionProtection: true }));
    const leaving = (spec = {}) => at('b', spec, { 'butler.butlerlabs.dev/awaits-deletion': 'true' });
    const applied = (...clusters: object[]) => ({ ...synth(fleetOf(clusters)).files, ...fleetOf(clusters) });
    const step = async (base: FleetFiles, ...clusters: object[]) =>
      messagesOf(await reviewIntent(snapshotOf(fleetOf(clusters)), snapshotOf(base)));
    const faulty = { ...applied(a), ...applied(b), ...fleetOf([a, b]) };

    expect(await step(faulty, a, leaving({ state: 'Deleted' }))).toEqual(['cluster web/b is protected from deletion']);
    await expect(step(faulty, a, leaving({ deletionProtection: true }))).rejects.toThrow('errors');
    expect(await step(faulty, a, leaving())).toEqual([]);
    expect(await step(applied(a, leaving()), a, leaving({ state: 'Deleted' }))).toEqual([]);

    for (const first of [a, leaving()])
      expect(await step(applied(first), a, leaving())).toEqual([expect.stringContaining('overlaps 192.0.2.9')]);
  });

  it('gets no overlap from a cluster that awaits deletion and held the address on another network', async () => {
    const annotations = { 'butler.butlerlabs.dev/awaits-deletion': 'true' };
    const at = (name: string, provider: string) =>
      cluster(
        name,
        {
          providerConfigRef: { name: provider },
          controlPlane: { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' },
          networking: {},
        },
        { annotations },
      );
    const on = (network: string) => {
      const near = harvesterProvider();
      const far = harvesterProvider({ network: { poolRefs: [{ name: 'far' }] } });
      const pool = resource('NetworkPool', 'far', { cidr: '192.0.2.0/24', network: network || undefined });
      return fleetOf(
        [at('a', near.metadata.name), at('b', 'far')],
        [near, { ...far, metadata: { name: 'far' } }, pool],
      );
    };
    const base = snapshotOf({ ...synth(on('lab')).files, ...on('lab') });
    const refusals = messagesOf(await reviewIntent(snapshotOf(on('')), base));
    expect(refusals).toContainEqual(expect.stringContaining('overlaps 192.0.2.9 of cluster web/a'));
  });

  it('in which two running clusters share an address that cannot move is repaired by deleting one', async () => {
    const at = (name: string, more = {}) =>
      cluster(name, { controlPlane: { address: '192.0.2.9' }, networking: {}, ...more });
    const rendered = { ...synth(fleetOf([at('a')])).files, ...synth(fleetOf([at('b')])).files };
    const repaired = fleetOf([at('a'), at('b', { state: 'Deleted' })]);
    const base = snapshotOf({ ...rendered, ...fleetOf([at('a'), at('b')]) });
    expect(messagesOf(await reviewIntent(snapshotOf(repaired), base))).toEqual([]);

    const dead = fleetOf([at('b', { state: 'Deleted' })]);
    expect(messagesOf(await reviewIntent(snapshotOf(repaired), snapshotOf({ ...synth(dead).files, ...dead })))).toEqual(
      [expect.stringContaining('overlaps 192.0.2.9 of deleted cluster web/b')],
    );
  });
});
