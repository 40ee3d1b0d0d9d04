import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { installationStatus } from '../../controllers/status/installation-status.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { judge } from '../support/change.js';
import {
  cluster,
  errorsOf,
  fleetOf,
  harvesterProvider,
  load,
  objectsIn,
  PROJECT,
  resource,
  synth,
} from '../support/fleet.js';
import { EVERYTHING, healthOf, IMAGE, installation, installed } from '../support/installation.js';
import { ONLY_PROGRAMS, releaseAt } from '../support/installation.js';
import { fixtures } from '../support/providers/index.js';

const off = { enabled: false };
const ARGOCD = { 'butler.yaml': 'engine: argocd\nrepositoryUrl: https://git.example.com/acme/fleet.git\npath: prod\n' };
const NEXT = { version: '0.3.0', releases: [releaseAt('0.3.0')] };
const withComponents = (changes) => releaseAt('0.3.0', { components: { ...CURRENT_RELEASE.components, ...changes } });
const withCluster = (spec, clusterSpec = {}) =>
  fleetOf([cluster('shop', clusterSpec)], [harvesterProvider(), installation(spec)]);
const inLayer = ({ files }, layer) =>
  objectsIn(Object.fromEntries(Object.entries<string>(files).filter(([path]) => path.includes(`/platform/${layer}/`))));
const imagesOf = ({ all }) =>
  Object.fromEntries(
    all('Deployment').map(({ metadata, spec }) => [metadata.name, spec.template.spec.containers[0].image]),
  );

