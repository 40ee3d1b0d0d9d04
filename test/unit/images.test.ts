import { describe, expect, it } from 'vitest';
import { builtInCatalog } from '../../apps/catalog/index.js';
import { CHART_IMAGES } from '../../apps/images/chart-images.js';
import { listArtifacts } from '../../apps/images/list.js';
import { tenantMachineNeeds } from '../../apps/images/machines.js';
import { BUILT_IN_RELEASES } from '../../apps/releases.js';
import { INSTALLERS } from '../../management/install/installers.js';
import { withValue } from '../../lib/data.js';
import { cluster, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { EVERYTHING, IMAGE, installation, withAgeKey } from '../support/installation.js';
import { clusterOn, fixtures, providerNames, providersOf } from '../support/providers/index.js';

const MIRROR = 'mirror.example.com/hub';
const ARGOCD = { 'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/acme/fleet.git' } };

function list(files, options = {}) {
  const { fleet, diagnostics } = load(files);
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  const { artifacts, unknown } = listArtifacts(fleet, { engines: INSTALLERS, ...options });
  return {
    artifacts,
    unknown,
    subjects: unknown.map(({ subject }) => subject),
    mirrors: Object.fromEntries(artifacts.map(({ source, mirror }) => [source, mirror])),
    of: (user) => artifacts.filter(({ neededBy }) => neededBy.includes(user)).map(({ source }) => source),
  };
}

const small = (spec = {}, others = [cluster('shop')], platform = []) =>
  fleetOf(others, [harvesterProvider(), installation(spec), ...platform]);
const addon = (name, spec = {}) =>
  resource('TenantAddon', name, { clusterRef: { name: 'shop' }, addon: name, ...spec });
const at = (version) => ({ controlPlane: { version } });
const onHarvester = (plane) => fleetOf([clusterOn('harvester', plane)], [fixtures.harvester.provider, installation()]);

describe('the data about images', () => {
  const clusters = (['ingress', 'kubeadm', 'talos'] as const).flatMap((plane, index) =>
    providersOf(plane).map((name) => clusterOn(name, plane, {}, index)),
  );
  const addons = Object.entries(builtInCatalog).map(([name, { defaults }]) =>
    addon(name, {
      clusterRef: { name: 'harvester-ingress' },
      valuesFrom: defaults?.requiredValues && [{ name: 'values' }],
    }),
  );
  const providers = providerNames.map((name) => fixtures[name].provider);

  it.for(BUILT_IN_RELEASES.map(({ version }) => version))('covers release %s and the catalog', (version) => {
    const whole = fleetOf(
      [...clusters, ...addons],
      [...providers, withAgeKey(), installation({ ...EVERYTHING, version })],
    );
    // Some fixtures do not say which Talos their machine image holds.
    const subjects = list({ ...whole, ...ARGOCD }).subjects.filter((each) => !each.includes('in the machine image'));
    expect(subjects).toEqual([]);
    expect(list(small({ version, ingress: { type: 'nginx' } })).subjects).toEqual([]);
  });

  it('covers each version that the catalog offers to older clusters', () => {
    const missing = Object.values(builtInCatalog).flatMap(({ chart: { repository, name, kubernetesRanges = [] } }) =>
      kubernetesRanges
        .filter(({ version }) => !CHART_IMAGES[`${repository}/${name}`]?.[version])
        .map((each) => [name, each.version]),
    );
    expect(missing).toEqual([]);
  });
});

