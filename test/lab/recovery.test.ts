import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { draftOf } from '../../lib/node/drafts.js';
import { DOCTOR_CHECKS, examine, STATUS_CHECKS } from '../../management/health/examine.js';
import { CONFIG_MAP, DEPLOYMENT, find } from '../../management/install/cluster.js';
import { backUp } from '../../management/recovery/backup.js';
import { decrypterFor } from '../../management/recovery/keys.js';
import { withArchive } from '../../management/recovery/read-archive.js';
import { planRestore } from '../../management/recovery/restore-plan.js';
import { restore } from '../../management/recovery/restore.js';
import { butlerType, CAPI_CLUSTER, KubeClient, MACHINE, SECRET } from '../../kube/index.js';
import { lastBackup, lastRestore, recordRestore } from '../../kube/live/recovery-records.js';
import { generateConfig, generateSecrets } from '../../controllers/talos/talosctl.js';
import { compareText } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { Workspace } from '../../gitops/workspace.js';
import { Scratch } from '../support/cli.js';
import { writeArgoManifests, writeFluxManifests } from '../support/engine-manifests.js';
import { cluster, fleetOf, harvesterProvider, load as loadFleet, PROJECT, resource, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { describeLab, eventually, labEnv, labProgram, output, startApiServer } from '../support/lab/index.js';
import { blocksOf } from '../support/manual.js';
import { startDatastore, type Datastore } from '../support/recovery/datastore.js';
import { definitionIn } from '../support/recovery/definitions.js';
import { hostedControlPlane, namespaceNamed, ownedBy, placer, secret } from '../support/recovery/objects.js';
import { startScheduledSnapshots } from '../support/recovery/scheduled-snapshot.js';
import { newAgeKey } from '../support/secrets.js';
import { bootstrapOf, SIZE } from '../support/talos/intent.js';
import { TalosNodes } from '../support/talos/nodes.js';

const GIT_URL = 'https://git.example.com/acme/fleet.git';
const NODE = '127.72.0.1';
const CA_KEY = 'the-key-of-the-authority';
const ROOT = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };
const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
const inFlux = (name) => ({ name, namespace: 'flux-system' });
const inWeb = (name) => ({ name, namespace: 'web' });
const kubeSystem = (uid: number) => `k8s namespace 0000000${uid}-0000-4000-8000-000000000000`;

// Only the kinds that this file has objects of, as each costs an API server a second.
const BUTLER_CRDS =
  'butlerconfigs butlerinstallations clusterbootstraps machinerequests providerconfigs teams tenantclusters'.split(' ');
const STEWARD_CRDS = ['datastores', 'tenantcontrolplanes'].map((each) => `steward/steward.butlerlabs.dev_${each}.yaml`);
const CAPI_CRDS = ['clusters', 'machinedeployments', 'machinesets', 'machines'].map(
  (each) => `cluster-api/cluster.x-k8s.io_${each}.yaml`,
);

const off = { enabled: false };
const tenant = (name, replicas = 2) =>
  cluster(name, {
    addons: { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off },
    networking: {},
    machinePools: [{ name: 'default', replicas }],
  });

