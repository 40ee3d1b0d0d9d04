import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../../support/fleet.js';
import { email, grant, identityProvider, team, twoTeams, user } from '../../support/rights.js';

const namesIn = (binding) => binding?.subjects?.map(({ name }) => name);
const rosterIn = (rendered, name = 'shop') => parse(rendered.get('ConfigMap', `${name}-roster`).data['roster.yaml']);
const rolesIn = (rendered, name = 'shop') => rosterIn(rendered, name).roles.map(({ name, role }) => `${name} ${role}`);
const releasesOf = (files) =>
  synth(files)
    .all('HelmRelease')
    .map(({ metadata }) => metadata.name);
const oidc = (name: string) => `oidc:${email(name)}`;
const messagesOf = (files) => load(files).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

describe('roles inside a cluster', () => {
  it('come from the team, from grants and from being a platform admin, and the highest counts', () => {
    const inWeb = [grant('a', { user: email('viewer'), role: 'operator' }), grant('b', { user: email('admin') })];
    const rendered = synth(
      twoTeams({ inWeb, platform: [identityProvider(), user('root', { isPlatformAdmin: true })] }),
    );
    expect(rolesIn(rendered)).toEqual([
      'developers operator',
      ...['admin', 'operator', 'root', 'viewer'].map(
        (name) => `${email(name)} ${/admin|root/.test(name) ? 'admin' : 'operator'}`,
      ),
    ]);
    expect(rolesIn(rendered, 'lake')).toEqual([`${email('neighbour')} admin`, `${email('root')} admin`]);
    expect(rosterIn(rendered).operators.map(({ name }) => name)).toEqual([
      'developers',
      email('admin'),
      email('operator'),
    ]);
  });

  it('are bound to groups that only a certificate can carry, and name nobody', () => {
    const bindings = Object.values<any>(synth(twoTeams()).valuesOf('shop-access').objects).filter(
      ({ roleRef }) => roleRef,
    );
    expect(Object.fromEntries(bindings.map((each) => [each.roleRef.name, namesIn(each)]))).toEqual({
      'cluster-admin': ['butler:admin'],
      edit: ['butler:operator'],
      view: ['butler:viewer'],
    });
  });

  it('cost no release where nobody could sign in', () => {
    expect(releasesOf(twoTeams())).toContain('shop-access');
    expect(releasesOf(twoTeams({ platform: [] }))).not.toContain('shop-access');
  });

  it("are not given to a group of the trusted issuer that only shares another issuer's group's name", () => {
    const web = team('web', {}, [
      { name: 'staff', identityProvider: 'company' },
      { name: 'admins', role: 'admin', identityProvider: 'partner' },
    ]);
    const platform = [identityProvider({}, 'company', { primary: true }), identityProvider({}, 'partner')];
    expect(rolesIn(synth(twoTeams({ web, platform })))).toEqual(['staff viewer']);
  });

  it('end in a suspended release when the cluster is deleted, with or without a grant left', () => {
    const rendered = synth(twoTeams({ web: team('web'), shop: cluster('shop', { state: 'Deleted' }) }));
    expect(rendered.get('HelmRelease', 'shop-access').spec.suspend).toBe(true);
  });
});

it('binds a disabled user to nothing, however the address is spelt and whatever another User says', () => {
  const twin = resource('User', 'twin', { email: 'ADMIN@example.com', disabled: true });
  const platform = [identityProvider(), user('admin', { isPlatformAdmin: true }), twin];
  const rendered = synth(twoTeams({ platform, inWeb: [grant('a', { user: email('admin') })] }));
  const bound = rendered.objects.flatMap(namesIn);
  expect(bound).toContain(oidc('operator'));
  expect(bound).not.toContain(oidc('admin'));
  expect(JSON.stringify(rosterIn(rendered))).not.toContain(email('admin'));
});

it("adds a cluster and its grants without touching another's file", () => {
  const networking = { loadBalancerPool: { start: '192.0.2.48', end: '192.0.2.55' } };
  const inWeb = [cluster('cart', { networking }), grant('a', { clusterRef: { name: 'cart' }, group: 'support' })];
  const [before, after] = [twoTeams(), twoTeams({ inWeb })].map((files) => synth(files).files);
  expect(Object.keys(after).filter((path) => after[path] !== before[path] && !path.includes('cart'))).toEqual([]);
});

it.each([
  ['Optional', undefined],
  ['Disabled', [oidc('ada'), oidc('admin')]],
])('with tenancy %s, a cluster without a team is read by %j, and its admin kubeconfig by none', (mode, readers) => {
  const config = resource('ButlerConfig', 'butler', { multiTenancy: { mode } });
  const rendered = synth({
    'fleet/platform/all.yaml': [config, harvesterProvider(), team('web', { admin: 'admin' }), user('ada')],
    'fleet/clusters/shop.yaml': cluster('shop', {}, { namespace: 'butler-tenants' }),
  });
  const bindings = rendered.all('RoleBinding').filter(({ metadata }) => metadata.namespace === 'butler-tenants');
  expect(bindings.map(({ metadata }) => metadata.name)).toEqual(['butler-sync', 'butler.members', 'shop-status']);
  expect(namesIn(bindings[1])).toEqual(readers);
});

