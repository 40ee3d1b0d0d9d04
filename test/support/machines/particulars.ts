// What only one provider can get wrong.
import { randomBytes, randomUUID } from 'node:crypto';
import { expect, it, onTestFinished, vi } from 'vitest';
import { withDriver } from '../../../controllers/machines/drivers/index.js';
import { checkProvider, destroyMachine, findMachine } from '../../../controllers/machines/index.js';
import { machineOf } from '../../../controllers/machines/machine.js';
import { refusal, type startAws } from './aws.js';
import type { startAzure } from './azure.js';
import { Journey } from './contract.js';
import type { startGcp } from './gcp.js';
import type { startHarvester } from './harvester.js';
import type { startNutanix } from './nutanix.js';
import type { startProxmox } from './proxmox.js';

type SiteOf<Start extends (...args: any[]) => unknown> = () => Awaited<ReturnType<Start>>;

const failuresOf = async ({ access, spec }: Journey) =>
  (await checkProvider(access, { machines: [spec] })).filter(({ ok }) => !ok).map(({ message }) => message);

export function proxmox(site: SiteOf<typeof startProxmox>) {
  const journey = (options?: object) => new Journey('proxmox', site(), options);

  it('gives machines that want the same id one each, and says when the range is full', async () => {
    const settings = { vmidRange: { start: 200, end: 202 } };
    const trips = [0, 1, 2, 3].map((n) => journey({ settings, spec: { id: `machine-${n}`, machineName: `cp-${n}` } }));
    await Promise.all(trips.slice(0, 3).map((trip) => trip.provision()));
    expect(site().inventory().sort()).toEqual(['200', '201', '202']);
    expect(
      site()
        .machines()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['cp-0', 'cp-1', 'cp-2']);
    await expect(trips[3]!.provision()).rejects.toThrow('every id in vmidRange is taken');
  });

  it('waits for a clone that its token cannot see yet, and passes over a hidden machine of another', async () => {
    await journey().provisionStep();
    const [vmid] = site().inventory().map(Number);
    site().hidden.add(vmid!);
    await expect(journey().provisionStep()).rejects.toMatchObject({ reason: 'InProgress' });
    site().reset();
    site().add(vmid!, { name: 'other' });
    site().hidden.add(vmid!);
    expect((await journey().provision()).id).not.toBe(String(vmid));
  });

  it('keeps hold of a machine that is renamed, on a node that is down, hidden or protected', async () => {
    const { access, spec } = journey();
    const { id } = await journey().provision();
    const guest = site().guests.get(Number(id))!;
    const destroy = () => destroyMachine(access, { spec, status: { providerID: id } }, { deadlineSeconds: 0 });
    guest.config.name = 'renamed';
    expect(await findMachine(access, { spec })).toMatchObject({ id });
    site().offline.add(guest.node);
    await expect(destroy()).rejects.toThrow('No route to host');
    site().offline.clear();
    site().hidden.add(Number(id));
    await expect(destroy()).rejects.toThrow('the token cannot see it');
    site().hidden.clear();
    guest.config.protection = 1;
    await expect(destroy()).rejects.toThrow('is protected');
    expect(site().machines()).toMatchObject([{ isRunning: true }]);
  });

  it("does not leave a clone its template's protection, CPU limit or balloon", async () => {
    Object.assign(site().guests.get(9000)!.config, { protection: 1, vcpus: 1, balloon: 16_384, memory: '16384' });
    await journey().provision();
    expect(site().machines()).toMatchObject([{ cpu: 4, memoryMB: 8192 }]);
    await journey().remove();
    expect(site().inventory()).toEqual([]);
  });

  it('finds beforehand that local storage keeps a clone from another node', async () => {
    const local = { storage: 'local-lvm' };
    expect(await failuresOf(journey({ settings: local }))).toEqual([
      expect.stringContaining('local-lvm is not shared'),
    ]);
    expect(await failuresOf(journey({ settings: { ...local, nodes: ['pve1'] } }))).toEqual([]);
  });

  it('joins the bridge and VLAN, and names the privileges that a token lacks', async () => {
    const { id } = await journey({ settings: { vlan: 42 } }).provision();
    expect(site().guests.get(Number(id))!.config.net0).toMatch(/,bridge=vmbr0,tag=42$/);
    delete (site().permissions as any)['/']['VM.GuestAgent.Audit'];
    expect(await failuresOf(journey({ spec: { id: 'another-id', machineName: 'next' } }))).toEqual([
      expect.stringContaining('guest agent'),
    ]);
    site().permissions = { '/vms': { 'VM.Audit': 1 } };
    expect(await failuresOf(journey())).toEqual([expect.stringMatching(/^the token lacks VM.Allocate, VM.Clone/)]);
  });
}

