// What every driver must do.
import { beforeEach, expect, it } from 'vitest';
import type { MachineDriver } from '../../../controllers/machines/driver.js';
import { withDriver } from '../../../controllers/machines/drivers/index.js';
import { checkProvider, destroyMachine, findMachine, ProviderError } from '../../../controllers/machines/index.js';
import { Lifecycle, usableAddresses, type Operation } from '../../../controllers/machines/lifecycle.js';
import { identityOf, machineOf } from '../../../controllers/machines/machine.js';
import { kinds } from '../../../crds/kinds.js';
import { traitsOf, type ProviderType } from '../../../crds/provider-config.js';
import type { Fault } from './front.js';
import type { Site } from './site.js';

const USER_DATA = 'version: v1alpha1\nmachine: { token: user-data-secret }\n';
const MOST_STEPS = 80;

export const configOf = (type: ProviderType, site: Site, settings: object = {}) => ({
  metadata: { name: type, namespace: 'butler-system' },
  spec: kinds.ProviderConfig.spec.parse({
    type,
    [type]: { credentialsRef: { name: type }, ...site.settings, ...settings },
    images: [{ name: site.image, talosVersion: 'v1.11.2' }],
  }),
});

export const requestSpec = (more: object = {}): any => ({
  ...{ id: '4f1d2c3b-cp-1', providerRef: { name: 'site' }, machineName: 'main-cp-1', role: 'control-plane' },
  ...{ cpu: 4, memoryMB: 8192, diskGB: 50, ...more },
});

type Work<T> = (lifecycle: Lifecycle) => Promise<T | undefined>;

/** One request's way through a driver, with the status that a controller would keep. */
export class Journey {
  operation: Operation = {};
  readonly errors: ProviderError[] = [];
  readonly access;
  readonly spec;

  constructor(
    private readonly type: ProviderType,
    private readonly site: Site,
    { spec = {}, settings = {}, ...access }: any = {},
  ) {
    this.spec = requestSpec(spec);
    this.access = { config: configOf(type, site, settings), credentials: site.credentials, ...access };
  }

  /** One step. It gives the machine once that has an address. */
  provisionStep() {
    return withDriver(this.access, (driver) => this.step(driver, this.advance));
  }

  provision({ forgets = false } = {}) {
    return this.until(this.advance, forgets);
  }

  remove({ forgets = false } = {}) {
    return this.until(async (lifecycle) => !(await lifecycle.remove(identityOf(this.spec))), forgets);
  }

  private readonly advance = async (lifecycle: Lifecycle) => {
    const userData = async () => (traitsOf(this.type).isCloud ? USER_DATA : undefined);
    const result = await lifecycle.provision(machineOf(this.spec, this.access.config), {
      save: async () => {},
      userData,
    });
    return 'id' in result && usableAddresses(result).length > 0 ? result : undefined;
  };

  private step<T>(driver: MachineDriver, work: Work<T>) {
    const lifecycle = new Lifecycle(driver, this.operation);
    return work(lifecycle).finally(() => (this.operation = lifecycle.operation));
  }

  /** A final error ends it. One that forgets has a new driver and no status at each step, as after a crash. */
  private until<T>(work: Work<T>, forgets: boolean): Promise<T> {
    return withDriver(this.access, async (driver) => {
      for (let count = 0; count < MOST_STEPS; count++) {
        if (forgets) this.operation = {};
        const step = forgets ? withDriver(this.access, (fresh) => this.step(fresh, work)) : this.step(driver, work);
        const result = await step.catch((error) => {
          if (!(error instanceof ProviderError) || error.details.isFinal) throw error;
          this.errors.push(error);
        });
        if (result) return result;
        await this.site.tick();
      }
      throw new Error(`not done after ${MOST_STEPS} steps: ${this.errors.at(-1)?.message}`);
    });
  }
}

