import { afterAll, beforeAll, expect, it } from 'vitest';
import { unitsOf } from '../../apps/units/index.js';
import { AUTHENTICATION_FOLDER } from '../../crds/authentication.js';
import { render } from '../../gitops/render/render.js';
import { cluster, fleetOf, load, objectsIn, synth } from '../support/fleet.js';
import { clusterApiBinaries, startClusterApiWebhooks } from '../support/lab/cluster-api.js';
import { describeControllers, startApiServer, type ApiServer } from '../support/lab/index.js';
import { combinations, fleetOn } from '../support/providers/index.js';
import { recipes } from '../support/recipes.js';
import { accepted, patchedFleet, refusedByWebhooks } from '../support/refused-patches.js';

const KINDS = ['Cluster', 'MachineDeployment', 'MachineHealthCheck', 'KubeadmConfigTemplate', 'KubeadmControlPlane'];
const ofClusterApi = (files) => synth(files).objects.filter(({ kind }) => KINDS.includes(kind));

function despiteErrors(base, patch) {
  const files = Object.fromEntries(render(unitsOf(load(patchedFleet(base, [patch])).fleet)));
  return objectsIn(files).find(({ kind }) => kind === patch.target.kind);
}

describeControllers("Cluster API's admission webhooks", clusterApiBinaries, () => {
  let server: ApiServer;
  let webhooks: Awaited<ReturnType<typeof startClusterApiWebhooks>>;

  beforeAll(async () => {
    server = await startApiServer({ crds: ['cluster-api'] });
    await server.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } });
    // The schemas alone accept them all, so each refusal below is a webhook's.
    await server.apply(
      refusedByWebhooks.map(([, base, patch]) => despiteErrors(base, patch)),
      { dryRun: true },
    );
    webhooks = await startClusterApiWebhooks(server);
  });
  afterAll(async () => {
    await webhooks?.stop();
    await server?.stop();
  });

  it.each(combinations)('accept %s with %s, and change none of our fields', async (name, plane) => {
    const objects = ofClusterApi(fleetOn(name, plane));
    expect(await server.apply(objects)).toMatchObject(objects);
  });

  it('accept every optional setting being removed, and coming back with an upgrade', async () => {
    const at = (version, controlPlane, spec) =>
      ofClusterApi(
        fleetOn('harvester', 'kubeadm', {
          controlPlane: { type: 'standalone', version, address: '192.0.2.9', ...controlPlane },
          ...spec,
        }),
      );
    const larger = { replicas: 5, cpu: 4, certSANs: ['a.example.com'] };
    const access = { sshAuthorizedKey: 'ssh-ed25519 AAAA' };
    const steps = [
      at('v1.34.3', larger, access),
      at('v1.34.3', {}, { timeServers: [] }),
      at('v1.35.0', larger, access),
    ];
    for (const objects of steps) expect(await server.apply(objects)).toMatchObject(objects);
  });

  it("accept a second pool joining the first one's health check, and leaving it", async () => {
    const checkOf = (...names: string[]) =>
      synth(fleetOf([cluster('checked', { machinePools: names.map((name) => ({ name, replicas: 2 })) })])).all(
        'MachineHealthCheck',
      );
    for (const checks of [checkOf('a'), checkOf('a', 'b'), checkOf('a')]) {
      expect((await server.apply(checks)).map(({ spec }) => spec.selector)).toEqual([checks[0].spec.selector]);
    }
  });

  it('accept a running control plane starting and ceasing to read an authentication file', async () => {
    const file = {
      op: 'add',
      path: '/spec/kubeadmConfigSpec/preKubeadmCommands/-',
      value: `ls ${AUTHENTICATION_FOLDER}`,
    };
    for (const patches of [undefined, [{ target: { kind: 'KubeadmControlPlane' }, operations: [file] }], undefined]) {
      const controlPlane = synth(patchedFleet('kubeadm', patches)).get('KubeadmControlPlane');
      const [applied] = await server.apply({ ...controlPlane, metadata: { name: 'sso', namespace: 'web' } });
      const { apiServer } = applied.spec.kubeadmConfigSpec.clusterConfiguration;
      expect(apiServer?.extraArgs?.[0].name).toBe(patches && 'authentication-config');
    }
  });

  it("accept the manual's recipes, all at once", async () => {
    const patches = ['A registry mirror', 'A private CA', 'Extra boot commands'].flatMap(
      (title) => recipes[title][0].patches,
    );
    const objects = ofClusterApi(patchedFleet('hosted', patches));
    expect(await server.apply(objects, { dryRun: true })).toMatchObject(objects);
  });

  it.each(accepted)('accept %s, as validation does', async (_title, base, patch) => {
    const object = synth(patchedFleet(base, [patch])).all(patch.target.kind)[0];
    expect(await server.apply(object, { dryRun: true })).toMatchObject([object]);
  });

  it.each(refusedByWebhooks)('refuse what validation refuses with "%s" (%s, %#)', async (_reason, base, patch) => {
    await expect(server.apply(despiteErrors(base, patch), { dryRun: true })).rejects.toThrow(
      /is invalid|denied the request/,
    );
  });
});
