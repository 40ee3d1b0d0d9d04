// The manual's commands, run on a cluster that is laid out as Go Butler's charts and controller leave it.
import { expect, it, onTestFinished } from 'vitest';
import { startFleet } from '../support/cli.js';
import { filesIn, fleetOf, resource } from '../support/fleet.js';
import { makeManagementCluster } from '../support/importing.js';
import { all, goTenant } from '../support/running-clusters.js';
import { schemalessCrd } from '../support/lab/crds.js';
import { crdsEstablished, describeLab, eventually, labEnv, output, startApiServer } from '../support/lab/index.js';
import { blocksOf } from '../support/manual.js';

const API = 'butler.butlerlabs.dev/v1alpha1';
const NAMESPACE = 'shop-1a2b3c4d';
const finalizers = ['butler.butlerlabs.dev/finalizer'];

const labels = { app: 'butler-controller' };
const CHARTS = {
  'butler-crds': ['TenantCluster', 'Team', 'ButlerConfig', 'IPAllocation'].map((kind) => {
    const crd = schemalessCrd(API, kind);
    return { ...crd, metadata: { ...crd.metadata, annotations: { 'helm.sh/resource-policy': 'keep' } } };
  }),
  'butler-addons': [resource('ButlerConfig', 'butler', {})],
  'butler-console': [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'butler-console' } }],
  'butler-controller': [
    {
      ...{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'butler-controller' } },
      spec: {
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: 'manager', image: 'ghcr.io/butlerdotdev/butler-controller:v0.20.0' }] },
        },
      },
    },
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'butler-controller' },
      // Nothing answers, so it refuses every edit for as long as it is there.
      webhooks: [
        {
          ...{ name: 'vtenantcluster.kb.io', admissionReviewVersions: ['v1'], sideEffects: 'None' },
          clientConfig: { service: { name: 'absent', namespace: 'butler-system' } },
          rules: [
            { apiGroups: ['butler.butlerlabs.dev'], apiVersions: ['*'], operations: ['UPDATE'], resources: ['*'] },
          ],
        },
      ],
    },
  ],
};

describeLab('the hand-over from Go Butler', () => {
  it('deletes nothing of a tenant, frees the names of the CRDs, and lets the tenant come in', async () => {
    const server = await startApiServer({
      crds: ['cluster-api', 'capi-steward', 'capi-kubevirt', 'steward/steward.butlerlabs.dev_datastores.yaml'],
      controllerManager: true,
      flux: true,
    });
    onTestFinished(server.stop);
    const fleet = await startFleet(fleetOf([]));
    Object.assign(fleet.env, { KUBECONFIG: server.kubeconfig, PATH: labEnv.PATH });
    const shell = (script: string) => output('bash', ['--norc', '-ec', script], { cwd: fleet.folder, env: fleet.env });
    for (const [name, objects] of Object.entries(CHARTS)) {
      const chart = { apiVersion: 'v2', name, version: '1.0.0' };
      fleet.write({ [`../${name}/Chart.yaml`]: chart, [`../${name}/templates/all.yaml`]: objects });
      await shell(`helm install ${name} ./${name} --namespace butler-system --create-namespace`);
      await crdsEstablished(server);
    }

    const namespaces = ['web', NAMESPACE].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
    await server.apply(namespaces);
    const [, , owner] = await server.apply([
      resource('Team', 'web', {}, { finalizers, namespace: 'web' }),
      resource('IPAllocation', 'shop', {}, { finalizers, namespace: 'butler-system' }),
      resource('TenantCluster', 'shop', { workers: { replicas: 2 } }, { finalizers, namespace: 'web' }),
    ]);
    // No conversion webhook runs here, so these are in the version that is stored.
    const ownerReferences = [{ apiVersion: API, kind: owner.kind, name: 'shop', uid: owner.metadata.uid }];
    await server.apply([
      ...all(goTenant('shop', { api: 'v1beta2' })),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'owned', namespace: 'web', ownerReferences } },
      {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'RoleBinding',
        metadata: { name: 'members', namespace: NAMESPACE, labels: { 'app.kubernetes.io/managed-by': 'butler' } },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'admin' },
      },
    ]);
    const kept = async () =>
      (
        await server.list(
          'cluster-api,stewardcontrolplanes,kubevirtclusters,kubevirtmachinetemplates,namespaces,secrets',
        )
      )
        .filter(({ type }) => type !== 'helm.sh/release.v1')
        .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid} ${metadata.deletionTimestamp ?? ''}`);
    const before = await kept();
    const install = async () => fleet.attempt('butleradm install --dry-run --git-url http://127.0.0.1:1/fleet.git');
    expect((await install()).stderr).toContain('runs Go Butler');

    await shell(blocksOf('docs/guides/from-go-butler.md', 'sh').find((block) => block.includes('helm uninstall'))!);

    const crds = async () => server.kubectlOrThrow(['get', 'crds', '--output=name']);
    await eventually(async () => expect(await crds()).not.toMatch(/\/\w+\.butler\.butlerlabs\.dev/));
    expect(await crds()).toContain('datastores.steward.butlerlabs.dev');
    expect(await server.list('rolebindings', NAMESPACE)).toEqual([]);
    expect(await kept()).toEqual(before);
    expect((await install()).stderr).not.toContain('Go Butler');
    await makeManagementCluster(server, filesIn(fleet.cwd));
    expect(await fleet.json('butlerctl cluster import --all')).toMatchObject({
      totals: { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 },
      imports: [{ cluster: `${NAMESPACE}/shop`, status: 'imported', team: 'web' }],
    });
  });
});
