import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { overlapFinder, overlappingPairs, subtract } from '../../apps/addresses/spans.js';
import { formatRange, parseRange } from '../../lib/units.js';
import { reallocate } from '../../gitops/proposals/reallocate.js';
import { loadFleet } from '../../gitops/intent/load.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { withChanges } from '../../gitops/layout.js';
import { apply } from '../../gitops/operations/apply.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { IntentDraft } from '../../gitops/operations/draft.js';
import { judge } from '../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, toText } from '../support/fleet.js';
import { fixtures } from '../support/providers/index.js';

const pool = (spec = {}, name = 'lab') => resource('NetworkPool', name, { cidr: '192.0.2.0/24', ...spec });
const holding = (name, range, spec = {}) =>
  cluster(name, { networking: { loadBalancerPool: parseRange(range) }, ...spec });
const lab = (clusters: object[] = [], poolSpec = {}) => fleetOf(clusters, [harvesterProvider(), pool(poolSpec)]);
const proxmox = (clusters: object[] = []) =>
  fleetOf(clusters, [fixtures.proxmox.provider, pool({ cidr: '203.0.113.0/24' })]);

const edited = (before, edits) => loadFleet({ ...before.source, files: withChanges(before.source.files, edits) });
const errorsIn = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error');
const specOf = ({ fleet }, name = 'shop') => fleet.resources.get('TenantCluster', name, 'web').spec;
const rangeOf = (loaded, name?) => formatRange(specOf(loaded, name).networking.loadBalancerPool);

async function run(files, operation, proposed: any[] = []) {
  const before = load(files);
  const draft = new IntentDraft(before);
  await operation({ ...before, draft, proposed: async () => proposed });
  const after = edited(before, draft.changes());
  expect(errorsIn(after)).toEqual([]);
  return { ...after, changes: draft.changes() };
}
const create = (files, spec = {}, proposed?) =>
  run(files, createCluster({ name: 'shop', namespace: 'web', spec }), proposed);
const applyTo = (files, documents) =>
  run(files, apply({ files: [new SourceFile('given.yaml', Buffer.from(toText(documents)))] }));

describe('address arithmetic', () => {
  const span = fc.tuple(fc.nat(40), fc.nat(8)).map(([first, more]) => ({ first, last: first + more }));
  const members = (spans) => [...Array(50).keys()].filter((n) => spans.some((s) => s.first <= n && n <= s.last));
  const meet = (a, b) => members([a]).some((n) => members([b]).includes(n));

  it('agrees with counting one address at a time', () => {
    fc.assert(
      fc.property(fc.array(span), fc.array(span), span, (some, others, one) => {
        expect(members(subtract(some, others))).toEqual(members(some).filter((n) => !members(others).includes(n)));
        expect(!!overlapFinder(some)(one)).toBe(some.some((each) => meet(each, one)));
        const paired = new Set([...overlappingPairs(some)].flat());
        expect(some.filter((a) => paired.has(a))).toEqual(some.filter((a) => some.some((b) => a !== b && meet(a, b))));
      }),
    );
  });
});

