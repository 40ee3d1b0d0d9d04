import { describe, expect, it } from 'vitest';
import { shardOf } from '../../constructs/engines/shards.js';
import { judge } from '../support/change.js';
import { upgraded } from '../support/first-release.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, synth, toText } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { readingWholeRepository } from '../support/whole-repository.js';

const fleet = (spec = {}, settings = {}) => ({
  ...fleetOf([cluster('shop')], [harvesterProvider(), installation(spec)]),
  'butler.yaml': settings,
});

describe('artifacts', () => {
  it("are cut from the fleet's own folder, and keep the paths of the repository", () => {
    const { get } = synth(fleet({}, { path: 'fleets/prod' }));
    const folder = 'fleets/prod/rendered/clusters/web';
    expect(get('ArtifactGenerator', 'butler-namespace-web').spec).toMatchObject({
      pathPattern: `@fleet/${folder}/{cluster}`,
      artifacts: [{ copy: [{ from: `@fleet/${folder}/{cluster}`, to: `@artifact/${folder}/` }] }],
    });
    expect(get('Kustomization', 'shop').spec).toMatchObject({
      path: `./${folder}/shop`,
      sourceRef: { kind: 'ExternalArtifact', name: 'butler-cluster-web.shop-files' },
    });
  });

  it('cannot be cut from a folder whose name is a pattern', () => {
    expect(errorsOf(fleet({}, { path: 'fleets/{prod}' }))).toMatchObject([
      { message: expect.stringContaining('as a pattern') },
    ]);
  });

  it('are safe for a cluster to move to, and reinstall none of its addons', async () => {
    const intent = Object.fromEntries(Object.entries(fleet()).map(([path, each]) => [path, String(toText(each))]));
    const { plan, refusals } = await upgraded({ ...intent, ...readingWholeRepository(synth(intent).files) });
    expect(refusals).toEqual([]);
    expect(plan.changes.filter(({ kind }) => kind === 'TenantCluster')).toMatchObject([
      { rating: 'safe', addons: [], pools: [] },
    ]);
  });
});

describe('shards', () => {
  it('share clusters evenly, and a new one takes clusters only for itself', () => {
    const names = Array.from({ length: 1000 }, (_, index) => `app${index}`);
    const moved = names.filter((name) => shardOf('web', name, 3) !== shardOf('web', name, 4));
    expect(new Set(moved.map((name) => shardOf('web', name, 4)))).toEqual(new Set(['shard4']));
    for (const shard of ['shard1', 'shard2', 'shard3', 'shard4'])
      expect(names.filter((name) => shardOf('web', name, 4) === shard).length / 1000).toBeCloseTo(0.25, 1);
  });

  it("change only the installation and the clusters' sync objects, which is safe", async () => {
    const [before, after] = [synth(fleet()).files, synth(fleet({ syncShards: 4 })).files];
    expect(
      Object.keys(after)
        .filter((path) => after[path] !== before[path])
        .sort(),
    ).toEqual(['rendered/namespaces/web/cluster-shop.yaml', 'rendered/platform/config/butlerinstallation_butler.yaml']);
    const { plan, refusals } = await judge(fleet(), fleet({ syncShards: 4 }));
    expect([plan.rating, refusals]).toEqual(['safe', []]);
    expect(JSON.stringify(plan)).not.toContain('no effect');
  });

  it('are refused under Argo CD', () => {
    const settings = { engine: 'argocd', repositoryUrl: 'https://git.example.com/acme/fleet.git' };
    expect(errorsOf(fleet({ syncShards: 2 }, settings))).toMatchObject([{ help: 'remove syncShards' }]);
  });
});
