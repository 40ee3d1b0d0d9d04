// The real CLI, talosctl, helm and sops. One API server is Harvester, one is the result, and the CLI starts its own.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { destroy } from '../../management/bootstrap/destroy.js';
import { Deadline } from '../../management/bootstrap/deadline.js';
import { markedProcess, processMark } from '../../lib/node/processes.js';
import { existingCluster } from '../../management/bootstrap/temporary/existing.js';
import { kindCluster } from '../../management/bootstrap/temporary/kind.js';
import { answers } from '../../management/bootstrap/temporary/temporary-cluster.js';
import { bootstrapController } from '../../controllers/bootstrap/index.js';
import { butlerType, KubeClient } from '../../kube/index.js';
import { MachineController } from '../../controllers/machines/index.js';
import { jsonLogger } from '../../controllers/runtime/log.js';
import { runControllers } from '../../controllers/runtime/manager.js';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';
import { API_VERSION } from '../../crds/kind.js';
import { resource } from '../support/bootstrap/configs.js';
import { GIT_TOKEN, startDepot } from '../support/bootstrap/depot.js';
import { installKind } from '../support/bootstrap/kind.js';
import { Operator } from '../support/bootstrap/operator.js';
import { interceptSecrets } from '../support/bootstrap/webhook.js';
import { writeFluxManifests } from '../support/engine-manifests.js';
import { describeLab, eventually, labEnv, output, startApiServer, type ApiServer } from '../support/lab/index.js';
import { playKubeVirt, VIRTUAL_MACHINE } from '../support/machines/kubevirt.js';
import { releaseRequest } from '../support/machines/release.js';
import { registerNode } from '../support/talos/kubelet.js';
import { TalosNodes } from '../support/talos/nodes.js';

const NAMESPACE = 'butler-system';
const BOOTSTRAP = butlerType('ClusterBootstrap');
const MACHINES = ['hub-cp-0', 'hub-cp-1', 'hub-cp-2', 'hub-worker-0'];
const size = { cpu: 2, memoryMB: 4096, diskGB: 20 };

