import { describe, expect, it } from 'vitest';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import * as aws from '../support/providers/aws.js';

const REPOSITORY = 'https://charts.example.com';

const definition = (name, { chart = {}, ...spec }: any = {}) =>
  resource('AddonDefinition', name, {
    chart: { repository: REPOSITORY, name, defaultVersion: '1.0.0', ...chart },
    ...spec,
  });
const tenantAddon = (name, spec: object = { addon: name }) =>
  resource('TenantAddon', `shop-${name}`, { clusterRef: { name: 'shop' }, ...spec }, { namespace: 'web' });
const ownChart = (name, spec = {}, helm = {}) =>
  tenantAddon(name, { helm: { repository: REPOSITORY, chart: name, ...helm }, version: '1.0.0', ...spec });
const platformAddon = (addon, spec = {}, name = addon) => resource('PlatformAddon', name, { addon, ...spec });
const managementAddon = (addon, spec = {}, name = addon) => resource('ManagementAddon', name, { addon, ...spec });

/** The cluster `shop`, with each document in the folder that its kind belongs in. */
function fleetWith(documents: any[], spec = {}, metadata = {}) {
  const isTeams = ({ kind }) => kind.startsWith('Tenant');
  return fleetOf(
    [cluster('shop', spec, metadata), ...documents.filter(isTeams)],
    [harvesterProvider(), ...documents.filter((each) => !isTeams(each))],
  );
}
const messagesOf = (files) => errorsOf(files).map(({ message, help }) => `${message}; ${help}`);
const dependenciesOf = (release) => release.spec.dependsOn?.map(({ name }) => name) ?? [];
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);

describe('the catalog', () => {
  it('takes a new entry, and installs it into the tenant', () => {
    const defaults = { namespace: 'tools', releaseName: 'kit', timeout: '3m', createNamespace: false };
    const { get } = synth(fleetWith([definition('toolkit', { defaults }), tenantAddon('toolkit')]));
    const { spec } = get('HelmRelease', 'shop-toolkit');
    expect(spec).toMatchObject({
      chart: { spec: { chart: 'toolkit', version: '1.0.0' } },
      kubeConfig: { secretRef: { name: 'shop-kubeconfig' } },
      releaseName: 'kit',
      targetNamespace: 'tools',
      storageNamespace: 'tools',
      timeout: '3m',
      install: { createNamespace: false },
    });
    expect(get('HelmRepository', spec.chart.spec.sourceRef.name).spec).toEqual({ url: REPOSITORY, interval: '1h' });
  });

  it('lets an entry replace a built-in one whole, here from an OCI registry', () => {
    const mirror = definition('cilium', { chart: { repository: 'oci://registry.example.com/mirror' } });
    const { get, valuesOf } = synth(fleetWith([mirror]));
    const { version, sourceRef } = get('HelmRelease', 'shop-cilium').spec.chart.spec;
    expect(version).toBe('1.0.0');
    expect(get('HelmRepository', sourceRef.name).spec).toMatchObject({
      type: 'oci',
      url: mirror.spec.chart.repository,
    });
    expect(valuesOf('shop-cilium').operator).toBeUndefined();
  });

  it('puts an entry marked as platform in every cluster', () => {
    expect(namesOf(synth(fleetWith([definition('agent', { platform: true })])).all('HelmRelease'))).toContain(
      'shop-agent',
    );
  });

  it('suggests the near match for an unknown addon', () => {
    expect(messagesOf(fleetWith([tenantAddon('grafanna')]))).toEqual([
      expect.stringContaining('did you mean grafana?'),
    ]);
    expect(messagesOf(fleetWith([tenantAddon('constructor')]))).toEqual([
      expect.stringContaining('has no addon named'),
    ]);
  });

  it('allows only the versions that an entry offers', () => {
    const entry = definition('kit', { chart: { availableVersions: ['1.1.0'] } });
    const asking = (version) => messagesOf(fleetWith([entry, tenantAddon('kit', { addon: 'kit', version })]));
    expect([asking('1.0.0'), asking('1.1.0')]).toEqual([[], []]);
    expect(asking('2.0.0')).toEqual(['the catalog does not offer kit 2.0.0; use one of: 1.0.0, 1.1.0']);
  });

  it.each([
    [{ defaultVersion: '1.0.0' }, '1.2.0'],
    [{ defaultVersion: 'v1.0.0' }, 'v1.2.0'],
    [{ defaultVersion: 'v2.0.0', availableVersions: ['1.2.0'] }, '1.2.0'],
  ])('spells a version as the entry %j does, with or without its v', (chart, published) => {
    for (const version of ['1.2.0', 'v1.2.0']) {
      const { get } = synth(fleetWith([definition('kit', { chart }), tenantAddon('kit', { addon: 'kit', version })]));
      expect(get('HelmRelease', 'shop-kit').spec.chart.spec.version).toBe(published);
    }
  });

  it.each([
    [{}, 1],
    [{ values: { auth: { user: null } } }, 1],
    [{ valuesFrom: [{ name: 's', targetPath: 'auth.username' }] }, 1],
    [{ values: { auth: { user: 'a' } } }, 0],
    [{ valuesFrom: [{ name: 's', targetPath: 'auth.user' }] }, 0],
    [{ valuesFrom: [{ name: 's' }] }, 0],
  ])('holds %j to a required value', (spec, faults) => {
    const entry = definition('kit', { defaults: { requiredValues: ['auth.user'] } });
    const messages = messagesOf(fleetWith([entry, tenantAddon('kit', { addon: 'kit', ...spec })]));
    expect(messages).toEqual(Array(faults).fill(expect.stringContaining('without a value for auth.user')));
  });

  it('refuses a Kubernetes range that is none', () => {
    const entry = definition('kit', { chart: { kubernetesRanges: [{ version: '1.0.0', range: 'recent' }] } });
    expect(messagesOf(fleetWith([entry, tenantAddon('kit')]))).toEqual([
      expect.stringContaining('recent is not a range'),
    ]);
  });
});