export function nutanix(site: SiteOf<typeof startNutanix>) {
  const journey = (options?: object) => new Journey('nutanix', site(), options);

  it('gives a machine the config drive on which Talos for OpenStack goes into maintenance mode', async () => {
    const { id } = await journey().provision();
    const { datasourceType, cloudInitScript } = site().vms.get(id).guestCustomization.config;
    expect(datasourceType).toBe('CONFIG_DRIVE_V2');
    expect(atob(cloudInitScript.value)).toMatch(/^#cloud-config/);
  });

  it("honours project, firmware and a disk's storage container, and finds a machine that was renamed", async () => {
    const project = randomUUID();
    const trip = journey({
      settings: { project, bootType: 'uefi' },
      spec: { extraDisks: [{ sizeGB: 5, storageClass: 'fast' }] },
    });
    const { id } = await trip.provision();
    expect(site().vms.get(id)).toMatchObject({
      project: { extId: project },
      bootConfig: { $objectType: 'vmm.v4.ahv.config.UefiBoot' },
      disks: [{}, { backingInfo: { storageContainer: { extId: site().container } } }],
    });
    site().vms.get(id).name = 'renamed';
    expect(await findMachine(trip.access, { spec: trip.spec, status: { providerID: id } })).toMatchObject({ id });
    expect(await failuresOf(journey({ settings: { project: 'platform' } }))).toEqual([
      expect.stringContaining('by name'),
    ]);
  });

  it('reads a machine again when its ETag has gone stale', async () => {
    site().front.fault = (call, pass) => {
      if (!call.headers['if-match']) return pass();
      site().front.fault = undefined;
      call.headers['if-match'] = 'stale';
      return pass();
    };
    const trip = journey();
    await trip.provision();
    expect(trip.errors.map(({ message }) => message)).toEqual(['Prism Central: the ETag does not match']);
  });
}

export function azure(site: SiteOf<typeof startAzure>) {
  const journey = (options?: object) => new Journey('azure', site(), options);

  it('looks Marketplace images up, and needs a network only for machines', async () => {
    expect(await failuresOf(journey({ spec: { image: 'siderolabs:talos:x64:latest' } }))).toEqual([]);
    expect(await failuresOf(journey({ spec: { image: 'siderolabs:talos:x64:0.1.0' } }))).toHaveLength(1);
    const forTenants = journey({ settings: { vnetName: undefined, subnetName: undefined } });
    expect((await checkProvider(forTenants.access)).every(({ ok }) => ok)).toBe(true);
    expect(await failuresOf(forTenants)).toEqual([expect.stringContaining('need an existing network')]);
  });

  it('does not take its machine for gone in a subscription that does not exist', async () => {
    const { access, spec } = journey({ settings: { subscriptionID: randomUUID() } });
    await expect(destroyMachine(access, { spec })).rejects.toThrow('No such subscription');
  });
}

export function gcp(site: SiteOf<typeof startGcp>) {
  const journey = (options?: object) => new Journey('gcp', site(), options);

  it('spreads machines over the zones, unless one is set', async () => {
    const zoneOf = async (n: number, settings = {}) =>
      (await journey({ settings, spec: { id: `machine-${n}`, machineName: `cp-${n}` } }).provision()).id.split('/')[3];
    expect([await zoneOf(0), await zoneOf(1), await zoneOf(2, { zone: 'europe-west1-b' })]).toEqual(
      ['b', 'c', 'b'].map((letter) => `europe-west1-${letter}`),
    );
  });

  it('says why a machine cannot join its instance group, which only the operation tells', async () => {
    for (const each of site().resources.values()) if (each.path.includes('/instanceGroups/')) each.subnetwork = 'other';
    const trip = journey({ spec: { loadBalancerTarget: site().loadBalancer.name } });
    await expect(trip.provision()).rejects.toThrow('is not in the subnetwork of the group');
  });

  it('refuses a name that starts with a digit, lets its request go, and respells such a label', async () => {
    const trip = journey({ spec: { machineName: '1st' } });
    await expect(trip.provision()).rejects.toThrow('takes no machine named 1st');
    expect(await trip.remove()).toBe(true);
    await journey({ spec: { labels: { '2fa': 'on' } } }).provision();
    expect(site().machines()).toMatchObject([{ labels: expect.stringContaining('"x2fa":"on"') }]);
  });

  it("takes no credential file but a service account's key", async () => {
    const credentials = JSON.stringify({ type: 'external_account', credential_source: { url: site().front.url } });
    expect(await failuresOf(journey({ credentials: { credentials } }))).toEqual([expect.stringContaining('JSON key')]);
    expect(site().front.calls).toEqual([]);
  });
}

export function aws(site: SiteOf<typeof startAws>) {
  const journey = (options?: object) => new Journey('aws', site(), options);

  it('takes neither credentials nor addresses from the environment', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const trap = `${site().front.url}/trap`;
    for (const name of ['ENDPOINT_URL', 'EC2_METADATA_SERVICE_ENDPOINT', 'CONTAINER_CREDENTIALS_FULL_URI'])
      vi.stubEnv(`AWS_${name}`, trap);
    vi.stubEnv('AWS_DEFAULTS_MODE', 'auto');
    vi.stubEnv('AWS_ACCESS_KEY_ID', site().credentials.AccessKeyID);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', site().credentials.SecretAccessKey);
    expect(await failuresOf(journey({ credentials: {} }))).toEqual([expect.stringContaining('lacks AccessKeyID')]);
    expect(await failuresOf(journey({ credentials: site().wrong.credentials }))).toEqual([
      expect.stringContaining('not able to validate'),
    ]);
    expect(site().front.calls.map(({ path }) => path)).toEqual(['/']);
  });

  it('launches once in a private subnet when settings change while a launch is not listed yet', async () => {
    const first = journey();
    await first.provisionStep();
    const second = journey({ settings: { securityGroupIDs: undefined } });
    second.operation = first.operation;
    await second.provision();
    expect(second.errors.map(({ reason }) => reason)).toContain('Settling');
    expect(await site().machines()).toMatchObject([{ subnet: site().settings.subnetIDs[1], publicAddress: undefined }]);
  });

  it.each([
    ['EC2ThrottledException', 'Throttled'],
    ['PriorRequestNotComplete', 'Throttled'],
    ['RequestTimeout', 'Unavailable'],
  ])("tries again after %s, as AWS's SDK would", async (code, reason) => {
    site().front.fault = () => ((site().front.fault = undefined), refusal(400, code, 'try again'));
    const trip = journey();
    await trip.provision();
    expect(trip.errors.map((error) => error.reason)).toEqual([reason]);
  });

  it('refuses user data that is too large even when compressed', async () => {
    const { access, spec } = journey();
    const creation = { key: randomUUID(), isInDoubt: false, userData: randomBytes(17_000).toString('base64') };
    const creating = withDriver(access, (driver) => driver.create(machineOf(spec, access.config), creation));
    await expect(creating).rejects.toThrow("over EC2's 16384");
  });
}

