// The controller, its program and `provider validate`, on a real API server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Registry } from 'prom-client';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { KubeClient } from '../../../kube/index.js';
import { MACHINE_REQUEST, MachineController, retryRequest, SEEN_AT } from '../../../controllers/machines/index.js';
import { jsonLogger } from '../../../controllers/runtime/log.js';
import { runControllers } from '../../../controllers/runtime/manager.js';
import { customResourceDefinition } from '../../../crds/custom-resource-definition.js';
import { USER_DATA_SECRET } from '../../../crds/machine-controller.js';
import { renderedAccount } from '../accounts.js';
import { scratch } from '../cli.js';
import { PROJECT, resource } from '../fleet.js';
import { installed, ONLY_PROGRAMS } from '../installation.js';
import { eventually, type ApiServer } from '../lab/index.js';
import type { startAzure } from './azure.js';
import { configOf, requestSpec } from './contract.js';
import type { startProxmox } from './proxmox.js';
import { releaseRequest } from './release.js';

const namespace = 'butler-system';

export interface Lab {
  server: ApiServer;
  proxmox: Awaited<ReturnType<typeof startProxmox>>;
  azure: Awaited<ReturnType<typeof startAzure>>;
}

export function controllerSuite(labOf: () => Promise<Lab>) {
  let server: Lab['server'], proxmox: Lab['proxmox'], azure: Lab['azure'];
  let client: KubeClient;
  let clock: NodeJS.Timeout;
  let log = '';
  const stop = new AbortController();

  const soon = <T>(attempt: () => T | Promise<T>) => eventually(attempt, { interval: 100, logs: () => log });
  const apply = (object: any) => client.apply<any>(object, { fieldManager: 'test', force: true });
  const secret = (name: string, stringData: object) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace },
    stringData,
  });
  const providerOf = (type: any, site: any, settings = {}) =>
    resource('ProviderConfig', type, configOf(type, site, settings).spec, { namespace });
  const request = (name: string, spec: object = {}, metadata = {}) =>
    resource(
      'MachineRequest',
      name,
      requestSpec({
        id: `machine-${name}`,
        machineName: name,
        role: 'worker',
        providerRef: { name: 'proxmox' },
        ...spec,
      }),
      { namespace, ...metadata },
    );
  const read = (name: string) => client.get<any>(MACHINE_REQUEST, { namespace, name });
  const remove = (name: string) => client.delete(MACHINE_REQUEST, { namespace, name });
  const reaches = (name: string, status: object) =>
    soon(async () => {
      const live = await read(name);
      expect(live.status).toMatchObject(status);
      return live;
    });
  const isGone = (name: string) => soon(async () => expect(await read(name)).toBeUndefined());
  const ready = (status: string, reason: string) => ({
    conditions: expect.arrayContaining([expect.objectContaining({ type: 'Ready', status, reason })]),
  });
  const RUNNING = { phase: 'Running', ...ready('True', 'Running') };

  beforeAll(async () => {
    ({ server, proxmox, azure } = await labOf());
    client = await KubeClient.load({ text: server.kubeconfigText });
    await apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    for (const kind of ['MachineRequest', 'ProviderConfig'] as const) await apply(customResourceDefinition(kind));
    for (const [type, site] of Object.entries({ proxmox, azure })) {
      site.reset();
      await apply(secret(type, site.credentials));
      await soon(() => apply(providerOf(type, site)));
    }
    await soon(() => client.list(MACHINE_REQUEST));
    clock = setInterval(() => [proxmox, azure].forEach(({ tick }) => tick()), 20);
    const options = { client, log: jsonLogger({ write: (line) => (log += line) }), registry: new Registry() };
    void runControllers(
      [new MachineController({ ...options, type: 'proxmox', pollSeconds: 0.06 })],
      options,
      stop.signal,
    );
  });

  afterEach(async () => {
    for (const { metadata } of (await client.list(MACHINE_REQUEST)).items) await releaseRequest(client, metadata);
    proxmox.front.fault = undefined;
    proxmox.reset();
  });

  afterAll(() => {
    stop.abort();
    clearInterval(clock);
  });

  it('gives a request an id and a machine, and holds the finalizer until the provider shows it gone', async () => {
    await apply(request('a', { id: undefined }));
    const live = await reaches('a', RUNNING);
    expect(live.status).toMatchObject({
      providerID: proxmox.inventory()[0],
      ipAddress: proxmox.machines()[0]!.address,
    });
    expect(proxmox.machines()[0]!.labels).toContain(live.spec.id);
    proxmox.front.fault = (call, pass) => (call.method === 'DELETE' ? { status: 503 } : pass());
    await remove('a');
    await reaches('a', { phase: 'Deleting', ...ready('False', 'Unavailable') });
    proxmox.front.fault = undefined;
    await isGone('a');
    expect(proxmox.inventory()).toEqual([]);
  });

  it('hands a machine over to a copy that has another uid and no status', async () => {
    await apply(request('b'));
    const before = await reaches('b', RUNNING);
    await releaseRequest(client, before.metadata);
    await apply(request('b'));
    const after = await reaches('b', { ...RUNNING, providerID: before.status.providerID });
    expect(after.metadata.uid).not.toBe(before.metadata.uid);
    expect(proxmox.machines()).toHaveLength(1);
  });

  it("never deletes a control-plane machine, not even through a worker's request with its id", async () => {
    await apply(request('c', { role: 'control-plane', deletionPolicy: 'Delete' }));
    await reaches('c', RUNNING);
    await remove('c');
    await isGone('c');
    await apply(request('c'));
    await reaches('c', { phase: 'Failed', failureReason: 'NameTaken' });
    await remove('c');
    await isGone('c');
    expect(proxmox.machines()).toMatchObject([{ name: 'c', isRunning: true }]);
  });

  it("leaves alone a paused request, another provider's, and one outside butler-system", async () => {
    await apply(request('paused', { paused: true }));
    await apply(request('azure', { providerRef: { name: 'azure' } }));
    await apply(request('outside', {}, { namespace: 'default' }));
    await apply(request('d'));
    await reaches('d', RUNNING);
    const touched = (await client.list(MACHINE_REQUEST)).items.filter(
      ({ status, metadata }) => status || metadata.finalizers,
    );
    expect(touched.map(({ metadata }) => metadata.name)).toEqual(['d']);

    await apply(request('d', { paused: true }));
    await remove('d');
    await apply(request('paused'));
    await reaches('paused', RUNNING);
    expect(await read('d')).toMatchObject({ status: { phase: 'Running' } });
    await apply(request('d', { paused: true, deletionPolicy: 'Orphan' }));
    await isGone('d');
    expect(proxmox.machines()).toMatchObject([{ name: 'd', isRunning: true }, { name: 'paused' }]);
  });

  it('fails with a remedy on a final error, and goes on when asked to try again', async () => {
    proxmox.guests.delete(9000);
    await apply(request('e'));
    const failed = await reaches('e', {
      phase: 'Failed',
      failureMessage: expect.stringMatching(/no image talos,v1.11; name a template/),
    });
    expect(failed.status.conditions).toContainEqual(
      expect.objectContaining({ type: 'Stalled', reason: 'ImageNotFound' }),
    );
    proxmox.reset();
    await retryRequest(client, failed);
    expect((await read('e')).status.phase).not.toBe('Failed');
    expect((await reaches('e', RUNNING)).status).not.toHaveProperty('failureReason');
  });

  it('waits for its ProviderConfig and its Secret, and refuses a field that would have no effect', async () => {
    await apply(request('f', { providerRef: { name: 'late' } }));
    await reaches('f', { phase: 'Pending', ...ready('False', 'WaitingForProvider') });
    await apply({
      ...providerOf('proxmox', proxmox, { credentialsRef: { name: 'late' } }),
      metadata: { name: 'late', namespace },
    });
    await reaches('f', ready('False', 'WaitingForSecret'));
    await apply(secret('late', proxmox.credentials));
    await reaches('f', RUNNING);
    await apply(request('g', { publicAddress: true }));
    const { status } = await reaches('g', { phase: 'Failed' });
    expect(status.failureMessage).toBe('publicAddress has no effect on proxmox; remove it');
  });

  it('neither restarts nor remakes a machine that has run, and does not report a VIP as its address', async () => {
    await apply(request('h', { sharedAddresses: ['127.0.9.9'] }));
    const { status } = await reaches('h', RUNNING);
    const guest = proxmox.guests.get(Number(status.providerID))!;
    guest.address = '127.0.9.9';
    await reaches('h', { ipAddress: status.ipAddress, ...ready('False', 'WaitingForAddress') });
    proxmox.front.fault = () => ({ status: 401 });
    await reaches('h', { phase: 'Running', ...ready('Unknown', 'Unauthorized') });
    proxmox.front.fault = undefined;
    guest.isRunning = false;
    proxmox.front.calls.length = 0;
    await reaches('h', { phase: 'Running', ...ready('False', 'NotRunning') });
    proxmox.guests.delete(Number(status.providerID));
    await retryRequest(client, await reaches('h', { phase: 'Failed', failureReason: 'MachineLost' }));
    await reaches('h', { phase: 'Failed', failureReason: 'MachineLost' });
    expect(proxmox.front.calls.filter(proxmox.isWrite)).toEqual([]);
  });

  it('takes no absence at another site for a deletion, and goes on where it finds the machine', async () => {
    await Promise.all(['k', 'l'].map((name) => apply(request(name)).then(() => reaches(name, RUNNING))));
    // The same stand-in answers under a second address, where it shows no machine at first.
    const point = (path: string) =>
      apply(providerOf('proxmox', proxmox, { endpoint: proxmox.settings.endpoint + path }));
    onTestFinished(() => point('').then(() => {}));
    let isSameSite = false;
    proxmox.front.fault = (call, pass) => {
      if (!call.path.startsWith('/other/')) return pass();
      if (!isSameSite) return { body: { data: [] } };
      call.path = call.path.replace('/other', '');
      return pass();
    };
    await point('/other');
    for (const name of ['k', 'l']) await reaches(name, { phase: 'Running', ...ready('Unknown', 'OtherSite') });
    await Promise.all(['k', 'l'].map(remove));
    for (const name of ['k', 'l']) await reaches(name, { phase: 'Deleting', ...ready('False', 'OtherSite') });

    await client.patch(MACHINE_REQUEST, { namespace, name: 'l' }, { metadata: { annotations: { [SEEN_AT]: null } } });
    await isGone('l');
    isSameSite = true;
    await point('/other/');
    await isGone('k');
    expect(proxmox.machines()).toMatchObject([{ name: 'l' }]);
  });

  it('is refused an edit of what a machine was made with', async () => {
    await apply(request('i', { paused: true }));
    const edit = (spec: object) => client.patch(MACHINE_REQUEST, { namespace, name: 'i' }, { spec });
    for (const spec of [{ id: 'another-id' }, { role: 'control-plane' }, { cpu: 8 }, { extraDisks: [{ sizeGB: 1 }] }]) {
      await expect(edit(spec)).rejects.toThrow('is immutable');
    }
    await expect(edit({ id: null })).rejects.toThrow('id cannot be removed');
  });

  it('runs as butler-provider with only its rendered account, and makes one machine across a SIGKILL', async () => {
    const fleet = installed(ONLY_PROGRAMS, [
      providerOf('azure', azure, {
        machineIdentity:
          '/subscriptions/1/resourceGroups/a/providers/Microsoft.ManagedIdentity/userAssignedIdentities/b',
        securityGroupName: 'machines',
      }),
    ]);
    const kubeconfig = await renderedAccount(server, 'butler-provider-azure', fleet);
    let printed = '';
    function start(...flags: string[]) {
      const args = [
        '--type=azure',
        `--kubeconfig=${kubeconfig}`,
        '--listen=127.0.0.1:0',
        '--poll-interval=1s',
        ...flags,
      ];
      const child = spawn(process.execPath, [join(PROJECT, 'dist/bin/butler-provider.js'), ...args], { env: {} });
      child.stderr.on('data', (text) => ((printed += text), (log += text)));
      onTestFinished(() => void child.kill('SIGKILL'));
      return child;
    }
    await apply(secret(USER_DATA_SECRET, { j: 'token: user-data-secret' }));
    await apply(request('j', { providerRef: { name: 'azure' }, userDataRef: { name: USER_DATA_SECRET, key: 'j' } }));
    const first = start('--no-leader-elect');
    azure.front.fault = async (call, pass) => {
      const reply = await pass();
      if (call.method === 'PUT' && call.path.endsWith('/virtualMachines/j')) first.kill('SIGKILL');
      return first.killed ? sleep(50, reply) : reply;
    };
    await once(first, 'close');
    azure.front.fault = undefined;

    const second = start();
    const live = await reaches('j', RUNNING);
    expect(azure.machines()).toMatchObject([{ name: 'j', userData: 'token: user-data-secret' }]);
    await remove('j');
    await isGone('j');
    expect(azure.inventory()).toEqual([]);
    second.kill('SIGTERM');
    expect(await once(second, 'close')).toEqual([0, null]);
    expect(printed).not.toMatch(/"level":"(warn|error)"/);
    expect(printed + JSON.stringify(live)).not.toMatch(/user-data-secret|azure~client|azure-token/);
  });

  it("validates a provider with the cluster's Secret or with files, and exits with 1 if it is unhealthy", async () => {
    const admin = scratch();
    const broken = {
      ...providerOf('proxmox', proxmox, { bridge: 'vmbr7', templateID: 9001, caBundle: undefined }),
      metadata: { name: 'broken' },
    };
    admin.write({
      'butler.yaml': readFileSync(join(PROJECT, 'gitops/example/butler.yaml')),
      'fleet/platform/providers.yaml': [providerOf('proxmox', proxmox), broken],
      token: `${proxmox.credentials.token}\n`,
      secret: proxmox.credentials.secret,
    });
    await apply({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'butler-fleet', namespace },
      data: { name: 'example' },
    });

    const report = await admin.json(
      'butleradm provider validate proxmox --local --timeout 1m --kubeconfig',
      server.kubeconfig,
    );
    expect(report).toMatchObject({ name: 'proxmox', type: 'proxmox', healthy: true });
    expect(report.checks.map(({ subject }: any) => subject)).toEqual(['credentials', 'image', 'network', 'placement']);
    const { status, stdout } = await admin.attempt(
      'butleradm provider validate broken --local --insecure --credential token=token --credential secret=secret',
    );
    expect(status).toBe(1);
    expect(stdout).toMatch(/failed +image +there is no image 9001\n +fix: name a template/);
    expect(stdout).toMatch(/failed +network +pve1 has no bridge vmbr7\n +fix: set bridge/);
  });
}
