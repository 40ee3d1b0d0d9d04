import { execFileSync } from 'node:child_process';
import { load as parseYaml } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { builtInCatalog } from '../../apps/catalog/index.js';
import { contentHash } from '../../constructs/hash.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { ACKNOWLEDGEMENT } from '../../gitops/gate/collateral.js';
import { judge } from '../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { EVERYTHING, installation, withAgeKey } from '../support/installation.js';
import { clusterOn, fixtures, providerNames, providersOf } from '../support/providers/index.js';
import { identityProvider } from '../support/rights.js';

const MIRROR = 'mirror.example.com:5000/hub';
const MIRROR_API = 'https://mirror.example.com:5000/v2/hub';
const REMOTE = 'https://git.example.com/acme/fleet.git';

const harvester = harvesterProvider(
  { images: [...fixtures.harvester.provider.spec.images, { name: 'default/kube', kubernetesVersion: 'v1.34.3' }] },
  'harvester',
);

/** Every provider with every type of control plane, every part of the platform, and the whole catalog. */
function wholeFleet(engine: string, spec: object) {
  const clusters = (['ingress', 'kubeadm', 'talos'] as const).flatMap((plane, index) =>
    providersOf(plane).map((name) => clusterOn(name, plane, {}, index)),
  );
  const addons = Object.entries(builtInCatalog).map(([addon, { defaults }]) => {
    const valuesFrom = defaults?.requiredValues && [{ name: 'values' }];
    return resource('TenantAddon', addon, { clusterRef: { name: 'harvester-ingress' }, addon, valuesFrom });
  });
  const providers = providerNames.map((name) => (name === 'harvester' ? harvester : fixtures[name].provider));
  const platform = [...providers, identityProvider(), withAgeKey(), installation({ ...EVERYTHING, ...spec })];
  return { ...fleetOf([...clusters, ...addons], platform), 'butler.yaml': { engine, repositoryUrl: REMOTE } };
}

/** Each text of an object with its key, those of the YAML that it embeds included. */
function* textsIn(value: unknown, key = ''): Generator<[key: string, text: string]> {
  if (typeof value === 'string' && /^(values\.yaml|clusterctl\.yaml|strategicPatches)$/.test(key))
    yield* textsIn(parseYaml(value));
  else if (typeof value === 'string') yield [key, value];
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item, key);
  else for (const [name, entry] of Object.entries(value ?? {})) yield* textsIn(entry, name);
}

const PUBLIC_REGISTRY = /\b((docker|quay|ghcr|gcr|l5d|registry\.k8s)\.io|mcr\.microsoft\.com|ecr\.aws)\/[^\s=]+/g;
const NAMES_AN_IMAGE = /^(\w*image|(image)?(repository|registry)|hub|oci)$/i;
/** Addresses that nothing is downloaded from: the site's own services, the ACME server and an OAuth scope. */
const NO_DOWNLOAD =
  /^https?:\/\/(((?!registry\.)[\w-]+\.)+example\.com|[\w.-]+\.svc|acme-v02\.api\.letsencrypt\.org|www\.googleapis\.com\/auth)\b/;

