import { describe, expect, it } from 'vitest';
import { judge } from '../support/change.js';
import { cluster, fleetOf, resource } from '../support/fleet.js';

const dead = (spec = {}, metadata = {}) => cluster('shop', { state: 'Deleted', ...spec }, metadata);
const blog = cluster('blog', { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } });
const addon = (name: string, spec = {}) =>
  resource('TenantAddon', name, { clusterRef: { name: 'shop' }, addon: name, ...spec });
const grant = (name: string, role = 'viewer') =>
  resource('ClusterAccess', name, { clusterRef: { name: 'shop' }, user: `${name}@example.com`, role });

const PARTS = [addon('grafana'), grant('ann')];
const BASE = fleetOf([dead(), blog, ...PARTS]);
const refusals = async (documents: object[], base = BASE) =>
  (await judge(base, fleetOf(documents))).errors.map(({ message }) => message);
const cannot = (what: string) => `cluster web/shop cannot ${what}: it is deleted`;

describe('a tombstone', () => {
  it.each([
    ['size', dead({ machinePools: [{ name: 'default', replicas: 9 }] })],
    ['addresses', dead({ networking: {} })],
    ['labels', dead({}, { labels: { env: 'prod' } })],
  ])('keeps its %s', async (_, edited) => {
    expect(await refusals([edited, blog, ...PARTS])).toEqual([cannot('change')]);
  });

  it('gets no addon or grant, not even in the change that makes it', async () => {
    const expected = [cannot('get TenantAddon web/prometheus'), cannot('get ClusterAccess web/bob')];
    const more = [dead(), blog, ...PARTS, addon('prometheus'), grant('bob')];
    expect(await refusals(more)).toEqual(expected);
    expect(await refusals(more, fleetOf([cluster('shop'), blog, ...PARTS]))).toEqual(expected);
  });

  it('keeps its addons and grants as they are, and its addons for itself', async () => {
    expect(
      await refusals([dead(), blog, addon('grafana', { clusterRef: { name: 'blog' } }), grant('ann', 'admin')]),
    ).toEqual([cannot('change its TenantAddon web/grafana'), cannot('change its ClusterAccess web/ann')]);
    expect(await refusals([dead(), blog, grant('ann')])).toEqual([cannot('lose TenantAddon web/grafana')]);
  });

  it('may lose a grant, move within its file, and go with all its parts', async () => {
    expect(await refusals([addon('grafana'), blog, dead()])).toEqual([]);
    expect(await refusals([blog])).toEqual([]);
  });
});