describeLab('backups and health', () => {
  const user = new Scratch();
  const [archive, partial] = ['full.tar.gz.age', 'partial.tar.gz.age'].map((name) => join(user.folder, name));
  const keyFile = join(user.folder, 'platform.agekey');
  let from: KubeClient, to: KubeClient, lost: Datastore, fresh: Datastore, nodes: TalosNodes;
  let source, target, key, fleet, engineManifests, archived: any[];
  const notify = () => {};
  // One at a time: on a busy machine, a crowd of them outlasts the client's timeout.
  async function install(client: KubeClient, paths: string[]) {
    for (const path of paths) await client.create(definitionIn(path));
  }

  const intent = (clusters = [tenant('shop'), tenant('frozen')], { recipient } = key) =>
    fleetOf(clusters, [
      harvesterProvider({ images: [{ name: 'default/talos', talosVersion: 'v1.12.6' }] }),
      resource('ButlerConfig', 'butler', { secrets: { ageRecipients: [recipient] } }),
      bootstrapOf(),
      installation({ longhorn: {}, metallb: { addresses: [{ start: '192.0.2.210', end: '192.0.2.250' }] } }),
    ]);

  /** A repository whose main branch holds these files, rendered. Of the CRDs, which are slow, it has only these. */
  function commit(name: string, files, more = {}, kinds = BUTLER_CRDS) {
    const settings = { 'butler.yaml': { format: 1, name: 'prod', ...more } };
    const rendered = synth({ ...settings, ...files });
    user.cwd = join(user.folder, name);
    const kept = Object.entries(rendered.files).filter(([path]) => {
      const [, plural] = /customresourcedefinition_(\w+)/.exec(path) ?? [];
      return !plural || kinds.includes(plural);
    });
    user.write({ ...settings, ...files, ...Object.fromEntries(kept) } as any);
    for (const args of ['init -q -b main', 'add -A', 'commit -qm Start']) user.git(...args.split(' '));
    user.cwd = join(user.folder, 'prod');
    return { ...rendered, fleet: loadFleet({ ...settings, ...files }).fleet };
  }

  /** What Flux, Cluster API, Steward and bootstrap would have made of the fleet. */
  async function furnish(objects: any[]) {
    const [place, sync] = [placer(from), placer(from, 'kustomize-controller')];
    const of = (...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
    const definitionsInUse = of('CustomResourceDefinition').filter(({ spec }) =>
      BUTLER_CRDS.includes(spec.names.plural),
    );
    await install(from, [...STEWARD_CRDS, ...CAPI_CRDS]);
    for (const each of definitionsInUse) await sync(each);
    for (const name of ['web', 'butler-system', 'flux-system', 'unrelated']) await place(namespaceNamed(name));
    await sync(of('ConfigMap').find(({ metadata }) => metadata.name === 'butler-fleet'));
    await Promise.all(objects.filter(({ apiVersion }) => apiVersion.startsWith('butler.')).map(sync));
    await lost.installIn(from);

    for (const [index, rendered] of of('Cluster')
      .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
      .entries()) {
      const { name } = rendered.metadata;
      const capi = await sync({ ...rendered, status: { phase: 'Provisioned' } });
      if (name === 'frozen') await from.patch(CAPI_CLUSTER, capi.metadata, { spec: { paused: true } });
      const wanted = of('MachineDeployment').find(({ spec }) => spec.clusterName === name);
      await sync(wanted);
      const pool = await place({
        ...wanted,
        spec: undefined,
        metadata: { ...inWeb(wanted.metadata.name), ownerReferences: [ownedBy(capi, false)] },
      });
      const { selector, template } = pool.spec;
      const owned = (owner, own: string, more = {}) => ({ ...inWeb(own), ownerReferences: [ownedBy(owner)], ...more });
      const set = await place({
        ...MACHINE,
        kind: 'MachineSet',
        metadata: owned(pool, `${name}-set`),
        spec: { clusterName: name, selector, template },
      });
      for (const each of [`${name}-a`, `${name}-b`]) {
        const machine = await place({
          ...MACHINE,
          metadata: owned(set, each, { finalizers: ['machine.cluster.x-k8s.io'] }),
          spec: { ...template.spec, providerID: `kubevirt://${each}` },
          status: { phase: 'Running', nodeRef: { name: each } },
        });
        await place(secret(each, 'web', { value: 'boot data' }, owned(machine, each)));
      }
      const plane = await place(hostedControlPlane(name, owned(capi, name)));
      await place(secret(`${name}-ca`, 'web', { 'tls.key': CA_KEY }, owned(plane, `${name}-ca`)));
      await place({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: owned(plane, `${name}-kubeadmconfig`),
        data: { a: 'b' },
      });
      await place({
        ...{ apiVersion: 'v1', kind: 'Service', metadata: owned(plane, name) },
        spec: { type: 'LoadBalancer', ports: [{ port: 6443 }] },
        status: { loadBalancer: { ingress: [{ ip: `192.0.2.21${index}` }] } },
      });
      await lost.etcdctl(['put', `/web_${name}/namespaces/kube-system`, kubeSystem(index)]);
    }
    await from.delete(MACHINE, inWeb('shop-b'));

    const talos = {
      cluster: 'mgmt',
      endpoint: 'https://127.0.0.1:6443',
      secrets: await generateSecrets('v1.6.0', { env: labEnv }),
    };
    const [config, talosconfig] = await Promise.all(
      (['controlplane', 'talosconfig'] as const).map((type) => generateConfig({ ...talos, type }, { env: labEnv })),
    );
    (await nodes.boot(NODE, config)).hasEtcd = true;
    const labels = { 'butler.butlerlabs.dev/bootstrap': 'mgmt' };
    const machine = {
      id: 'mark-of-the-vm',
      providerRef: { name: 'lab' },
      machineName: 'mgmt-cp-0',
      role: 'control-plane',
      ...SIZE,
    };
    const gone = { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', name: 'web', uid: 'not-in-the-backup' };
    await Promise.all(
      [
        {
          apiVersion: 'v1',
          kind: 'Node',
          metadata: { name: 'cp', labels: { 'node-role.kubernetes.io/control-plane': '' } },
          status: { addresses: [{ type: 'InternalIP', address: NODE }] },
        },
        {
          ...resource('MachineRequest', 'mgmt-cp-0', machine, { namespace: 'butler-system', labels }),
          status: { phase: 'Running', providerID: 'vm-1' },
        },
        secret('mgmt-talos', 'butler-system', { talosconfig }, { labels }),
        secret('harvester', 'butler-system', { kubeconfig: source.kubeconfigText }),
        secret('sops-age', 'flux-system', { 'platform.agekey': key.identity }),
        secret('flux-system', 'flux-system', { username: 'git', password: 'the-git-token' }),
        secret('issued', 'web', { a: 'b' }, { ownerReferences: [gone] }),
        { ...secret('release', 'web', { release: 'x' }), type: 'helm.sh/release.v1' },
        secret('other', 'unrelated', { a: 'b' }),
      ].map(place),
    );

    // More keys than one page or one transaction holds, one that spans pages, and a history.
    for (const batch of [0, 1, 2]) {
      const puts = Array.from(
        { length: 100 },
        (_, index) => `put /web_shop/pods/p${batch * 100 + index} "${'x'.repeat(200)}"`,
      );
      await lost.etcdctl(['txn'], `\n${puts.join('\n')}\n\n\n`);
    }
    await lost.etcdctl(['put', '/web_shop/secrets/big'], 'y'.repeat(1_200_000));
    await lost.etcdctl(
      ['txn'],
      '\nput /web_shop/pods/p1 newer\ndel /web_shop/pods/p2\nput /web_shop2/pods/p stranger\n\n\n',
    );
    const [lease] = /[0-9a-f]{15,}/.exec(await lost.etcdctl(['lease', 'grant', '3600']))!;
    await lost.etcdctl(['put', '/web_shop/masterleases/old', 'gone', `--lease=${lease}`]);
  }

  beforeAll(async () => {
    [source, target, lost, fresh, key, engineManifests] = await Promise.all([
      startApiServer(),
      startApiServer({ controllerManager: true }),
      startDatastore(),
      startDatastore(),
      newAgeKey(),
      writeFluxManifests(user.folder, 9, { whole: false }),
    ]);
    nodes = new TalosNodes({ snapshot: () => fresh.snapshot() });
    [from, to] = await Promise.all([source, target].map(({ kubeconfig }) => KubeClient.load({ path: kubeconfig })));
    Object.assign(user.env, { PATH: labEnv.PATH, TMPDIR: tmpdir() });
    writeFileSync(keyFile, key.identity);
    const prod = commit('prod', intent());
    fleet = prod.fleet;
    await furnish(prod.objects);
  });

  afterAll(async () => {
    for (const client of [from, to]) client?.close();
    await nodes?.stop();
    user.remove();
  });

  const open = <T>(path: string, use: (archive) => T) => withArchive(path, decrypterFor([key.identity]), use);

  describe('butleradm backup', () => {
    const backUpTo = (path: string, options = {}) => backUp(from, fleet, { to: path, env: labEnv, notify, ...options });

    it('writes one private file with both snapshots, and notes it in the cluster', async () => {
      // What talosctl had written for a backup that was killed, whose process id this process has now.
      const left = draftOf(join(tmpdir(), 'butler-snapshot')).replace(/-\w{8}(-\w{8}\.butler-draft)$/, '-00000000$1');
      mkdirSync(join(left, 'part'), { recursive: true });
      const result = await user.json(`butleradm backup --to ${archive} --kubeconfig ${source.kubeconfig}`);
      expect(existsSync(left)).toBe(false);
      expect(result).toMatchObject({
        complete: true,
        snapshots: ['management', 'datastore/default'],
        objects: { Machine: 4 },
      });
      expect(statSync(archive).mode & 0o777).toBe(0o600);
      expect(readFileSync(archive, 'latin1')).not.toContain(btoa(CA_KEY));
      expect(await lastBackup(from)).toMatchObject({
        sha256: result.sha256,
        missing: [],
        lastCompleteAt: result.takenAt,
      });

      archived = await open(archive, ({ objects }) => objects);
      const secrets = archived.filter(({ kind }) => kind === 'Secret').map(({ metadata }) => metadata.name);
      expect(secrets).toEqual(expect.arrayContaining(['shop-ca', 'shop-a', 'mgmt-talos', 'sops-age', 'harvester']));
      expect(secrets.filter((name) => ['release', 'other', 'etcd-certs'].includes(name))).toEqual([]);
    });

    it('can be opened with age, tar, sha256sum and etcdctl alone', async () => {
      const cwd = join(user.folder, 'by-hand');
      mkdirSync(cwd);
      const script = `age -d -i ${keyFile} ${archive} | tar -xz && sha256sum -c SHA256SUMS && etcdctl snapshot restore etcd/datastore/default.db`;
      expect(await output('sh', ['-c', script], { cwd })).toContain(
        'objects.jsonl: OK\netcd/management.db: OK\netcd/datastore/default.db: OK',
      );
      expect(existsSync(join(cwd, 'default.etcd/member'))).toBe(true);
    });

    it('replaces no file, and names a path that is wrong', async () => {
      await expect(backUpTo(archive)).rejects.toThrow('a backup replaces no file');
      await expect(backUpTo(join(archive, 'inside'))).rejects.toThrow(
        `cannot write in ${archive}: a part of the path is not a folder`,
      );
      await expect(backUpTo(partial, { managementSnapshot: partial })).rejects.toThrow(
        `cannot read ${partial}: there is no such file`,
      );
    });

    it('writes nothing when a snapshot fails', async () => {
      nodes.at(NODE)!.isEtcdHealthy = false;
      const before = readdirSync(user.folder);
      await expect(backUpTo(partial)).rejects.toThrow(
        `for want of the snapshot management: ${NODE}: its etcd is not healthy`,
      );
      expect(readdirSync(user.folder)).toEqual(before);
    });

    it("is incomplete when a running control plane's data is not in its datastore", async () => {
      const managementSnapshot = join(user.folder, 'by-hand/etcd/management.db');
      const ghost = await placer(from)(hostedControlPlane('ghost'));
      await expect(backUpTo(partial, { managementSnapshot })).rejects.toThrow(
        'datastore/default: it has no data of web/ghost',
      );
      await from.delete(ghost, ghost.metadata);
    });

    it('marks what it lacks when told to go on, and then fails verification', async () => {
      const { lastCompleteAt } = (await lastBackup(from))!;
      const pod = { apiVersion: 'v1', kind: 'Pod' };
      await from.request({
        method: 'DELETE',
        path: `/api/${pod.apiVersion}/namespaces/steward-system/pods/etcd-0`,
        query: { gracePeriodSeconds: 0 },
      });
      await backUpTo(partial, { allowIncomplete: true, managementSnapshot: keyFile });
      expect(await lastBackup(from)).toMatchObject({ missing: ['management', 'datastore/default'], lastCompleteAt });

      const { status, stdout } = await user.attempt(`butleradm backup verify ${partial} --age-key-file ${keyFile}`);
      expect(status).toBe(1);
      expect(stdout).toMatch(
        /INCOMPLETE\n.*management: it is not an etcd snapshot\n.*cannot forward a port to pod steward-system\/etcd-0/,
      );
    });
  });

  describe('butleradm restore', () => {
    /** Stands for a process that is killed once it has made this many writes, or that many in one of these steps. */
    function dyingAfter(writes: number, client = to, inStep = {}) {
      const calls: Promise<unknown>[] = [];
      const request = (call) => {
        if (call.method && writes-- <= 0) return Promise.reject(new Error('killed'));
        writes = inStep[call.body?.data?.step] ?? writes;
        return calls[calls.push(client.request(call)) - 1];
      };
      return Object.assign(Object.create(client), { request, settled: () => Promise.allSettled(calls) });
    }

    function restoring(client, { file = archive, repository = 'prod', seconds = 30, ...options } = {} as any) {
      const workspace = new Workspace(join(user.folder, repository), { cwd: user.folder, env: user.env, notify });
      return open(file, async (opened) => {
        const plan = await planRestore(client, workspace, opened, {
          install: { gitUrl: GIT_URL, engineManifests },
          ...options,
        });
        return options.planOnly ? plan : restore(client, plan, { timeoutSeconds: seconds, intervalMs: 50 });
      }) as Promise<any>;
    }

    const flags = (file = archive) =>
      `${file} --age-key-file ${keyFile} --kubeconfig ${target.kubeconfig} --git-url ${GIT_URL} --engine-manifests ${engineManifests}`;
    const restorable = () => archived.filter(({ kind }) => kind !== 'DataStore');
    const liveCopies = (client = to): Promise<any[]> =>
      Promise.all(restorable().map((each) => find(client, each, each.metadata)));

    it('refuses a damaged archive before it writes anything', async () => {
      const damaged = join(user.folder, 'damaged');
      writeFileSync(damaged, readFileSync(archive).subarray(0, -1));
      await expect(restoring(dyingAfter(0), { file: damaged })).rejects.toThrow('is damaged');
    });

    it('refuses an occupied cluster before it writes anything', async () => {
      await expect(restoring(dyingAfter(0, from))).rejects.toThrow('is not empty: it has Cluster web/frozen');
    });

    it('refuses a backup that is older than machines in Git, and would hold a deleted cluster paused', async () => {
      commit('later', intent([tenant('shop', 5), tenant('new')]));
      await expect(restoring(dyingAfter(0), { repository: 'later' })).rejects.toThrow(
        /Cluster web\/new is new, and would be built a second time\n.*shop-default has 5 replicas, and had 2$/,
      );
      const plan = await restoring(dyingAfter(0), { repository: 'later', allowStale: true, planOnly: true });
      expect(plan.departed.map(identityOf)).toEqual(['Cluster web/frozen']);
    });

    it('gives Flux the key that the fleet has moved to since the backup, and no other', async () => {
      const [newer, stranger] = await Promise.all([newAgeKey(), newAgeKey()]);
      commit('rotated', intent(undefined, newer));
      const ageKeys = [key, newer, stranger].map(({ identity }) => identity);
      const keysFor = async (repository: string) =>
        (await restoring(dyingAfter(0), { repository, ageKeys, planOnly: true })).install.ageKeys;
      expect(await keysFor('rotated')).toMatchObject([{ secret: { name: 'sops-age' }, recipient: newer.recipient }]);
      expect(await keysFor('prod')).toEqual([]);
    });

    it("leaves out the lost cluster's own machines where the target was bootstrapped on others", async () => {
      const other = resource('MachineRequest', 'mgmt-cp-0', { id: 'mark-of-another' });
      const request = (call) =>
        call.path.endsWith('/machinerequests') ? { items: [other], metadata: {} } : to.request(call);
      const { early } = await restoring(Object.assign(Object.create(to), { request }), { planOnly: true });
      expect(early.map(identityOf)).toContain('Secret web/shop-ca');
      expect(early.map(identityOf).filter((each) => each.includes('mgmt'))).toEqual([]);
    });

    it('says what it would restore with --dry-run, and writes nothing', async () => {
      const { stdout } = await user.ok(`butleradm restore ${flags()} --dry-run`);
      expect(stdout).toMatch(
        /^Would restore 2 clusters .*\nWould leave paused: web\/frozen\.\nDry run: nothing was changed\.\n$/,
      );
      const made = [lastRestore(to), ...(await liveCopies())];
      expect((await Promise.all(made)).filter(Boolean)).toEqual([]);
    });

    it('starts the platform alone, after the Secrets and MachineRequests, and is killed while it waits', async () => {
      const child = spawn(
        process.execPath,
        [join(PROJECT, 'dist/bin/butleradm.js'), 'restore', ...flags().split(' ')],
        user,
      );
      let said = '';
      child.stderr.on(
        'data',
        (text) => (said += text).includes('Waiting for datastore default') && child.kill('SIGKILL'),
      );
      expect([(await once(child, 'close'))[1], said]).toEqual(['SIGKILL', expect.stringContaining('[3/6]')]);

      const units = (await to.list(ROOT)).items;
      expect(units.map(({ metadata }) => metadata.name)).toContain('platform-base');
      expect(units.filter(({ metadata }) => !/^(platform-|secrets-butler-system)/.test(metadata.name))).toEqual([]);
      const request: any = await to.get(butlerType('MachineRequest'), {
        name: 'mgmt-cp-0',
        namespace: 'butler-system',
      });
      expect(request).toMatchObject({ spec: { id: 'mark-of-the-vm' }, status: { providerID: 'vm-1' } });
      const firstUnit = Math.min(...units.map(({ metadata }) => Number(metadata.resourceVersion)));
      expect(Number(request.metadata.resourceVersion)).toBeLessThan(firstUnit);
    });

    it('is finished with no other backup, and is not backed up meanwhile', async () => {
      await expect(restoring(dyingAfter(0), { file: partial })).rejects.toThrow('partly restored from another backup');
      await expect(backUp(to, fleet, { to: user.folder, env: labEnv, notify })).rejects.toThrow('partly restored');
    });

    it('waits for no datastore that it is told to trust, but for the kinds of Cluster API', async () => {
      const trusting = (name) => restoring(to, { trustedDatastores: [name], seconds: 0 });
      await expect(trusting('defualt')).rejects.toThrow('no cluster in the backup uses a datastore defualt');
      const before = (await lastRestore(to))!;
      await expect(trusting('default')).rejects.toThrow('gave up waiting for the kind');
      await recordRestore(to, before);
    });

    it('gives no cluster an empty control plane', async () => {
      await install(to, [...STEWARD_CRDS, ...CAPI_CRDS]);
      await fresh.installIn(to);
      const withoutSnapshot = async (opened) => {
        const plan = await restoring(to, { planOnly: true });
        return restore(
          to,
          { ...plan, archive: { ...opened, snapshots: new Map() } },
          { timeoutSeconds: 30, intervalMs: 50 },
        );
      };
      await expect(open(archive, withoutSnapshot)).rejects.toThrow(
        'has the data of web/frozen, web/shop, which would start empty',
      );

      await fresh.etcdctl(['put', '/web_shop/namespaces/kube-system', kubeSystem(9)]);
      await expect(restoring(to)).rejects.toThrow("holds the data of another cluster than the backup's web/shop");
      expect((await to.list(hostedControlPlane('any'))).items).toEqual([]);
    });

    it('finishes a half-loaded control plane, and keeps one whose data outlived the cluster', async () => {
      await fresh.etcdctl(
        ['txn'],
        `\nput butler-restore/web_shop/ loading\nput /web_frozen/namespaces/kube-system "${kubeSystem(0)}"\nput /web_frozen/pods/since later\n\n\n`,
      );
      await expect(restoring(dyingAfter(Infinity, to, { clusters: 0 }))).rejects.toThrow('killed');

      const { '/web_shop/masterleases/old': leased, '/web_shop2/pods/p': stranger, ...lasting } = await lost.contents();
      expect([leased, stranger, lasting['/web_shop/pods/p1'], Object.keys(lasting).length]).toEqual([
        'gone',
        'stranger',
        'newer',
        302,
      ]);
      expect(await fresh.contents()).toEqual({ ...lasting, '/web_frozen/pods/since': 'later' });
    });

    it('unpauses nothing and starts no sync before all is there, wherever it is killed', async () => {
      // The garbage collector looks for new kinds now and then. It knows ours once it has taken this.
      const bait = {
        ...MACHINE,
        kind: 'MachineSet',
        metadata: { ...inWeb('bait'), ownerReferences: [{ ...CAPI_CLUSTER, name: 'none', uid: 'none' }] },
      };
      await placer(to)({ ...bait, spec: archived.find(({ kind }) => kind === 'MachineSet').spec });
      await eventually(async () => expect(await to.get(bait, bait.metadata)).toBeUndefined());

      const steps = new Set<string>();
      const plan = await restoring(to, { planOnly: true });
      for (let [writes, step] = [2, 'clusters']; step !== 'sync'; writes += 9) {
        const client = dyingAfter(writes, to, step === 'clusters' ? { unpause: 2 } : { sync: 0 });
        const rest = { ...plan, steps: plan.steps.slice(plan.steps.indexOf(step)) };
        await expect(restore(client, rest, { timeoutSeconds: 30, intervalMs: 50 })).rejects.toThrow('killed');
        await client.settled();
        steps.add((step = (await lastRestore(to))!.step));
        const live = await liveCopies();
        const isRunning = (each) =>
          (each?.kind === 'Cluster' && !each.spec.paused) ||
          (each?.kind === 'TenantControlPlane' &&
            !('steward.butlerlabs.dev/paused' in (each.metadata.annotations ?? {})));
        expect(live.some(isRunning) && live.includes(undefined)).toBe(false);
        expect(await to.get(ROOT, inFlux('butler'))).toBeUndefined();
      }
      expect([...steps]).toEqual(['clusters', 'unpause', 'sync']);
    });

    it('is finished by running it again', async () => {
      expect(await user.json(`butleradm restore ${flags()}`)).toMatchObject({
        status: 'restored',
        clusters: [
          { name: 'web/frozen', paused: true },
          { name: 'web/shop', paused: false },
        ],
        warnings: [expect.stringContaining('restart their kubelets')],
      });
      expect(await to.get(ROOT, inFlux('butler'))).toMatchObject({ spec: { path: './rendered/sync' } });
      expect(await restoring(dyingAfter(0))).toEqual([]);
    });

    it('gives equal objects, of which the garbage collector deletes none', async () => {
      // The collector works in order, so it has seen all that was restored when it takes this.
      const bait = await placer(to)(
        secret('bait', 'web', {}, { ownerReferences: [{ ...MACHINE, name: 'none', uid: 'none' }] }),
      );
      await eventually(async () => expect(await to.get(SECRET, bait.metadata)).toBeUndefined());

      /** Without what an API server assigns, and with each owner's identity in place of its UID. */
      function comparable(objects: any[]) {
        const names = new Map(objects.map((each) => [each.metadata.uid, identityOf(each)]));
        return objects.map(({ metadata: { managedFields, ...metadata }, ...rest }) => ({
          ...(rest.kind === 'Service' ? { kind: 'Service' } : rest),
          ...metadata,
          ...{ uid: 0, resourceVersion: 0, generation: 0, creationTimestamp: 0 },
          deletionTimestamp: !!metadata.deletionTimestamp,
          ownerReferences: metadata.ownerReferences?.map((each) => ({ ...each, uid: names.get(each.uid) })),
          appliedBy: (managedFields ?? [])
            .filter(({ operation }) => operation === 'Apply')
            .map(({ manager }) => manager)
            .sort(),
        }));
      }
      const [before, after] = (await Promise.all([liveCopies(from), liveCopies()])).map(comparable);
      // Its owner is not in the backup, and a reference that leads nowhere would have it collected.
      const expected = before.map((each) => (each.name === 'issued' ? { ...each, ownerReferences: undefined } : each));
      // The engine's manifests have added their labels to its namespace.
      const isOurs = ({ kind, name }) => kind !== 'Namespace' || name !== 'flux-system';
      expect(after.filter(isOurs)).toEqual(expected.filter(isOurs));
      expect(after.filter(({ deletionTimestamp }) => deletionTimestamp).map(({ name }) => name)).toEqual(['shop-b']);
    });

    it("asks for each hosted control plane's old address", async () => {
      const service: any = await to.get({ apiVersion: 'v1', kind: 'Service' }, inWeb('shop'));
      expect(service.spec).toMatchObject({ type: 'LoadBalancer', loadBalancerIP: '192.0.2.211' });
    });

    it('lets a field that leaves Git leave the object', async () => {
      const pool = synth(intent()).get('MachineDeployment', 'shop-default');
      const applied = await placer(
        to,
        'kustomize-controller',
      )({ ...pool, spec: { ...pool.spec, replicas: undefined } });
      expect([pool.spec.replicas, applied.spec.replicas]).toEqual([2, undefined]);
    });
  });

  describe('butleradm status and doctor', () => {
    const HOUR = 3_600_000;
    const condition = (type, holds, more = {}) => ({
      type,
      status: holds ? 'True' : 'False',
      reason: 'Because',
      message: 'so it is',
      lastTransitionTime: new Date().toISOString(),
      ...more,
    });
    const report = async (type, name, status) => {
      const { metadata }: any = await to.get(type, name);
      await to.patchStatus(type, name, { observedGeneration: metadata.generation, ...status });
    };
    const ready = { conditions: [condition('Ready', true)] };
    const components = (state) => [{ name: 'steward', layer: 'steward', state, message: 'its pods crash' }];

    async function problems(hoursLater = 0, checks: any = STATUS_CHECKS, client = to) {
      const { areas, healthy } = await examine(
        { client, fleet, now: new Date(Date.now() + hoursLater * HOUR), stuckAfterSeconds: 3600 },
        checks,
      );
      const lines = areas.flatMap(({ findings }) =>
        findings.flatMap((each) =>
          each.state === 'ok' ? [] : `${each.state} ${each.subject}: ${each.message} => ${each.remedy}`,
        ),
      );
      return { healthy, text: lines.join('\n') };
    }

    it('exits 1 while no controller runs, and gives each problem its remedy', async () => {
      const { status, stdout } = await user.attempt(`butleradm status --kubeconfig ${target.kubeconfig}`);
      expect(status).toBe(1);
      expect(stdout).toMatch(
        /^failed: engine: Deployment flux-system\/kustomize-controller: 0 of 1 ready\n {2}fix: see why/m,
      );
      expect(stdout).toMatch(/^failed: components: ButlerInstallation butler: butler-controller has not reported/m);
      expect(stdout).toMatch(/^warning: backup: last backup: there is none.*\n {2}fix: run `butleradm backup`/m);
    });

    it('exits 0 once all report that they are ready, and lists them with --wide', async () => {
      const controller = synth(intent()).get('Deployment', 'butler-controller');
      await placer(to)(controller);
      for (const { metadata } of (await to.list(DEPLOYMENT)).items)
        await report(DEPLOYMENT, metadata, { replicas: 9, readyReplicas: 9 });
      const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' };
      for (const type of [
        ROOT,
        source,
        { apiVersion: 'source.extensions.fluxcd.io/v1beta1', kind: 'ArtifactGenerator' },
        ...(['TenantCluster', 'MachineRequest', 'ClusterBootstrap'] as const).map(butlerType),
      ])
        await Promise.all(
          (await to.list(type)).items.map(({ metadata }) =>
            report(
              type,
              { ...metadata, resourceVersion: undefined },
              { ...ready, ...(type.kind === 'TenantCluster' && { phase: 'Running' }) },
            ),
          ),
        );
      await report(
        butlerType('ButlerInstallation'),
        { name: 'butler' },
        { phase: 'Ready', components: components('Ready'), ...ready },
      );

      const { stdout } = await user.ok(`butleradm status --wide --kubeconfig ${target.kubeconfig}`);
      expect(stdout).toMatch(/^clusters +web\/shop +ok +Running$/m);
      expect(stdout).toMatch(/is healthy\.\n$/);
    });

    it('takes a cluster for stuck only after an hour', async () => {
      await report(butlerType('TenantCluster'), inWeb('shop'), {
        phase: 'Updating',
        conditions: [condition('Ready', false, { message: 'a node does not drain' })],
      });
      expect(await problems()).toEqual({
        healthy: true,
        text: expect.stringContaining('warning web/shop: Updating: a node'),
      });
      expect(await problems(3.5)).toEqual({
        healthy: false,
        text: expect.stringContaining(
          'failed web/shop: stuck for 3h: Updating: a node does not drain => run `butlerctl cluster diagnose web/shop`',
        ),
      });
    });

    it('names a failed unit, a failed component and a missing Secret', async () => {
      await report(ROOT, inFlux('platform-base'), {
        conditions: [condition('Ready', false, { message: 'path not found' })],
      });
      await report(
        butlerType('ButlerInstallation'),
        { name: 'butler' },
        { phase: 'Failed', components: components('Failed') },
      );
      const without = Object.assign(Object.create(to), {
        get: (type, name) => (name.name === 'harvester' ? undefined : to.get(type, name)),
      });
      const { text } = await problems(0, STATUS_CHECKS, without);
      expect(text).toContain(
        'failed Kustomization flux-system/platform-base: path not found => mend that in the fleet',
      );
      expect(text).toMatch(/failed steward: Failed: its pods crash => see `kubectl describe helmrelease \S*steward/);
      expect(text).toContain(
        'butler-system/harvester: it is missing, and is needed for ProviderConfig lab => run `butleradm secret set --provider lab`',
      );
    });

    it('has doctor try the credentials, and tell when certificates end', async () => {
      const expiring = await output(
        labProgram('openssl'),
        'req -x509 -days 20 -subj /CN=shop-admin -newkey ed25519 -noenc -keyout /dev/null'.split(' '),
      );
      await placer(to)(secret('shop-kubeconfig', 'web', { value: `client-certificate-data: ${btoa(expiring)}` }));
      await placer(to)(
        secret('harvester', 'butler-system', { kubeconfig: source.kubeconfigText.replace(source.token, 'revoked') }),
      );
      const checks = DOCTOR_CHECKS;
      const { text } = await problems(0, checks);
      expect(text).toMatch(/failed provider lab: credentials: .*Unauthorized => use the kubeconfig/);
      expect(text).toMatch(/warning Secret web\/shop-kubeconfig: the certificate of shop-admin has 19 days left/);
      expect(text).toMatch(/failed API server: the certificate of butler-lab-tls has 6 days left/);
      expect((await problems(21 * 24, checks)).text).toMatch(/failed Secret web\/shop-kubeconfig: .* expired at/);
    });

    it('does not pass what it may not read', async () => {
      const request = (call) => to.request({ ...call, headers: { 'Impersonate-User': 'nobody' } });
      const { healthy, text } = await problems(0, STATUS_CHECKS, Object.assign(Object.create(to), { request }));
      expect([healthy, text.match(/=> run this as a platform admin/g)?.length]).toEqual([false, STATUS_CHECKS.length]);
    });
  });

  describe('under Argo CD', () => {
    const inArgo = (name) => ({ name, namespace: 'argocd' });
    const onTarget = () => `--repo ../argo --kubeconfig ${target.kubeconfig}`;
    let argo;

    beforeAll(async () => {
      argo = commit('argo', intent(), { engine: 'argocd', repositoryUrl: GIT_URL }, ['teams']);
      // Emptied, the target serves again.
      await to.delete(ROOT, inFlux('butler'));
      await to.delete(CONFIG_MAP, { name: 'butler-restore', namespace: 'kube-system' });
      const ofTeam = archived.filter(({ metadata }) => metadata.namespace === 'web');
      for (const each of ofTeam.filter(({ metadata }) => metadata.finalizers))
        await to.patch(each, each.metadata, { metadata: { finalizers: null } });
      for (const each of ofTeam) await to.delete(each, each.metadata);
      await fresh.etcdctl(['del', '', '--prefix']);
    });

    it("restores with the archive's Git token, and leaves a trusted datastore alone", async () => {
      const manifests = writeArgoManifests(user.folder);
      const line = `butleradm restore ${archive} --age-key-file ${keyFile} --engine-manifests ${manifests} ${onTarget()}`;
      expect(await user.json(`${line} --trust-datastore default`)).toMatchObject({
        status: 'restored',
        datastores: [],
      });
      expect(await fresh.contents()).toEqual({});
      expect(await to.get(MACHINE, inWeb('shop-a'))).toMatchObject({ spec: { providerID: 'kubevirt://shop-a' } });
      expect(await to.get(SECRET, inArgo('butler-repository'))).toMatchObject({
        data: { url: btoa(GIT_URL), password: btoa('the-git-token') },
      });

      // Only the root, which came last, leads to the clusters.
      const written = ({ metadata }) => Number(metadata.resourceVersion);
      const [root, ...layers] = (await to.list<any>(APPLICATION)).items.sort((a, b) => written(b) - written(a));
      const names = (objects) => objects.map(({ metadata }) => metadata.name).sort();
      const rendered = names(argo.all('Application')).filter((name) => name.startsWith('butler-platform-'));
      expect(rendered).toContain('butler-platform-installation');
      expect([root.spec.source.path, names(layers)]).toEqual(['rendered/sync', rendered]);
      expect(written(root)).toBeGreaterThan(written(await to.get<any>(CAPI_CLUSTER, inWeb('shop'))));
      expect(names((await to.list({ ...APPLICATION, kind: 'AppProject' })).items)).toEqual([
        'butler-platform',
        'butler-root',
      ]);
      expect(layers[0].metadata.managedFields).toMatchObject([{ manager: 'argocd-controller' }]);
    });

    it('loads a scheduled snapshot, which its bucket has only encrypted, as the manual says', async () => {
      const scheduled = await startScheduledSnapshots(lost.url, key.recipient);
      const sh = (script: string) => output('sh', ['-ec', script], { cwd: user.folder, env: scheduled.env });
      const [steps, byHand] = blocksOf('docs/guides/recovery.md', 'sh').filter((each) => each.includes('.db.age'));
      const [list, download, restoreLine] = steps.split('\n');
      const [, pod] = /etcd\/(\S+)\.db\.age/.exec(download)!;

      // One from before they were encrypted, which has had its time.
      await sh('touch -d 2020-01-01 old.db; rclone copyto old.db offsite:acme-backups/etcd/etcd-backup-offsite-1.db');
      await lost.etcdctl(['put', '/web_shop/secrets/since', 'newer-than-the-archive']);
      await scheduled.run(pod);
      expect((await sh(list)).match(/\S+$/gm)).toEqual([`${pod}.db.age`]);
      await sh(`${download}\n${byHand}`);
      const inFolder = (name: string) => join(user.folder, name);
      const holdsData = (name: string) => readFileSync(inFolder(name), 'latin1').includes('newer-than-the-archive');
      expect([holdsData('snapshot.db.age'), holdsData('snapshot.db')]).toEqual([false, true]);

      await recordRestore(to, { ...(await lastRestore(to))!, step: 'datastores' });
      const line = (file: string) =>
        `${restoreLine} ${onTarget()}`
          .replace('ARCHIVE', archive)
          .replace('platform.agekey', keyFile)
          .replace(' --context new', '')
          .replace('snapshot.db.age', inFolder(file));
      writeFileSync(inFolder('cut.db.age'), readFileSync(inFolder('snapshot.db.age')).subarray(0, -1));
      writeFileSync(inFolder('empty.db'), await fresh.snapshot());
      await sh(`age -r ${key.recipient} -o empty.db.age empty.db`);
      for (const [file, reason] of [
        ['cut.db.age', 'is damaged'],
        ['snapshot.db', 'it is not an age file'],
        ['missing', 'there is no such file'],
        ['empty.db.age', "the snapshot lacks the data of the backup's web/frozen, web/shop"],
      ])
        expect(await user.attempt(line(file))).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
      expect(await fresh.contents()).toEqual({});

      expect(await user.json(line('snapshot.db.age'))).toMatchObject({
        datastores: [{ loaded: ['web/frozen', 'web/shop'] }],
      });
      expect(await fresh.contents()).toMatchObject({ '/web_shop/secrets/since': 'newer-than-the-archive' });
    });

    it('has status tell each state of an Application, and of the parts of Flux that addons need', async () => {
      const sync = { status: 'OutOfSync' };
      const operation = (phase) => ({
        phase,
        message: `it is ${phase}`,
        operation: {},
        startedAt: '2020-01-01T00:00:00Z',
      });
      const statuses = {
        butler: { sync: { status: 'Synced' }, operationState: operation('Failed') },
        'butler-a': { sync, conditions: [{ type: 'ComparisonError', message: 'no such path' }] },
        'butler-b': { sync, operationState: operation('Failed') },
        'butler-c': { sync, operationState: operation('Succeeded') },
        'butler-d': { sync, operationState: operation('Running') },
        stranger: { sync, operationState: operation('Failed') },
      };
      const { spec } = await to.get<any>(APPLICATION, inArgo('butler'));
      for (const [name, status] of Object.entries(statuses))
        await placer(to)({ ...APPLICATION, metadata: inArgo(name), spec }).then(() =>
          to.patch(APPLICATION, inArgo(name), { status }),
        );
      await to.delete(DEPLOYMENT, inFlux('helm-controller'));

      const { status, stdout } = await user.attempt(`butleradm status -o json ${onTarget()}`);
      const { findings } = JSON.parse(stdout).areas.find(({ area }) => area === 'engine');
      const said = Object.fromEntries(findings.map((each) => [each.subject, `${each.state}: ${each.message}`]));
      expect(said).toMatchObject({
        'StatefulSet argocd/argocd-application-controller': 'failed: 0 of 1 ready',
        'Deployment flux-system/helm-controller': 'failed: it does not exist',
        'Application argocd/butler': 'ok: Synced',
        'Application argocd/butler-a': 'failed: no such path',
        'Application argocd/butler-b': 'failed: it is Failed',
        'Application argocd/butler-c': 'warning: it is out of sync',
        'Application argocd/butler-d': expect.stringMatching(/^failed: stuck for \d+d: it is Running$/),
        'Application argocd/butler-platform-installation': 'warning: Argo CD has not synced it yet',
      });
      expect([status, said['Application argocd/stranger']]).toEqual([1, undefined]);
    });
  });
});