describe('an API server', () => {
  const platform = [identityProvider({ emailClaim: 'upn', groupsClaim: 'roles', hostedDomain: 'example.com' })];
  const controlPlane = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };
  const FLAG = '--authentication-config=/var/lib/butler/authentication/config.yaml';
  const talos = {
    bootstrap: 'talos',
    talos: { version: 'v1.12.0' },
    controlPlane: { ...controlPlane, image: 'default/talos' },
    machinePools: [{ name: 'default', image: 'default/talos' }],
  };

  it('of the management cluster trusts the IdentityProvider', () => {
    expect(
      parse(synth(twoTeams({ platform })).get('ConfigMap', 'butler-authentication').data['config.yaml']).jwt,
    ).toEqual([
      {
        issuer: { url: 'https://id.example.com', audiences: ['butler'] },
        claimMappings: { username: { claim: 'upn', prefix: 'oidc:' }, groups: { claim: 'roles', prefix: 'oidc:' } },
        claimValidationRules: [{ claim: 'hd', requiredValue: 'example.com' }],
      },
    ]);
  });

  it.each([
    ['hosted', {}],
    ['kubeadm', { controlPlane }],
    ['Talos', talos],
  ])('of a %s tenant hears of no issuer', (_, spec) => {
    const { files } = synth(twoTeams({ platform, shop: cluster('shop', spec) }));
    const ofTenants = Object.keys(files).filter((path) => !path.startsWith('rendered/platform/'));
    expect(ofTenants.filter((path) => /id\.example\.com|authentication-config/.test(files[path]))).toEqual([]);
  });

  it('under Talos gets the binding that an admin certificate needs, even without an issuer', () => {
    expect(releasesOf(twoTeams({ platform: [], shop: cluster('shop', talos) }))).toContain('shop-access');
  });

  it('whose patch repeats the flag of release 0.1.0 still finds the file, which trusts nobody', () => {
    const merge = { spec: { apiServer: { extraArgs: [FLAG, '--v=2'] } } };
    const rendered = synth(
      twoTeams({ shop: cluster('shop', { patches: [{ target: { kind: 'StewardControlPlane' }, merge }] }) }),
    );
    const { apiServer, deployment } = rendered.get('StewardControlPlane', 'shop').spec;
    expect(apiServer.extraVolumeMounts).toMatchObject([{ mountPath: '/var/lib/butler/authentication' }]);
    expect(deployment.extraVolumes).toMatchObject([{ configMap: { name: 'butler.authentication' } }]);
    expect(rendered.files['rendered/namespaces/web/authentication.yaml']).toContain('jwt: []');
  });

  it('is not given an issuer that it would refuse to start with', () => {
    const files = twoTeams({ platform: [identityProvider({ issuer: 'http://id.example.com' })] });
    expect(
      synth(files)
        .all('ConfigMap')
        .map(({ metadata }) => metadata.name),
    ).not.toContain('butler-authentication');
    expect(messagesOf(files)).toEqual([expect.stringContaining('warning: no API server can trust http://')]);
  });
});

describe('validation', () => {
  const primary = (name) => identityProvider({}, name, { primary: true });
  const twin = resource('User', 'twin', { email: email('ada') });

  it('has nothing to say of a sound fleet, even with two Users of one address', () => {
    const platform = [identityProvider(), user('ada', { ssoProvider: 'company' }), twin];
    expect(messagesOf(twoTeams({ platform, inWeb: [grant('a', { group: 'support' })] }))).toEqual([]);
  });

  it.each([
    [{ platform: [user('a', { forgeLogin: 'ada' }), user('b', { forgeLogin: 'Ada' })] }, 'error: User a has the forge'],
    [{ platform: [identityProvider({}, 'a'), identityProvider({}, 'b')] }, 'error: API servers trust one'],
    [
      { platform: [identityProvider({ caBundle: '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----' })] },
      'error: a certificate here is damaged',
    ],
    [{ platform: [primary('a'), primary('b')] }, 'several are primary'],
    [{ platform: [user('a', { ssoProvider: 'okta' })] }, 'warning: there is no IdentityProvider named okta'],
    [{ web: team('web', {}, [{ name: 'a', identityProvider: 'okta' }]) }, 'error: there is no IdentityProvider'],
    [{ web: team('web', {}, [{ name: 'oidc:a' }]) }, 'this binds oidc:oidc:a'],
    [{ inWeb: [grant('a', {})] }, 'error: a ClusterAccess has either'],
    [{ inWeb: [grant('a', { user: email('ada'), group: 'b' })] }, 'error: a ClusterAccess has either'],
    [{ inWeb: [grant('a', { group: 'b' })], platform: [] }, 'warning: API servers trust no IdentityProvider'],
  ])('reports fault %#', (parts, message) => {
    expect(messagesOf(twoTeams(parts))).toEqual([expect.stringContaining(message)]);
  });
});