describe('the list of what a fleet downloads', () => {
  it('has what Steward starts for a hosted cluster, and the pause image of its machines', () => {
    const { of } = list(onHarvester('ingress'));
    expect(of('cluster web/harvester-ingress')).toEqual(
      expect.arrayContaining([
        'registry.k8s.io/kube-apiserver:v1.34.3',
        'registry.k8s.io/kube-proxy:v1.34.3',
        'registry.k8s.io/kas-network-proxy/proxy-agent:v0.34.0',
        'registry.k8s.io/coredns/coredns:v1.13.1',
        'registry.k8s.io/pause:3.10.1',
        'registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.0',
        'ghcr.io/butlerdotdev/steward-tcp-proxy:v0.2.0',
        'quay.io/cilium/operator-generic:v1.19.6',
        'https://helm.cilium.io/cilium:1.19.6',
      ]),
    );
    expect(of('cluster web/harvester-ingress').filter((each) => each.includes('etcd'))).toEqual([]);
  });

  it('has what kubeadm pulls for a standalone cluster, and kube-vip', () => {
    const { of } = list(onHarvester('kubeadm'));
    expect(of('cluster web/harvester-kubeadm')).toEqual(
      expect.arrayContaining([
        'registry.k8s.io/etcd:3.6.5-0',
        'registry.k8s.io/coredns/coredns:v1.12.1',
        expect.stringMatching(/^ghcr.io\/kube-vip\/kube-vip:v/),
      ]),
    );
  });

  it("has what bootstrap and the management cluster's Talos pull", () => {
    const own = resource('ClusterBootstrap', 'main', {
      provider: 'harvester',
      cluster: { name: 'main', topology: 'single-node' },
      talos: { image: 'default/talos', schematic: 'a'.repeat(64) },
    });
    expect(list(small({}, [], [own]), { imageMirror: MIRROR }).mirrors).toMatchObject({
      'docker.io/kindest/node:v1.34.3': `${MIRROR}/kindest/node:v1.34.3`,
      [`factory.talos.dev/installer/${'a'.repeat(64)}:v1.12.6`]: `${MIRROR}/installer/${'a'.repeat(64)}:v1.12.6`,
      'ghcr.io/siderolabs/kubelet:v1.34.3': `${MIRROR}/siderolabs/kubelet:v1.34.3`,
      'registry.k8s.io/etcd:v3.6.8': `${MIRROR}/etcd:v3.6.8`,
    });
  });

  it('has nothing for a deleted cluster, or for a part that is off', () => {
    const dataStores = EVERYTHING.steward.dataStores;
    const spec = { steward: { etcd: { enabled: false }, dataStores: [{ ...dataStores[0], name: 'default' }] } };
    const { of } = list(small(spec, [cluster('shop', { state: 'Deleted' })]));
    expect(of('cluster web/shop')).toEqual([]);
    expect(of('layer steward')).toEqual([
      'oci://ghcr.io/butlerdotdev/charts/steward:0.4.0',
      'docker.io/alpine/kubectl:1.34.1',
      'docker.io/rancher/kine:v0.11.10-amd64',
      'ghcr.io/butlerdotdev/steward:0.4.0',
    ]);
  });

  it("has only two of Flux's controllers under Argo CD", () => {
    const fluxIn = (files) =>
      list(files)
        .of('engine')
        .flatMap((each) => /fluxcd\/(\w+)-controller/.exec(each)?.[1] ?? []);
    expect(fluxIn(small())).toEqual(['helm', 'kustomize', 'notification', 'source']);
    expect(fluxIn({ ...small(), ...ARGOCD })).toEqual(['helm', 'source']);
  });

  it('adds what the clusters would need at other versions', () => {
    const { of } = list(small({}, [cluster('shop', at('v1.33.4'))]), { kubernetesVersions: ['v1.34.3'] });
    expect(of('cluster web/shop')).toContain('registry.k8s.io/pause:3.10');
    expect(of('cluster web/shop at v1.34.3')).toEqual(
      expect.arrayContaining(['registry.k8s.io/pause:3.10.1', 'registry.k8s.io/kube-scheduler:v1.34.3']),
    );
  });
});