export function driverContract(type: ProviderType, siteOf: () => Site) {
  let site: Site;
  const journey = (options?: object) => new Journey(type, site, options);
  const names = async () => (await site.machines()).map(({ name }) => name);
  const withDisks = { spec: { extraDisks: [{ sizeGB: 20 }, { sizeGB: 30 }] } };
  const finalError = (reason: unknown = expect.any(String)) => ({ reason, details: { isFinal: true } });

  /** Strikes each different call the first time that it is made. */
  function onceEach(strikes: (call: any) => boolean, fault: Fault) {
    const struck = new Set<string>();
    site.front.fault = (call, pass) => {
      const key = [call.method, call.path, /Action=\w+/.exec(call.text), /"name":"[^"]*"/.exec(call.text)].join();
      if (!strikes(call) || struck.has(key)) return pass();
      struck.add(key);
      return fault(call, pass);
    };
    return struck;
  }

  beforeEach(async () => {
    site = siteOf();
    site.front.fault = undefined;
    await site.reset();
    site.front.calls.length = 0;
  });

  it('makes the machine that was asked for, extra disks included, leaves nothing of it, and can use its id again', async () => {
    const trip = journey({ spec: { ...withDisks.spec, labels: { 'example.com/tier': 'gold' } } });
    const vm = await trip.provision();
    const size = site.instanceType
      ? { instanceType: site.instanceType, userData: USER_DATA }
      : { cpu: 4, memoryMB: 8192 };
    expect(await site.machines()).toMatchObject([
      { name: 'main-cp-1', isRunning: true, disksGB: [50, 20, 30], address: usableAddresses(vm)[0], ...size },
    ]);
    expect((await site.machines())[0]!.labels).toMatch(/tier.*gold/);
    await trip.remove();
    expect(await site.inventory()).toEqual([]);
    expect(trip.errors).toEqual([]);
    await journey({ spec: trip.spec }).provision();
    expect(await site.machines()).toMatchObject([{ name: 'main-cp-1', isRunning: true }]);
  });

  it.each([
    ['keeps its status', false],
    ['loses its status at every step', true],
  ])('makes one machine and removes it when the reply to each write is lost, and it %s', async (_, forgets) => {
    const lost = onceEach(site.isWrite, (_call, pass) => pass().then(() => 'lost'));
    const trip = journey(withDisks);
    await trip.provision({ forgets });
    await site.tick();
    await site.tick();
    expect(await site.machines()).toMatchObject([{ name: 'main-cp-1', disksGB: [50, 20, 30] }]);
    await trip.remove({ forgets });
    expect(await site.inventory()).toEqual([]);
    expect(lost.size).toBeGreaterThanOrEqual(2);
  });

  it('waits out throttling of every call', async () => {
    onceEach(
      ({ path }) => !path.endsWith('/token'),
      () => site.throttled,
    );
    const trip = journey();
    await trip.provision();
    expect(await names()).toEqual(['main-cp-1']);
    await trip.remove();
    expect(await site.inventory()).toEqual([]);
    expect(trip.errors.map(({ reason }) => reason)).toContain('Throttled');
  });

  it('neither adopts nor deletes a foreign machine of the same name', async () => {
    await site.addForeign('main-cp-1');
    const before = await site.inventory();
    await expect(journey().provision()).rejects.toMatchObject(finalError('NameTaken'));
    const { access, spec } = journey();
    expect(await checkProvider(access, { machines: [spec] })).toContainEqual(
      expect.objectContaining({ subject: 'machine', ok: false }),
    );
    await destroyMachine(access, { spec });
    expect(await site.inventory()).toEqual(before);
    expect(site.front.calls.filter(site.isWrite)).toEqual([]);
  });

  it('finds and destroys its machine by the spec alone, beyond the first page and among others', async () => {
    const { access, spec } = journey(withDisks);
    const { id } = await journey(withDisks).provision();
    const own = await site.inventory();
    await site.crowd('main-cp-1');
    const others = (await site.inventory()).filter((each) => !own.includes(each));
    expect(await findMachine(access, { spec })).toMatchObject({ id });
    expect(await findMachine(access, { spec: { ...spec, role: 'worker' } })).toBeUndefined();
    await destroyMachine(access, { spec }, { pollSeconds: 0.02, deadlineSeconds: 60, onWait: site.tick });
    expect(await site.inventory()).toEqual(others);
  });

  it('leaves nothing when it is deleted with its creation in doubt', async () => {
    const trip = journey();
    const isLast = ({ path, text }: any) =>
      /(virtualmachines|virtualMachines\/[^/]+|clone|vms|instances)$/.test(path) || text.includes('RunInstances');
    const lost = onceEach(
      (call) => site.isWrite(call) && isLast(call),
      (_call, pass) => pass().then(() => 'lost'),
    );
    while (lost.size === 0) await trip.provisionStep().then(site.tick, () => {});
    await trip.remove();
    await site.tick();
    await site.tick();
    expect(await site.inventory()).toEqual([]);
  });

  it('stops at an exceeded quota, but tries again when capacity is short', async () => {
    const trip = journey();
    site.failNext('quota');
    await expect(trip.provision()).rejects.toMatchObject({ ...finalError(), message: expect.stringMatching(/quota/i) });
    expect(trip.errors).toEqual([]);
    site.failNext('capacity');
    await trip.provision();
    expect(trip.errors).not.toEqual([]);
    expect(await names()).toEqual(['main-cp-1']);
  });

  it('stops at a missing image, and leaves nothing when it is then deleted', async () => {
    const trip = journey({ spec: { image: site.wrong.image } });
    await expect(trip.provision()).rejects.toMatchObject(finalError());
    await trip.remove({ forgets: true });
    expect(await site.inventory()).toEqual([]);
  });

  it.each([
    ['is down', { status: 503, body: 'Service Unavailable' }],
    ["is somebody else's", { status: 404, body: 'Not Found' }],
    ['is a login page', { status: 200, body: '<html><body>Sign in</body></html>' }],
  ])('does not take its machine for gone when the API %s', async (_, reply) => {
    site.front.fault = () => reply;
    const { access, spec } = journey();
    await expect(destroyMachine(access, { spec }, { deadlineSeconds: 0 })).rejects.toBeInstanceOf(ProviderError);
  });

  it('sends nothing to a server whose authority it was not given, unless told not to check', async () => {
    const untrusting = site.wrong.trust ?? { settings: { caBundle: undefined } };
    await expect(journey(untrusting).provision()).rejects.toMatchObject(finalError('Untrusted'));
    expect(site.front.calls).toEqual([]);
    const checks = await checkProvider(journey({ ...untrusting, insecure: true }).access);
    expect(checks.filter(({ ok }) => !ok)).toEqual([]);
  });

  it('gives up on a call that gets no answer', async () => {
    site.front.fault = () => new Promise(() => {});
    const failure = { reason: 'Unreachable', message: expect.stringContaining('no answer in 0.05 s') };
    await expect(journey({ timeoutSeconds: 0.05 }).provisionStep()).rejects.toMatchObject(failure);
  });

  it('checks credentials, image and network without writing, and gives a remedy for each', async () => {
    const failures = async (options: object) => {
      const { access, spec } = journey(options);
      const checks = await checkProvider(access, { machines: [spec] });
      expect(JSON.stringify(checks)).not.toMatch(/wrong-|PRIVATE KEY/);
      return checks.filter(({ ok }) => !ok).map(({ subject, remedy }) => [subject, !!remedy]);
    };
    expect(await failures({})).toEqual([]);
    expect(await failures({ credentials: site.wrong.credentials })).toEqual([['credentials', true]]);
    expect(await failures({ credentials: {} })).toEqual([['credentials', true]]);
    expect(await failures({ spec: { image: site.wrong.image } })).toEqual([['image', true]]);
    expect(await failures({ settings: site.wrong.network })).toContainEqual(['network', true]);
    expect(site.front.calls.filter(site.isWrite)).toEqual([]);
    await expect(journey({ credentials: site.wrong.credentials }).provision()).rejects.toMatchObject(
      finalError('Unauthorized'),
    );
  });

  if (!traitsOf(type).isCloud) return;

  it('gives a machine a public address, and adds it to a load balancer', async () => {
    const trip = journey({ spec: { publicAddress: true, loadBalancerTarget: site.loadBalancer!.name } });
    const { publicAddress } = await trip.provision();
    expect(publicAddress).toMatch(/^[\d.]+$/);
    expect(await site.machines()).toMatchObject([{ publicAddress }]);
    expect(await site.loadBalancer!.members()).toBe(1);
    await trip.remove();
    expect(await site.inventory()).toEqual([]);
    const astray = journey({ spec: { loadBalancerTarget: `${site.loadBalancer!.name}-2` } });
    await expect(astray.provision()).rejects.toMatchObject(finalError('InvalidRequest'));
  });
}
