import { expect, it } from 'vitest';
import { approversOf } from '../../gitops/gate/approvers.js';
import { judge } from '../support/change.js';
import { cluster, openHarvesterProvider, resource } from '../support/fleet.js';
import { twoTeams } from '../support/forges/people.js';

const ON = { forgeLogin: 'approver' };
const inA = { namespace: 'a' };
const pools = (...more: object[]) => ({ machinePools: [{ name: 'default', replicas: 3 }, ...more] });
const GROWN = { machinePools: [{ name: 'default', replicas: 5 }] };
const part = (kind: string, spec: object) =>
  resource(kind, 'shop-more', { clusterRef: { name: 'shop' }, ...spec }, inA);

const fleet = ({ autoApproval = ON as any, spec = {}, metadata = {}, more = [] as object[], files = {} } = {}) => ({
  ...twoTeams(),
  'fleet/platform/platform.yaml': [
    openHarvesterProvider({ images: [{ name: 'default/rocky-9' }] }),
    resource('ButlerConfig', 'butler', { autoApproval: autoApproval ?? undefined }),
  ],
  'fleet/teams/a/shop.yaml': [cluster('shop', { deletionProtection: true, ...spec }, { ...inA, ...metadata }), ...more],
  ...files,
});

async function whyNot(after: any, before: any = fleet(), login = 'ann') {
  const review = await judge(before, after, { login });
  expect(review.refusals).toEqual([]);
  return approversOf(review, login, 1).whyNot('approver');
}

it.each([
  ['more workers', { spec: GROWN }],
  ['a new pool', { spec: pools({ name: 'batch', replicas: 2, image: 'default/rocky-9' }) }],
  ['a pause', { spec: { paused: true } }],
  ['an addon of the catalog', { more: [part('TenantAddon', { addon: 'metrics-server' })] }],
])("lets the platform's account approve %s", async (_, edit) => {
  expect(await whyNot(fleet(edit))).toBeUndefined();
});

it.each([
  ['fewer workers', { spec: { machinePools: [{ name: 'default', replicas: 2 }] } }, 'is destructive'],
  ['a grant', { more: [part('ClusterAccess', { user: 'eve@example.com', role: 'viewer' })] }, /access|ClusterAccess/],
  [
    "an addon's values",
    { more: [part('TenantAddon', { addon: 'metrics-server', values: { rbac: { create: true } } })] },
    'spec.values',
  ],
  [
    "a team's own chart",
    { more: [part('TenantAddon', { helm: { repository: 'oci://ghcr.io/a', chart: 'b' }, version: '1.0.0' })] },
    'spec.helm',
  ],
  ['an image of its own', { spec: pools({ name: 'batch', replicas: 1, image: 'default/mine' }) }, 'names an image'],
  ['lifting protection', { spec: { deletionProtection: false } }, 'spec.deletionProtection'],
  ['a label', { metadata: { labels: { env: 'dev' } } }, 'metadata.labels'],
  [
    'a new cluster',
    { more: [cluster('cart', { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } }, inA)] },
    /access|cart/,
  ],
])('leaves %s to a person', async (_, edit, words) => {
  expect(await whyNot(fleet(edit))).toMatch(words);
});

it('is off by default, and the base decides, so that no change can switch it on for itself', async () => {
  const off = fleet({ autoApproval: null });
  expect(await whyNot(fleet({ autoApproval: null, spec: GROWN }), off)).toBeDefined();
  expect(await whyNot(fleet({ spec: GROWN }), off, 'alice')).toBeDefined();
});

it('is only for the teams that the platform names, and for nothing beyond their folder', async () => {
  const autoApproval = { ...ON, teams: ['ab'] };
  expect(await whyNot(fleet({ autoApproval, spec: GROWN }), fleet({ autoApproval }))).toMatch('not for');
  const files = { 'fleet/platform/notes.md': 'Along for the ride' };
  expect(await whyNot(fleet({ spec: GROWN, files }), fleet(), 'alice')).toMatch('fleet/platform/notes.md');
});
