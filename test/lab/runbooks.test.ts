// Runs the runbooks' shell blocks as they are written. controllers/recovery.test.ts has the lost management cluster.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf, objectsIn, openHarvesterProvider, resource } from '../support/fleet.js';
import { type ApiServer, describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { blocksOf } from '../support/manual.js';
import { runScript } from '../support/shell.js';
import { namespaceNamed, prepareForController, startController } from '../support/status-controller.js';
import { appliedByFlux, condition, healthyStatus } from '../support/upstream-status.js';

const APPLIED =
  /^(TenantCluster|Cluster|MachineDeployment|HelmRelease|StewardControlPlane|Kustomization|Role|RoleBinding)$/;
const providerWith = (...images: object[]) => openHarvesterProvider({ images });

describeLab('the runbooks', () => {
  const user = new Scratch();
  let server: ApiServer, admin: KubeClient, controller: ReturnType<typeof startController>;

  const setStatus = (object: any, status: object) =>
    admin.patchStatus(object, { ...object.metadata, resourceVersion: undefined }, status);

  /** Plays the engine, and controllers that are at once done. */
  async function sync() {
    user.git('pull', '--quiet', '--ff-only');
    const rendered = Object.entries(filesIn(user.cwd)).filter(([path]) => path.startsWith('rendered/'));
    for (const object of objectsIn(Object.fromEntries(rendered))) {
      if (!APPLIED.test(object.kind) || object.metadata.namespace !== 'web') continue;
      const live: any = await admin.apply(appliedByFlux(object), { fieldManager: 'test', force: true });
      if (healthyStatus(live)) await setStatus(live, healthyStatus(live));
    }
  }

  /** Gives each block's output. */
  async function follow(page: string, names: Record<string, string> = {}, allowed = [0]) {
    const outputs: string[] = [];
    for (const block of blocksOf(`docs/runbooks/${page}.md`, 'sh')) {
      const { status, stdout, stderr } = await runScript(
        user,
        `cd fleet\n${block.replace(/\b[A-Z]{4,}\b/g, (word) => names[word] ?? word)}`,
      );
      expect(allowed, `${block}\n${stdout}${stderr}`).toContain(status);
      outputs.push(stdout);
    }
    return outputs;
  }

  async function addMachine(name: string, status: object) {
    const labels = { 'cluster.x-k8s.io/cluster-name': 'shop', 'cluster.x-k8s.io/deployment-name': 'shop-default' };
    const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'KubevirtMachine', name };
    const spec = { clusterName: 'shop', bootstrap: { dataSecretName: name }, infrastructureRef };
    const machine = {
      apiVersion: 'cluster.x-k8s.io/v1beta2',
      kind: 'Machine',
      metadata: { name, namespace: 'web', labels },
      spec,
    };
    await setStatus(await admin.create(machine), status);
  }
  const machines = async () => (await server.list('machines', 'web')).map(({ metadata }) => metadata.name);

  beforeAll(async () => {
    const people = [
      resource('User', 'ada', { email: 'ada@example.com' }),
      resource('User', 'root', { email: 'root@example.com', isPlatformAdmin: true }),
    ];
    [server] = await Promise.all([
      startApiServer({ crds: ['cluster-api', 'capi-steward'], flux: true }),
      user.startFleet({
        ...fleetOf(
          [cluster('shop', { machinePools: [{ name: 'default', replicas: 2, image: 'default/os-1' }] })],
          [providerWith({ name: 'default/os-1' })],
        ),
        'fleet/platform/people.yaml': people,
        'fleet/teams/web/ada.yaml': resource('ClusterAccess', 'ada', {
          clusterRef: { name: 'shop' },
          user: 'ada@example.com',
          role: 'admin',
        }),
      }),
    ]);
    Object.assign(user.env, {
      KUBECONFIG: server.kubeconfig,
      GIT_AUTHOR_NAME: 'Root',
      GIT_AUTHOR_EMAIL: 'root@example.com',
    });
    admin = await KubeClient.load({ path: server.kubeconfig });
    controller = startController(await prepareForController(server));
    const mark = objectsIn(filesIn(user.cwd)).filter(({ metadata }) => metadata.name === 'butler-fleet');
    await server.apply([namespaceNamed('web'), ...mark]);
  });
  afterAll(async () => {
    await controller?.stop();
    admin?.close();
    user.remove();
  });

  const causeOf = async (name = 'shop') =>
    JSON.parse((await user.attempt(`butlerctl cluster diagnose ${name} -o json`)).stdout).cause;
  const expectCause = (cause: object | undefined) =>
    eventually(async () => expect({ cause: await causeOf() }).toMatchObject({ cause }), { logs: controller.logs });

  it('find a cluster that is stuck at its commit, or at the engine', async () => {
    await user.ok('butlerctl cluster create cart --team web --lb-pool 192.0.2.32-192.0.2.39');
    expect(await causeOf('cart')).toMatchObject({
      link: 'commit',
      state: 'broken',
      help: expect.stringContaining('pr merge'),
    });
    await user.ok('butlerctl pr close');
    await expectCause({ link: 'engine', state: 'waiting' });

    await sync();
    await expectCause(undefined);
    const unit = await server.get('kustomization', 'shop', 'web');
    await setStatus(unit, { conditions: [condition('Ready', 'False', { message: 'dry-run failed' })] });
    await expectCause({ link: 'engine', state: 'broken', message: 'Kustomization shop: dry-run failed' });
    await setStatus(unit, { conditions: [condition('Ready', 'True')] });
  });

  it('find a machine that has not joined', async () => {
    await addMachine('shop-sick', {
      initialization: { infrastructureProvisioned: true },
      conditions: [condition('BootstrapConfigReady', 'True')],
    });
    await expectCause({ link: 'nodes', reason: 'MachineNotJoined' });
    const [diagnosis, conditions, drift] = await follow('stuck-cluster', {}, [0, 1]);
    expect(diagnosis).toMatch(/Broken: +nodes[^]*machine replace web\/shop shop-sick/);
    expect(conditions).toMatch(/Stuck +True +MachineNotJoined/);
    expect(drift).toContain('is in Git, but not in the cluster');
  });

  it('replace a sick machine, and no other', async () => {
    await addMachine('shop-well', { nodeRef: { name: 'well' } });
    const outputs = await follow('sick-machine', { MACHINE: 'shop-sick' });
    expect(outputs.slice(3)).toEqual([expect.stringContaining('1 replaced'), expect.stringContaining('2 replaced')]);
    await sync();
    await eventually(async () => expect(await machines()).toEqual(['shop-well']), { logs: controller.logs });
    await expectCause(undefined);
  });

  it('undo a bad merge', async () => {
    await user.land('butlerctl cluster scale shop --workers 1');
    await follow('bad-merge', { COMMIT: user.git('rev-parse', 'HEAD') });
    expect((await user.json('butlerctl cluster history shop'))[0]).toMatchObject({
      emergency: expect.any(String),
      totals: { machinesAdded: 1 },
    });
  });

  it('roll out a mended image', async () => {
    user.write({ 'provider.yaml': providerWith({ name: 'default/os-2' }, { name: 'default/os-1', withdrawn: true }) });
    const [, report, wave] = await follow('os-vulnerability');
    expect(report).toMatch(/default\/os-1 +default\/os-2 +withdrawn/);
    expect(wave).toMatch(/2 replaced[^]*1 of 1 clusters? moved/);
  });

  it('shut out a leaver', async () => {
    const [reach] = await follow('leaver');
    expect(reach).toMatch(/cluster web\/shop +admin +grant ada/);
    expect((await user.ok('butleradm report access')).stdout).not.toContain('ada@');
  });
});
