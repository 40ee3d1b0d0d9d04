// What a schedule runs, with no reviewer: the built CLI, a real API server and a forge that merges by itself.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf, objectsIn } from '../support/fleet.js';
import { fleetOn } from '../support/forges/stand-in-fleet.js';
import { type ApiServer, crdsEstablished, describeLab, startApiServer } from '../support/lab/index.js';

const TENANT_CLUSTER = { apiVersion: 'butler.butlerlabs.dev/v1alpha1', kind: 'TenantCluster' };

describeLab('scheduled commands', () => {
  let server: ApiServer;
  let client: KubeClient;
  beforeAll(async () => {
    server = await startApiServer();
    client = await KubeClient.load({ path: server.kubeconfig });
  });
  afterAll(() => server?.stop());

  async function fleetWith(clusters: object[]) {
    const { workspace } = await fleetOn('gitlab', fleetOf(clusters));
    const cli = scratch();
    Object.assign(cli, { cwd: workspace.root, env: { ...workspace.environment.env, KUBECONFIG: server.kubeconfig } });
    async function sync() {
      cli.git('pull', '--quiet', '--ff-only');
      const of = (...kinds: string[]) => objectsIn(filesIn(cli.cwd)).filter(({ kind }) => kinds.includes(kind));
      await server.apply(of('CustomResourceDefinition', 'Namespace'));
      await crdsEstablished(server);
      await server.apply([
        ...of('TenantCluster'),
        ...of('ConfigMap').filter(({ metadata }) => metadata.name === 'butler-fleet'),
      ]);
    }
    await sync();
    return { cli, sync };
  }

  async function report(name: string, status: any) {
    const place = { name, namespace: 'web' };
    const observedGeneration = (await client.get(TENANT_CLUSTER, place))!.metadata.generation;
    const lastTransitionTime = new Date().toISOString();
    const ready = {
      type: 'Ready',
      status: status.phase === 'Running' ? 'True' : 'False',
      reason: status.phase,
      message: '',
    };
    const conditions = [{ ...ready, lastTransitionTime, observedGeneration }];
    await client.patchStatus(TENANT_CLUSTER, place, { ...status, conditions, observedGeneration });
  }

  const numbered = (name: string, index: number, spec = {}) =>
    cluster(name, {
      controlPlane: { version: 'v1.33.0' },
      networking: { loadBalancerPool: { start: `192.0.2.${index}0`, end: `192.0.2.${index}9` } },
      ...spec,
    });

  it('rolls a wave out only when the one before runs the new version, and halts when it fails', async () => {
    const { cli, sync } = await fleetWith(['a', 'b', 'c'].map((name, index) => numbered(name, index + 1)));
    async function rollOut(...more: string[]) {
      const { status, stdout } = await cli.attempt(
        'butleradm rollout --all --k8s-version v1.34.3 --auto-merge -o json',
        ...more,
      );
      return { status, ...JSON.parse(stdout) };
    }
    const versions = async () =>
      (await client.list<any>(TENANT_CLUSTER)).items.map(({ spec }) => spec.controlPlane.version);

    expect(await rollOut()).toMatchObject({ state: 'moving', proposal: { autoMerge: { status: 'on' } } });
    expect(await rollOut()).toMatchObject({ status: 0, state: 'waiting' });
    await sync();
    await report('a', { phase: 'Failed' });
    expect(await rollOut()).toMatchObject({ status: 1, state: 'halted' });
    cli.write({ '../rejected.yaml': server.kubeconfigText.replace(/token: .*/, 'token: rejected') });
    expect(await rollOut('--kubeconfig', '../rejected.yaml')).toMatchObject({ status: 1, state: 'unknown' });
    await sync();
    expect(await versions()).toEqual(['v1.34.3', 'v1.33.0', 'v1.33.0']);

    await report('a', { phase: 'Running', kubernetesVersion: 'v1.34.3' });
    expect(await rollOut('--soak', '1h')).toMatchObject({ status: 0, state: 'soaking' });
    expect(await cli.json('butleradm rollout continue --auto-merge')).toMatchObject([{ state: 'moving' }]);
    await sync();
    expect(await versions()).toEqual(['v1.34.3', 'v1.34.3', 'v1.34.3']);
  });

  it('sweeps an expired cluster into a tombstone', async () => {
    const { cli, sync } = await fleetWith([
      numbered('old', 1, { expiresAt: '2020-01-01T00:00:00Z' }),
      numbered('kept', 2),
    ]);
    await cli.ok('butleradm sweep --auto-merge');
    await sync();
    const stateOf = async (name) => (await client.get<any>(TENANT_CLUSTER, { name, namespace: 'web' })).spec.state;
    expect([await stateOf('old'), await stateOf('kept')]).toEqual(['Deleted', undefined]);
  });
});