describe('values', () => {
  const defaults = { values: { limits: { cpu: 1, memory: '1Gi' }, args: ['a', 'b'], by: 'catalog', kept: true } };
  const withValues = (values) =>
    synth(
      fleetWith([
        definition('kit', { defaults }),
        platformAddon('kit', { values: { by: 'second', zone: 'second' } }, 'b'),
        platformAddon('kit', { version: '1.2.0', values: { by: 'first', zone: 'first' } }, 'a'),
        tenantAddon('kit', { addon: 'kit', values }),
      ]),
    );

  it('are layered from the catalog to the team: mappings merge, lists replace, and null is kept', () => {
    const { get, valuesOf } = withValues({ limits: { cpu: null }, args: ['c'], by: 'team' });
    expect(valuesOf('shop-kit')).toEqual({
      limits: { cpu: null, memory: '1Gi' },
      args: ['c'],
      by: 'team',
      zone: 'second',
      kept: true,
    });
    expect(get('HelmRelease', 'shop-kit').spec.chart.spec.version).toBe('1.2.0');
  });

  it('change what the release refers to when they change, and not when they are reordered', () => {
    const reference = (values) => withValues(values).get('HelmRelease', 'shop-kit').spec.valuesFrom;
    expect(reference({ a: 1, b: 2 })).toEqual(reference({ b: 2, a: 1 }));
    expect(reference({ a: 1, b: 2 })).not.toEqual(reference({ a: 1, b: null }));
  });

  it('keep text that YAML or Flux could mistake', () => {
    const values = { home: '${HOME}', on: 'no', mode: '0755', constructor: '1e3' };
    expect(withValues(values).valuesOf('shop-kit')).toMatchObject(values);
  });

  it('from Secrets come last, and a single one is taken as it is', () => {
    const valuesFrom = [{ name: 'file' }, { name: 'login', valuesKey: 'password', targetPath: 'auth.password' }];
    const { get } = synth(fleetWith([ownChart('kit', { values: { a: 1 }, valuesFrom })]));
    expect(get('HelmRelease', 'shop-kit').spec.valuesFrom).toEqual([
      { kind: 'ConfigMap', name: expect.any(String) },
      { kind: 'Secret', name: 'file' },
      { kind: 'Secret', ...valuesFrom[1], literal: true },
    ]);
  });
});

