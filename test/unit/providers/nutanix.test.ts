import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { infrastructureOf } from '../../../constructs/providers/index.js';
import { cluster, errorsOf, fleetOf, resource, synth } from '../../support/fleet.js';
import { clusterSpec, provider } from '../../support/providers/nutanix.js';

const CA = '-----BEGIN CERTIFICATE-----\nTUlJQg==\n-----END CERTIFICATE-----\n';
const uuid = (last: string) => `00000000-0000-4000-8000-00000000000${last}`;
const east = { name: 'east', clusterUUID: uuid('c'), subnetUUID: uuid('d') };

const configured = (settings = {}, spec = {}): any => ({
  ...provider,
  spec: { ...provider.spec, nutanix: { ...provider.spec.nutanix, ...settings }, ...spec },
});
const fleet = (config = provider, spec = {}) =>
  fleetOf([cluster('shop', { ...clusterSpec(false, 0), ...spec })], [config]);
const pool = (fields) => ({ machinePools: [{ name: 'default', ...fields }] });
const template = (config = provider, spec = {}) => synth(fleet(config, spec)).get('NutanixMachineTemplate');

describe('a Nutanix cluster', () => {
  it('leaves a hosted endpoint to Steward, and reads a Secret that no other cluster owns', () => {
    const clusters = ['shop', 'blog'].map((name, index) => cluster(name, clusterSpec(false, index)));
    const { get } = synth(fleetOf(clusters, [provider]));

    for (const name of ['shop', 'blog']) {
      const credentialRef = { kind: 'Secret', name: `${name}-nutanix-credentials` };
      expect(get('NutanixCluster', name).spec).toEqual({
        prismCentral: { address: 'prism.example.com', port: 9440, insecure: false, credentialRef },
      });
      const copies = infrastructureOf(configured()).credentials.copiesFor?.({
        metadata: { name, namespace: 'web' },
        provider,
      } as any);
      expect(copies).toEqual([{ name: credentialRef.name, namespace: 'web' }]);
    }
  });

  it.each(['kubeadm', 'talos'])('keeps the address of a %s control plane from being taken for a Node', (bootstrap) => {
    const { get, valuesOf } = synth(fleet(provider, { ...clusterSpec(true, 0), bootstrap }));

    expect(get('NutanixCluster').spec.controlPlaneEndpoint).toEqual({ host: '198.51.100.16', port: 6443 });
    expect(valuesOf('shop-cloud-controller')).toMatchObject({
      ignoredNodeIPs: ['198.51.100.16', '198.51.100.24-198.51.100.31'],
      extraEnv: expect.arrayContaining([{ name: 'KUBERNETES_SERVICE_HOST', value: '198.51.100.16' }]),
    });
  });

  it('takes the port out of the URL', () => {
    const { get } = synth(fleet(configured({ endpoint: 'https://prism.example.com:443/' })));

    expect(get('NutanixCluster').spec.prismCentral).toMatchObject({ address: 'prism.example.com', port: 443 });
  });

  it("boots the version's image by name, else the stock image by UUID", () => {
    const config = configured({ imageUUID: uuid('e') });
    const image = (version) => template(config, { controlPlane: { version } }).spec.template.spec.image;

    expect(image('v1.34.3')).toEqual({ type: 'name', name: 'rocky-9-kube-v1.34.3' });
    expect(image('v1.33.5')).toEqual({ type: 'uuid', uuid: uuid('e') });
  });

  it('keeps the machines of unchanged intent', () => {
    expect(template().metadata.name).toMatchInlineSnapshot(`"shop-default-ad74ac144a"`);
  });

  it('replaces no machine for a new CA, Secret or unused failure domain', () => {
    const changed = configured({ caBundle: CA, credentialsRef: { name: 'other' }, failureDomains: [east] });

    expect(template(changed).metadata.name).toBe(template().metadata.name);
  });

  it('puts a pool in its failure domain', () => {
    const { get } = synth(fleet(configured({ failureDomains: [east] }), pool({ failureDomain: 'east' })));
    const [place, subnets] = [{ type: 'uuid', uuid: uuid('c') }, [{ type: 'uuid', uuid: uuid('d') }]];

    expect(get('NutanixCluster').spec.failureDomains).toEqual([
      { name: 'east', cluster: place, subnets, controlPlane: false },
    ]);
    expect(get('NutanixMachineTemplate').spec.template.spec).toMatchObject({ cluster: place, subnet: subnets });
  });

  it('uses no cloud-init expression but the one that CAPX fills in', () => {
    const { all } = synth(fleet(provider, clusterSpec(true, 0)));
    const text = JSON.stringify([...all('KubeadmConfigTemplate'), ...all('KubeadmControlPlane')]);

    expect(new Set(text.match(/\{[{%#].*?[}%#]\}/g))).toEqual(new Set(['{{ ds.meta_data.hostname }}']));
  });
});

describe('the Nutanix cloud controller', () => {
  const tolerated = (spec = {}) =>
    synth(fleet(provider, spec))
      .valuesOf('shop-cloud-controller')
      .tolerations.map(({ key }) => key);

  it('starts on a new worker, before the CNI', () => {
    const { get, valuesOf } = synth(fleet());

    expect(get('HelmRelease', 'shop-cloud-controller').spec.dependsOn).toBeUndefined();
    expect(valuesOf('shop-cloud-controller').nodeSelector).toBeNull();
    expect(tolerated()).toEqual(
      expect.arrayContaining([
        'node.cluster.x-k8s.io/uninitialized',
        'node.cloudprovider.kubernetes.io/uninitialized',
        'node.kubernetes.io/not-ready',
      ]),
    );
  });

  it('enters a tainted pool only when there is no other', () => {
    const gpu = { name: 'gpu', taints: [{ key: 'gpu', effect: 'NoSchedule' }] };

    expect(tolerated({ machinePools: [gpu, { name: 'idle', autoscaling: { min: 0, max: 3 } }] })).toContain('gpu');
    expect(tolerated({ machinePools: [gpu, { name: 'open' }] })).not.toContain('gpu');
  });

  it('trusts the same private CA as CAPX', () => {
    const { get, valuesOf } = synth(fleet(configured({ caBundle: CA })));

    expect(get('NutanixCluster').spec.prismCentral.additionalTrustBundle).toEqual({ kind: 'String', data: CA });
    expect(atob(valuesOf('shop-cloud-controller').prismCentralAdditionalTrustBundle)).toBe(CA);
  });

  /** The user as the chart writes it: each value between the quotes of a JSON string. */
  function userInTenant(given: Record<string, string>) {
    const { valuesFrom } = synth(fleet()).get('HelmRelease', 'shop-cloud-controller').spec;
    const source = valuesFrom.find(({ kind }) => kind === 'Secret');
    expect(source).toEqual({ kind: 'Secret', name: 'shop-nutanix-credentials', valuesKey: expect.any(String) });
    const values = parse(infrastructureOf(configured()).credentials.derive!(given)[source.valuesKey]);
    return JSON.parse(`{"username": "${values.username}", "password": "${values.password}"}`);
  }

  it.each(['a,b={c}[d]', 'quo"te\\slash', '012345', 'pä\u2028ss'])('gets the password %s intact', (password) => {
    const user = { username: 'CORP\\butler', password };
    const { credentials } = infrastructureOf(configured()).credentials.derive!(user);

    expect(userInTenant(user)).toEqual(user);
    expect(JSON.parse(credentials)).toEqual([{ type: 'basic_auth', data: { prismCentral: user } }]);
  });

  it("never gets the admin's password once a viewer is named", () => {
    const given = { username: 'admin', password: 'strong', viewerUsername: 'viewer' };

    expect(userInTenant({ ...given, viewerPassword: 'weak' })).toEqual({ username: 'viewer', password: 'weak' });
    expect(userInTenant(given)).toEqual({ username: 'viewer', password: '' });
  });
});

describe('Nutanix intent', () => {
  it("means the same in Go Butler's shape", () => {
    const { credentialsRef, ...nutanix } = provider.spec.nutanix;
    const spec = { provider: 'nutanix', credentialsRef, nutanix, images: provider.spec.images };

    expect(synth(fleet(resource('ProviderConfig', 'nutanix', spec))).files).toEqual(synth(fleet()).files);
  });

  it.each([
    [configured({ storageContainerUUID: uuid('f') }), {}, 'spec.nutanix.storageContainerUUID'],
    [configured({ subnetUUID: 'workloads' }), {}, 'subnetUUID'],
    [configured({ endpoint: 'http://prism.example.com' }), {}, 'endpoint'],
    [configured({ endpoint: 'https://prism.example.com:443', port: 9440 }), {}, 'the endpoint says 443'],
    [configured({ caBundle: CA, insecure: true }), {}, 'caBundle has no effect'],
    [configured({ caBundle: CA + CA.replaceAll('CERTIFICATE', 'PRIVATE KEY') }), {}, 'caBundle'],
    [configured({ failureDomains: [east, east] }), {}, 'two failure domains named east'],
    [configured({}, { network: { gateway: '198.51.100.1' } }), {}, 'network.gateway has no effect'],
    [configured({}, { images: [{ name: 'rocky', storageClassName: 'fast' }] }), {}, 'storageClassName has no effect'],
    [configured({ failureDomains: [east] }), pool({ failureDomain: 'eats' }), 'no failure domain eats'],
    [provider, pool({ failureDomain: 'east' }), 'has no failure domains'],
    [provider, pool({ disk: '10Gi' }), '10Gi of disk is too little'],
  ])('is refused when it cannot work: %#', (config, spec, message) => {
    expect(errorsOf(fleet(config, spec))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});

describe('a Talos cluster among failure domains', () => {
  const config = configured({ failureDomains: [east, { ...east, name: 'west', controlPlane: true }] });
  const standalone = (spec) => fleet(config, { ...clusterSpec(true, 0), ...spec });
  const listed = (spec) =>
    synth(standalone(spec))
      .get('NutanixCluster')
      .spec.failureDomains.map(({ name }) => name);

  it('lists only those that may hold its control plane', () => {
    expect(listed({ bootstrap: 'talos', ...pool({ failureDomain: 'west' }) })).toEqual(['west']);
    expect(listed({})).toEqual(['east', 'west']);
  });

  it('cannot have a pool in another', () => {
    expect(errorsOf(standalone({ bootstrap: 'talos', ...pool({ failureDomain: 'east' }) }))).toMatchObject([
      { help: expect.stringContaining('controlPlane: true') },
    ]);
  });
});