/** The images, charts and URLs that are outside the mirror and the fleet's repository. */
function strays(objects: any[]): string[] {
  const isInside = (place: string) =>
    place === REMOTE || [MIRROR, `oci://${MIRROR}`, MIRROR_API].some((each) => place.startsWith(each));
  // These repeat the intent, or name a provider's VM images, and nothing acts on them.
  const acted = objects.filter(
    ({ apiVersion, kind }) => !apiVersion.startsWith('butler.') && !/^CustomResourceDef|MachineTemplate$/.test(kind),
  );
  const places = acted.flatMap((object) =>
    [...textsIn(object)].flatMap(([key, text]) => {
      // A path beside a registry value, containerd's folder for a registry, and the name that Kustomize replaces.
      if (/^(library\/\w+|kubectl)$/.test(text) || text.startsWith('/etc/containerd/')) return [];
      if (key === 'images') return [text.split('=')[1]];
      const urls = (text.match(/(https?|oci|ssh):\/\/[^\s"']+/g) ?? []).filter((url) => !NO_DOWNLOAD.test(url));
      const flags = [...text.matchAll(/image[=:] ?"?([^\s"]+)/g)].map(([, image]) => image);
      return [...urls, ...flags, ...(text.match(PUBLIC_REGISTRY) ?? []), ...(NAMES_AN_IMAGE.test(key) ? [text] : [])];
    }),
  );
  return [...new Set(places.filter((place) => !isInside(place)))];
}

describe('a fleet with an imageMirror', () => {
  it.each(['flux', 'argocd'])('takes nothing from anywhere else under %s', (engine) => {
    const secret = { chartMirrorSecretRef: { name: 'mirror' } };
    const { objects, all, get, valuesOf } = synth(wholeFleet(engine, { imageMirror: MIRROR, ...secret }));
    expect(all('Cluster')).toHaveLength(17);
    expect(strays(objects)).toEqual([]);

    // What is not told of the mirror has defaults of its own, which no rendered text shows.
    const untold = (found, textOf) =>
      found
        .filter((each) => !JSON.stringify(textOf(each) ?? '').includes('mirror.example.com'))
        .map(({ metadata }) => metadata.name);
    const charts = all('HelmRelease').filter(({ spec }) => spec.chart?.spec.sourceRef.kind === 'HelmRepository');
    expect(untold(charts, ({ metadata }) => valuesOf(metadata.name))).toEqual([
      'harvester-ingress-istio-base',
      'harvester-ingress-linkerd-crds',
    ]);
    const pullers = objects.filter(({ kind }) => /^(Kubeadm|Talos|Steward)(ConfigTemplate|ControlPlane)$/.test(kind));
    expect(untold(pullers, ({ spec }) => spec)).toEqual([]);
    const operated = objects.filter(({ apiVersion }) => apiVersion.startsWith('operator.'));
    expect(untold(operated, ({ spec }) => spec.fetchConfig?.oci)).toEqual([]);
    expect(get('ConfigMap', 'butler-clusterctl').data['clusterctl.yaml']).toContain(`${MIRROR}/cluster-api`);
    expect(get('StewardControlPlane', 'harvester-ingress').spec).toMatchObject({
      registry: MIRROR,
      addons: {
        coreDNS: { imageRepository: `${MIRROR}/coredns` },
        kubeProxy: { imageRepository: MIRROR },
        konnectivity: {
          server: { image: `${MIRROR}/kas-network-proxy/proxy-server` },
          agent: { image: `${MIRROR}/kas-network-proxy/proxy-agent` },
        },
        tcpProxy: { image: `${MIRROR}/butlerdotdev/steward-tcp-proxy:v0.2.0` },
      },
    });
    expect(valuesOf('steward').extraArgs).toContain(`--kine-image=${MIRROR}/rancher/kine:v0.11.10-amd64`);
    expect(valuesOf('harvester-ingress-victoria-metrics').syncJob.enabled).toBe(false);
    for (const { spec } of charts)
      expect(get('HelmRepository', spec.chart.spec.sourceRef.name).spec.secretRef).toEqual({ name: 'mirror' });
    // Never update these: another hash replaces the machines of every fleet that has a mirror.
    const ofProxmox = pullers.filter(({ metadata }) => /^proxmox-(kubeadm|talos)($|-default)/.test(metadata.name));
    const hashes = ofProxmox.map(({ kind, spec }) => [
      kind,
      contentHash(spec.kubeadmConfigSpec ?? spec.controlPlaneConfig ?? spec),
    ]);
    expect(Object.fromEntries(hashes)).toEqual({
      KubeadmControlPlane: 'b96b7f39ce',
      KubeadmConfigTemplate: 'ce598b3451',
      TalosControlPlane: '429c2c03b3',
      TalosConfigTemplate: 'cc768d6411',
    });
    if (engine === 'argocd') {
      const { repoURL } = get('Application', 'butler-flux').spec.source;
      expect(get('AppProject', 'butler-platform').spec.sourceRepos).toEqual([REMOTE, repoURL]);
    }
  });

  it('would be caught taking an image, a chart, manifests or packages from the internet', () => {
    expect(strays(synth(wholeFleet('argocd', {})).objects)).toEqual(
      expect.arrayContaining([
        'ghcr.io/kube-vip/kube-vip:v0.9.2',
        'registry.example.com/platform/butler:0.2.0',
        'https://nutanix.github.io/helm',
        'https://github.com/fluxcd/flux2',
        'https://download.docker.com/linux/centos/docker-ce.repo',
      ]),
    );
  });

  const small = (spec, clusters = [cluster('shop')], metadata = {}, provider = harvester) =>
    fleetOf(clusters, [provider, { ...installation(spec), metadata: { name: 'butler', ...metadata } }]);

  it("sends containerd to the mirror, and takes providers' manifests from it beside a Helm repository", () => {
    const { get } = synth(small({ imageMirror: MIRROR, chartMirror: 'https://charts.example.com' }));
    const [script, hosts] = get('KubeadmConfigTemplate').spec.template.spec.files;
    expect(() => execFileSync('bash', ['-n'], { input: script.content })).not.toThrow();
    expect(script.content).not.toMatch(/\{[{%#]|apt-get|dnf|curl/);
    expect(hosts).toMatchObject({
      path: '/etc/containerd/certs.d/registry.k8s.io/hosts.toml',
      content: `[host."${MIRROR_API}"]\ncapabilities = ["pull", "resolve"]\noverride_path = true\n`,
    });
    expect(get('CoreProvider').spec.fetchConfig.oci).toBe(`${MIRROR}/charts/cluster-api:v1.13.5`);
  });

  it('replaces every machine when it gets one, which a platform admin must accept', async () => {
    const clusters = (['hosted', 'kubeadm', 'talos'] as const).map((plane, index) =>
      clusterOn('harvester', plane, { machinePools: [{ name: 'default', replicas: 2 }] }, index),
    );
    const before = small({}, clusters);
    const { plan, refusals } = await judge(before, small({ imageMirror: MIRROR }, clusters));
    expect(plan.totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 12 });
    expect(plan.changes.flatMap(({ pools }) => pools)[0].replacedBy).toMatchObject([
      { field: 'ButlerInstallation: spec.imageMirror' },
    ]);
    expect(plan.changes.find(({ name }) => name === 'harvester-hosted').controlPlaneRestartedBy).not.toEqual([]);
    expect(refusals).toEqual([expect.stringContaining('replaces or removes machines in 3 clusters')]);

    const annotations = { [ACKNOWLEDGEMENT]: /12-machines-\w+/.exec(refusals[0])[0] };
    expect((await judge(before, small({ imageMirror: MIRROR }, clusters, { annotations }))).refusals).toEqual([]);
  });

  it('refuses an image that would install packages at boot, unless its cluster is deleted', () => {
    const onStock = (spec) =>
      errorsOf(small({ imageMirror: MIRROR }, [cluster('shop', spec)], {}, harvesterProvider()));
    expect(onStock({})).toMatchObject([{ message: expect.stringContaining('default/rocky-9 of pool default') }]);
    expect(onStock({ state: 'Deleted' })).toEqual([]);
  });

  it('warns of Talos machines without a time server', () => {
    const { diagnostics } = load(
      small({ imageMirror: MIRROR }, [clusterOn('harvester', 'talos', { timeServers: [] })]),
    );
    expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('time server') }]);
  });
});

it.each([
  ['nginx:1', 'm.example/library/nginx:1'],
  ['velero/velero', 'm.example/velero/velero'],
  ['localhost:5000/a/b', 'm.example/a/b'],
  ['m.example/a/b', 'm.example/a/b'],
])('finds %s in a mirror as %s', (image, expected) => {
  expect(mirrored(image, 'm.example')).toBe(expected);
});
