import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { fieldChanges } from '../../gitops/plan/fields.js';
import { mergeFields } from '../../gitops/proposals/merge-fields.js';
import { judge } from '../support/change.js';
import { cluster, fleetOf, resource, toText } from '../support/fleet.js';

const teamWith = (...users: object[]) =>
  resource('Team', 'web', { displayName: 'Web', ...(users.length > 0 && { access: { users } }) });

function merged(...teams: object[]) {
  const [ancestor, ours, theirs] = teams.map((team) => Buffer.from(toText(team)));
  const result = mergeFields('fleet/platform/web.yaml', { ancestor, ours, theirs });
  return result && parse(result.toString());
}

const [ada, bob] = [{ name: 'ada@example.com' }, { name: 'bob@example.com' }];

it("merges two proposals that each add a team's first member", () => {
  expect(merged(teamWith(), teamWith(ada), teamWith(bob))).toEqual(teamWith(ada, bob));
});

it('does not blend two that add the same member differently', () => {
  expect(merged(teamWith(), teamWith(ada), teamWith({ ...ada, role: 'admin' }))).toBeUndefined();
});

it('shows a new list in a plan as it is written', () => {
  expect(fieldChanges({ before: teamWith(), after: teamWith(ada) }, ['spec'])).toEqual([
    { field: 'spec.access', after: { users: [ada] } },
  ]);
});

it('tells of Helm values whose named items only change places', async () => {
  const withEnv = (...names: string[]) =>
    fleetOf([
      cluster('shop'),
      resource('TenantAddon', 'a', {
        clusterRef: { name: 'shop' },
        addon: 'grafana',
        values: { env: names.map((name) => ({ name })) },
      }),
    ]);
  const { plan } = await judge(withEnv('A', 'B'), withEnv('B', 'A'));
  expect(plan.changes).toMatchObject([
    { rating: 'disruptive', addons: [{ name: 'grafana', fields: [{ field: 'values' }] }] },
  ]);
});