describe('cluster create', () => {
  it('skips reserved ranges, clusters, tombstones and open proposals', async () => {
    const files = lab(
      [holding('old', '192.0.2.16-192.0.2.23'), holding('gone', '192.0.2.24-192.0.2.31', { state: 'Deleted' })],
      {
        reserved: [{ cidr: '192.0.2.0/28' }],
      },
    );
    expect(rangeOf(await create(files, {}, [holding('next', '192.0.2.36-192.0.2.43')]))).toBe('192.0.2.44-192.0.2.51');
  });

  it('proposes the same addresses again, although lower ones are free', async () => {
    expect(rangeOf(await create(lab(), {}, [holding('shop', '192.0.2.40-192.0.2.47')]))).toBe('192.0.2.40-192.0.2.47');
  });

  it('gives up its earlier addresses once another cluster has them', async () => {
    const range = '192.0.2.40-192.0.2.47';
    expect(rangeOf(await create(lab([holding('old', range)]), {}, [holding('shop', range)]))).toBe(
      '192.0.2.1-192.0.2.8',
    );
  });

  it.each([
    [{ lbPoolSize: 2 }, { defaultPoolSize: 3 }, '192.0.2.1-192.0.2.2'],
    [{}, { defaultPoolSize: 3 }, '192.0.2.1-192.0.2.3'],
    [{}, {}, '192.0.2.1-192.0.2.4'],
  ])(
    "takes the cluster's size %j, then the provider's %j, then the pool's",
    async (networking, loadBalancer, range) => {
      const platform = [
        harvesterProvider({ network: { loadBalancer } }),
        pool({ tenantAllocation: { defaults: { lbPoolPerTenant: 4 } } }),
      ];
      expect(rangeOf(await create(fleetOf([], platform), { networking }))).toBe(range);
    },
  );

  it('tries pools by priority, and passes over one without room', async () => {
    const poolRefs = [3, 1, 2].map((priority) => ({ name: `p${priority}`, priority }));
    const pools = ['192.0.2.0/29', '192.0.2.128/25', '192.0.2.64/26'].map((cidr, n) => pool({ cidr }, `p${n + 1}`));
    const files = fleetOf([], [harvesterProvider({ network: { poolRefs } }), ...pools]);
    expect(rangeOf(await create(files))).toBe('192.0.2.129-192.0.2.136');
  });

  it('gives Proxmox a control-plane address and room for every machine during a rollout', async () => {
    const machinePools = [{ name: 'batch', autoscaling: { min: 0, max: 10 }, rollout: { maxSurge: '25%' } }];
    const spec = specOf(await create(proxmox(), { controlPlane: { type: 'standalone' }, machinePools }));
    // .1 is the gateway and .2 the name server.
    expect(formatRange(spec.networking.loadBalancerPool)).toBe('203.0.113.3-203.0.113.10');
    expect(spec.controlPlane.address).toBe('203.0.113.11');
    expect(formatRange(spec.networking.nodeAddresses)).toBe('203.0.113.12-203.0.113.28');
  });

  it('gives a cloud cluster no addresses', async () => {
    const { networking } = specOf(await create(fleetOf([], [fixtures.aws.provider, pool()])));
    expect(Object.keys(networking)).toEqual(['podCIDR', 'serviceCIDR']);
  });

  it('names the largest free range when the pool is exhausted', async () => {
    await expect(create(lab([holding('old', '192.0.2.3-192.0.2.250')]))).rejects.toThrow(
      'it needs 8 from NetworkPool lab, but its largest free range is 192.0.2.251-192.0.2.254 (4)',
    );
  });

  it('says so when addresses are asked for and there is no pool', async () => {
    await expect(create(fleetOf([]), { networking: { lbPoolSize: 4 } })).rejects.toThrow('has no NetworkPool');
  });

  it("pins addon versions that suit the cluster's Kubernetes", async () => {
    const team = resource('Team', 'web', { clusterDefaults: { defaultAddons: ['flux'] } });
    const files = { 'fleet/platform/platform.yaml': [team, harvesterProvider()] };
    const controlPlane = { version: 'v1.31.4' };
    const { fleet } = await create(files, { controlPlane });
    expect(fleet.resources.all('TenantAddon')[0].spec.version).toBe('2.16.4');
    const gitops = { repository: { url: 'https://git.example.com/apps' } };
    expect(specOf(await create(lab(), { controlPlane, addons: { gitops } })).addons.gitops.version).toBe('2.16.4');
  });

  it.each([
    [undefined, 'v1.12.6'],
    ['talos,v1.11.5', 'v1.11.5'],
  ])('pins the Talos version of image %s', async (image, version) => {
    const spec = { bootstrap: 'talos', controlPlane: { type: 'standalone' }, machinePools: [{ name: 'a', image }] };
    expect(specOf(await create(proxmox(), spec)).talos).toEqual({ version });
  });
});

