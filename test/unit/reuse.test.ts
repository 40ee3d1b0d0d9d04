import { describe, expect, it } from 'vitest';
import { loadFleet } from '../../gitops/intent/load.js';
import { withChanges } from '../../gitops/layout.js';
import { cluster, harvesterProvider, load, resource, toText } from '../support/fleet.js';

const addon = (name: string) => resource('TenantAddon', 'extra', { clusterRef: { name: 'shop' }, addon: name });
const FLEET = {
  'fleet/platform/team.yaml': resource('Team', 'web', {}),
  'fleet/platform/lab.yaml': harvesterProvider(),
  'fleet/teams/web/shop.yaml': cluster('shop'),
  'fleet/teams/web/addon.yaml': addon('grafana'),
  // It has a warning, which must not go missing.
  'fleet/teams/web/blog.yaml': cluster('blog', { networking: {} }, { namespace: undefined }),
};

describe('a fleet loaded after another', () => {
  it.each([
    ['a cluster', { 'fleet/teams/web/shop.yaml': cluster('shop', { controlPlane: { version: 'v1.33.0' } }) }, ['blog']],
    ['an addon in a file of its own', { 'fleet/teams/web/addon.yaml': addon('no-such-addon') }, ['blog']],
    ['a removed addon', { 'fleet/teams/web/addon.yaml': null }, ['blog']],
    ['a cluster on taken addresses', { 'fleet/teams/web/twin.yaml': cluster('twin') }, ['blog', 'shop']],
    ['a default', { 'fleet/platform/team.yaml': resource('Team', 'web', { clusterDefaults: { workerCPU: 16 } }) }, []],
    ['a new platform addon', { 'fleet/platform/all.yaml': resource('PlatformAddon', 'all', { addon: 'loki' }) }, []],
  ])('is as if loaded alone, after a change of %s', (_, edits, untouched) => {
    const earlier = load(FLEET);
    const changes = new Map(Object.entries(edits).map(([path, content]) => [path, content && toText(content)]));
    const source = { files: withChanges(earlier.source.files, changes), links: [] };
    const [after, alone] = [loadFleet(source, earlier), loadFleet(source)];

    expect(after.fleet.clusters).toEqual(alone.fleet.clusters);
    expect(after.diagnostics).toEqual(alone.diagnostics);
    const reused = after.fleet.clusters.filter((each) => earlier.fleet.clusters.includes(each));
    expect(reused.map(({ source }) => source.metadata.name)).toEqual(untouched);
  });
});
