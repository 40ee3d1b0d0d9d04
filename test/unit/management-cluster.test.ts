import { describe, expect, it } from 'vitest';
import { TRUSTING_NOBODY } from '../../crds/authentication.js';
import { withValue } from '../../lib/data.js';
import { sectionsOf } from '../../gitops/plan/describe.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import * as aws from '../support/providers/aws.js';
import * as azure from '../support/providers/azure.js';
import * as gcp from '../support/providers/gcp.js';
import * as nutanix from '../support/providers/nutanix.js';
import * as proxmox from '../support/providers/proxmox.js';
import { judge } from '../support/change.js';
import { bootstrapOf, REFUSED_EDITS, SIZE } from '../support/talos/intent.js';

const fleet = (...platform: object[]) => fleetOf([], [harvesterProvider(), ...platform]);
const faultsOf = (files) => errorsOf(files).map(({ message }) => message);
const refusalsOf = async (before, after) => (await judge(before, after)).errors.map(({ message }) => message);
const only = (text: string) => [expect.stringContaining(text)];
const workers = (replicas: number, edits = {}) =>
  fleet(bootstrapOf({ 'cluster.workers.replicas': replicas, ...edits }));
const on = (provider, edits = {}) => fleetOf([], [provider, bootstrapOf({ provider: provider.spec.type, ...edits })]);
const withSetting = (provider, field: string, value: unknown) =>
  withValue(provider, ['spec', provider.spec.type, field], value);
const range = (start: number, end: number) => ({ start: `192.0.2.${start}`, end: `192.0.2.${end}` });
const request = (spec = {}, name = 'jump', metadata = {}) =>
  resource(
    'MachineRequest',
    name,
    { providerRef: { name: 'lab' }, machineName: 'jump', role: 'worker', ...SIZE, ...spec },
    metadata,
  );

