// Real: helm-controller and the API server. The chart stands in for Steward's, whose webhook is down until its
// DataStore exists, and whose etcd is set up by install hooks.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { serveCharts } from '../support/charts.js';
import { synth } from '../support/fleet.js';
import { installed } from '../support/installation.js';
import { describeControllers, eventually, fluxBinaries, startApiServer, startFlux } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';

const STEWARD = 'steward.butlerlabs.dev';
const NAMESPACE = 'steward-system';

const hook = (name, event) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name, annotations: { 'helm.sh/hook': event } },
  spec: {
    template: {
      spec: {
        restartPolicy: 'Never',
        initContainers: [{ name: 'cfssl', image: 'cfssl' }],
        containers: [{ name: 'kubectl', image: 'kubectl' }],
      },
    },
  },
});

const dataStore = (name) => ({
  apiVersion: `${STEWARD}/v1alpha1`,
  kind: 'DataStore',
  metadata: { name },
  spec: {
    driver: 'PostgreSQL',
    endpoints: ['db.example.com:5432'],
    basicAuth: { username: { content: 'YQ==' }, password: { content: 'YQ==' } },
  },
});

const webhookAt = (url) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'steward-validating-webhook-configuration' },
  webhooks: [
    {
      name: 'vdatastore.kb.io',
      clientConfig: { url },
      failurePolicy: 'Fail',
      rules: [{ apiGroups: [STEWARD], apiVersions: ['*'], operations: ['*'], resources: ['datastores'] }],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    },
  ],
});

describeControllers("Steward's release, through the real Helm controller", [...fluxBinaries, 'helm-controller'], () => {
  let server, flux, charts, deadEnd;
  const soon = (check) => eventually(check, { logs: flux.logs });

  /** Waits for a run of the hook that has not ended, and ends it. */
  const endJob = (name, outcome: 'Complete' | 'Failed') =>
    soon(async () => {
      const { status } = await server.get('job', name, NAMESPACE);
      expect(status.startTime).toBeUndefined();
      const now = new Date().toISOString();
      const types = [outcome === 'Failed' ? 'FailureTarget' : 'SuccessCriteriaMet', outcome];
      const conditions = types.map((type) => ({ type, status: 'True', lastTransitionTime: now }));
      const patch = { status: { conditions, startTime: now, ...(outcome === 'Complete' && { completionTime: now }) } };
      const flags = ['--subresource=status', '--type=merge', '-p', JSON.stringify(patch)];
      await server.kubectlOrThrow(['patch', 'job', name, '-n', NAMESPACE, ...flags]);
    });

  beforeAll(async () => {
    server = await startApiServer({ crds: [`steward/${STEWARD}_datastores.yaml`] });
    // It speaks no TLS, so every call to it fails.
    deadEnd = await serveCharts(new Sandbox('dead-end'), [
      { 'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n' },
    ]);
    const objects = [
      hook('steward-etcd-setup-1', 'pre-install'),
      hook('steward-etcd-setup-2', 'post-install'),
      dataStore('default'),
      webhookAt(deadEnd.url.replace('http:', 'https:')),
    ];
    const chart = {
      'Chart.yaml': `apiVersion: v2\nname: steward\nversion: ${CURRENT_RELEASE.components.steward}\n`,
      ...Object.fromEntries(objects.map((each, index) => [`templates/${index}.yaml`, JSON.stringify(each)])),
    };
    [flux, charts] = await Promise.all([
      startFlux(server, { helm: true }),
      serveCharts(new Sandbox('steward'), [chart]),
    ]);
  });
  afterAll(() => [charts, deadEnd].forEach((each) => each?.close()));

  it('makes its DataStore though its webhook is down, and sets etcd up though the first try failed', async () => {
    const { objects, get } = synth(installed({ chartMirror: charts.url }));
    const { install, upgrade } = get('HelmRelease', 'steward').spec;
    for (const { strategy } of [install, upgrade]) strategy.retryInterval = '1s';
    await server.apply([
      get('Namespace', 'butler-system'),
      ...objects.filter(({ metadata }) => metadata.labels?.['butler.butlerlabs.dev/layer'] === 'steward'),
    ]);

    await endJob('steward-etcd-setup-1', 'Failed');
    await endJob('steward-etcd-setup-1', 'Complete');
    await endJob('steward-etcd-setup-2', 'Complete');

    await flux.ready('helmrelease', 'steward', 'butler-system');
    expect(await server.get('datastore', 'default')).toBeDefined();
    await expect(server.apply([dataStore('other')])).rejects.toThrow('failed calling webhook');
    await expect(server.kubectlOrThrow(['delete', 'datastore', 'default'])).rejects.toThrow('failed calling webhook');
  });
});