describe('the layers of an installation', () => {
  const flux = synth(installed(EVERYTHING));
  const waitsFor = ({ get }, layer) =>
    get('Kustomization', `platform-${layer}`).spec.dependsOn.map(({ name }) => name.replace('platform-', ''));

  it('come from a release that has the version of this tool', () => {
    expect(CURRENT_RELEASE.version).toBe(TOOL_VERSION);
  });

  it('wait for what they need, or for what that would have needed', () => {
    const least = synth(installed());
    expect(waitsFor(flux, 'steward')).toEqual(['cert-manager', 'longhorn']);
    expect(waitsFor(flux, 'cluster-api-providers')).toEqual(['cluster-api', 'datastores']);
    expect(waitsFor(least, 'cluster-api-providers')).toEqual(['cluster-api', 'steward']);
    expect(waitsFor(least, 'ingress')).toEqual(['base']);
  });

  it('never hold back for an optional layer, and hold back no cluster', () => {
    const optional = flux.installation.layers
      .filter(({ isOptional }) => isOptional)
      .map(({ name }) => `platform-${name}`);
    const awaited = flux.all('Kustomization').flatMap(({ spec }) => spec.dependsOn ?? []);
    expect(optional).toEqual(expect.arrayContaining(['platform-dex', 'platform-monitoring', 'platform-backup']));
    expect(awaited.filter(({ name }) => optional.includes(name))).toEqual([]);

    const ofClusters = ({ files }) =>
      Object.entries(files).filter(([path]) => /clusters\/|namespace/.test(path) && !path.includes('/platform/'));
    expect(ofClusters(synth(withCluster({})))).toEqual(ofClusters(synth(fleetOf([cluster('shop')]))));
  });

  it('are waves of one Application under Argo CD, the CRDs first, which no retry can skip', () => {
    const argocd = synth({ ...ARGOCD, ...installed(EVERYTHING) });
    const { source, syncPolicy } = argocd.get('Application', 'butler-platform-installation').spec;
    const chained = source.directory.include.slice(1, -1).replaceAll('/*', '').split(',');
    const wavesOf = (layer) => [
      ...new Set(
        inLayer(argocd, layer).map(({ metadata }) =>
          Number(metadata.annotations?.['argocd.argoproj.io/sync-wave'] ?? 0),
        ),
      ),
    ];

    expect(source.path).toBe('prod/rendered/platform');
    expect(syncPolicy.syncOptions).not.toContain('ApplyOutOfSyncOnly=true');
    expect(['base', 'cilium', 'controller', 'bootstrap', 'providers', 'console'].map(wavesOf)).toEqual([
      [0],
      [1],
      [2],
      [3],
      [4],
      [5],
    ]);
    for (const { name, after, isOptional } of argocd.installation.layers) {
      const hasOwnApplication = argocd.all('Application').some(({ spec }) => spec.source.path.endsWith(`/${name}`));
      expect([chained.includes(name), hasOwnApplication], name).toEqual([!isOptional, !!isOptional]);
      for (const earlier of isOptional ? [] : after) expect(wavesOf(name)[0]).toBeGreaterThan(wavesOf(earlier)[0]);
    }
    const kept = ['cilium', 'addresses', 'longhorn', 'steward', 'datastores', 'cluster-api-providers'];
    for (const { kind, metadata } of kept.flatMap((layer) => inLayer(argocd, layer))) {
      if (kind !== 'ConfigMap')
        expect(metadata.annotations['argocd.argoproj.io/sync-options']).toBe('Prune=false,Delete=false');
    }
  });

  it("lay a part's values over Butler's, and take its secrets from Secrets", () => {
    const own = synth(installed({ ...ONLY_PROGRAMS, cilium: { version: '1.18.0', values: { k8sServicePort: 1 } } }));
    expect(own.get('HelmRelease', 'cilium').spec.chart.spec.version).toBe('1.18.0');
    expect(own.valuesOf('cilium')).toMatchObject({
      k8sServicePort: 1,
      kubeProxyReplacement: true,
      ipam: { mode: 'kubernetes' },
    });
    expect(flux.valuesOf('dex').config.issuer).toBe('https://dex.example.com');
    expect(
      flux
        .get('HelmRelease', 'dex')
        .spec.valuesFrom.slice(1)
        .map(({ targetPath }) => targetPath),
    ).toEqual(['config.staticClients[1].secret', 'config.connectors[0].config.clientSecret']);
  });

  it("let the console and the CLI sign in through the IdentityProvider's client of Dex", () => {
    const oidc = { issuer: 'https://dex.example.com', clientID: 'butler' };
    const { dex, domain } = EVERYTHING;
    const fleet = synth(
      installed({ ...ONLY_PROGRAMS, ingress: {}, dex, domain }, [
        resource('IdentityProvider', 'dex', { type: 'oidc', oidc }),
      ]),
    );
    expect(fleet.valuesOf('dex').config.staticClients.map(({ redirectURIs }) => redirectURIs)).toEqual([
      ['https://console.example.com/auth/callback', 'http://127.0.0.1:8000/callback', '/device/callback'],
      ['https://wiki.example.com/callback'],
    ]);
    expect(fleet.get('Ingress', 'butler-console').spec.rules[0].host).toBe('console.example.com');
  });

  it('give a bootstrapped cluster its network, its addresses and its own provider', () => {
    const network = { loadBalancerPool: { start: '192.0.2.200', end: '192.0.2.210' } };
    const own = resource('ClusterBootstrap', 'main', {
      provider: 'harvester',
      cluster: { name: 'main', topology: 'single-node' },
      talos: { image: 'default/talos' },
      network,
    });
    const fleet = synth(installed({}, [harvesterProvider(), own]));
    expect(fleet.valuesOf('cilium').k8sServicePort).toBe(7445);
    expect(fleet.get('IPAddressPool').spec.addresses).toEqual(['192.0.2.200-192.0.2.210']);
    expect(Object.keys(imagesOf(fleet))).toEqual([
      'butler-controller',
      'butler-bootstrap',
      'butler-provider-harvester',
    ]);
  });

  it('run each program at its pin, with limits, probes and a disruption budget', () => {
    const resources = { limits: { memory: '2Gi' } };
    const fleet = synth(
      installed({ ...ONLY_PROGRAMS, ...NEXT, pins: { console: '0.2.0' }, replicas: 3, controller: { resources } }),
    );
    const { spec } = fleet.get('Deployment', 'butler-controller');
    expect(imagesOf(fleet)).toMatchObject({
      'butler-controller': `${IMAGE}:0.3.0`,
      'butler-console': `${IMAGE}:0.2.0`,
    });
    expect(spec.replicas).toBe(3);
    expect(spec.template.spec.containers[0]).toMatchObject({
      args: ['butler-controller', '--check-kubeconfigs', '--listen', ':8080'],
      resources: { requests: { cpu: '50m', memory: '256Mi' }, limits: { cpu: '1', memory: '2Gi' } },
      readinessProbe: { httpGet: { path: '/readyz' } },
      livenessProbe: { httpGet: { path: '/healthz' } },
    });
    expect(fleet.get('PodDisruptionBudget', 'butler-controller').spec.selector).toEqual(spec.selector);
  });

  it("request CPU and memory for those of Cluster API's managers whose own manifests request none", () => {
    const { get } = synth(withCluster({}));
    const containers = [{ name: 'manager', resources: { requests: { cpu: '100m', memory: '128Mi' } } }];
    expect(get('CoreProvider').spec.deployment).toEqual({ containers });
    expect(get('InfrastructureProvider', 'kubevirt').spec.deployment).toEqual({ containers });
    // The operator would replace its limits too.
    expect(get('BootstrapProvider', 'talos').spec.deployment).toBeUndefined();
  });

  it('cost the import of cdk8s-plus only where they run a program', () => {
    const probe = `
      import { createRequire } from 'node:module';
      const { unitsOf } = await import('./dist/apps/units/index.js');
      const { loadFleet } = await import('./dist/gitops/intent/load.js');
      const { render } = await import('./dist/gitops/render/render.js');
      for (const text of process.argv.slice(1)) {
        const { fleet } = loadFleet({ files: new Map([['fleet/platform/a.yaml', Buffer.from(text)]]), links: [] });
        [...render(unitsOf(fleet))];
        console.log(Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('cdk8s-plus')));
      }`;
    const fleets = [installation({ controller: off }), installation()].map((each) => JSON.stringify(each));
    const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', probe, ...fleets], {
      cwd: PROJECT,
    });
    expect(printed.toString()).toBe('false\ntrue\n');
  });
});