describe('a ClusterBootstrap', () => {
  it('is valid with little written, and is never pruned', () => {
    const { get, warnings } = synth(fleet(bootstrapOf({ 'cluster.workers': undefined })));
    expect(warnings).toEqual([]);
    expect(get('ClusterBootstrap').metadata.annotations).toMatchObject({
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  });

  it.each([
    ['needs spec.cluster.controlPlaneEndpoint', { 'cluster.controlPlaneEndpoint': undefined }],
    ['neither a host name nor', { 'cluster.controlPlaneEndpoint': '192.0.2.300' }],
    ['no more failures on 2 machines', { 'cluster.controlPlane': { replicas: 2, ...SIZE } }],
    ['too little', { 'cluster.controlPlane': { replicas: 3, ...SIZE, cpu: 1 } }],
    ['has no workers', { 'cluster.topology': 'single-node' }],
    ['has no instance types', { 'cluster.workers.instanceType': 'large' }],
    ['only an IP address', { 'cluster.controlPlaneEndpoint': 'api.example.com', 'network.virtualIP': true }],
    ['no virtual IP is announced', { network: { virtualIP: false, vipInterface: 'eth0' } }],
    ['no load balancers to join', { 'network.controlPlaneTarget': 'api' }],
    ['no public addresses', { 'network.publicAddresses': true }],
    ['Kubernetes v1.34.3 on Talos v1.9.0', { 'talos.version': 'v1.9.0' }],
    ['cannot run Kubernetes v1.32.3', { 'cluster.kubernetesVersion': 'v1.32.3' }],
    ['Talos v1.5.0 is not supported', { 'talos.version': 'v1.5.0' }],
    ['add needs a value', { 'talos.configPatches': [{ op: 'add', path: '/debug' }] }],
    ['overlaps spec.cluster.controlPlaneEndpoint', { 'network.loadBalancerPool': range(200, 250) }],
    ['overlaps spec.network.podCIDR', { 'network.podCIDR': '10.96.0.0/16' }],
    ['no ProviderConfig named other', { providerRef: { name: 'other' } }],
    ['of type harvester, not proxmox', { provider: 'proxmox', providerRef: { name: 'lab' } }],
    ['no ProviderConfig of type gcp', { provider: 'gcp' }],
    ['only from what is in butler-system', { providerRef: { name: 'lab', namespace: 'default' } }],
    ['spec.addons.capi.version is a field of Go Butler', { addons: { capi: { enabled: true, version: 'v1.9.4' } } }],
  ])('is refused with "%s"', (fault, edits) => {
    expect(faultsOf(fleet(bootstrapOf(edits)))).toEqual(only(fault));
  });

  it('announces no address in a cloud', () => {
    const edits = {
      provider: 'aws',
      'talos.image': 'ami-0a1b2c3d',
      network: { virtualIP: true, loadBalancerPool: range(1, 9) },
    };
    expect(faultsOf(fleet(aws.provider, bootstrapOf(edits)))).toEqual([
      ...only('no virtual IP'),
      ...only('no announced address'),
    ]);
  });

  it("keeps clear of the fleet's addresses", () => {
    const pool = resource('NetworkPool', 'site', { cidr: '10.244.8.0/24' });
    expect(faultsOf(fleet(pool, bootstrapOf()))).toEqual(only('podCIDR 10.244.0.0/16 overlaps NetworkPool site'));
    const withShop = (edits) => fleetOf([cluster('shop')], [harvesterProvider(), bootstrapOf(edits)]);
    expect(faultsOf(withShop({ 'network.loadBalancerPool': range(20, 30) }))).toEqual(
      only('management cluster mgmt holds'),
    );
    const inner = { 'network.serviceCIDR': '192.0.2.0/25' };
    expect(faultsOf(withShop(inner))).toEqual(only("overlaps the management cluster's serviceCIDR"));
    const routed = harvesterProvider({ network: { dnsServers: ['192.0.2.200'] } });
    expect(faultsOf(fleetOf([], [routed, bootstrapOf()]))).toContainEqual(
      expect.stringContaining('router or name server'),
    );
  });

  it('is the only one of its fleet, and alone has its Secret', () => {
    expect(faultsOf(fleet(bootstrapOf(), bootstrapOf({}, 'other')))).toEqual(
      only('a fleet has one management cluster'),
    );
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'mgmt-talos' } };
    expect(load(fleet(bootstrapOf(), secret)).diagnostics.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('Talos secrets'),
    );
  });

  it("brings the fleet's issuer and disabled users to the control plane, and takes them away", () => {
    const issuer = resource('IdentityProvider', 'sso', {
      type: 'oidc',
      oidc: { issuer: 'https://sso.example.com', clientID: 'butler' },
    });
    const user = resource('User', 'mallory', { email: 'mallory@example.com', disabled: true });
    function copierOf(...more: object[]) {
      const { all, get } = synth(fleet(bootstrapOf(), ...more));
      const { containers, volumes } = get('DaemonSet', 'butler-authentication').spec.template.spec;
      const mounted = all('ConfigMap').find(
        ({ metadata }) => metadata.namespace === 'kube-system' && metadata.name === volumes[0].configMap.name,
      );
      return { image: containers[0].image, file: mounted.data['config.yaml'] };
    }
    const { image, file } = copierOf(issuer, user, installation({ imageMirror: 'mirror.example.com' }));
    expect(image).toMatch(/^mirror\.example\.com\//);
    expect(file).toMatch(/sso\.example\.com[^]*mallory@example\.com/);
    expect(copierOf().file).toBe(TRUSTING_NOBODY);
    expect(synth(fleet(issuer)).all('DaemonSet')).toEqual([]);
  });
});

describe('a change of the management cluster', () => {
  it('counts the workers that it adds', async () => {
    const { plan, errors } = await judge(workers(2), workers(5));
    expect([errors, plan.rating, plan.totals]).toEqual([
      [],
      'safe',
      { machinesAdded: 3, machinesRemoved: 0, machinesReplaced: 0 },
    ]);
    const first = await judge(fleet(bootstrapOf({ 'cluster.workers': undefined })), workers(2));
    expect([first.errors, first.plan.totals.machinesAdded]).toEqual([[], 2]);
  });

  it('is destructive if it removes workers, and names them', async () => {
    const { plan, errors } = await judge(workers(3), workers(1));
    expect([errors, plan.rating, plan.totals.machinesRemoved]).toEqual([[], 'destructive', 2]);
    expect(sectionsOf(plan).flatMap(({ lines }) => lines)).toEqual([
      'pool workers: 2 machines removed',
      '  because spec.cluster.workers.replicas: 3 → 1',
      'drained, then deleted with their disks, one at a time: mgmt-worker-2, mgmt-worker-1',
    ]);
  });

  it.each(REFUSED_EDITS)('is refused if it edits %s', async (field, edits) => {
    expect(await refusalsOf(fleet(bootstrapOf()), fleet(bootstrapOf(edits)))).toContainEqual(
      expect.stringContaining(field),
    );
  });

  it('removes the ClusterBootstrap only once it is paused, and then no machine', async () => {
    expect(await refusalsOf(workers(2), fleet())).toEqual(only('is removed'));
    const paused = workers(2, { paused: true });
    expect(await refusalsOf(paused, fleet(bootstrapOf({}, 'other')))).toEqual(only('is renamed'));
    const { errors, plan } = await judge(paused, fleet());
    expect([errors, plan.totals.machinesRemoved]).toEqual([[], 0]);
  });

  it('cannot move its provider from under the machines', async () => {
    const moved = harvesterProvider({ harvester: { ...harvesterProvider().spec.harvester, namespace: 'other' } });
    expect(await refusalsOf(workers(2), on(moved))).toEqual(only('harvester.namespace'));
    expect(await refusalsOf(workers(2), on(harvesterProvider({}, 'renamed')))).toEqual(
      only('ProviderConfig butler-system/lab is removed'),
    );
    expect(await refusalsOf(workers(2), on(withSetting(harvesterProvider(), 'namespace', 'default')))).toEqual([]);
  });

  it.each([
    ['region', 'eu-west-2', withSetting(aws.provider, 'accountID', '111111111111')],
    ['accountID', '222222222222', withSetting(aws.provider, 'accountID', '111111111111')],
    ['subscriptionID', '44444444-3333-3333-3333-333333333333', azure.provider],
    ['resourceGroup', 'other', azure.provider],
    ['projectID', 'other-project', gcp.provider],
    ['zone', 'europe-west1-c', gcp.provider],
    ['bootDisk', 'virtio0', proxmox.provider],
  ])("is refused if it changes its provider's %s", async (field, value, provider) => {
    expect(await refusalsOf(on(provider), on(withSetting(provider, field, value)))).toEqual(only(field));
  });

  it.each([
    ['endpoint', 'https://other.example.com:8006', proxmox.provider, 'https://pve.example.com:8006'],
    ['port', 443, nutanix.provider, 'https://prism.example.com'],
    ['endpoint', 'https://ec2.example.com', aws.provider, 'default'],
  ])('takes the %s %s only if it says from where the site has moved', async (field, value, provider, from) => {
    const moved = withSetting(provider, field, value);
    const saying = (text: string) =>
      withValue(moved, ['metadata', 'annotations', 'butler.butlerlabs.dev/moved-from'], text);
    for (const each of [moved, saying('https://older.example.com')])
      expect(await refusalsOf(on(provider), on(each))).toEqual(only(`moves from ${from} to`));
    expect(await refusalsOf(on(provider), on(saying(from)))).toEqual([]);
  });

  it('is refused if a new worker could not be made, or would not boot Talos', async () => {
    const stock = withValue(
      withSetting(harvesterProvider(), 'imageName', 'default/talos'),
      ['spec', 'images'],
      undefined,
    );
    expect(await refusalsOf(on(stock), on(withSetting(stock, 'imageName', 'default/rocky')))).toEqual(
      only('not known to be Talos'),
    );
    expect(faultsOf(on(proxmox.provider, { 'cluster.workers.image': '9000' }))).toEqual(only('not an image of Talos'));
    expect(faultsOf(on(withSetting(nutanix.provider, 'project', 'hub')))).toEqual(only('project hub by name'));
    expect(faultsOf(on(aws.provider, { 'cluster.workers.cpu': 128 }))).toEqual(only('no known instance type'));
  });

  it('warns of a new worker count while the controllers are switched off', async () => {
    const off = installation({ bootstrap: { enabled: false } });
    const sized = (replicas: number) => fleet(off, bootstrapOf({ 'cluster.workers.replicas': replicas }));
    const { errors, diagnostics } = await judge(sized(2), sized(3));
    expect(errors).toEqual([]);
    expect(diagnostics.map(({ message }) => message)).toContainEqual(expect.stringContaining('no worker will come'));
  });
});

describe('a MachineRequest that is written by hand', () => {
  it.each([
    ['only `butleradm bootstrap` makes', request({ role: 'control-plane' })],
    ['mgmt-cp-0 is kept', request({}, 'mgmt-cp-0')],
    ['mgmt-worker-7 is kept', request({ machineName: 'mgmt-worker-7' })],
    ["the id of a management cluster's machine", request({ id: '0123456789-cp-0' })],
    ['this label marks', request({}, 'jump', { labels: { 'butler.butlerlabs.dev/bootstrap': 'mgmt' } })],
    ['no effect on harvester', request({ publicAddress: true })],
    ['no ProviderConfig named other', request({ providerRef: { name: 'other' } })],
  ])('is refused with "%s"', (fault, written) => {
    expect(faultsOf(fleet(bootstrapOf(), written))).toEqual(only(fault));
  });

  it('is counted when it comes and goes', async () => {
    expect((await judge(fleet(), fleet(request()))).plan.totals.machinesAdded).toBe(1);
    expect((await judge(fleet(request()), fleet())).plan).toMatchObject({
      rating: 'destructive',
      totals: { machinesRemoved: 1 },
    });
    expect((await judge(fleet(request({ deletionPolicy: 'Orphan' })), fleet())).plan.totals.machinesRemoved).toBe(0);
  });

  it('cannot be resized, nor lose its provider as it goes', async () => {
    expect(await refusalsOf(fleet(request()), fleet(request({ cpu: 8, paused: true })))).toEqual(
      only('spec.cpu of MachineRequest jump is immutable'),
    );
    expect(await refusalsOf(fleet(request()), fleetOf([], []))).toEqual(
      only('the machines of MachineRequest jump need it'),
    );
  });
});
