// Real: the API server, every CRD, RBAC, Pod Security and the built controller. The test writes the components' status.
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { butlerType, KubeClient } from '../../kube/index.js';
import { PROVIDER_TYPES } from '../../crds/provider-config.js';
import { kubeconfigOf } from '../support/accounts.js';
import { objectsIn, synth } from '../support/fleet.js';
import { EVERYTHING, healthOf, installed, releaseAt } from '../support/installation.js';
import { type ApiServer, describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { fixtures } from '../support/providers/index.js';
import { namespaceNamed, startController, type StatusController } from '../support/status-controller.js';

const PROVIDER_CONFIGS = Object.values(fixtures).map(({ provider }) => provider);
const ARGOCD = 'engine: argocd\nrepositoryUrl: https://git.example.com/acme/fleet.git\n';

const rendered = (spec = {}, settings = 'engine: flux\n') =>
  synth({ 'butler.yaml': settings, ...installed({ ...EVERYTHING, ...spec }, PROVIDER_CONFIGS) });

const under = ({ files }, ...folders) =>
  objectsIn(
    Object.fromEntries(
      Object.entries<string>(files).filter(([path]) => folders.some((each) => path.startsWith(`rendered/${each}`))),
    ),
  );

describeLab('a ButlerInstallation', () => {
  let server: ApiServer;
  let admin: KubeClient;
  let controller: StatusController;
  const flux = rendered();

  /** Namespaces first, as both engines do. The server refuses a field that it does not know. */
  async function apply(objects, { dryRun = false } = {}): Promise<any[]> {
    const options = { fieldManager: 'test', force: true };
    await Promise.all(objects.filter(({ kind }) => kind === 'Namespace').map((each) => admin.apply(each, options)));
    return Promise.all(objects.map((each) => admin.apply(each, { ...options, dryRun })));
  }
  const layers = (from, ...names) => under(from, ...names.map((name) => `platform/${name}/`));
  const setStatus = (object, status) =>
    admin.patchStatus(object, { ...object.metadata, resourceVersion: undefined }, status);
  const makeHealthy = (objects) => Promise.all(objects.filter(healthOf).map((each) => setStatus(each, healthOf(each))));
  const expectStatus = (expected, components = {}) =>
    eventually(
      async () => {
        const { status } = await admin.get<any>(butlerType('ButlerInstallation'), { name: 'butler' });
        expect(status).toMatchObject(expected);
        expect(Object.fromEntries(status.components.map((each) => [each.name, each]))).toMatchObject(components);
      },
      { logs: controller.logs },
    );

  beforeAll(async () => {
    const crds = [
      'argo-cd/argoproj.io_applications.yaml',
      'argo-cd/argoproj.io_appprojects.yaml',
      'cert-manager/cert-manager.io_clusterissuers.yaml',
      'cluster-api-operator',
      'metallb',
      'steward/steward.butlerlabs.dev_datastores.yaml',
    ];
    server = await startApiServer({ crds, flux: true });
    admin = await KubeClient.load({ path: server.kubeconfig });
    await apply([namespaceNamed('argocd'), ...layers(flux, 'base')]);
  });
  afterAll(() => controller?.stop());

  it('names what blocks an install, through a controller that holds only its rendered account', async () => {
    await makeHealthy(await eventually(() => apply(layers(flux, 'config', 'cilium', 'controller'))));
    const [release] = (await apply(layers(flux, 'cert-manager'))).filter(({ kind }) => kind === 'HelmRelease');
    const failure = { type: 'Ready', status: 'False', reason: 'InstallFailed', message: 'its webhook timed out' };
    await setStatus(release, { conditions: [{ ...healthOf(release).conditions[0], ...failure }] });
    controller = startController(await kubeconfigOf(server, 'butler-controller'), '--check-kubeconfigs');

    await expectStatus(
      { phase: 'Failed', blocking: 'butler-bootstrap, metallb, longhorn, cert-manager' },
      {
        crds: { state: 'Ready', installedVersion: '0.2.0' },
        'butler-controller': { state: 'Ready', installedVersion: '0.2.0' },
        'butler-console': { state: 'Waiting', message: 'Waits for butler-bootstrap' },
        'cert-manager': { state: 'Failed', message: 'its webhook timed out' },
        steward: { state: 'Waiting', message: 'Waits for longhorn, cert-manager' },
      },
    );
    const described = await server.kubectlOrThrow(['describe', 'butlerinstallation', 'butler']);
    expect(described).toMatch(/Blocking: +butler-bootstrap, metallb, longhorn, cert-manager/);
    expect(described).toMatch(/Message: +its webhook timed out\n +Name: +cert-manager\n +State: +Failed/);
  });

  it('applies every layer under Flux, and is then Ready', async () => {
    const objects = [...under(flux, 'sync/'), ...layers(flux, ...flux.installation.layers.map(({ name }) => name))];
    await makeHealthy(await apply(objects));

    await expectStatus(
      { phase: 'Ready', version: '0.2.0' },
      { 'infrastructure-aws': { state: 'Ready', installedVersion: 'v2.11.1' }, 'issuer-public': { state: 'Ready' } },
    );
    expect(controller.entries().filter(({ level, error }) => level === 'error' || /forbidden/i.test(error))).toEqual(
      [],
    );
  });

  it('follows an upgrade, and is not Ready while a pod of the old version serves', async () => {
    const next = rendered({ version: '0.3.0', releases: [releaseAt('0.3.0')] });
    const definition = next.get('CustomResourceDefinition', 'butlerinstallations.butler.butlerlabs.dev');
    const applied = await apply([next.get('ButlerInstallation'), definition, ...layers(next, 'controller')]);
    const deployment = applied.find(({ kind }) => kind === 'Deployment');
    await setStatus(deployment, { ...healthOf(deployment), replicas: 3, updatedReplicas: 1 });

    await expectStatus(
      { phase: 'Upgrading', version: '0.2.0', blocking: 'butler-controller' },
      {
        crds: { state: 'Ready', installedVersion: '0.3.0' },
        'butler-controller': { state: 'Progressing', version: '0.3.0', installedVersion: '0.2.0' },
        'butler-bootstrap': { state: 'Waiting', version: '0.3.0', installedVersion: '0.2.0' },
        steward: { state: 'Ready' },
      },
    );
    await makeHealthy([deployment, ...(await apply(layers(next, 'bootstrap', 'providers', 'console')))]);
    await expectStatus({ phase: 'Ready', version: '0.3.0' });
  });

  it('gives its programs pods that meet the restricted Pod Security standard, and so its jobs', async () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    const { data } = flux.all('ConfigMap').find(({ metadata }) => metadata.name.startsWith('etcd-backup-values'));
    const jobs = Object.values<any>((loadAll(data['values.yaml'])[0] as any).objects).filter(
      ({ kind }) => kind === 'CronJob',
    );
    const templates = [...flux.all('Deployment'), flux.get('Job'), ...jobs.map(({ spec }) => spec.jobTemplate)].map(
      ({ spec }) => spec.template,
    );
    const pods = templates.map(({ spec }, index) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `pod-${index}`, namespace: 'steward-system' },
      spec: { ...spec, serviceAccountName: undefined },
    }));
    await apply([
      { ...namespaceNamed('steward-system'), metadata: { name: 'steward-system', labels } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: 'steward-system' } },
    ]);

    expect(await apply([...jobs, ...pods], { dryRun: true })).toHaveLength(2 + 2 + 1 + 3 + PROVIDER_TYPES.length);
    const careless = { ...pods[0], spec: { containers: [{ name: 'main', image: 'main' }] } };
    await expect(apply([careless], { dryRun: true })).rejects.toThrow('violates PodSecurity');
  });

  it("lists Steward's provider in the metadata that the operator has downloaded, with only its job's rights", async () => {
    const { metadata, spec } = flux.get('Job');
    const { serviceAccountName, initContainers, containers } = spec.template.spec;
    const account = `--as=system:serviceaccount:${metadata.namespace}:${serviceAccountName}`;
    const download = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'control-plane-steward-v0.3.0', namespace: metadata.namespace },
      data: { components: 'as downloaded', metadata: 'releaseSeries: [{ major: 0, minor: 1, contract: v1beta1 }]' },
    };

    const waiting = server.kubectlOrThrow([account, ...initContainers[0].args]);
    await admin.create(download);
    await waiting;
    await server.kubectlOrThrow([account, ...containers[0].args]);

    const { data } = await admin.get<any>(download, download.metadata);
    expect(data.components).toBe('as downloaded');
    expect(loadAll(data.metadata)).toMatchObject([{ kind: 'Metadata', releaseSeries: [{ major: 0, minor: 3 }] }]);
  });

  it('applies every layer under Argo CD, with a mirror and nginx', async () => {
    const argocd = rendered({ imageMirror: 'mirror.example.com', ingress: { type: 'nginx' } }, ARGOCD);
    const names = argocd.installation.layers.map(({ name }) => name);
    const objects = [
      ...under(argocd, 'sync/'),
      ...layers(argocd, 'engine', ...names),
      argocd.get('ButlerInstallation'),
    ];

    expect(await apply(objects, { dryRun: true })).toHaveLength(objects.length);
  });
});