export function harvester(site: SiteOf<typeof startHarvester>) {
  const journey = (options?: object) => new Journey('harvester', site(), options);

  it("fills the root disk from the image's own StorageClass, and takes over no volume of another", async () => {
    await journey().provisionStep();
    expect(await site().kubevirt.volumes()).toMatchObject([
      {
        metadata: { annotations: { 'harvesterhci.io/imageId': 'machines/talos' } },
        spec: { storageClassName: 'lh-3f6c1a52' },
      },
    ]);
    const [vm] = await site().kubevirt.virtualMachines();
    await site().kubevirt.client.delete(vm, vm.metadata);
    const other = journey({ spec: { id: 'another-id' } });
    await expect(other.provision()).rejects.toThrow('a volume named main-cp-1-rootdisk exists');
    await other.remove();
    expect(await site().kubevirt.volumes()).toHaveLength(1);
  });

  it('attaches the empty cloud-config disk on which Talos for OpenStack goes into maintenance mode', async () => {
    await journey().provisionStep();
    const { domain, volumes } = (await site().kubevirt.virtualMachines())[0].spec.template.spec;
    const drive = volumes.find((volume: any) => volume.cloudInitConfigDrive?.userData.startsWith('#cloud-config'));
    expect(domain.devices.disks.map(({ name }: any) => name)).toEqual(['rootdisk', drive.name]);
  });

  it('makes no machine from an image that would leave its disk blank', async () => {
    const image = { apiVersion: 'harvesterhci.io/v1beta1', kind: 'VirtualMachineImage', spec: { backend: 'cdi' } };
    const status = { storageClassName: 'lvm', conditions: [{ type: 'Imported', status: 'True' }] };
    await site().kubevirt.client.create({ ...image, metadata: { namespace: 'machines', name: 'on-lvm' }, status });
    const trip = journey({ spec: { image: 'on-lvm' } });
    expect(await failuresOf(trip)).toEqual([expect.stringContaining('not a Longhorn backing image')]);
    await expect(trip.provision()).rejects.toThrow('not a Longhorn backing image');
    expect(await site().inventory()).toEqual([]);
  });

  it.each(['tokenFile: absent'])('refuses a kubeconfig with %s', async (entry) => {
    const kubeconfig = site().credentials.kubeconfig.replace(/token: .*/, entry);
    expect(await failuresOf(journey({ credentials: { kubeconfig } }))).toEqual([
      expect.stringContaining('outside the Secret'),
    ]);
  });
}
