import { describe, expect, it } from 'vitest';
import { judge } from '../../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, resource, synth } from '../../support/fleet.js';
import { fleetOn } from '../../support/providers/index.js';

const configured = (settings: object) =>
  harvesterProvider({ harvester: { ...harvesterProvider().spec.harvester, ...settings } });
const standalone = { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' };

it('refuses network settings that Harvester machines get from DHCP', () => {
  const network = { subnet: '192.0.2.0/24', gateway: '192.0.2.1', dnsServers: ['192.0.2.2'] };
  expect(errorsOf(fleetOf([], [harvesterProvider({ network })])).map(({ message }) => message)).toEqual(
    Object.keys(network).map((field) => `network.${field} has no effect on harvester`),
  );
});

it.each([
  ['kubeadm', 'KubeadmControlPlane', 'kube-vip'],
  ['talos', 'TalosControlPlane', 'vip:'],
] as const)('puts a %s control plane behind an address that its machines announce', (plane, kind, announcer) => {
  const { get } = synth(fleetOn('harvester', plane));
  expect(get('KubevirtCluster').spec).toMatchObject({
    controlPlaneEndpoint: { host: '192.0.2.24', port: 6443 },
    controlPlaneServiceTemplate: { spec: { type: 'ClusterIP' } },
  });
  expect(JSON.stringify(get(kind).spec)).toMatch(new RegExp(`${announcer}.*192\\.0\\.2\\.24`));
});

it('asks for that address', () => {
  const shop = cluster('shop', { controlPlane: { ...standalone, address: undefined } });
  expect(errorsOf(fleetOf([shop]))).toMatchObject([{ message: expect.stringContaining('needs controlPlane.address') }]);
});

it("lets no two standalone clusters share the provider's Service", () => {
  const namesakes = (controlPlane: object) => ({
    ...fleetOf([cluster('shop', { controlPlane: standalone })]),
    'fleet/platform/data.yaml': resource('Team', 'data', {}),
    'fleet/teams/data/shop.yaml': cluster('shop', { controlPlane, networking: undefined }, { namespace: 'data' }),
  });
  expect(errorsOf(namesakes({ ...standalone, address: '192.0.2.10' }))).toMatchObject([
    { message: expect.stringContaining('both need the Service default/shop-lb') },
  ]);
  expect(errorsOf(namesakes({ version: 'v1.34.3' }))).toEqual([]);
});

it('leaves no such Service behind in an old namespace', async () => {
  const inNamespace = (namespace: string, controlPlane: object) =>
    fleetOf([cluster('shop', { controlPlane })], [configured({ namespace })]);
  const { refusals } = await judge(inNamespace('old', standalone), inNamespace('new', standalone));
  expect(refusals).toContainEqual(expect.stringContaining('cannot change from old to new'));
});

it('lets Harvester migrate a machine, and gives it the credentials to be deleted with', () => {
  const { get } = synth(fleetOf([cluster('shop')]));
  expect(get('KubevirtMachineTemplate').spec.template.spec).toMatchObject({
    infraClusterSecretRef: { kind: 'Secret', name: 'harvester', namespace: 'butler-system' },
    virtualMachineTemplate: { spec: { template: { spec: { evictionStrategy: 'LiveMigrateIfPossible' } } } },
  });
});

it.each([{ name: 'other' }, { name: 'harvester', namespace: 'web' }])(
  'keeps credentialsRef from becoming %o under machines that hold it',
  async (credentialsRef) => {
    const after = fleetOf([cluster('shop')], [configured({ credentialsRef })]);
    const { refusals } = await judge(fleetOf([cluster('shop')]), after);
    expect(refusals).toContainEqual(expect.stringMatching(/credentialsRef\.\w+ is immutable while clusters use it/));
  },
);

describe('an image whose StorageClass is not stated', () => {
  const unstated = configured({ storageClassName: undefined });
  const installation = (spec = {}) =>
    resource('ButlerInstallation', 'butler', { version: '0.2.0', image: 'registry.example.com/butler', ...spec });
  const outcomeOf = (...platform: object[]) => {
    const { all, warnings } = synth(fleetOf([cluster('shop')], platform));
    const isLookedUp = all('Deployment').some(({ metadata }) => metadata.name === 'butler-provider-harvester');
    return { isLookedUp, warnings: warnings.map(({ message }) => message).filter((text) => /StorageClass/.test(text)) };
  };

  it('is looked up by a program that an installation runs for just that case', () => {
    expect(outcomeOf(unstated, installation())).toEqual({ isLookedUp: true, warnings: [] });
    expect(outcomeOf(harvesterProvider(), installation())).toEqual({ isLookedUp: false, warnings: [] });
  });

  it('is refused where none runs, once for all the clusters that would guess it', () => {
    const fleet = fleetOf(
      [
        cluster('shop'),
        cluster('cart', { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } }),
      ],
      [unstated, installation({ providers: { enabled: false } })],
    );
    expect(errorsOf(fleet)).toMatchObject([
      { message: expect.stringContaining('StorageClass of image default/rocky-9 is not stated') },
    ]);
  });
});
