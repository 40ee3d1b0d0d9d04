import { expect, it } from 'vitest';
import { fieldChanges } from '../../gitops/plan/fields.js';
import { judge } from '../support/change.js';
import { cluster, fleetOf, resource } from '../support/fleet.js';

const teamWith = (...users: object[]) =>
  resource('Team', 'web', { displayName: 'Web', ...(users.length > 0 && { access: { users } }) });

const ada = { name: 'ada@example.com' };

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