describe('apply', () => {
  const asking = (lbPoolSize, name = 'shop') => cluster(name, { networking: { lbPoolSize } });

  it('gives each cluster its own range, from a pool in the same file', async () => {
    const after = await applyTo(fleetOf([]), [asking(4), asking(2, 'blog'), holding('own', '192.0.2.3'), pool()]);
    expect([rangeOf(after), rangeOf(after, 'blog')]).toEqual(['192.0.2.4-192.0.2.7', '192.0.2.1-192.0.2.2']);
  });

  it('changes nothing when the same file is applied again', async () => {
    const given = cluster('shop', { networking: undefined, controlPlane: { type: 'standalone' } });
    const { source } = await applyTo(proxmox(), given);
    expect((await applyTo(Object.fromEntries(source.files), given)).changes.size).toBe(0);
  });

  it('gives no range to a running cluster that has none and asks for none', async () => {
    const bare = cluster('shop', { networking: undefined });
    expect((await applyTo(lab([bare]), bare)).changes.size).toBe(0);
  });

  it('grows a range in place, and never moves or shrinks it', async () => {
    const files = lab([holding('shop', '192.0.2.4-192.0.2.7'), holding('next', '192.0.2.10-192.0.2.11')]);
    expect(rangeOf(await applyTo(files, asking(8)))).toBe('192.0.2.2-192.0.2.9');
    await expect(applyTo(files, asking(10))).rejects.toThrow('cannot grow to 10');
    const smaller = await applyTo(files, asking(2));
    expect(rangeOf(smaller)).toBe('192.0.2.4-192.0.2.7');
    expect(smaller.diagnostics.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('lbPoolSize is 2'),
    );
  });
});

describe("a Proxmox cluster's range for machines", () => {
  const nodesAt = (range, name = 'shop', replicas = 3) =>
    cluster(name, { networking: { nodeAddresses: parseRange(range) }, machinePools: [{ name: 'default', replicas }] });

  it('is followed by room to grow, for as long as the pool has other addresses', async () => {
    const old = nodesAt('203.0.113.3-203.0.113.7', 'old');
    expect(rangeOf(await create(proxmox([old])))).toBe('203.0.113.16-203.0.113.23');
    const full = proxmox([
      old,
      cluster('rest', {
        networking: {
          loadBalancerPool: parseRange('203.0.113.16-203.0.113.245'),
          nodeAddresses: parseRange('203.0.113.246-203.0.113.249'),
        },
      }),
    ]);
    expect(rangeOf(await create(full))).toBe('203.0.113.8-203.0.113.15');
  });

  it.each([
    ['203.0.113.3-203.0.113.9', 3, 'safe', []],
    ['203.0.113.4-203.0.113.9', 3, 'disruptive', []],
    ['203.0.113.6-203.0.113.29', 3, 'disruptive', [expect.stringContaining('cannot move')]],
    ['203.0.113.20-203.0.113.29', 3, 'disruptive', [expect.stringContaining('cannot move')]],
    ['203.0.113.20-203.0.113.29', 0, 'disruptive', []],
  ])('becomes %s with %i machines, which is %s', async (range, replicas, rating, refusals) => {
    const [before, after] = ['203.0.113.3-203.0.113.7', range].map((each) =>
      proxmox([nodesAt(each, 'shop', replicas)]),
    );
    expect(await judge(before, after)).toMatchObject({ plan: { rating, totals: { machinesReplaced: 0 } }, refusals });
  });
});