describeLab('butleradm bootstrap', () => {
  let harvester: ApiServer, result: ApiServer;
  let kubevirt: Awaited<ReturnType<typeof playKubeVirt>>;
  let depot: Awaited<ReturnType<typeof startDepot>>;
  let nodes: TalosNodes;
  let admin: KubeClient;
  const operator = new Operator();
  const host = { id: randomUUID(), folder: join(operator.folder, 'temporary'), env: {} };
  const deadline = new Deadline(60, 100);

  /** Kills the running command when this happens next, before whoever reports it goes on. */
  let trap: string | undefined;
  async function happens(event: string) {
    if (event !== trap) return false;
    trap = undefined;
    await operator.running?.kill();
    return true;
  }

  const vms = async () => (await kubevirt.virtualMachines()).map(({ metadata }) => metadata.name);
  const inHome = (file: string) => join(operator.folder, '.butler', file);
  const onMain = (remote: string, path: string) => operator.git('--git-dir', remote, 'show', `main:${path}`);

  const destroyed = (name: string) =>
    destroy(
      { name, credentialFiles: {}, abandonsClusters: false, dryRun: false, pollSeconds: 0.1, confirm: async () => {} },
      { cwd: operator.folder, env: operator.env, notify: () => {} },
    );

  beforeAll(async () => {
    [harvester, result] = await Promise.all([startApiServer({ crds: ['kubevirt'] }), startApiServer()]);
    admin = await KubeClient.load({ text: result.kubeconfigText });
    nodes = new TalosNodes({
      kubeconfig: result.kubeconfigText,
      // The controller has had talosctl validate them.
      validates: false,
      onJoin: (node) => registerNode(result, node),
      onCall: (call) => happens(call),
    });
    let leases = 0;
    kubevirt = await playKubeVirt(harvester, {
      addressOf: () => `127.71.0.${++leases}`,
      onStart: ({ address }) => happens('a machine starts').then(() => nodes.boot(address)),
      onGone: ({ address }) => nodes.at(address)?.stop(),
    });
    depot = await startDepot(() => happens('the chart is fetched'));
    const webhook = await interceptSecrets(result, async (name) => !(await happens(`Secret ${name} arrives`)));
    operator.write({ 'harvester.yaml': harvester.kubeconfigText, token: GIT_TOKEN });
    return () => webhook.stop();
  });

  afterAll(async () => {
    await operator.close();
    await Promise.all([kubevirt?.stop(), nodes?.stop(), depot?.stop()]);
  });

  function writeConfig(name: string, cluster: object, harvesterSettings: object = {}) {
    const settings = { ...kubevirt.settings, credentialsRef: { name: 'lab-login' }, ...harvesterSettings };
    const documents = [
      resource('ClusterBootstrap', name, {
        provider: 'harvester',
        cluster: { name, controlPlaneEndpoint: '127.71.0.100', controlPlane: { replicas: 3, ...size }, ...cluster },
        talos: { schematic: 'ab'.repeat(32) },
      }),
      resource('ProviderConfig', 'lab', { type: 'harvester', harvester: settings }),
      resource('ButlerInstallation', 'butler', {
        version: '0.2.0',
        image: 'registry.example.com/butler',
        chartMirror: depot.url,
      }),
    ];
    operator.write({ 'bootstrap.yaml': documents.join('---\n') });
  }

  describe('of a cluster that is killed in every phase', () => {
    const workers = { replicas: 1, ...size };
    let flags: string[];
    let secrets: string;

    const savedSecret = async () =>
      (await operator.state('hub')).objects.find(({ metadata }: any) => metadata.name === 'hub-talos');
    const apiServerId = () => markedProcess(operator.serverFile('hub', 'kube-apiserver.pid'));
    const temporary = () => KubeClient.load({ path: operator.serverFile('hub', 'kubeconfig') });

    async function killedWhen(event: string, run = operator.start(flags)) {
      trap = event;
      const { status, stderr } = await run.ended;
      expect({ status, trap }, stderr).toEqual({ status: null, trap: undefined });
      return stderr;
    }

    beforeAll(async () => {
      operator.git('init', '--quiet', '--bare', '--initial-branch=main', operator.remote);
      flags = [
        ...['harvester', '--credential', 'kubeconfig=harvester.yaml', '--temporary-cluster', 'local'],
        ...['--remote', operator.remote, '--git-url', depot.gitUrl, '--git-token-file', 'token'],
        ...['--engine-manifests', await writeFluxManifests(operator.folder), '--timeout', '5m'],
      ];
    });

    it('reports every fault in the preflight, and makes nothing', async () => {
      writeConfig('hub', { workers }, { imageName: 'default/absent', networkName: 'default/nowhere' });
      const { status, stderr } = await operator.bootstrap(...flags.filter((flag) => !flag.includes('token')));
      expect(stderr.match(/(?<=FAILED {2})[\w ]+/g)?.sort(), stderr).toEqual(['image', 'network', 'source']);
      expect(stderr).toContain('fix: pass --git-token-file');
      expect(status).toBe(1);
      expect(await vms()).toEqual([]);
      expect(readdirSync(operator.stateFolder('hub'))).toEqual(['lock.1']);
      expect(readdirSync(inHome(''))).toEqual(['bootstrap']);
    });

    it('has saved the Talos secrets, for its owner alone, before a machine starts', async () => {
      writeConfig('hub', { workers });
      await killedWhen('a machine starts');
      secrets = (await savedSecret()).data['secrets.yaml'];
      expect(readFileSync(join(operator.stateFolder('hub'), 'state.json'), 'utf8')).not.toMatch(/secrets\.yaml|token:/);
      expect(atob(secrets)).toContain('secretboxencryptionsecret');
      expect(statSync(join(operator.stateFolder('hub'), 'state.json')).mode & 0o777).toBe(0o600);
    });

    it('refuses a config that its machines no longer fit', async () => {
      writeConfig('hub', { workers: { ...workers, cpu: 8 } });
      const { status, stderr } = await operator.bootstrap(...flags);
      // This change suits them, and is in the fleet at the end.
      writeConfig('hub', { workers });
      operator.edit('bootstrap.yaml', 'registry.example.com', 'mirror.example.com');
      expect(stderr).toContain('spec.cluster.workers.cpu of ClusterBootstrap hub');
      expect(status).toBe(1);
    });

    it('takes up the servers that were left running, honours spec.paused, and lets no second run in', async () => {
      const [before, client] = [apiServerId(), await temporary()];
      const pause = (paused: boolean) =>
        client.patch(BOOTSTRAP, { name: 'hub', namespace: NAMESPACE }, { spec: { paused } });
      await pause(true);
      const run = operator.start(flags);
      await run.says(/Paused/);
      const second = await operator.bootstrap('destroy', 'hub', '--yes');
      expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('is at work on cluster hub') });
      expect(nodes.all.flatMap(({ calls }) => calls)).toEqual([]);

      operator.running = run;
      const killed = killedWhen('ApplyConfiguration', run);
      await pause(false);
      await killed;
      client.close();
      expect(before).toBeDefined();
      expect(apiServerId()).toBe(before);
    });

    it("goes on from the first release's plain text, and saves which node starts etcd before it tells that node", async () => {
      const file = join(operator.stateFolder('hub'), 'state.json');
      writeFileSync(file, JSON.stringify({ format: 1, ...(await operator.state('hub')) }));
      rmSync(inHome('hub.state-key'));
      await killedWhen('Bootstrap');
      expect(readFileSync(file, 'utf8')).not.toMatch(/secrets\.yaml|token:/);
      expect(atob((await savedSecret()).data.firstNode)).toBe(`hub-cp-0 ${nodes.bootstrapped[0]?.machineId}`);
    });

    it('goes on in a new temporary cluster when the old one is lost', async () => {
      await operator.endServers('hub');
      const said = await killedWhen('the chart is fetched');
      expect(said).toContain('InstallingAddons');
      expect(said).toMatch(/hub-cp-1 \(127\.71\.0\.\d\): Configured/);
      const client = await temporary();
      const { items } = await client.list<any>(butlerType('MachineRequest'));
      client.close();
      expect(items.map(({ metadata, status }) => [metadata.name, status.phase])).toEqual(
        MACHINES.map((name) => [name, 'Running']),
      );
      expect(await vms()).toEqual(MACHINES);
    });

    it('does not take a push that it never heard back from for a failure', async () => {
      const hook = join(operator.remote, 'hooks/post-receive');
      const holder = `$(cut -d' ' -f1 '${operator.stateFolder('hub')}'/lock.*)`;
      writeFileSync(hook, `#!/bin/sh\nrm "$0"\nkill -9 ${holder}\n`, { mode: 0o755 });
      const { status, stderr } = await operator.bootstrap(...flags);
      expect(status, stderr).toBeNull();
      await killedWhen('Secret hub-talos arrives');
      expect(operator.git('--git-dir', operator.remote, 'rev-list', '--count', '--all')).toBe('1');
    });

    it('leaves the requests to nobody while they are half moved', async () => {
      const client = await temporary();
      const { items } = await client.list<any>(butlerType('MachineRequest'));
      client.close();
      expect(items.map(({ spec }) => [spec.paused, spec.deletionPolicy])).toEqual(MACHINES.map(() => [true, 'Orphan']));
      expect(await result.list('machinerequests')).toHaveLength(MACHINES.length);
      expect(await result.get('secret', 'hub-talos', NAMESPACE)).toBeUndefined();
      expect(await result.get('namespace', 'flux-system')).toBeUndefined();
    });

    it('finishes once Flux has synced, with the same secrets, no extra machine and one bootstrapped node', async () => {
      await operator.start(flags).says(/Waiting for GitRepository/);
      await operator.running?.kill();
      const run = operator.start([...flags, '-o', 'json']);
      await run.says(/Waiting for GitRepository/);
      const servers = ['kube-apiserver', 'etcd'].map((name) =>
        readFileSync(operator.serverFile('hub', `${name}.pid`), 'utf8'),
      );
      // Not by the id alone, which another process may take.
      const running = () => servers.filter((mark) => processMark(Number.parseInt(mark)) === mark);
      expect(running()).toEqual(servers);
      await reportSynced();
      const { status, stdout, stderr } = await run.ended;
      expect(status, stderr).toBe(0);
      expect(JSON.parse(stdout)).toMatchObject({ status: 'bootstrapped', endpoint: result.url });

      expect(kubevirt.started.toSorted()).toEqual(MACHINES);
      expect(nodes.bootstrapped.map(({ hostname }) => hostname)).toEqual(['hub-cp-0']);
      expect((await result.get('secret', 'hub-talos', NAMESPACE)).data['secrets.yaml']).toBe(secrets);
      expect(nodes.all.map(({ config }) => config.cluster.id)).toEqual(
        MACHINES.map(() => parse(atob(secrets)).cluster.id),
      );
      expect(running()).toEqual([]);
      expect(readdirSync(operator.stateFolder('hub')).sort()).toEqual([
        'controllers.log',
        expect.stringMatching(/^lock/),
        'state.json',
      ]);
      for (const file of ['hub-kubeconfig', 'hub-talosconfig', 'hub.agekey', 'hub.state-key'])
        expect(statSync(inHome(file)).mode & 0o777).toBe(0o600);
      const { token } = parse(harvester.kubeconfigText).users[0].user;
      const isRevealing = (text: string) =>
        [token, secrets, parse(atob(secrets)).cluster.secret].some((each) => text.includes(each));
      const kept = readdirSync(inHome(''), { recursive: true, encoding: 'utf8' }).map(inHome);
      expect(kept.filter((path) => statSync(path).isFile() && isRevealing(readFileSync(path, 'utf8')))).toEqual([]);
    });

    /** No pod runs in the lab, so this says what Flux's controllers would. */
    async function reportSynced() {
      for (const [kind, name] of [
        ['gitrepository', 'flux-system'],
        ['kustomization', 'butler'],
      ]) {
        const { metadata } = await result.get(kind, name, 'flux-system');
        const lastTransitionTime = new Date().toISOString();
        const ready = { type: 'Ready', status: 'True', reason: 'Succeeded', message: '', lastTransitionTime };
        const revision = 'main@sha1:abc';
        const artifact = { revision, path: 'p', url: 'u', digest: 'sha256:0', lastUpdateTime: lastTransitionTime };
        const status = {
          conditions: [{ ...ready, observedGeneration: metadata.generation }],
          lastHandledReconcileAt: metadata.annotations?.['reconcile.fluxcd.io/requestedAt'],
          ...(kind === 'kustomization' ? { lastAppliedRevision: revision } : { artifact }),
        };
        const patch = ['--subresource=status', '--type=merge', '--patch', JSON.stringify({ status })];
        await result.kubectlOrThrow(['patch', kind, name, '-n', 'flux-system', ...patch]);
      }
    }

    it('leaves Cilium, Flux and the root sync in the new cluster', async () => {
      expect((await result.get('configmap', 'cilium-config', 'kube-system')).data).toEqual({ k8sServicePort: '7445' });
      expect(await result.get('deployment', 'kustomize-controller', 'flux-system')).toBeDefined();
      expect((await result.get('gitrepository', 'flux-system', 'flux-system')).spec.url).toBe(depot.gitUrl);
      expect((await result.get('kustomization', 'butler', 'flux-system')).spec.path).toBe('./rendered/sync');
    });

    it("leaves a valid fleet, whose credentials the cluster's key decrypts and nothing shows", async () => {
      const { spec } = parse(onMain(operator.remote, 'fleet/platform/config.yaml'));
      expect(spec.managementCluster).toEqual({ endpoint: result.url, certificateAuthority: result.ca });
      expect(onMain(operator.remote, 'fleet/platform/butlerinstallations/butler.yaml')).toContain('mirror.example.com');
      operator.git('clone', '--quiet', operator.remote, 'clone');
      await operator.ok('butlerctl synth --check --repo clone');

      const [key] = Object.values<string>((await result.get('secret', 'sops-age', 'flux-system')).data);
      const file = join(operator.folder, 'clone/fleet/platform/secrets/lab-login.yaml');
      const plain = await output('sops', ['decrypt', file], { env: { ...labEnv, SOPS_AGE_KEY: atob(key) } });
      expect(atob(parse(plain).data.kubeconfig)).toBe(harvester.kubeconfigText);
      const shown = [operator.printed, readFileSync(join(operator.stateFolder('hub'), 'controllers.log'), 'utf8')];
      for (const text of [
        ...shown,
        operator.git('--git-dir', operator.remote, 'grep', '-h', '', 'main', '--', 'fleet', 'rendered/secrets'),
      ]) {
        for (const secret of [
          harvester.token,
          btoa(harvester.kubeconfigText),
          GIT_TOKEN,
          'AGE-SECRET-KEY',
          'secretbox',
        ])
          expect(text).not.toContain(secret);
      }
    });

    it("lets the new cluster's controllers take over the machines, and add a worker", async () => {
      const file = (path: string) =>
        parseAllDocuments(onMain(operator.remote, `fleet/platform/${path}.yaml`))[0].toJS();
      const [intent, provider] = [file('clusterbootstraps/hub'), file('providerconfigs/lab')];
      intent.spec.cluster.workers.replicas = 2;
      const login = {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'lab-login' },
        stringData: kubevirt.credentials,
      };
      await result.apply(
        [login, provider, intent].map((each) => ({ ...each, metadata: { ...each.metadata, namespace: NAMESPACE } })),
      );

      const client = await KubeClient.load({ path: inHome('hub-kubeconfig') });
      const shared = { client, log: jsonLogger({ write: () => true }), registry: new Registry(), pollSeconds: 0.5 };
      const stop = new AbortController();
      const controllers = [
        new MachineController({ ...shared, type: 'harvester' }),
        bootstrapController({ ...shared, env: labEnv }),
      ];
      const running = runControllers(controllers, shared, stop.signal);
      try {
        const status = async () => (await client.get<any>(BOOTSTRAP, { name: 'hub', namespace: NAMESPACE })).status;
        await eventually(async () => expect(await status()).toMatchObject({ phase: 'Ready' }));
      } finally {
        stop.abort();
        await running;
        client.close();
      }
      expect(kubevirt.started.toSorted()).toEqual([...MACHINES, 'hub-worker-1']);
      expect(nodes.bootstrapped).toHaveLength(1);
    });

    it('is not destroyed while it manages a cluster', async () => {
      await result.apply(customResourceDefinition('TenantCluster'));
      const shop = { apiVersion: API_VERSION, kind: 'TenantCluster', metadata: { name: 'shop' }, spec: {} };
      await eventually(() => result.apply(shop));
      await expect(destroyed('hub')).rejects.toThrow('hub manages default/shop');
      expect(await vms()).toHaveLength(5);
    });

    it('is destroyed with the worker that it added, and nothing else is', async () => {
      // Only the provider knows of that worker now.
      await releaseRequest(admin, { name: 'hub-worker-1', namespace: NAMESPACE });
      const [{ spec }] = await kubevirt.virtualMachines();
      const bystander = {
        ...VIRTUAL_MACHINE,
        metadata: { name: 'hub-worker-2', namespace: 'default' },
        spec: { ...spec, runStrategy: 'Halted' },
      };
      await kubevirt.client.create(bystander);
      operator.write({ 'lab.yaml': onMain(operator.remote, 'fleet/platform/providerconfigs/lab.yaml') });
      const { status, stderr } = await operator.bootstrap(
        'destroy',
        '-c',
        'bootstrap.yaml',
        '--yes',
        '--abandon-clusters',
        '--provider-config=lab.yaml',
      );
      expect(status, stderr).toBe(0);
      expect(await vms()).toEqual(['hub-worker-2']);
      expect(await kubevirt.volumes()).toEqual([]);
      expect(readdirSync(inHome('')).sort()).toEqual(['bootstrap', 'hub.agekey']);
      await kubevirt.client.delete(VIRTUAL_MACHINE, bystander.metadata);
    });
  });

  describe('in a cluster that is lent to it', () => {
    const flags = ['--credential', 'kubeconfig=harvester.yaml', '--remote', 'lent.git', '--no-install'];

    beforeAll(() => {
      operator.git('init', '--quiet', '--bare', 'lent.git');
      writeConfig('solo', { topology: 'single-node', controlPlane: { replicas: 1, ...size } });
    });

    it('refuses one that Butler runs in', async () => {
      await expect(existingCluster(host, result.kubeconfig, 'lab').check()).rejects.toThrow(
        'has the Namespace butler-system',
      );
    });

    it('orphans no machine when its objects are lost, and gives the cluster back as it was', async () => {
      trap = 'a machine starts';
      const { stderr } = await operator.bootstrap(...flags, '--kubeconfig', harvester.kubeconfig);
      expect(await vms(), stderr).toEqual(['solo-cp-0']);
      await harvester.kubectlOrThrow([
        '-n',
        NAMESPACE,
        'delete',
        'secret/solo-talos',
        'machinerequest/solo-cp-0',
        '--wait=false',
      ]);

      expect(await destroyed('solo')).toMatchObject([{ name: 'solo-cp-0' }]);
      expect(await vms()).toEqual([]);
      expect(await harvester.list('secrets', NAMESPACE)).toEqual([]);
      await eventually(async () =>
        expect(await harvester.kubectlOrThrow(['get', 'crds', '--no-headers'])).not.toContain('butler'),
      );
      // No namespace controller runs here to finish this.
      const namespace = await harvester.get('namespace', NAMESPACE);
      expect(namespace.status.phase).toBe('Terminating');
      await kubevirt.client.request({
        method: 'PUT',
        path: `/api/v1/namespaces/${NAMESPACE}/finalize`,
        body: { ...namespace, spec: {} },
      });
    });
  });

  describe("with KIND, from Go Butler's file, for a repository that has history", () => {
    const flags = ['harvester', '-c', 'go.yaml', '--remote', 'old.git', '--no-install', '--timeout', '5m'];
    let kind: ReturnType<typeof installKind>;

    beforeAll(() => {
      kind = installKind(join(operator.folder, 'bin'), harvester.kubeconfigText);
      operator.env.PATH = `${kind.path('')}:${operator.env.PATH}`;
      operator.git('init', '--quiet', '--initial-branch=main', 'old');
      operator.git('-C', 'old', 'commit', '--quiet', '--allow-empty', '--message', 'Begin');
      operator.git('clone', '--quiet', '--bare', 'old', 'old.git');
      const go = {
        provider: 'harvester',
        cluster: { name: 'edge', topology: 'single-node', controlPlane: { replicas: 3, ...size } },
        talos: { version: 'v1.12.6', schematic: 'ab'.repeat(32) },
        providerConfig: { harvester: { ...kubevirt.settings, kubeconfigPath: '~/harvester.yaml' } },
      };
      const spec = { version: '0.2.0', chartMirror: depot.url };
      const installation = { apiVersion: API_VERSION, kind: 'ButlerInstallation', metadata: { name: 'butler' }, spec };
      operator.write({ 'go.yaml': [go, installation].map((each) => stringify(each)).join('---\n') });
    });

    it('replaces a half-made cluster, and takes up one that works', async () => {
      const cluster = kindCluster({ ...host, env: operator.env });
      kind.set('fails-once');
      await expect(cluster.start(deadline)).rejects.toThrow('kind create failed: ERROR: failed to init node');
      await cluster.start(deadline);
      await cluster.start(deadline);
      expect(kind.creations()).toBe(2);
      expect(await answers(cluster.kubeconfig)).toBe(true);
      await cluster.remove();
    });

    it('says what failed and that a rerun resumes, which leaves an open proposal as it is', async () => {
      const run = operator.start(flags);
      await run.says(/Waiting for the merge/);
      renameSync(join(operator.folder, 'old.git'), join(operator.folder, 'away.git'));
      const { status, stderr } = await run.ended;
      renameSync(join(operator.folder, 'away.git'), join(operator.folder, 'old.git'));
      expect(stderr).toMatch(/Run the same command again to resume it.\n.*\nerror: cannot fetch from origin/);
      expect(status).toBe(1);

      const proposed = () => operator.git('--git-dir', 'old.git', 'for-each-ref', 'refs/heads/butler');
      const before = proposed();
      await operator.start([...flags, '--skip-cleanup']).says(/butlerctl pr merge .*\n/);
      expect(proposed()).toBe(before);
    });

    it('goes on once that is merged, and keeps the temporary cluster for as long as it is asked to', async () => {
      await operator.ok(/butlerctl pr merge .*/.exec(operator.running!.result.stderr)![0]);
      const { status, stderr } = await operator.running!.ended;
      expect(status, stderr).toBe(0);
      expect(await vms()).toEqual(['edge-cp-0']);
      expect(await result.get('secret', 'edge-talos', NAMESPACE)).toBeDefined();
      expect(readdirSync(kind.path('clusters'))).toHaveLength(1);
      expect((await harvester.get('clusterbootstrap', 'edge', NAMESPACE)).status.phase).toBe('Ready');

      // As a kill just after the last stage leaves it.
      const clone = join(operator.stateFolder('edge'), 'fleet');
      mkdirSync(clone);
      const again = await operator.bootstrap(...flags, '-o', 'json');
      expect(JSON.parse(again.stdout).status).toBe('unchanged');
      expect(existsSync(clone)).toBe(false);
      expect(readdirSync(kind.path('clusters'))).toEqual([]);
      expect(existsSync(join(operator.folder, '.kube'))).toBe(false);
    });
  });
});
