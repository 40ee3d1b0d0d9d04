import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CAPI_CLUSTER, KubeClient, MACHINE, MACHINE_DEPLOYMENT, MACHINE_SET } from '../../kube/index.js';
import { lastRestore } from '../../kube/live/recovery-records.js';
import { MACHINE_REQUEST, MachineController } from '../../controllers/machines/index.js';
import { runControllers } from '../../controllers/runtime/manager.js';
import { Scratch } from '../support/cli.js';
import { writeFluxManifests } from '../support/engine-manifests.js';
import { cluster, fleetOf, harvesterProvider, objectsIn, resource, synth } from '../support/fleet.js';
import { installCrds } from '../support/lab/crds.js';
import {
  clusterApiBinaries,
  describeControllers,
  eventually,
  fluxBinaries,
  upstreamCrds,
} from '../support/lab/index.js';
import { startApiServer, startClusterApiWebhooks, startFlux, startGitea } from '../support/lab/index.js';
import { playKubeVirt } from '../support/machines/kubevirt.js';
import { startDatastore } from '../support/recovery/datastore.js';
import { hostedControlPlane, ownedBy, placer, secret } from '../support/recovery/objects.js';
import { newAgeKey } from '../support/secrets.js';
import { SIZE } from '../support/talos/intent.js';
import { blocksOf } from '../support/manual.js';
import { runScript } from '../support/shell.js';