describe('a value that looks like a credential', () => {
  const SECRET = 'Xy7-hunter2';
  const warningsOf = (files) => load(files).diagnostics.filter(({ severity }) => severity === 'warning');

  it.each([
    { adminPassword: SECRET },
    { auth: { apiKey: SECRET } },
    { 'grafana.ini': { oauth: { client_secret: SECRET } } },
    { s3: { secretKey: SECRET } },
    { secret: SECRET },
    { env: [{ name: 'DB_PASSWORD', value: SECRET }] },
    { database: `postgres://app:${SECRET}@db/app` },
    { tls: { key: `-----BEGIN EC PRIVATE KEY-----\n${SECRET}\n` } },
  ])('gets a warning that does not repeat it: %j', (values) => {
    const warnings = warningsOf(fleetWith([ownChart('kit', { values })]));
    expect(warnings).toMatchObject([
      { file: 'fleet/teams/web/clusters.yaml', help: expect.stringContaining('valuesFrom') },
    ]);
    expect(JSON.stringify(warnings)).not.toContain(SECRET);
  });

  it.each([
    { auth: { existingSecret: 'login', passwordKey: 'password', secretKey: 'password' } },
    { existingSecret: { password: 'db-password' } },
    { secretKeyRef: { name: 'login', key: 'token' }, tlsSecret: 'shop-tls', secretName: 'login' },
    { password: '', token: null, automountServiceAccountToken: false, tokenTTL: '1h', bypass: 'all' },
    { password: '${DB_PASSWORD}', token: '{{ .Values.other }}', privateKey: '/etc/tls/tls.key' },
    { database: 'postgres://app:${PASSWORD}@db/app', url: 'https://example.com:8443/a@b' },
  ])('is told from a reference: %j', (values) => {
    expect(warningsOf(fleetWith([ownChart('kit', { values })]))).toEqual([]);
  });

  it('is found wherever values are written, used or not', () => {
    const values = { password: 123456 };
    const documents = [
      definition('unused', { defaults: { values } }),
      platformAddon('grafana', { values, clusterSelector: { matchLabels: { no: 'one' } } }),
      managementAddon('redis', { values }),
    ];
    expect(warningsOf(fleetWith(documents, { addons: { ingress: { values } } }))).toHaveLength(4);
  });
});

describe('a PlatformAddon', () => {
  const expression = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

  it.each([
    [undefined, true],
    [{ matchLabels: { env: 'prod' } }, true],
    [{ matchLabels: { env: 'prod', region: 'eu' } }, false],
    [expression('env', 'In', ['dev', 'prod']), true],
    [expression('env', 'NotIn', ['prod']), false],
    [expression('region', 'NotIn', ['eu']), true],
    [expression('env', 'Exists'), true],
    [expression('constructor', 'Exists'), false],
    [expression('env', 'DoesNotExist'), false],
    [{ matchLabels: { env: 'prod' }, ...expression('region', 'Exists') }, false],
  ])('with selector %j reaches a cluster labelled env=prod: %s', (clusterSelector, reaches) => {
    const { all } = synth(fleetWith([platformAddon('grafana', { clusterSelector })], {}, { labels: { env: 'prod' } }));
    expect(namesOf(all('HelmRelease')).includes('shop-grafana')).toBe(reaches);
  });

  it.each([
    [expression('env', 'In'), 'In needs values'],
    [expression('env', 'NotIn', []), 'NotIn needs values'],
    [expression('env', 'Exists', ['prod']), 'Exists takes no values'],
  ])('is refused with selector %j', (clusterSelector, message) => {
    expect(errorsOf(fleetWith([platformAddon('grafana', { clusterSelector })]))).toMatchObject([{ message }]);
  });

  it.each([[undefined], [{ matchLabels: { no: 'one' } }]])(
    'must name a known addon, with selector %j',
    (clusterSelector) => {
      expect(messagesOf(fleetWith([platformAddon('grafanna', { clusterSelector })]))).toEqual([
        expect.stringContaining('did you mean grafana?'),
      ]);
    },
  );

  it("cannot be displaced by a team's chart", () => {
    expect(messagesOf(fleetWith([platformAddon('grafana'), ownChart('grafana')]))).toEqual([
      expect.stringContaining('cannot take its place'),
    ]);
  });
});

describe('a ManagementAddon', () => {
  it('is installed in the management cluster itself, and can be paused', () => {
    const { get } = synth(fleetWith([managementAddon('grafana', { paused: true })]));
    const { metadata, spec } = get('HelmRelease', 'grafana');
    expect([metadata.namespace, spec.kubeConfig, spec.suspend]).toEqual(['butler-system', undefined, true]);
  });

  it('gets a privileged namespace first, if it needs one', () => {
    const { get, valuesOf } = synth({ ...fleetWith([managementAddon('longhorn')]), 'butler.yaml': { path: 'prod' } });
    expect(dependenciesOf(get('HelmRelease', 'longhorn'))).toEqual(['namespaces']);
    expect(Object.keys(valuesOf('namespaces').objects)).toEqual(['longhorn-system']);
    expect(get('HelmRelease', 'namespaces').spec.chart.spec.chart).toBe('./prod/rendered/charts/objects');
  });

  it.each([
    [[managementAddon('grafana'), managementAddon('grafana', {}, 'again')], 'installs grafana too'],
    [[managementAddon('istio')], 'istio-base, which the management cluster does not have'],
    [[managementAddon('flux')], 'runs Flux already'],
  ])('is refused when it cannot work (%#)', (documents, words) => {
    expect(messagesOf(fleetWith(documents))).toEqual([expect.stringContaining(words)]);
  });
});