describe('an installation that contradicts itself or the fleet', () => {
  const { dex, backup } = EVERYTHING;
  const range = (start, end) => ({ start: `192.0.2.${start}`, end: `192.0.2.${end}` });
  const issuer = (fields) => ({ certManager: { issuers: [{ name: 'main', ...fields }] } });

  it.for<[string, object]>([
    ['dex has no host name without a domain', { dex }],
    ['dex cannot be reached while ingress is off', { dex, domain: 'example.com', ingress: off }],
    ['Dex does not start without a connector', { dex: {}, domain: 'example.com' }],
    ['a client is public or has a secret', { dex: { ...dex, clients: [{ id: 'a' }] }, domain: 'example.com' }],
    ["Butler's programs have no image", { image: undefined }],
    ['spec.image', { image: `${IMAGE}:latest` }],
    ['cannot be "0.02.0"', { version: '0.02.0' }],
    ['release 9.0.0 is neither built into this tool', { version: '9.0.0' }],
    ['bootstrap at 0.3.0 would be ahead of controller at 0.2.0', { ...NEXT, pins: { controller: '0.2.0' } }],
    [
      'release 0.3.0 has no version of steward',
      { version: '0.3.0', releases: [withComponents({ steward: undefined })] },
    ],
    ['this is not a CRD of', { releases: [releaseAt('0.3.0', { crds: [{ kind: 'ClusterRoleBinding' }] })] }],
    ['the webhooks of steward need cert-manager', { certManager: off, clusterApi: off }],
    ['ingress is external, so values would have no effect', { ingress: { external: true, values: {} } }],
    ['a CA issuer has no key', issuer({ type: 'ca' })],
    ['HTTP-01 challenges cannot be answered', { ...issuer({ type: 'acme' }), ingress: off }],
    ['MetalLB has no address', { metallb: {} }],
    ['it overlaps 192.0.2.1-192.0.2.9', { metallb: { addresses: [range(1, 9), range(9, 12)] } }],
    ['Steward has no datastore', { steward: { etcd: off } }],
    ['this fleet has no provider infrastructure-aws', { clusterApi: { providers: { 'infrastructure-aws': {} } } }],
    ['long-term metrics come from Prometheus', { longTermMetrics: {} }],
    ['there is nowhere to write to', { backup: { velero: {} } }],
    ['there is no destination named offsit', { backup: { ...backup, etcd: { destinations: ['offsit'] } } }],
    ['Butler runs no etcd for Steward', { backup, steward: off }],
  ])('is refused: %s', ([message, spec]) => {
    expect(errorsOf(installed(spec))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });

  it('cannot take from a cluster what it runs on, unless the site has its own', () => {
    const messagesOf = (...args: [object, object?]) => errorsOf(withCluster(...args)).map(({ message }) => message);
    expect(messagesOf({ steward: off, clusterApi: off })).toEqual(
      expect.arrayContaining([
        'cluster web/shop needs clusterApi, which is off',
        'cluster web/shop needs steward, which is off',
      ]),
    );
    expect(messagesOf({}, { controlPlane: { version: 'v1.34.3', dataStoreRef: { name: 'sql' } } })).toEqual([
      'the ButlerInstallation has no datastore named sql',
    ]);
    expect(messagesOf({ steward: { external: true }, clusterApi: { external: true } })).toEqual([]);
  });

  describe('on a management cluster that Butler builds', () => {
    const own = (provider, network?) =>
      resource('ClusterBootstrap', 'main', {
        provider,
        cluster: { name: 'main', topology: 'single-node' },
        talos: { image: provider === 'aws' ? 'ami-0123456789abcdef0' : 'default/talos' },
        network,
      });
    const lab = { providerConfigRef: { name: 'lab' } };
    const errorsWith = (spec, platform, clusters = [cluster('shop', lab)]) =>
      errorsOf(fleetOf(clusters, [harvesterProvider(), fixtures.aws.provider, installation(spec), ...platform])).filter(
        ({ message }) => message.includes('LoadBalancer'),
      );
    const exposed = { ingress: { serviceType: 'LoadBalancer' } };

    it.for([
      ['aws', 'a load balancer of your own'],
      ['harvester', 'loadBalancerPool'],
    ])('cannot ask for addresses that nothing gives on %s', ([provider, help]) => {
      expect(errorsWith(exposed, [own(provider)])).toMatchObject([
        { file: 'fleet/platform/platform.yaml', help: expect.stringContaining(help) },
        { file: 'fleet/teams/web/clusters.yaml', help: expect.stringContaining('Ingress') },
      ]);
    });

    it('cannot use MetalLB in a cloud, whose network carries no announced address', () => {
      const metallb = { addresses: [range(1, 9)] };
      expect(errorsWith({ metallb }, [own('aws')], [])).toMatchObject([
        { message: expect.stringContaining('MetalLB') },
      ]);
    });

    it('gets them from MetalLB, from an addon or from elsewhere', () => {
      const addon = resource('ManagementAddon', 'metallb', { addon: 'metallb' });
      expect(errorsWith(exposed, [own('harvester', { loadBalancerPool: range(200, 210) })])).toEqual([]);
      expect(errorsWith(exposed, [own('aws'), addon])).toEqual([]);
      expect(errorsWith({ ...exposed, metallb: { external: true } }, [own('aws')])).toEqual([]);
    });

    it('needs none for a NodePort, a routed control plane or a deleted cluster', () => {
      const exposure = { mode: 'Ingress', hostname: '*.k8s.example.com', address: '192.0.2.1' };
      const routed = cluster('shop', { ...lab, controlPlane: { version: 'v1.34.3', exposure } });
      expect(errorsWith({}, [own('aws')], [routed, cluster('old', { ...lab, state: 'Deleted' })])).toEqual([]);
    });
  });

  it("shows the console each visitor's address, where Butler's MetalLB gives the ingress its own", () => {
    const metallb = { addresses: [{ start: '192.0.2.200', end: '192.0.2.209' }] };
    const valuesOf = (release: string, spec: object) =>
      synth(installed({ domain: 'example.com', console: {}, metallb, ...spec })).valuesOf(release);
    const local = { type: 'LoadBalancer', externalTrafficPolicy: 'Local' };
    expect(valuesOf('traefik', {}).service.spec).toEqual(local);
    expect(valuesOf('ingress-nginx', { ingress: { type: 'nginx' } }).controller.service).toEqual(local);
    // Another's load balancer may send traffic to a Node without the pod, which would drop it.
    for (const spec of [{ metallb: { external: true } }, { ingress: { serviceType: 'NodePort' } }])
      expect(valuesOf('traefik', spec).service.spec).not.toHaveProperty('externalTrafficPolicy');
  });

  it('is warned of a password in its values or connectors, which is not repeated', () => {
    const connectors = [{ id: 'a', type: 'oidc', config: { clientSecret: 'Hunter-2' } }];
    const monitoring = { values: { grafana: { adminPassword: 'Hunter-2' } } };
    const { diagnostics } = load(installed({ domain: 'example.com', dex: { connectors }, monitoring }));
    expect(diagnostics.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
    expect(JSON.stringify(diagnostics)).not.toContain('Hunter');
  });
});

describe('a change to an installation', () => {
  const change = (before, after) => judge(installed(before, []), installed(after, []));
  const pool = (end) => ({ metallb: { addresses: [{ start: '192.0.2.1', end }] } });

  it('is one entry of the plan, which names each component that moves', async () => {
    const releases = [withComponents({ traefik: '42.0.0', 'cluster-api': 'v1.14.0' })];
    const { plan, errors } = await change({}, { version: '0.3.0', releases });
    expect(errors).toEqual([]);
    expect(plan.changes).toMatchObject([
      { kind: 'ButlerInstallation', rating: 'disruptive', addons: [{ name: 'traefik', action: 'upgrade' }] },
    ]);
    expect(plan.changes[0].notes).toEqual([
      'CRDs: 0.2.0 → 0.3.0',
      'butler-controller: 0.2.0 → 0.3.0, once those before it are healthy',
      'CoreProvider cluster-api: v1.13.5 → v1.14.0, which cannot be undone',
    ]);
  });

  it.for<[string, object, object, string]>([
    ['safe', {}, { replicas: 3 }, '2 → 3 replicas'],
    ['safe', pool('192.0.2.9'), pool('192.0.2.20'), 'MetalLB gives out 192.0.2.1-192.0.2.20'],
    ['destructive', pool('192.0.2.20'), pool('192.0.2.9'), 'may lose their address'],
    ['disruptive', {}, { image: `${IMAGE}-2` }, 'its pods restart, because of image'],
    ['disruptive', {}, { cilium: {} }, 'takes over'],
    ['disruptive', { longhorn: {} }, {}, 'HelmRelease longhorn stays in the cluster'],
    ['destructive', { logging: {} }, {}, '"name":"loki","before":"18.11.0","action":"remove"'],
  ])('is rated %s from %j to %j', async ([rating, before, after, words]) => {
    const { plan } = await change(before, after);
    expect(plan.changes).toMatchObject([{ kind: 'ButlerInstallation', rating }]);
    expect(JSON.stringify(plan.changes[0])).toContain(words);
  });

  it('leaves everything running when the resource itself is removed', async () => {
    const { plan } = await judge(installed({ logging: {} }), {
      'fleet/platform/platform.yaml': [harvesterProvider()],
    });
    expect(plan.changes).toMatchObject([
      { kind: 'ButlerInstallation', action: 'delete', rating: 'disruptive', addons: [] },
    ]);
    expect(plan.changes[0].notes).toContain('HelmRelease loki stays in the cluster, but is no longer managed');
  });

  it('is refused where the cluster could not follow', async () => {
    const providers = { 'cluster-api': { version: 'v1.12.0' } };
    const { errors } = await change({}, { clusterApi: { providers }, steward: { etcd: { size: '20Gi' } } });
    expect(errors.map(({ message }) => message)).toEqual([
      "Cluster API's operator cannot take cluster-api back from v1.13.5 to v1.12.0",
      expect.stringContaining('refuses a new volume size'),
    ]);
  });

  it('takes over a ManagementAddon only once that is paused', async () => {
    const from = (paused) => ({
      'fleet/platform/platform.yaml': [resource('ManagementAddon', 'cilium', { addon: 'cilium', paused })],
    });
    const to = installed({ cilium: {} }, []);
    expect((await judge(from(false), to)).errors).toMatchObject([{ help: expect.stringContaining('`paused: true`') }]);
    expect((await judge(from(true), to)).errors).toEqual([]);
  });
});

describe("an installation's status", () => {
  const fleet = synth(installed({ ...ONLY_PROGRAMS, logging: { agent: off } }));
  const established = { conditions: [{ type: 'Established', status: 'True' }] };
  const fails = (reason, message) => ({ conditions: [{ type: 'Ready', status: 'False', reason, message }] });

  /** All is healthy, but for the statuses given by name. `null` is an object that is missing. */
  function statusOf(statuses, syncs = {}, status = {}) {
    function objectOf({ name, object }) {
      const live = fleet.get(object.kind, object.name);
      return statuses[name] === null ? undefined : { ...live, status: statuses[name] ?? healthOf(live) ?? established };
    }
    const syncOf = (layer) => syncs[layer] && { metadata: {}, status: syncs[layer] };
    return installationStatus(
      { installation: { ...fleet.get('ButlerInstallation'), status }, objectOf, syncOf },
      new Date(),
    );
  }

  it('stays ready, though Degraded, while only an optional part fails', () => {
    const status = statusOf({ loki: fails('InstallFailed', 'no volume') });
    expect(status).toMatchObject({
      phase: 'Degraded',
      version: '0.2.0',
      conditions: [{ type: 'Ready', status: 'True' }],
    });
    expect(status.blocking).toBeUndefined();
  });

  it('tells why Flux cannot apply a layer', () => {
    const status = statusOf({ 'butler-console': null }, { console: fails('ReconciliationFailed', 'quota exceeded') });
    expect(status.phase).toBe('Failed');
    expect(status.conditions[0].message).toBe('butler-console: Flux cannot apply layer console: quota exceeded');
  });

  it('tells pods that are lost later from an install', () => {
    const lost = { 'butler-console': { replicas: 2, updatedReplicas: 2, availableReplicas: 1 } };
    expect(statusOf(lost).phase).toBe('Installing');
    expect(statusOf(lost, {}, statusOf({}))).toMatchObject({ phase: 'Degraded', blocking: 'butler-console' });
  });
});