describe('the names in a mirror', () => {
  it('are the same before it is set as after, and there is one for everything', () => {
    const provider = harvesterProvider({ images: [{ name: 'default/kube', kubernetesVersion: 'v1.34.3' }] });
    const fleet = (spec) =>
      fleetOf(
        [cluster('shop'), addon('argocd'), addon('redis')],
        [provider, withAgeKey(), installation({ ...EVERYTHING, ...spec })],
      );
    const after = list(fleet({ imageMirror: MIRROR }));
    expect(list(fleet({}), { imageMirror: MIRROR }).artifacts).toEqual(after.artifacts);
    expect(after.artifacts.filter(({ mirror }) => !mirror?.startsWith(`${MIRROR}/`) || mirror.includes('@'))).toEqual(
      [],
    );
    expect(after.mirrors).toMatchObject({
      [`${IMAGE}:0.2.0`]: `${MIRROR}/platform/butler:0.2.0`,
      'docker.io/library/traefik:v3.7.11': `${MIRROR}/library/traefik:v3.7.11`,
      'docker.io/library/redis:8.2.3-alpine': `${MIRROR}/library/redis:8.2.3-alpine`,
      'quay.io/capk/capk-manager:v0.11.2': `${MIRROR}/cluster-api/capk-manager:v0.11.2`,
      'https://charts.jetstack.io/cert-manager:v1.19.6': `${MIRROR}/charts/cert-manager:v1.19.6`,
      'https://github.com/kubernetes-sigs/cluster-api/releases/download/v1.13.5/core-components.yaml': `${MIRROR}/charts/cluster-api:v1.13.5`,
      'https://github.com/fluxcd/flux2/releases/download/v2.9.4/install.yaml': `${MIRROR}/manifests/flux:v2.9.4`,
    });

    const rendered = Object.values(synth(fleet({ imageMirror: MIRROR })).files).join('\n');
    const named = new Set(rendered.match(/mirror\.example\.com\/[\w./-]+:[\w.-]+/g));
    expect(named.size).toBeGreaterThan(10);
    expect([...named].filter((each) => !Object.values(after.mirrors).includes(each))).toEqual([]);
  });

  it("are only those of charts and providers' manifests with a chartMirror alone", () => {
    const { artifacts } = list(small({ chartMirror: 'oci://charts.example.com/all' }));
    const unmoved = artifacts.filter(({ mirror }) => !mirror?.startsWith('charts.example.com/all/'));
    expect(unmoved.filter(({ type }) => type !== 'image').map(({ neededBy }) => neededBy)).toEqual([['engine']]);
    expect(artifacts.filter(({ type, mirror }) => type === 'image' && mirror)).toEqual([]);
  });

  it('are none for what the fleet names itself', () => {
    const chart = { repository: 'https://charts.example.com', name: 'redis', defaultVersion: '0.34.18' };
    const definition = resource('AddonDefinition', 'cache', { displayName: 'Cache', category: 'database', chart });
    const values = { initContainers: [{ name: 'a', image: 'example.com/plugin:1' }] };
    const files = small({}, [cluster('shop'), addon('cache', { values })], [definition]);
    const { artifacts, unknown } = list(files, { imageMirror: MIRROR });
    expect(artifacts.filter(({ mirror }) => !mirror).map(({ source }) => source)).toEqual([
      'https://charts.example.com/redis:0.34.18',
      'example.com/plugin:1',
    ]);
    expect(unknown).toMatchObject([{ subject: 'the images of chart redis 0.34.18', neededBy: ['cluster web/shop'] }]);
  });
});

it("says that it does not know the pause image of a pool's kept boot script", () => {
  const [{ cluster: shop }] = load(small()).fleet.clusters;
  const subjectsWith = (kept) =>
    tenantMachineNeeds(withValue(shop, ['spec', 'templates', 'default'], kept)).flatMap(
      (each: any) => each.subject ?? [],
    );
  expect(subjectsWith({ bootstrap: {} })).toEqual(['the pause image of machines whose pool keeps earlier templates']);
  expect(subjectsWith({ machine: {} })).toEqual([]);
});

it.for<[string, object, object[]?]>([
  ['the images of chart traefik 41.0.0', { ingress: { version: '41.0.0' } }],
  [
    'the images of provider cluster-api v1.13.9',
    { clusterApi: { providers: { 'cluster-api': { version: 'v1.13.9' } } } },
  ],
  ['the pause image of kubeadm v1.34.99', {}, [cluster('shop', at('v1.34.99'))]],
  ['the CoreDNS and tcp-proxy that Steward asks for, as Butler does not install it', { steward: { external: true } }],
  [
    'what chart cilium 1.19.6 runs with your values for hubble.relay.enabled',
    { cilium: { values: { hubble: { relay: { enabled: true } }, mtu: 1400 } } },
  ],
])('says that it does not know %s', ([subject, spec, clusters]) => {
  expect(list(small(spec, clusters)).subjects).toEqual([subject]);
});

it("lists the provisioner that Longhorn runs at each cluster's version, and in the management cluster", () => {
  const provisioners = (files) =>
    list(files)
      .artifacts.filter(({ source }) => source.includes('csi-provisioner'))
      .map(({ tag }) => tag);
  expect(provisioners(small({}, [cluster('shop', at('v1.34.3'))]))).toEqual(['v6.3.0']);
  expect(provisioners(small({}, [cluster('shop', at('v1.33.5'))]))).toEqual(['v5.3.0-20260428']);
  expect(provisioners(small({ longhorn: {} }, []))).toEqual(['v5.3.0-20260428']);
});
