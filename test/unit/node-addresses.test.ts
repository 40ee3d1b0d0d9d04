import { describe, expect, it } from 'vitest';
import { usageOf } from '../../crds/usage.js';
import { exportCluster } from '../../gitops/export.js';
import { loadEdited } from '../../gitops/intent/load.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { apply } from '../../gitops/operations/apply.js';
import { editClusterFile } from '../../gitops/operations/edit-cluster.js';
import { addPool, scaleCluster } from '../../gitops/operations/pools.js';
import { reallocate } from '../../gitops/proposals/reallocate.js';
import { parseRange } from '../../lib/units.js';
import { judge, operate } from '../support/change.js';
import { cluster, errorsOf, fleetOf, load, resource, synth, toText } from '../support/fleet.js';
import { fixtures } from '../support/providers/index.js';

const SHOP = { name: 'shop' };
const FILE = 'fleet/teams/web/shop.yaml';

/** `3-7` is 203.0.113.3 to 203.0.113.7. */
const range = (short: string) => parseRange(short.replace(/\d+/g, '203.0.113.$&'));

const holding = (name: string, [first, ...extra]: string[], replicas = 3) =>
  cluster(name, {
    networking: {
      nodeAddresses: first && range(first),
      ...(extra.length > 0 && { extraNodeAddresses: extra.map(range) }),
    },
    machinePools: [{ name: 'default', replicas }],
  });

const fleet = (shop: object, others: object[] = [], tenantAllocation = {}) => ({
  ...fleetOf(others, [
    fixtures.proxmox.provider,
    resource('NetworkPool', 'lab', { cidr: '203.0.113.0/24', tenantAllocation }),
  ]),
  [FILE]: shop,
});

/** Room for 12 workers, and then a neighbour. */
const hemmedIn = (shop = holding('shop', ['3-7']), allocation?) =>
  fleet(shop, [holding('next', ['16-20'])], allocation);

/** What the provider is given. */
const rangesIn = (files): string[] =>
  synth(files)
    .get('ProxmoxCluster', 'shop')
    .spec.ipv4Config.addresses.map((each) => each.replaceAll('203.0.113.', ''));

const applying = (document: object) => apply({ files: [new SourceFile('given.yaml', Buffer.from(toText(document)))] });
const editing = (from: string | RegExp, to: string) => editClusterFile(SHOP, async (text) => text.replace(from, to));

