import { describe, expect, it } from 'vitest';
import { sweep, type SweepPurpose } from '../../gitops/operations/sweep.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, load, resource, type FleetFiles } from '../support/fleet.js';

const now = new Date('2027-01-31T12:00:00Z');
const PAST = { expiresAt: '2027-01-31T12:30:00+01:00' };
const FUTURE = { expiresAt: '2027-01-31T11:30:00-01:00' };
const DELETED = { state: 'Deleted' };

const small = (name, spec = {}) => cluster(name, { networking: {}, ...spec });
const grant = (name, cluster, spec = {}) =>
  resource(
    'ClusterAccess',
    name,
    { clusterRef: { name: cluster }, group: name, role: 'viewer', ...spec },
    { namespace: 'web' },
  );
const addon = (cluster) =>
  resource('TenantAddon', `${cluster}-metrics`, { clusterRef: { name: cluster }, addon: 'metrics-server' });
const platform = [
  resource('IdentityProvider', 'sso', {
    type: 'oidc',
    oidc: { issuer: 'https://sso.example.com', clientID: 'butler' },
  }),
];
const fleet = (...documents: object[]): FleetFiles => ({ ...fleetOf(documents), 'fleet/platform/sso.yaml': platform });

const live = (spec, status, observedGeneration = 2) => ({
  metadata: { name: 'old', generation: 2 },
  spec,
  status: { conditions: [{ type: 'Deleted', status, observedGeneration }] },
});

async function run(purpose: SweepPurpose, files: FleetFiles, clusters?: object) {
  const skipped: string[] = [];
  const result = await operate(
    files,
    sweep(purpose, {
      now,
      reach: async () => clusters && (async () => new Map(Object.entries(clusters))),
      skip: ({ metadata }, reason) => skipped.push(`${metadata.name}: ${reason}`),
    }),
  );
  expect(result.refusals).toEqual([]);
  const { resources } = load(result.intent).fleet;
  const names = (kind) => resources.all(kind).map(({ metadata }) => metadata.name);
  return { ...result, skipped, resources, names };
}

describe('expired clusters', () => {
  it('become tombstones, but for those that are protected or generated, which are named', async () => {
    const files = {
      ...fleet(
        small('due', PAST),
        small('later', FUTURE),
        small('lasting'),
        small('kept', { ...PAST, deletionProtection: true }),
      ),
      'fleet/generated/apps.yaml': small('made', PAST),
    };
    const { title, plan, skipped, intent: after } = await run('expired-clusters', files);
    expect(title).toBe('Delete expired cluster web/due');
    expect(plan.changes).toMatchObject([{ name: 'due', action: 'delete', rating: 'destructive' }]);
    expect(skipped.sort()).toEqual([
      expect.stringMatching(/^kept: .*protected/),
      expect.stringMatching(/^made: .*TypeScript/),
    ]);
    expect((await run('expired-clusters', after)).changed).toEqual([]);
  });

  it.each([FUTURE, {}])('are not deleted by a proposal from before their expiry became %j', async (expiry) => {
    const { resources } = await run('expired-clusters', fleet(small('due', PAST)));
    const [{ metadata }] = resources.all('TenantCluster');
    const mergeResult = fleet({ ...small('due', { ...expiry, ...DELETED }), metadata });
    expect((await judge(fleet(small('due', expiry)), mergeResult)).refusals).toEqual([
      expect.stringContaining('its expiry has changed since'),
    ]);
  });
});

describe('expired grants', () => {
  it("are removed, but for a tombstone's, which go with it", async () => {
    const files = fleet(
      ...[small('shop'), grant('due', 'shop', PAST), grant('later', 'shop', FUTURE), grant('lasting', 'shop')],
      ...[small('old', DELETED), grant('buried', 'old', PAST)],
    );
    const { title, names } = await run('expired-grants', files);
    expect(title).toBe('Remove expired grant web/due');
    expect(names('ClusterAccess')).toEqual(['later', 'lasting', 'buried']);
  });
});

describe('tombstones', () => {
  const files = fleet(
    small('old', DELETED),
    addon('old'),
    grant('buried', 'old'),
    small('shop'),
    addon('shop'),
    grant('lasting', 'shop'),
  );

  it('are removed with their addons and grants once the live TenantCluster confirms', async () => {
    const { names, plan, skipped } = await run('tombstones', files, { 'web/old': live(DELETED, 'True') });
    expect(['TenantCluster', 'TenantAddon', 'ClusterAccess'].map(names)).toEqual([
      ['shop'],
      ['shop-metrics'],
      ['lasting'],
    ]);
    expect(plan.totals.machinesRemoved).toBe(0);
    expect(skipped).toEqual([]);
  });

  it.each([
    ['only the management cluster can confirm', undefined],
    ['no such TenantCluster', { 'other/old': live(DELETED, 'True') }],
    ['has not applied its tombstone', { 'web/old': live({}, 'True') }],
    ['still being deleted', { 'web/old': live(DELETED, 'False') }],
    ['still being deleted', { 'web/old': live(DELETED, 'True', 1) }],
  ])('stay otherwise: %s (%#)', async (reason, clusters) => {
    expect(await run('tombstones', files, clusters)).toMatchObject({
      changed: [],
      skipped: [expect.stringContaining(reason)],
    });
  });
});