describe('dependencies', () => {
  it('put the network first, and addresses before the ingress', () => {
    const { get } = synth(fleetWith([tenantAddon('istio'), tenantAddon('istio-base')]));
    const of = (name) => dependenciesOf(get('HelmRelease', `shop-${name}`));
    expect(of('cilium')).toEqual([]);
    expect(of('metallb-pool')).toEqual(['shop-metallb']);
    expect(of('traefik')).toEqual(['shop-cilium', 'shop-metallb-pool']);
    expect(of('istio')).toEqual(['shop-cilium', 'shop-istio-base']);
  });

  it('may name an addon or its TenantAddon', () => {
    const dependsOn = [{ name: 'shop-redis' }, { name: 'traefik' }];
    const { get } = synth(fleetWith([tenantAddon('redis'), ownChart('kit', { dependsOn })]));
    expect(dependenciesOf(get('HelmRelease', 'shop-kit'))).toEqual(['shop-cilium', 'shop-redis', 'shop-traefik']);
  });

  it('let the network wait for an addon, which then does not wait for the network', () => {
    const documents = [
      definition('gateway-crds', { platform: true }),
      definition('cilium', { dependsOn: ['gateway-crds'] }),
    ];
    const { get } = synth(fleetWith(documents));
    expect(dependenciesOf(get('HelmRelease', 'shop-cilium'))).toEqual(['shop-gateway-crds']);
    expect(dependenciesOf(get('HelmRelease', 'shop-gateway-crds'))).toEqual([]);
  });

  it.each([
    [[tenantAddon('istio')], 'istio depends on istio-base, which cluster shop does not have; enable istio-base too'],
    [[ownChart('kit', { dependsOn: [{ name: 'treafik' }] })], 'did you mean traefik?'],
    [[definition('kit', { dependsOn: ['redsi'] })], 'not in the catalog; did you mean redis?'],
    [[ownChart('kit', { dependsOn: [{ name: 'kit' }] })], 'kit → kit'],
  ])('that cannot be met are reported (%#)', (documents, words) => {
    expect(messagesOf(fleetWith(documents))).toEqual([expect.stringContaining(words)]);
  });

  it('that form a cycle are reported once at each member', () => {
    const inCatalog = [definition('a', { dependsOn: ['b'] }), definition('b', { dependsOn: ['a'] })];
    const mixed = [inCatalog[0], definition('b'), tenantAddon('b', { addon: 'b', dependsOn: [{ name: 'a' }] })];
    for (const documents of [[...inCatalog, tenantAddon('b')], mixed]) {
      const messages = messagesOf(fleetWith([...documents, tenantAddon('a')])).sort();
      expect(messages).toEqual([expect.stringContaining('a → b → a'), expect.stringContaining('b → a → b')]);
    }
  });
});

describe('platform addons', () => {
  it("hand MetalLB the cluster's addresses", () => {
    expect(synth(fleetWith([])).valuesOf('shop-metallb-pool').objects.pool.spec.addresses).toEqual([
      '192.0.2.16-192.0.2.23',
    ]);
  });

  it('leave no dependency behind when one is switched off', () => {
    const { all } = synth(fleetWith([platformAddon('cilium')], { addons: { cni: { enabled: false } } }));
    const releases = all('HelmRelease');
    expect([...namesOf(releases), ...releases.flatMap(dependenciesOf)]).not.toContain('shop-cilium');
  });

  it('leave MetalLB out of a cloud, and refuse a request for it there', () => {
    const inCloud = (documents: object[] = [], spec = {}) =>
      fleetOf(
        [cluster('shop', { ...aws.clusterSpec(true, 0), ...spec }), ...documents],
        [aws.provider, platformAddon('metallb')],
      );
    const releases = synth(inCloud()).all('HelmRelease');
    expect(namesOf(releases)).toContain('shop-traefik');
    expect([...namesOf(releases), ...releases.flatMap(dependenciesOf)].join()).not.toContain('metallb');
    expect(messagesOf(inCloud([tenantAddon('metallb')]))).toEqual([
      expect.stringContaining('does not suit its provider'),
    ]);
    expect(messagesOf(inCloud([], { addons: { loadBalancer: { version: '0.16.1' } } }))).toEqual([
      expect.stringContaining('makes its own load balancers'),
    ]);
  });

  it('refuse two clusters whose charts Flux would give one name', () => {
    const files = {
      ...fleetOf([cluster('a-shop', aws.clusterSpec(true, 0))], [aws.provider, resource('Team', 'web-a', {})]),
      'fleet/teams/web-a/shop.yaml': cluster('shop', aws.clusterSpec(true, 1), { namespace: 'web-a' }),
    };
    expect(messagesOf(files)).toEqual([expect.stringContaining('both need HelmChart web-a-shop-')]);
  });

  it('are all suspended in a tombstone', () => {
    const { all } = synth(fleetWith([tenantAddon('grafana')], { state: 'Deleted' }));
    expect(namesOf(all('HelmRelease').filter(({ spec }) => spec.suspend))).toEqual(
      namesOf(synth(fleetWith([tenantAddon('grafana')])).all('HelmRelease')),
    );
  });
});

