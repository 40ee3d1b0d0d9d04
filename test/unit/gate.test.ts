import { describe, expect, it } from 'vitest';
import { judge } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, resource } from '../support/fleet.js';
import * as aws from '../support/providers/aws.js';

const shop = (spec = {}, platform?) => fleetOf([cluster('shop', spec)], platform);
const version = (version) => ({ controlPlane: { version } });
const refusalsOf = async (before, after) => (await judge(before, after)).errors.map(({ message }) => message);
const onNetwork = (networkName, annotations?) => {
  const provider = harvesterProvider({ harvester: { ...harvesterProvider().spec.harvester, networkName } });
  return [{ ...provider, metadata: { ...provider.metadata, annotations } }];
};

describe('the gate', () => {
  it.each([
    ['v1.33.5', 'v1.33.9', []],
    ['v1.33.5', 'v1.34.0', []],
    ['v1.33.5', 'v1.35.0', [expect.stringContaining('one minor')]],
    ['v1.33.5', 'v1.33.4', [expect.stringContaining('downgraded')]],
  ])('judges Kubernetes %s → %s', async (from, to, refusals) => {
    expect(await refusalsOf(shop(version(from)), shop(version(to)))).toEqual(refusals);
  });

  it.each([
    ['networking.podCIDR', { networking: { ...cluster('a').spec.networking, podCIDR: '10.200.0.0/16' } }],
    ['controlPlane.dataStoreRef.name', { controlPlane: { version: 'v1.34.3', dataStoreRef: { name: 'other' } } }],
    [
      'serviceDomain',
      {
        patches: [
          { target: { kind: 'Cluster' }, merge: { spec: { clusterNetwork: { serviceDomain: 'other.local' } } } },
        ],
      },
    ],
  ])('refuses a change of %s', async (field, spec) => {
    const refusals = await refusalsOf(shop(), shop(spec));
    expect(refusals).toEqual([expect.stringContaining('immutable')]);
    expect(refusals[0]).toContain(field);
  });

  it('refuses a change of controlPlane.type', async () => {
    const ofType = (type) => shop({ controlPlane: { version: 'v1.34.3', type, address: '192.0.2.9' } });
    expect(await refusalsOf(ofType('hosted'), ofType('standalone'))).toEqual([
      expect.stringMatching(/controlPlane.type .* immutable/),
    ]);
  });

  it('lets a default be written out', async () => {
    expect(
      await refusalsOf(shop(), shop({ controlPlane: { version: 'v1.34.3', dataStoreRef: { name: 'default' } } })),
    ).toEqual([]);
  });

  it("refuses a change of a provider's region under a cluster", async () => {
    const spec = { networking: undefined, ...aws.clusterSpec(false, 0) };
    const moved = {
      ...aws.provider,
      spec: { ...aws.provider.spec, aws: { ...aws.provider.spec.aws, region: 'ap-south-1' } },
    };
    expect(await refusalsOf(shop(spec, [aws.provider]), shop(spec, [moved]))).toContainEqual(
      expect.stringMatching(/aws\.region is immutable/),
    );
  });

  it('refuses to replace machines of a cluster that did not ask, until exactly that is acknowledged', async () => {
    const { errors, plan } = await judge(shop(), shop({}, onNetwork('default/new')));
    expect(plan.totals.machinesReplaced).toBe(3);
    expect(errors).toMatchObject([{ message: expect.stringContaining('web/shop') }]);
    const [, key, token] = /`(\S+): (\S+)`/.exec(errors[0].help);
    expect(await refusalsOf(shop(), shop({}, onNetwork('default/new', { [key]: token })))).toEqual([]);
    expect(await refusalsOf(shop(), shop({}, onNetwork('default/third', { [key]: token })))).toHaveLength(1);
  });

  it('does not let an acknowledgement that has merged pass the next replacement', async () => {
    const withKey = (letter, annotations?) =>
      shop({}, [
        harvesterProvider(),
        resource('ButlerConfig', 'butler', { sshAuthorizedKey: `ssh-rsa ${letter.repeat(400)}` }, { annotations }),
      ]);
    const [, key, token] = /`(\S+): (\S+)`/.exec((await judge(withKey('a'), withKey('b'))).errors[0].help);
    expect(await refusalsOf(withKey('a'), withKey('b', { [key]: token }))).toEqual([]);
    expect(await refusalsOf(withKey('b', { [key]: token }), withKey('c', { [key]: token }))).toHaveLength(1);
    expect(await refusalsOf(withKey('a', { [key]: token }), withKey('b', { [key]: token }))).toHaveLength(1);
  });

  it("does not take a team's word for that", async () => {
    const { errors } = await judge(shop(), shop({}, onNetwork('default/new')));
    const [, key, token] = /`(\S+): (\S+)`/.exec(errors[0].help);
    const after = fleetOf([cluster('shop', {}, { annotations: { [key]: token } })], onNetwork('default/new'));
    expect(await refusalsOf(shop(), after)).toHaveLength(1);
  });

  it('refuses a new default version that would move a cluster that names none', async () => {
    const withDefault = (kubernetesVersion) =>
      shop({ controlPlane: {} }, [
        harvesterProvider(),
        resource('ButlerConfig', 'butler', { clusterDefaults: { kubernetesVersion } }),
      ]);
    expect(await refusalsOf(withDefault('v1.33.5'), withDefault('v1.34.3'))).toEqual([
      expect.stringContaining('own intent does not change'),
    ]);
  });

  it('under Argo CD refuses to drop a pool with machines, and names what an empty one leaves', async () => {
    const argo = (...pools) => ({
      ...shop({ machinePools: [{ name: 'a' }, ...pools] }),
      'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' },
    });
    expect(await refusalsOf(argo({ name: 'b', replicas: 3 }), argo())).toEqual([
      expect.stringContaining('pool b still has machines'),
    ]);
    const { errors, plan } = await judge(argo({ name: 'b', replicas: 0 }), argo());
    expect(errors).toEqual([]);
    expect(plan.changes[0].notes).toContainEqual(expect.stringContaining('MachineDeployment web/shop-b'));
  });
});