describe('validation', () => {
  const messages = (files) => errorsOf(files).map(({ message, help }) => `${message}: ${help}`);

  it('names both clusters of an overlap, and a free range', () => {
    expect(messages(lab([holding('a', '192.0.2.1-192.0.2.8'), holding('b', '192.0.2.8-192.0.2.9')]))).toContain(
      '192.0.2.8-192.0.2.9 of cluster web/b overlaps 192.0.2.1-192.0.2.8 of cluster web/a: use other addresses (192.0.2.10-192.0.2.11 is free)',
    );
  });

  it("keeps a tombstone's addresses", () => {
    expect(messages(lab([holding('a', '192.0.2.8', { state: 'Deleted' }), holding('b', '192.0.2.8')]))).toEqual([
      expect.stringMatching(/of deleted cluster web\/a.*butleradm sweep/),
    ]);
  });

  it('keeps clusters out of reserved ranges, except for hosted API servers', () => {
    const reserved = [{ cidr: '192.0.2.0/28', description: 'management' }];
    const hosted = holding('a', '192.0.2.16', { controlPlane: { address: '192.0.2.5' } });
    expect(messages(lab([hosted, holding('b', '192.0.2.15')], { reserved }))).toEqual([
      expect.stringContaining('web/b overlaps 192.0.2.0-192.0.2.15, which NetworkPool lab reserves (management)'),
    ]);
  });

  it('lets addresses repeat only on a network that is declared to be separate', () => {
    const twoSites = (network?) =>
      fleetOf(
        ['lab', 'edge'].map((name) => holding(name, '192.0.2.8', { providerConfigRef: { name } })),
        [
          harvesterProvider(),
          harvesterProvider({ network: { poolRefs: [{ name: 'edge' }] } }, 'edge'),
          pool(),
          pool({ network }, 'edge'),
        ],
      );
    expect(messages(twoSites())).toEqual([
      expect.stringContaining('NetworkPools lab (192.0.2.0/24) and edge (192.0.2.0/24) overlap'),
      expect.stringContaining('overlaps 192.0.2.8 of cluster web/edge'),
      expect.stringContaining('overlaps 192.0.2.8 of cluster web/lab'),
    ]);
    expect(messages(twoSites('edge'))).toEqual([]);
  });

  it.each([
    [{ cidr: '192.0.2.5/24' }, 'write 192.0.2.0/24'],
    [{ reserved: [{ cidr: '198.51.100.0/28' }] }, 'is not within 192.0.2.0/24'],
    [{ tenantAllocation: { start: '198.51.100.1' } }, 'is not within 192.0.2.0/24'],
    [{ tenantAllocation: { start: '192.0.2.9', end: '192.0.2.1' } }, 'ends before it starts'],
    [{ tenantAllocation: { start: '192.0.2.9', ranges: [] } }, 'have no effect beside ranges'],
  ])('refuses the pool %j', (spec, expected) => {
    expect(messages(lab([], spec))).toEqual([expect.stringContaining(expected)]);
  });

  it('refuses references to a missing pool, and to pools of two networks', () => {
    const provider = harvesterProvider({ network: { poolRefs: [{ name: 'lab' }, { name: 'lap' }, { name: 'edge' }] } });
    expect(messages(fleetOf([], [provider, pool(), pool({ network: 'edge' }, 'edge')]))).toEqual([
      expect.stringContaining('did you mean lab?'),
      expect.stringContaining('are on different networks'),
    ]);
  });
});

describe('refreshing a proposal', () => {
  const range = '192.0.2.1-192.0.2.4';
  async function refreshed(base, proposed: any[] = []) {
    const before = load(base);
    const edits = new Map([['fleet/teams/web/shop.yaml', toText(holding('shop', range))]]);
    const result = await reallocate(before, edits, async () => proposed);
    return { ...edited(before, result.edits), notes: result.notes };
  }

  it("moves a new cluster's range past the base and other proposals, and says so", async () => {
    const after = await refreshed(lab([holding('old', range)]), [holding('next', '192.0.2.5-192.0.2.8')]);
    expect([rangeOf(after), rangeOf(after, 'old')]).toEqual(['192.0.2.9-192.0.2.12', range]);
    expect(after.notes[0].message).toContain(`${range} was taken meanwhile`);
  });

  it('leaves a range that is still free', async () => {
    expect(rangeOf(await refreshed(lab([holding('old', '192.0.2.9')])))).toBe(range);
  });

  it('never moves the range of a cluster that exists', async () => {
    const base = { ...lab([holding('old', range)]), 'fleet/teams/web/shop.yaml': holding('shop', '192.0.2.99') };
    expect(errorsIn(await refreshed(base))).toHaveLength(2);
  });
});