describe("a team's own chart", () => {
  it("has its source, and that source's credentials, in the team's namespace", () => {
    const helm = { repository: 'oci://registry.example.com/web', secretRef: { name: 'pull' }, namespace: 'apps' };
    const { get } = synth(fleetWith([ownChart('kit', {}, helm)]));
    expect(get('HelmRelease', 'shop-kit').spec).toMatchObject({
      chart: { spec: { chart: 'kit', sourceRef: { name: 'shop-kit', namespace: 'web' } } },
      targetNamespace: 'apps',
    });
    expect(get('HelmRepository', 'shop-kit')).toMatchObject({
      metadata: { namespace: 'web' },
      spec: { type: 'oci', url: helm.repository, secretRef: { name: 'pull' } },
    });
  });

  it.each([
    [[ownChart('kit', { version: undefined })], 'no default version'],
    [[ownChart('kit', { addon: 'grafana' })], 'either spec.addon or spec.helm'],
    [[tenantAddon('kit', {})], 'either spec.addon or spec.helm'],
    [[ownChart('kit'), ownChart('again', {}, { chart: 'kit' })], 'installs kit in this cluster too'],
    [[ownChart('metallb-pool')], 'Butler installs a release named metallb-pool'],
    [[ownChart('butler-metallb-pool', {}, { namespace: 'kube-system' })], 'are both the Helm release'],
    [[ownChart('kit', {}, { chart: 'k'.repeat(54) })], 'cannot name a Helm release'],
  ])('is refused when it cannot work (%#)', (documents, words) => {
    expect(messagesOf(fleetWith(documents))).toEqual([expect.stringContaining(words)]);
  });
});

describe("a cluster's own repository", () => {
  const repository = { url: 'https://git.example.com/web/apps.git' };
  const withGitops = (gitops = {}, spec = {}) =>
    fleetWith([], { addons: { gitops: { repository, ...gitops } }, ...spec });

  it('installs Flux in the tenant, then points it there', () => {
    const { get, valuesOf } = synth(withGitops({ repository: { ...repository, branch: 'live', path: './shop' } }));
    expect(dependenciesOf(get('HelmRelease', 'shop-applications'))).toEqual(['shop-flux']);
    expect(valuesOf('shop-applications').objects).toEqual({
      source: expect.objectContaining({ spec: { ...repository, ref: { branch: 'live' }, interval: '1m' } }),
      sync: expect.objectContaining({ spec: expect.objectContaining({ path: './shop', deletionPolicy: 'Orphan' }) }),
    });
  });

  it.each([
    [repository.url, ['username', 'password']],
    ['ssh://git@git.example.com/web/apps.git', ['identity', 'known_hosts']],
  ])('copies the credentials for %s as they are', (url, keys) => {
    const { get } = synth(withGitops({ repository: { url, secretRef: { name: 'git' } } }));
    expect(get('HelmRelease', 'shop-applications').spec.valuesFrom.slice(1)).toMatchObject(
      keys.map((valuesKey) => ({ kind: 'Secret', name: 'git', valuesKey, literal: true })),
    );
  });

  it('names the newest Flux that an older Kubernetes takes', () => {
    const old = { controlPlane: { version: 'v1.32.4' } };
    expect(messagesOf(withGitops({}, old))).toEqual([
      'flux 2.18.3 needs Kubernetes >=1.33, but cluster shop has v1.32.4; set version to "2.17.2"',
    ]);
    expect(messagesOf(withGitops({ version: '2.18.0' }, old))).toHaveLength(1);
    expect(messagesOf(withGitops({ version: '2.17.2' }, old))).toEqual([]);
    expect(messagesOf(withGitops({}, { ...old, state: 'Deleted' }))).toEqual([]);
  });
});