const PROVIDERS = ['cluster-api', 'capi-steward', 'capi-kubevirt', 'steward'];
const SHOP = { name: 'shop', namespace: 'web' };
const POOL = { name: 'shop-default', namespace: 'web' };
const REQUEST = { name: 'mgmt-worker-0', namespace: 'butler-system' };
const PLANE = { apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha1', kind: 'StewardControlPlane' };
const off = { enabled: false };
const log = { debug() {}, info() {}, warn() {}, error() {} };

describeControllers(
  'a restore, through the real Flux and Cluster API controllers',
  [...fluxBinaries, ...clusterApiBinaries],
  () => {
    const user = new Scratch();
    const file = (name: string) => join(user.folder, name);
    let source, target, harvester, kubeVirt, from: KubeClient, to: KubeClient, capi, flux, repository, fresh;
    let machines: string[], since: string;

    const machinesIn = async (client: KubeClient) =>
      (await client.list<any>(MACHINE)).items.map(
        ({ metadata, spec }) =>
          `${metadata.name} of ${metadata.ownerReferences[0].name} on ${spec.infrastructureRef.name}`,
      );

    /** Butler's machine controller runs until `done` holds. */
    async function runMachineController(client: KubeClient, done: (request: any) => void) {
      const [stop, registry] = [new AbortController(), new Registry()];
      const controller = new MachineController({ client, log, registry, type: 'harvester', pollSeconds: 0.2 } as any);
      const running = runControllers([controller], { client, log, registry } as any, stop.signal);
      await eventually(async () => done(await client.get(MACHINE_REQUEST, REQUEST))).finally(() => stop.abort());
      await running;
    }

    /** The hosted control plane itself: a real API server on the datastore. */
    async function tenantOn({ url }) {
      // An override for the one kind that the test reads, since the lab's own etcd cannot be taken off the list.
      return startApiServer({ flags: ['--etcd-prefix=/web_shop', `--etcd-servers-overrides=/configmaps#${url}`] });
    }

    beforeAll(async () => {
      let gitea, lost, key;
      [source, target, harvester, gitea, lost, fresh, key] = await Promise.all([
        startApiServer({ crds: PROVIDERS }),
        startApiServer({ controllerManager: true }),
        startApiServer({ crds: ['kubevirt'] }),
        startGitea(),
        startDatastore(),
        startDatastore(),
        newAgeKey(),
      ]);
      writeFileSync(file('key'), key.identity);
      [from, to] = await Promise.all([source, target].map(({ kubeconfig }) => KubeClient.load({ path: kubeconfig })));
      kubeVirt = await playKubeVirt(harvester);
      await gitea.createUser('platform');
      repository = await gitea.createRepository('platform', 'fleet');

      const addons = { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off };
      const provider = harvesterProvider({
        harvester: { credentialsRef: { name: 'harvester' }, ...kubeVirt.settings },
      });
      const intent = {
        'butler.yaml': 'name: prod\n',
        ...fleetOf([cluster('shop', { addons, networking: {} })], [provider]),
      };
      // The catalog's real chart repositories never reach Flux.
      const rendered = Object.entries(synth(intent).files).map(([path, text]) => [
        path,
        objectsIn({ [path]: text }).some(({ spec }) => spec?.url) ? '' : text,
      ]);
      user.cwd = file('fleet');
      user.write({ ...intent, ...Object.fromEntries(rendered) });
      for (const args of ['init -q -b main', 'add -A', 'commit -qm Start', `push -q ${repository.pushUrl} main`])
        user.git(...args.split(' '));

      const [oldFlux, oldCapi, tenant] = await Promise.all([
        startFlux(source),
        startClusterApiWebhooks(source, { reconcile: true }),
        tenantOn(lost),
      ]);
      await oldFlux.syncFrom({ url: repository.url, path: './rendered/sync' });
      await tenant.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'orders' }, data: { count: '42' } });
      await tenant.stop();
      await lost.installIn(from);

      // Steward's provider is not here, so the test reports in its place.
      const plane: any = await eventually(
        async () => (await from.get(PLANE, SHOP)) ?? Promise.reject(new Error('not synced')),
        { timeout: 180_000, logs: oldFlux.logs },
      );
      const counts = { replicas: 2, readyReplicas: 2, updatedReplicas: 2, unavailableReplicas: 0 };
      await from.patchStatus(PLANE, SHOP, {
        initialized: true,
        ready: true,
        version: 'v1.34.3',
        selector: 'a=b',
        ...counts,
      });
      await placer(from)(hostedControlPlane('shop', { ownerReferences: [ownedBy(plane)] }));
      await eventually(async () => expect(await machinesIn(from)).toHaveLength(3), { logs: oldCapi.logs });

      await placer(from)(secret('harvester', 'butler-system', kubeVirt.credentials));
      await placer(from)(
        resource(
          'MachineRequest',
          REQUEST.name,
          { providerRef: { name: 'lab' }, machineName: REQUEST.name, role: 'worker', ...SIZE },
          REQUEST,
        ),
      );
      await runMachineController(from, ({ status }) => expect(status?.phase).toBe('Running'));

      machines = await machinesIn(from);
      writeFileSync(file('etcd.db'), await fresh.snapshot());
      await user.ok(
        `butleradm backup --to ${file('backup')} --age ${key.recipient} --management-snapshot ${file('etcd.db')} --kubeconfig ${source.kubeconfig}`,
      );
      await Promise.all([oldFlux, oldCapi, source].map((each) => each.stop()));
      rmSync(file('etcd.db'));
    }, 900_000);

    afterAll(async () => {
      await kubeVirt?.stop();
      for (const client of [from, to]) client?.close();
      user.remove();
    });

    it('lets Flux bring the platform, and no cluster, before Cluster API is there', { timeout: 900_000 }, async () => {
      const manifests = await writeFluxManifests(user.folder);
      const runbook = blocksOf('docs/runbooks/lost-management-cluster.md', 'sh')
        .join('\n')
        .replaceAll('ARCHIVE', file('backup'))
        .replaceAll('KEY', file('key'))
        .replace(/butleradm restore .*/g, `$& --engine-manifests ${manifests}`);
      const restoring = runScript(user, `cd fleet\n${runbook}`, { KUBECONFIG: target.kubeconfig });
      const ended = restoring.then(({ stderr }) => Promise.reject(new Error(stderr)));
      await Promise.race([ended, eventually(async () => expect((await lastRestore(to))?.step).toBe('datastores'))]);
      flux = await startFlux(target);
      await flux.ready('kustomization', 'platform-config');
      expect(
        (await target.list('kustomizations')).filter(({ metadata }) => !metadata.name.startsWith('platform-')),
      ).toEqual([]);

      // No pod runs here, so the test installs what the layers' charts would.
      await installCrds(
        target,
        PROVIDERS.map((folder) => join(upstreamCrds, folder)),
      );
      capi = await startClusterApiWebhooks(target, { reconcile: true });
      since = (await to.list(MACHINE)).resourceVersion;
      await fresh.installIn(to);
      const { stderr, ...result } = await restoring;
      expect(result, stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('Restored 1 cluster') });
    });

    it(
      'creates and deletes no Machine, once Flux and Cluster API have both had their say',
      { timeout: 400_000 },
      async () => {
        await flux.ready('kustomization', 'shop', 'web');
        await eventually(
          async () => {
            for (const type of [CAPI_CLUSTER, MACHINE_DEPLOYMENT, MACHINE_SET, MACHINE]) {
              for (const { metadata, status } of (await to.list<any>(type)).items)
                expect(status.conditions.find(({ type }) => type === 'Paused')).toMatchObject({
                  status: 'False',
                  observedGeneration: metadata.generation,
                });
            }
          },
          { logs: capi.logs },
        );
        expect(await machinesIn(to)).toEqual(machines);

        // Scaling shows that they are awake, and that they count the restored Machines as the pool's.
        await to.patch(MACHINE_DEPLOYMENT, POOL, { spec: { replicas: 4 } });
        const history: string[] = [];
        for await (const { type, object } of to.watch<any>(MACHINE, { resourceVersion: since, timeoutSeconds: 90 })) {
          if (type === 'DELETED' || object.metadata.deletionTimestamp) history.push('deleted');
          if (type === 'ADDED')
            history.push(machines.some((each) => each.startsWith(object.metadata.name)) ? 'restored' : 'new');
          if (history.includes('new')) break;
        }
        expect(history).toEqual(['restored', 'restored', 'restored', 'new']);
        await eventually(async () =>
          expect((await to.list<any>(MACHINE_SET)).items.map(({ status }) => status.replicas)).toEqual([4]),
        );
        expect(await machinesIn(to)).toHaveLength(4);
      },
    );

    it("gives a hosted control plane's API server its data back", async () => {
      const tenant = await tenantOn(fresh);
      expect(await tenant.get('configmap', 'orders')).toMatchObject({ data: { count: '42' } });
    });

    it('leaves a MachineRequest tied to its virtual machine', async () => {
      await to.patchStatus(MACHINE_REQUEST, REQUEST, { ipAddress: null, conditions: null });
      await runMachineController(to, ({ status }) =>
        expect(status).toMatchObject({ phase: 'Running', ipAddress: kubeVirt.guests()[0].address }),
      );
      expect(kubeVirt.started).toEqual([REQUEST.name]);
    });
  },
);
