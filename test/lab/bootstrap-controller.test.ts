import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { NODE } from '../../controllers/bootstrap/nodes.js';
import { butlerType, KubeClient, SECRET } from '../../kube/index.js';
import { MACHINE_REQUEST } from '../../controllers/machines/index.js';
import { generateConfig, generateSecrets } from '../../controllers/talos/talosctl.js';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';
import { renderedAccount } from '../support/accounts.js';
import { harvesterProvider, PROJECT } from '../support/fleet.js';
import {
  crdsEstablished,
  describeLab,
  eventually,
  labEnv,
  startApiServer,
  type ApiServer,
} from '../support/lab/index.js';
import * as aws from '../support/providers/aws.js';
import { bootstrapOf, REFUSED_EDITS, SIZE } from '../support/talos/intent.js';
import { Site } from '../support/talos/site.js';

const namespace = 'butler-system';
const POD = { apiVersion: 'v1', kind: 'Pod' };
const ALONE = {
  'cluster.topology': 'single-node',
  'cluster.workers': undefined,
  'cluster.controlPlaneEndpoint': undefined,
};
const NO_WORKERS = { 'cluster.workers': undefined };
const INSIDE = { isTemporary: false };

describeLab('the bootstrap controller', () => {
  let server: ApiServer;
  let client: KubeClient;
  const open: Site[] = [];

  async function newSite(name: string, ...how: Parameters<Site['create']>) {
    const site = new Site(server, client, name);
    open.push(site);
    await site.create(...how);
    return site;
  }

  beforeAll(async () => {
    server = await startApiServer();
    client = await KubeClient.load({ path: server.kubeconfig });
    const kinds = ['ClusterBootstrap', 'MachineRequest', 'ProviderConfig'] as const;
    await server.apply([
      ...kinds.map(customResourceDefinition),
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
    ]);
    await crdsEstablished(server);
    for (const each of [harvesterProvider(), aws.provider]) {
      await client.create({ ...each, metadata: { ...each.metadata, namespace } });
    }
  });

  afterEach(() => Promise.all(open.splice(0).map((site) => site.close())));
  afterAll(() => client?.close());

  it('walks the phases, restarted before every pass, and bootstraps one node', async () => {
    // The controller makes the secrets itself, and those of this version take no time.
    const site = await newSite('walk', { 'talos.version': 'v1.6.0' }, { quickSecrets: false });
    const phases = new Set([(await site.pass()).phase]);
    const saved = await site.secret();
    expect(await site.requests()).toEqual([]);
    const status = await eventually(async () => {
      const now = await site.pass();
      phases.add(now.phase);
      await site.provide();
      expect(now.phase).toBe('InstallingAddons');
      return now;
    });

    expect([...phases].join()).toBe(
      'Pending,ProvisioningMachines,ConfiguringTalos,BootstrappingCluster,InstallingAddons',
    );
    expect(status.controlPlaneEndpoint).toBe('https://192.0.2.200:6443');
    expect(status.machines.map(({ name, phase }) => `${name} ${phase}`)).toEqual(
      ['cp-0', 'cp-1', 'cp-2', 'worker-0', 'worker-1'].map((name) => `walk-${name} Configured`),
    );
    expect(site.nodes.bootstrapped).toEqual([site.node('cp-0')]);
    expect(await site.secret()).toMatchObject({ ...saved, kubeconfig: server.kubeconfigText });
    expect(site.node('cp-1').config.machine.network.interfaces[0].vip).toEqual({ ip: '192.0.2.200' });
    expect(site.node('worker-1').config.machine.type).toBe('worker');
    const { machine, cluster } = site.node('cp-0').config;
    const told = JSON.stringify([status, site.logged, await site.requests(), await server.list('events')]);
    for (const secret of [machine.token, machine.ca.key, cluster.token, server.token])
      expect(told).not.toContain(secret);
  });

  it('saves its choice before the call, and goes on when the reply and all status are lost', async () => {
    const site = await newSite('amnesia', NO_WORKERS);
    const killed = new AbortController();
    let choice;
    site.nodes.options.onCall = async (call) => {
      if (call !== 'Bootstrap') return;
      choice = (await site.secret())?.firstNode;
      killed.abort();
    };
    await eventually(async () => {
      await site.provide();
      await expect(site.pass(site.controller(), killed.signal)).rejects.toThrow('aborted');
    });
    expect(choice).toBe(`amnesia-cp-0 ${site.node('cp-0').machineId}`);

    await site.forget();
    await site.until('WaitingForInstall');
    expect(site.nodes.all).toHaveLength(3);
    expect(site.nodes.bootstrapped).toEqual([site.node('cp-0')]);
    expect(site.nodes.all.map(({ calls }) => calls.filter((call) => call === 'ApplyConfiguration').length)).toEqual([
      1, 1, 1,
    ]);

    // The others hold etcd, so a new first machine only joins.
    const [first] = site.nodes.bootstrapped;
    site.lose('amnesia-id-cp-0');
    await site.forget();
    await site.until('WaitingForInstall');
    expect(site.node('cp-0')).not.toBe(first);
    expect(site.nodes.bootstrapped).toEqual([first]);
  });

  it('never turns to another node: not while the first is slow or down, nor once it is made again', async () => {
    const site = await newSite('lost', NO_WORKERS);
    await site.pass();
    await site.provide();
    const [first, ...others] = site.nodes.all;
    first.isTimeInSync = false;
    for (const node of others) node.joinsEtcd = false;
    await eventually(async () => expect((await site.pass()).conditions[0].message).toContain('time is not in sync'));
    first.stop();
    expect((await site.pass()).machines[0].phase).toBe('Booting');
    first.isTimeInSync = true;
    await first.start();
    await site.pass();
    expect((await site.pass()).conditions[0].message).toBe('etcd is not healthy yet on lost-cp-1, lost-cp-2');

    // At the same address, and with the same id at the provider.
    await site.nodes.boot(first.address);
    await site.forget();
    const status = await site.until('FirstNodeLost');
    expect(status).toMatchObject({ phase: 'Failed', failureMessage: expect.stringContaining('bootstrap destroy') });
    expect(site.nodes.bootstrapped).toEqual([first]);
  });

  it("reports another cluster's node, sends it nothing, and goes on once it is gone", async () => {
    const site = await newSite('foreign', ALONE);
    await site.pass();
    await site.provide();
    const { address } = site.nodes.all[0];
    const secrets = await generateSecrets('v1.6.0', { env: labEnv });
    const request = { type: 'controlplane', cluster: 'theirs', endpoint: 'https://127.0.0.1:6443', secrets } as const;
    const theirs = await site.nodes.boot(address, await generateConfig(request, { env: labEnv }));
    expect(await site.pass()).toMatchObject({
      phase: 'Failed',
      failureReason: 'ForeignNode',
      failureMessage: expect.stringContaining(address),
    });
    expect(theirs.calls).toEqual([]);

    await site.nodes.boot(address);
    const status = await site.until('WaitingForInstall');
    expect(status.failureReason).toBeUndefined();
    expect(status.controlPlaneEndpoint).toBe(`https://${address}:6443`);
    expect(site.node('cp-0').config.cluster.controlPlane.endpoint).toBe(status.controlPlaneEndpoint);
  });

  it('configures no machine whose address is among those of its pods or Services', async () => {
    const site = await newSite('overlap', { ...ALONE, 'network.serviceCIDR': '127.70.0.0/16' });
    await site.pass();
    await site.provide();
    expect(await site.pass()).toMatchObject({
      failureReason: 'AddressOverlap',
      failureMessage: expect.stringContaining('serviceCIDR 127.70.0.0/16'),
    });
    expect(site.nodes.all.map(({ calls }) => calls)).toEqual([[]]);
  });

  it('does nothing while paused', async () => {
    const site = await newSite('paused', { ...ALONE, paused: true });
    expect((await site.pass()).conditions[0].reason).toBe('Paused');
    expect(await site.requests()).toEqual([]);
    await site.edit({ paused: false });
    await site.pass();
    await site.provide();
    await site.edit({ paused: true });
    expect((await site.pass()).phase).toBe('ProvisioningMachines');
    expect(site.nodes.all.map(({ calls }) => calls)).toEqual([[]]);
  });

  it('makes no machine for a configuration that Talos refuses', async () => {
    const site = await newSite('typo', { 'talos.configPatches': [{ op: 'add', path: '/machine/tiem', value: {} }] });
    expect(await site.pass()).toMatchObject({ phase: 'Failed', failureMessage: expect.stringContaining('tiem') });
    expect(await site.requests()).toEqual([]);
  });

  it("passes on a machine's failure, and makes no new secrets for old machines", async () => {
    const site = await newSite('broken', ALONE);
    await site.pass();
    const failed = { phase: 'Failed', failureReason: 'ImageNotFound', failureMessage: 'there is no such image' };
    await client.patchStatus(MACHINE_REQUEST, { name: 'broken-cp-0', namespace }, failed);
    expect(await site.pass()).toMatchObject({ ...failed, failureMessage: 'broken-cp-0: there is no such image' });
    await client.delete(SECRET, { name: 'broken-talos', namespace });
    expect((await site.pass()).failureReason).toBe('SecretLost');
    expect(await site.secret()).toBeUndefined();
  });

  it('makes no machine while the provider looks at another site than that of the others', async () => {
    const site = await newSite('astray', { 'cluster.controlPlane': { replicas: 1, ...SIZE } });
    await site.pass();
    const conditions = [
      { type: 'Ready', status: 'Unknown', reason: 'OtherSite', lastTransitionTime: '2026-01-01T00:00:00Z' },
    ];
    await client.patchStatus(MACHINE_REQUEST, { name: 'astray-cp-0', namespace }, { conditions });
    await site.edit({ cluster: { workers: { replicas: 3 } } });
    expect((await site.pass()).failureReason).toBe('OtherSite');
    expect(await site.requests()).toHaveLength(3);
  });

  it('configures cloud machines by user data, which it removes once they run, and reaches them from outside', async () => {
    const site = await newSite('cloud', {
      provider: 'aws',
      'cluster.controlPlaneEndpoint': 'api.example.com',
      'network.controlPlaneTarget': 'api',
      'network.publicAddresses': true,
      'cluster.controlPlane': { replicas: 1, ...SIZE },
      'cluster.workers.replicas': 1,
    });
    await site.until('WaitingForInstall');
    expect(site.nodes.all.map(({ hostname }) => hostname)).toEqual(['cloud-cp-0', 'cloud-worker-0']);
    expect(site.nodes.all.flatMap(({ calls }) => calls)).not.toContain('ApplyConfiguration');
    expect((await site.requests()).map(({ spec }) => spec.loadBalancerTarget)).toEqual(['api', undefined]);
    expect(await site.secret('butler-machine-user-data')).toEqual({});

    const bare = await site.nodes.boot(site.node('worker-0').address);
    expect((await site.pass()).failureReason).toBe('UserDataIgnored');
    expect(bare.calls).toEqual([]);
  });

  describe('in the management cluster', () => {
    it('makes nothing without the Secret, or in a cluster that is not the one', async () => {
      const early = await newSite('early', {}, { quickSecrets: false });
      await early.until('WaitingForSecret', INSIDE);
      const elsewhere = await newSite('elsewhere');
      expect((await elsewhere.until('WaitingForNodes', INSIDE)).phase).toBe('Pending');
      expect([await early.secret(), await early.requests(), await elsewhere.requests()]).toEqual([undefined, [], []]);
    });

    async function startProgram() {
      const kubeconfig = await renderedAccount(server, 'butler-bootstrap');
      const flags = [`--kubeconfig=${kubeconfig}`, '--listen=127.0.0.1:0', '--poll-interval=1s'];
      const child = spawn(process.execPath, [join(PROJECT, 'dist/bin/butler-bootstrap.js'), ...flags], {
        env: { PATH: labEnv.PATH },
      });
      let printed = '';
      child.stderr.on('data', (text) => (printed += text));
      return { child, logs: () => printed };
    }

    function runPod(name: string, nodeName: string, metadata = {}) {
      const spec = { nodeName, containers: [{ name: 'app', image: 'example.com/app' }] };
      const place = { name, namespace: 'default' };
      const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
      return client
        .create({ ...POD, metadata: { ...place, ...metadata }, spec } as any)
        .then(() => client.patchStatus(POD, place, running));
    }

    const podNamed = (name: string) => client.get(POD, { name, namespace: 'default' });
    /** Its kubelet confirms that it has ended. */
    const endPod = (name: string) =>
      client.request({
        method: 'DELETE',
        path: `/api/v1/namespaces/default/pods/${name}`,
        query: { gracePeriodSeconds: 0 },
      });

    it('adds workers, and drains them before they go, with only its rendered rights', async ({ onTestFinished }) => {
      const site = await newSite('live', {
        'cluster.controlPlane': { replicas: 1, ...SIZE },
        'cluster.workers.replicas': 1,
      });
      await site.until('WaitingForInstall');
      await site.forget();
      const { child, logs } = await startProgram();
      onTestFinished(() => void child.kill('SIGKILL'));
      const shows = (expected: string[]) =>
        eventually(
          async () => {
            await site.provide();
            const status = await site.status();
            expect(status.machines.map(({ phase }) => phase)).toEqual(expected);
            return status;
          },
          { logs, timeout: 40_000 },
        );
      const scale = (replicas: number, more = {}) => site.edit({ cluster: { workers: { replicas, ...more } } });
      const isCordoned = async (name: string) => !!(await client.get<any>(NODE, { name })).spec.unschedulable;
      expect((await shows(['Ready', 'Ready'])).phase).toBe('Ready');

      await client.patchStatus(NODE, { name: 'live-cp-0' }, { nodeInfo: { kubeletVersion: 'v1.35.1' } });
      await scale(3, { image: 'default/talos-next' });
      await shows(['Ready', 'Ready', 'Ready', 'Ready']);
      expect(site.node('worker-2').config.machine.kubelet.image).toMatch(/:v1\.35\.1$/);
      expect((await site.requests()).at(-1).spec.image).toBe('default/talos-next');

      const budget = {
        apiVersion: 'policy/v1',
        kind: 'PodDisruptionBudget',
        metadata: { name: 'db', namespace: 'default' },
      };
      const allow = (disruptionsAllowed: number) =>
        client.patchStatus(budget, budget.metadata, {
          observedGeneration: 1,
          disruptionsAllowed,
          currentHealthy: 1,
          desiredHealthy: 1,
          expectedPods: 1,
        });
      await client.create({ ...budget, spec: { minAvailable: 1, selector: { matchLabels: { app: 'db' } } } } as any);
      await allow(0);
      await runPod('db', 'live-worker-2', { labels: { app: 'db' } });
      await runPod('agent', 'live-worker-2', {
        ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'agent', uid: '1' }],
      });
      await runPod('web', 'live-worker-0');
      await scale(1);
      const held = await shows(['Ready', 'Ready', 'Draining', 'Draining']);
      expect(held.phase).toBe('Ready');
      expect(held.conditions[0]).toMatchObject({
        status: 'False',
        message: expect.stringMatching(/default\/db .*disruption budget/),
      });
      expect([await isCordoned('live-worker-1'), await isCordoned('live-worker-2')]).toEqual([false, true]);

      await scale(3);
      await shows(['Ready', 'Ready', 'Ready', 'Ready']);
      expect(await isCordoned('live-worker-2')).toBe(false);

      await scale(1);
      await allow(1);
      await eventually(async () => expect((await podNamed('db'))?.metadata.deletionTimestamp).toBeDefined(), { logs });
      await eventually(async () => expect((await site.status()).machines[3].message).toMatch(/default\/db$/));
      expect((await site.requests()).filter(({ metadata }) => metadata.deletionTimestamp)).toEqual([]);
      await endPod('db');
      expect((await shows(['Ready', 'Ready'])).conditions).toMatchObject([{ type: 'Ready', status: 'True' }]);
      expect(site.deleted).toEqual(['live-id-worker-2', 'live-id-worker-1']);
      const nodes = (await client.list(NODE)).items.map(({ metadata }) => metadata.name);
      expect(nodes.filter((name) => name.startsWith('live-'))).toEqual(['live-cp-0', 'live-worker-0']);
      for (const name of ['agent', 'web'])
        expect((await podNamed(name))?.metadata).not.toHaveProperty('deletionTimestamp');
      expect(site.nodes.bootstrapped).toHaveLength(1);
      expect(logs()).not.toMatch(/forbidden|"level":"error"/);

      // Deleting the ClusterBootstrap itself deletes no machine.
      await client.delete(butlerType('ClusterBootstrap'), { name: 'live', namespace });
      child.kill('SIGTERM');
      expect(await once(child, 'close')).toEqual([0, null]);
      const left = (await site.requests()).map(({ metadata }) => [
        metadata.deletionTimestamp,
        metadata.ownerReferences,
      ]);
      expect(left).toEqual([
        [undefined, undefined],
        [undefined, undefined],
      ]);
    });

    it('removes a worker that is dead, although its pods never confirm their end', async () => {
      const site = await newSite('dead', { 'cluster.controlPlane': { replicas: 1, ...SIZE } });
      await site.until('WaitingForInstall');
      site.node('worker-1').stop();
      await client.patchStatus(NODE, { name: 'dead-worker-1' }, { conditions: [{ type: 'Ready', status: 'Unknown' }] });
      const spec = {
        nodeName: 'dead-worker-1',
        terminationGracePeriodSeconds: 1,
        containers: [{ name: 'app', image: 'example.com/app' }],
      };
      await client.create({ ...POD, metadata: { name: 'stuck', namespace: 'default' }, spec } as any);
      await site.edit({ cluster: { workers: { replicas: 1 } } });
      await site.until('Ready', INSIDE);
      expect(site.deleted).toEqual(['dead-id-worker-1']);
      expect(await client.get(NODE, { name: 'dead-worker-1' })).toBeUndefined();
    });
  });

  describe('its CRD', () => {
    const pinned = { paused: true, 'talos.configPatches': [{ op: 'add', path: '/debug', value: false }] };
    const attempt = (edits = {}, dryRun = true) =>
      client.apply(
        { ...bootstrapOf({ ...pinned, ...edits }), metadata: { name: 'rules', namespace } },
        { fieldManager: 'test', dryRun },
      );
    beforeAll(() => attempt({}, false).then(() => {}));

    it.each(REFUSED_EDITS)('refuses a change of %s', async (field, edits) => {
      await expect(attempt(edits)).rejects.toThrow(field);
    });

    it('accepts a new count, image, address range or pause', async () => {
      const edits = {
        'cluster.workers.replicas': 5,
        'cluster.workers.image': 'default/next',
        'network.loadBalancerPool': { start: '192.0.2.210', end: '192.0.2.220' },
        paused: undefined,
      };
      await expect(attempt(edits)).resolves.toMatchObject({ spec: { cluster: { workers: { replicas: 5 } } } });
    });
  });
});
