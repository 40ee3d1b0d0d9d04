import { describe, expect, it } from 'vitest';
import { argoName } from '../../constructs/engines/argocd-objects.js';
import { dnsName } from '../../crds/fields.js';
import { cluster, errorsOf, fleetOf, objectsIn, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { readingWholeRepository } from '../support/whole-repository.js';

const URL = 'https://git.example.com/acme/fleet.git';
const WAVE = 'argocd.argoproj.io/sync-wave';

const onAddresses = (name, index, spec = {}, metadata = {}) => {
  const loadBalancerPool = { start: `10.200.${index}.1`, end: `10.200.${index}.8` };
  return cluster(name, { networking: { loadBalancerPool }, ...spec }, metadata);
};
const argoFleet = (clusters = [onAddresses('shop', 0)], settings = {}) => ({
  ...fleetOf(clusters),
  'butler.yaml': { engine: 'argocd', repositoryUrl: URL, ...settings },
});
const under = (files, folder) =>
  objectsIn(Object.fromEntries(Object.entries<string>(files).filter(([path]) => path.startsWith(`${folder}/`))));
const optionsOf = (application) => application.spec.syncPolicy.syncOptions;

describe('a fleet under Argo CD', () => {
  const fleet = synth(argoFleet([onAddresses('shop', 0), onAddresses('old', 1, { state: 'Deleted' })]));
  const shop = fleet.get('Application', 'butler-cluster-web.shop');
  const old = fleet.get('Application', 'butler-cluster-web.old');

  it("puts nothing in the root's folder that the root's project would refuse", () => {
    const files = synth({ ...argoFleet(), 'fleet/platform/installation.yaml': installation() }).files;
    expect(new Set(under(files, 'rendered/sync').map(({ metadata }) => metadata.namespace))).toEqual(
      new Set(['argocd']),
    );
  });

  it.each(['fleet', 'fleet/', 'fleet.git'])("clones GitLab's %s without a redirect", (end) => {
    const { all } = synth(
      argoFleet(undefined, { forge: 'gitlab', repositoryUrl: `https://git.example.com/acme/${end}` }),
    );
    expect(
      all('Application')
        .map(({ spec }) => spec.source.repoURL)
        .filter((url) => url.includes('acme') && url !== URL),
    ).toEqual([]);
    for (const { spec } of all('AppProject')) expect(spec.sourceRepos[0]).toBe(URL);
  });

  it('renders the same clusters as under Flux, and no Kustomization', () => {
    const flux = synth(fleetOf([onAddresses('shop', 0), onAddresses('old', 1, { state: 'Deleted' })]));
    // Only our chart of plain objects comes another way, and so its release has another digest.
    const clustersIn = (files) =>
      JSON.parse(JSON.stringify(under(files, 'rendered/clusters')).replace(/-pool=\w+/g, ''));
    expect(clustersIn(fleet.files)).toEqual(clustersIn(readingWholeRepository(flux.files)));
    expect(fleet.all('Kustomization')).toEqual([]);
  });

  it('gives every folder exactly one Application, whose project allows its source and destination', () => {
    const folders = Object.keys(fleet.files).map((path) => path.slice(0, path.lastIndexOf('/')));
    const units = new Set(folders.filter((folder) => !/^rendered\/(sync|charts)/.test(folder)));
    const own = fleet.all('Application').filter(({ spec }) => spec.source.repoURL === URL);
    expect(own.map(({ spec }) => spec.source.path).sort()).toEqual([...units].sort());
    for (const { spec } of fleet.all('Application')) {
      const { sourceRepos, destinations } = fleet.get('AppProject', spec.project).spec;
      expect(sourceRepos).toContain(spec.source.repoURL);
      expect(['*', spec.destination.namespace]).toContain(destinations[0].namespace);
    }
  });

  it('applies and diffs on the server, prunes in the background, and retries with the newest commit', () => {
    for (const application of fleet.all('Application')) {
      const { automated, retry } = application.spec.syncPolicy;
      expect(optionsOf(application)).toEqual(
        expect.arrayContaining(['ServerSideApply=true', 'PrunePropagationPolicy=background']),
      );
      expect(application.metadata.annotations['argocd.argoproj.io/compare-options']).toBe('ServerSideDiff=true');
      expect(automated).toEqual({ prune: true, selfHeal: true });
      expect(retry).toMatchObject({ limit: -1, refresh: true });
    }
  });

  it("deletes what an Application holds only when it is a tombstone's", () => {
    expect(fleet.all('Application').filter(({ metadata }) => metadata.finalizers)).toEqual([old]);
    expect(old.metadata.finalizers).toEqual(['resources-finalizer.argocd.argoproj.io/background']);
  });

  it("prunes last in a live cluster too, since its folder may become a tombstone's before its Application does", () => {
    expect(shop.spec.syncPolicy).toEqual(old.spec.syncPolicy);
    expect(optionsOf(shop)).toEqual(expect.arrayContaining(['PruneLast=true', 'ApplyOutOfSyncOnly=true']));
  });

  it('confines a cluster to its namespace, which holds all that it renders', () => {
    const { spec } = fleet.get('AppProject', shop.spec.project);
    expect(spec.destinations).toEqual([{ server: 'https://kubernetes.default.svc', namespace: 'web' }]);
    expect(spec.clusterResourceWhitelist).toBeUndefined();
    const namespaces = under(fleet.files, shop.spec.source.path).map(({ metadata }) => metadata.namespace);
    expect(new Set(namespaces)).toEqual(new Set(['web']));
  });

  it('starts projects, then foundations, then the rest, with namespaces in the last wave', () => {
    const waveOf = (kind, name) => Number(fleet.get(kind, name).metadata.annotations[WAVE]);
    const waves = under(fleet.files, 'rendered/sync').map(({ metadata }) => Number(metadata.annotations[WAVE]));
    expect(waveOf('AppProject', 'butler-platform')).toBeLessThan(waveOf('Application', 'butler-platform-base'));
    expect(waveOf('Application', 'butler-platform-base')).toBeLessThan(waveOf('Application', 'butler-platform-config'));
    expect(waveOf('Application', 'butler-namespace-web')).toBe(Math.max(...waves));
  });

  it("adds only health rules to argocd-cm, and neither adopts nor deletes the site's settings", () => {
    const { metadata, data } = fleet.get('ConfigMap', 'argocd-cm');
    expect(Object.keys(data).filter((key) => !key.startsWith('resource.customizations.health.'))).toEqual([]);
    expect(metadata.annotations['argocd.argoproj.io/sync-options']).toBe('Prune=false,Delete=false');
    const owner = fleet.get('Application', 'butler-platform-engine-settings');
    expect(under(fleet.files, owner.spec.source.path)).toHaveLength(1);
    expect(optionsOf(owner)).toEqual(
      expect.arrayContaining(['ClientSideApplyMigration=false', 'FailOnSharedResource=true']),
    );
  });

  it("follows the fleet's branch and folder, also for the objects chart", () => {
    const { get } = synth(argoFleet(undefined, { baseBranch: 'live', path: 'fleets/prod' }));
    expect(get('Application', 'butler-cluster-web.shop').spec.source).toEqual({
      repoURL: URL,
      targetRevision: 'live',
      path: 'fleets/prod/rendered/clusters/web/shop',
    });
    const { chart, sourceRef } = get('HelmRelease', 'shop-metallb-pool').spec.chart.spec;
    const source = get(sourceRef.kind, sourceRef.name);
    expect(source.metadata.namespace).toBe(sourceRef.namespace);
    expect(source.spec).toMatchObject({ url: URL, ref: { branch: 'live' }, sparseCheckout: [chart.slice(2)] });
  });

  it("touches only a cluster's own files when it is added or deleted", () => {
    const before = synth(argoFleet()).files;
    for (const spec of [{}, { state: 'Deleted' }]) {
      const after = synth(argoFleet([onAddresses('shop', 0), onAddresses('blog', 1, spec)])).files;
      const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
      expect(changed.filter((path) => !path.startsWith('rendered/clusters/web/blog/'))).toEqual([
        'rendered/namespaces/web/cluster-blog.yaml',
      ]);
    }
  });
});

describe('names', () => {
  it('tell apart clusters whose namespace and name join to the same words', () => {
    expect(argoName('cluster', 'a.b-c')).not.toBe(argoName('cluster', 'a-b.c'));
    const long = 'a'.repeat(60);
    expect(argoName('cluster', `${long}.b-c`)).not.toBe(argoName('cluster', `${long}-b.c`));
  });

  it('are legal, short enough and distinct at every length', () => {
    const lengths = (longest) => Array.from({ length: longest }, (_, index) => 'a'.repeat(index + 1));
    const names = lengths(63).flatMap((namespace) => [
      argoName('namespace', namespace),
      ...lengths(63).map((name) => argoName('cluster', `${namespace}.${name}`)),
    ]);
    expect(names.filter((name) => name.length > 63 || !dnsName.safeParse(name).success)).toEqual([]);
    expect(new Set(names).size).toBe(names.length);
  });
});

describe('repositoryUrl', () => {
  it('is required', () => {
    expect(errorsOf({ ...argoFleet(), 'butler.yaml': 'name: prod\nengine: argocd\n' })).toMatchObject([
      { file: 'butler.yaml', line: 2, help: expect.stringContaining('add repositoryUrl') },
    ]);
  });

  it.each(['https://bot:hunter2@git.example.com/f.git', 'ssh://git:hunter2@git.example.com/f.git', '/srv/hunter2.git'])(
    'refuses %s without repeating it',
    (repositoryUrl) => {
      const errors = errorsOf(argoFleet(undefined, { repositoryUrl }));
      expect(errors).toMatchObject([{ file: 'butler.yaml', message: expect.stringContaining('repositoryUrl') }]);
      expect(errors[0].message + errors[0].help).not.toContain('hunter2');
    },
  );

  it.each([
    ['git@git.example.com:acme/fleet.git', 'ssh://git@git.example.com/acme/fleet.git'],
    ['ssh://git@git.example.com:2222/acme/fleet.git', 'ssh://git@git.example.com:2222/acme/fleet.git'],
  ])('reaches Flux in a form that it reads: %s', (repositoryUrl, url) => {
    expect(synth(argoFleet(undefined, { repositoryUrl })).get('GitRepository').spec.url).toBe(url);
  });
});

describe.each(['flux', 'argocd'])('200 clusters under %s', (engine) => {
  it('are three levels deep, and no unit waits for one', () => {
    const clusters = Array.from({ length: 200 }, (_, index) => onAddresses(`c${index}`, index));
    const { files } = synth(argoFleet(clusters, { engine }));
    const pathOf = ({ spec }) => (spec.path ?? spec.source.path).replace('./', '');
    const syncsIn = (folder) => under(files, folder).filter(({ kind }) => /^(Kustomization|Application)$/.test(kind));
    const second = syncsIn('rendered/sync');
    const third = second.flatMap((each) => syncsIn(pathOf(each)));
    expect(third.flatMap((each) => syncsIn(pathOf(each)))).toEqual([]);

    const leaves = third.filter((each) => pathOf(each).startsWith('rendered/clusters/'));
    const parents = second.filter((each) => pathOf(each).startsWith('rendered/namespaces/'));
    expect(leaves).toHaveLength(200);
    const waits = ({ spec }) => spec.wait || spec.healthChecks || spec.dependsOn;
    expect([...parents, ...leaves].filter(waits)).toEqual([]);
    expect(leaves.filter(({ metadata }) => metadata.annotations?.[WAVE])).toEqual([]);
    expect(parents.filter(({ spec }) => spec.syncPolicy?.syncOptions.includes('PruneLast=true'))).toEqual([]);
  });
});
