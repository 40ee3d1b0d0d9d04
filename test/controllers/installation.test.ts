// Real: Flux's three controllers, Helm, Gitea and the API server. No pod runs, so the test writes the status of
// Deployments and providers, and one small chart stands in for each of the stack's.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { serveCharts } from '../support/charts.js';
import { synth } from '../support/fleet.js';
import { healthOf, installed, ONLY_PROGRAMS, releaseAt } from '../support/installation.js';
import { describeControllers, eventually, fluxBinaries, output } from '../support/lab/index.js';
import { startApiServer, startFlux, startGitea } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';

const SYSTEM = 'butler-system';
const PROGRAMS = {
  controller: 'butler-controller',
  bootstrap: 'butler-bootstrap',
  providers: 'butler-provider-harvester',
  console: 'butler-console',
};

const WORKLOAD = `apiVersion: apps/v1
kind: Deployment
metadata: { name: "{{ .Chart.Name }}" }
spec:
  selector: { matchLabels: { app: main } }
  template:
    metadata: { labels: { app: main } }
    spec: { containers: [{ name: main, image: "main:{{ .Chart.Version }}" }] }
`;

describeControllers('an installation, through the real Flux controllers', [...fluxBinaries, 'helm-controller'], () => {
  let sandbox, server, gitea, flux, charts, repository;

  const STACK = { certManager: {}, clusterApi: {} };
  const next = { version: '0.3.0', releases: [releaseAt('0.3.0')] };

  async function commit(spec) {
    const { files } = synth(installed({ ...ONLY_PROGRAMS, chartMirror: charts.url, ...spec }));
    const cwd = sandbox.path('checkout');
    rmSync(join(cwd, 'rendered'), { recursive: true, force: true });
    // The catalog's repositories are on the internet.
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      const isPublic = path.startsWith('rendered/platform/charts/');
      writeFileSync(join(cwd, path), isPublic ? text.replace('\nspec:\n', '\nspec:\n  suspend: true\n') : text);
    }
    const git = (...args: string[]) => output('git', args, { cwd, env: sandbox.env });
    await git('init', '--initial-branch=main');
    await git('add', '.');
    await git('-c', 'user.name=lab', '-c', 'user.email=lab@lab.example', 'commit', '--message=Render');
    await git('push', repository.pushUrl, 'main');
  }

  const soon = (check) => eventually(check, { logs: flux.logs });
  const existing = (kind, name, namespace) =>
    soon(async () => (await server.get(kind, name, namespace)) ?? Promise.reject(new Error(`there is no ${name}`)));
  const setStatus = ({ kind, metadata }, status) =>
    server.kubectlOrThrow([
      'patch',
      kind,
      metadata.name,
      '-n',
      metadata.namespace,
      '--subresource=status',
      '--type=merge',
      '-p',
      JSON.stringify({ status }),
    ]);
  const makeHealthy = async (kind, name, namespace) => {
    const object = await existing(kind, name, namespace);
    await setStatus(object, healthOf(object));
  };
  const versions = async () =>
    Object.fromEntries(
      (await server.list('deployment', SYSTEM)).map(({ metadata, spec }) => [
        metadata.name,
        spec.template.spec.containers[0].image.split(':').at(-1),
      ]),
    );

  /** Flux has tried the layer again, after all that has happened so far, and has turned it away. */
  async function expectHeldBack(layer) {
    const [name, request] = [`platform-${layer}`, new Date().toISOString()];
    const annotation = `reconcile.fluxcd.io/requestedAt=${request}`;
    await server.kubectlOrThrow(['annotate', 'kustomization', name, '-n', 'flux-system', '--overwrite', annotation]);
    await soon(async () => {
      const { status } = await server.get('kustomization', name, 'flux-system');
      expect(status.lastHandledReconcileAt).toBe(request);
      expect(status.conditions.find(({ type }) => type === 'Ready').reason).toBe('DependencyNotReady');
    });
  }

  /** Lets each program become healthy in turn, and checks that none moves before its turn. */
  async function expectOneAtATime(from, to) {
    const layers = Object.keys(PROGRAMS);
    for (const [index, layer] of layers.entries()) {
      const names = Object.values(PROGRAMS);
      const expected = Object.fromEntries(names.map((name, place) => [name, place <= index ? to : from]));
      await soon(async () => expect(await versions()).toEqual(expected));
      const deployment = await server.get('deployment', PROGRAMS[layer], SYSTEM);
      // On an upgrade, the pods of the old version are still there, and healthy.
      const serving = from
        ? { replicas: 3, readyReplicas: 2, availableReplicas: 2 }
        : { readyReplicas: 0, availableReplicas: 0, replicas: 1 };
      await setStatus(deployment, { ...healthOf(deployment), updatedReplicas: 1, ...serving });
      if (layers[index + 1]) await expectHeldBack(layers[index + 1]);
      expect(await versions()).toEqual(expected);
      await setStatus(deployment, healthOf(deployment));
    }
    await flux.ready('kustomization', 'platform-console');
  }

  beforeAll(async () => {
    sandbox = new Sandbox('installation');
    [server, gitea] = await Promise.all([startApiServer({ crds: ['cluster-api-operator'] }), startGitea()]);
    const standIns = ['cert-manager', 'cluster-api-operator'].map((name) => ({
      'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${CURRENT_RELEASE.components[name]}\n`,
      'templates/main.yaml': WORKLOAD,
    }));
    [flux, charts] = await Promise.all([startFlux(server, { helm: true }), serveCharts(sandbox, standIns)]);
    await gitea.createUser('platform');
    repository = await gitea.createRepository('platform', 'fleet');
  });
  afterAll(() => charts?.close());

  it("installs each of Butler's programs only once the one before is healthy", async () => {
    await commit({});
    await flux.syncFrom({ url: repository.url, path: './rendered/sync' });
    await expectOneAtATime(undefined, '0.2.0');
  });

  it('moves nothing on an upgrade while the API server refuses the new CRDs', async () => {
    const definition = synth(installed()).get('CustomResourceDefinition', 'teams.butler.butlerlabs.dev');
    const crds = [{ ...definition, spec: { ...definition.spec, scope: 'Namespaced' } }];
    await commit({ ...next, releases: [releaseAt('0.3.0', { crds })] });
    await flux.reconcile();
    await soon(async () => {
      const { status } = await server.get('kustomization', 'platform-base', 'flux-system');
      expect(status.conditions.find(({ type }) => type === 'Ready').message).toContain('immutable');
    });

    await expectHeldBack('controller');
    expect(new Set(Object.values(await versions()))).toEqual(new Set(['0.2.0']));
  });

  it('moves each on an upgrade only once the one before is healthy at the new version', async () => {
    await commit(next);
    await flux.reconcile();
    await expectOneAtATime('0.2.0', '0.3.0');
    const { metadata } = await server.get('crd', 'teams.butler.butlerlabs.dev');
    expect(metadata.labels['app.kubernetes.io/version']).toBe('0.3.0');
  });

  it('holds the stack back for a Helm release, and for a provider until it runs the wanted version', async () => {
    await commit({ ...next, ...STACK });
    await flux.reconcile();
    await existing('deployment', 'cert-manager', 'cert-manager');
    await expectHeldBack('cluster-api-operator');
    await makeHealthy('deployment', 'cert-manager', 'cert-manager');
    await existing('deployment', 'cluster-api-operator', 'capi-operator-system');
    await expectHeldBack('cluster-api');
    await makeHealthy('deployment', 'cluster-api-operator', 'capi-operator-system');

    const core = await existing('coreprovider', 'cluster-api', 'capi-system');
    await setStatus(core, { ...healthOf(core), installedVersion: 'v1.12.0' });
    await soon(async () => {
      const { status } = await server.get('kustomization', 'platform-cluster-api', 'flux-system');
      expect(JSON.stringify(status.conditions)).toContain('Running health checks');
    });
    await expectHeldBack('cluster-api-providers');
    expect(await server.list('infrastructureprovider')).toEqual([]);
    await setStatus(core, healthOf(core));
    await existing('infrastructureprovider', 'kubevirt', 'capk-system');
    for (const kind of ['bootstrapprovider', 'controlplaneprovider', 'infrastructureprovider']) {
      for (const provider of await server.list(kind)) await setStatus(provider, healthOf(provider));
    }
    await flux.ready('kustomization', 'platform-cluster-api-providers');
  });

  it('removes a console that is switched off, but nothing that clusters depend on', async () => {
    await commit({ ...next, console: { enabled: false } });
    await flux.reconcile();
    await soon(async () => {
      expect(await server.get('kustomization', 'platform-cert-manager', 'flux-system')).toBeUndefined();
      expect(await server.get('kustomization', 'platform-cluster-api-providers', 'flux-system')).toBeUndefined();
      expect(await server.get('deployment', 'butler-console', SYSTEM)).toBeUndefined();
    });

    const kept = [
      await server.get('helmrelease', 'cert-manager', SYSTEM),
      await server.get('deployment', 'cert-manager', 'cert-manager'),
      await server.get('coreprovider', 'cluster-api', 'capi-system'),
      await server.get('infrastructureprovider', 'kubevirt', 'capk-system'),
    ];
    expect(kept.map((each) => each && !each.metadata.deletionTimestamp)).toEqual([true, true, true, true]);
  });
});