describe('a Proxmox cluster that grows', () => {
  it('widens its range while the neighbouring addresses are free, and only when it must', async () => {
    const scaled = async (replicas) =>
      rangesIn((await operate(hemmedIn(), scaleCluster({ ...SHOP, replicas }))).intent);
    expect([await scaled(4), await scaled(12)]).toEqual([['3-7'], ['3-15']]);
  });

  it.each([
    ['scale', scaleCluster({ ...SHOP, replicas: 13 })],
    ['autoscaling', scaleCluster({ ...SHOP, min: 3, max: 13 })],
    ['pool add', addPool(SHOP, { name: 'batch', replicas: 9 })],
    ['edit', editing('replicas: 3', 'replicas: 13')],
    ['a larger surge', editing('replicas: 3', 'replicas: 3\n      rollout: { maxSurge: 11 }')],
    ['apply', applying(holding('shop', ['3-7'], 13))],
    ['apply without addresses', applying(holding('shop', [], 13))],
  ])('gets another range by %s, and keeps its machines', async (how, operation) => {
    const { intent, refusals, plan } = await operate(hemmedIn(), operation);
    expect(refusals).toEqual([]);
    // The eight after the neighbour's range are left for the neighbour.
    expect(rangesIn(intent)).toEqual(['3-7', '29-37']);
    expect(plan).toMatchObject({
      rating: how === 'autoscaling' ? 'disruptive' : 'safe',
      totals: { machinesReplaced: 0, machinesRemoved: 0 },
    });
  });

  it('widens that range the next time, even from a single address', async () => {
    const once = await operate(hemmedIn(holding('shop', ['3-15'], 12)), scaleCluster({ ...SHOP, replicas: 13 }));
    const twice = await operate(once.intent, scaleCluster({ ...SHOP, replicas: 15 }));
    expect([once, twice].map(({ intent, plan }) => [plan.rating, ...rangesIn(intent)])).toEqual([
      ['safe', '3-15', '29'],
      ['safe', '3-15', '29-31'],
    ]);
  });

  it.each([[['3-7']], [[]], [['3-7', '40-41']]])(
    'changes no more when a file with %j is applied again',
    async (stated) => {
      const operation = applying(holding('shop', stated, 9));
      const { intent } = await operate(hemmedIn(), operation);
      expect((await operate(intent, operation)).changed).toEqual([]);
    },
  );

  it('takes several ranges where no gap is large enough, and says how many are free when all are too few', async () => {
    const files = hemmedIn(undefined, { ranges: ['3-7', '100-104', '200-205'].map(range) });
    const { intent } = await operate(files, scaleCluster({ ...SHOP, replicas: 13 }));
    expect(rangesIn(intent)).toEqual(['3-7', '200-205', '100-102']);
    await expect(operate(files, scaleCluster({ ...SHOP, replicas: 16 }))).rejects.toThrow(
      'the machines of cluster web/shop need 12 more addresses, but NetworkPool lab has 11 free',
    );
  });

  it('takes nothing that an open proposal holds', async () => {
    const proposed = async () => [holding('next', ['10-14'])] as any;
    const { intent } = await operate(fleet(holding('shop', ['3-7'])), scaleCluster({ ...SHOP, replicas: 7 }), {
      proposed,
    });
    expect(rangesIn(intent)).toEqual(['3-7', '23-25']);
  });

  it('is refused, and not given addresses back, by an edit that gives up too many', async () => {
    const files = hemmedIn(holding('shop', ['3-7', '29-37'], 13));
    await expect(operate(files, editing('113.37', '113.30'))).rejects.toMatchObject({
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ message: expect.stringContaining('has 7 addresses') }),
      ]),
    });
  });

  it.each([
    ['has taken the new range', [holding('next', ['16-20']), holding('late', ['29-33'])], 13, ['3-7', '47-55']],
    ['has grown the cluster too', [holding('next', ['16-20'])], 15, ['3-9', '29-37']],
  ])('is refreshed with other addresses if the base %s', async (_, others, replicas, expected) => {
    const base = load(fleet(holding('shop', ['3-7']), others));
    const proposal = new Map([[FILE, toText(holding('shop', ['3-7', '29-37'], replicas))]]);
    const { edits, notes } = await reallocate(base, proposal, async () => []);
    expect(rangesIn(Object.fromEntries(loadEdited(base, edits).source.files))).toEqual(expected);
    expect(notes).toMatchObject([{ severity: 'warning', message: expect.stringContaining('meanwhile') }]);
  });
});

describe('a further range', () => {
  it.each([
    ['6-9', 'overlaps spec.networking.nodeAddresses'],
    ['18-22', 'of cluster web/next'],
    ['1-1', "takes the gateway's address"],
    ['250-255', 'is not among the hosts'],
    ['40-30', 'ends before it starts'],
  ])('cannot be %s', (extra, message) => {
    expect(errorsOf(hemmedIn(holding('shop', ['3-7', extra])))).toContainEqual(
      expect.objectContaining({ file: FILE, message: expect.stringContaining(message) }),
    );
  });

  it('cannot move under running machines', async () => {
    const [before, after] = ['29-37', '50-58'].map((extra) => hemmedIn(holding('shop', ['3-7', extra], 13)));
    expect((await judge(before, after)).refusals).toEqual([expect.stringContaining('cannot move')]);
  });

  it("counts with the others towards the team's limits, and stays out of a copy", async () => {
    const hoarding = hemmedIn(holding('shop', ['3-7', '30-49', '60-79']));
    expect((await judge(hemmedIn(), hoarding)).refusals).toContainEqual(
      expect.stringContaining('has 45 addresses with its other ranges for machines, where 32 is the limit'),
    );
    const { fleet } = load(hoarding);
    const shop = fleet.clusters.find(({ source }) => source.metadata.name === 'shop')!;
    expect(usageOf([shop.cluster.spec]).addresses).toBe(45);
    expect(JSON.stringify(exportCluster(fleet, shop, 'copy'))).not.toContain('203.0.113');
  });
});