describe("a file in a team's folder", () => {
  const shared = { mode: 'Gateway', hostname: '*.k8s.example.com', address: '192.0.2.5' };
  const controlPlaneExposure = { ...shared, gatewayRef: { name: 'edge', namespace: 'gateways' } };
  const dataStore = {
    apiVersion: 'steward.butlerlabs.dev/v1alpha1',
    kind: 'DataStore',
    metadata: { name: 'gold', labels: { 'butler.butlerlabs.dev/team': 'data' } },
  };
  const platform = [
    resource('ButlerConfig', 'butler', { controlPlaneExposure, defaultProviderConfigRef: { name: 'lab' } }),
    harvesterProvider({ scope: { type: 'team', teamRef: { name: 'data' } } }, 'private'),
  ];
  const refusalsOf = (document: object) =>
    errorsOf({
      ...twoTeams({ platform, shop: document }),
      'fleet/generated/datastores.yaml': dataStore,
    }).map(({ file, message }) => `${file}: ${message}`);
  const hosted = (controlPlane) => cluster('shop', { controlPlane });

  it.each([
    ['another namespace', cluster('shop', {}, { namespace: 'data' }), 'cannot declare anything in namespace data'],
    ['another teamRef', cluster('shop', { teamRef: { name: 'data' } }), 'lives in namespace data'],
    ['a platform admin', user('me', { isPlatformAdmin: true }), 'cannot declare a User'],
    ['a plain object', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }, 'ConfigMap'],
    ["another team's provider", cluster('shop', { providerConfigRef: { name: 'private' } }), 'for team data only'],
    ["a grant for another team's cluster", grant('a', { clusterRef: { name: 'lake' }, group: 'a' }), 'named lake in'],
    [
      "an addon in another team's cluster",
      resource('TenantAddon', 'a', { clusterRef: { name: 'lake' }, addon: 'velero' }),
      'named lake in',
    ],
    ["another team's datastore", hosted({ dataStoreRef: { name: 'gold' } }), 'DataStore gold is for team data only'],
    [
      "another team's Gateway",
      hosted({ exposure: { gatewayRef: { name: 'a', namespace: 'data' } } }),
      'cannot use a Gateway in namespace data',
    ],
    [
      "another team's host name",
      hosted({ exposure: { hostname: 'next.data.k8s.example.com' } }),
      'kept for a cluster in namespace data',
    ],
    [
      'an order to Flux',
      cluster('shop', {}, { annotations: { 'config.kubernetes.io/local-config': 'true' } }),
      'how the sync engine treats',
    ],
    [
      'an order to Argo CD',
      cluster('shop', {}, { annotations: { 'helm.sh/hook': 'pre-install' } }),
      'how the sync engine treats',
    ],
    ["another team's label", cluster('shop', {}, { labels: dataStore.metadata.labels }), "labelled as team data's"],
  ])('cannot hold %s', (_, document, message) => {
    expect(refusalsOf(document)).toContainEqual(expect.stringMatching(`^fleet/teams/web/shop.yaml: .*${message}`));
  });

  it("cannot name a cluster so that its kubeconfig is a provider's Secret", () => {
    const { harvester } = harvesterProvider().spec;
    const credentialsRef = { name: 'shop-kubeconfig', namespace: 'web' };
    const files = fleetOf([cluster('shop')], [harvesterProvider({ harvester: { ...harvester, credentialsRef } })]);
    expect(messagesOf(files)).toContainEqual(expect.stringContaining("which holds a provider's credentials"));
  });

  it("has the engines' own annotations dropped", () => {
    const annotations = {
      'kustomize.toolkit.fluxcd.io/ssa': 'Ignore',
      'argocd.argoproj.io/tracking-id': 'a',
      note: 'b',
    };
    const rendered = synth(twoTeams({ shop: cluster('shop', {}, { annotations }) }));
    expect(rendered.get('TenantCluster', 'shop').metadata.annotations).toEqual({
      note: 'b',
      'butler.butlerlabs.dev/parts': expect.any(String),
    });
  });

  it("may use the platform's Gateway and datastores, and a host name of its own", () => {
    const exposure = { gatewayRef: controlPlaneExposure.gatewayRef, hostname: 'api.web.k8s.example.com' };
    expect(refusalsOf(hosted({ exposure, dataStoreRef: { name: 'silver' } }))).toEqual([]);
  });
});
