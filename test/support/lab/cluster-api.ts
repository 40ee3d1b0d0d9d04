import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { ApiServer } from './api-server.js';
import { issueLoopbackCertificate } from './certificates.js';
import { startController } from './controller.js';
import { installCrds } from './crds.js';
import { eventually } from './eventually.js';
import { controllerFile, upstreamCrds } from './locations.js';
import { freePort } from './ports.js';
import { startInSandbox } from './sandbox.js';

export const clusterApiBinaries = [
  'capi-manager',
  'capi-kubeadm-bootstrap-manager',
  'capi-kubeadm-control-plane-manager',
];

export const commonFlags = [
  '--diagnostics-address=0',
  // The upstream CRDs have no conversion to migrate with.
  '--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields',
];

/**
 * Puts Cluster API's real defaulting and validating webhooks in front of an API server.
 * The managers leave stored objects alone unless `reconcile` is set. After `stop()`, their kinds cannot be written.
 * With `convert`, they also convert between the served versions. With `topology`, they serve ClusterClasses.
 */
export function startClusterApiWebhooks(
  apiServer: ApiServer,
  { reconcile = false, convert = false, topology = false } = {},
) {
  return startInSandbox('cluster-api', async (sandbox) => {
    if (!(await apiServer.get('crd', 'clusters.cluster.x-k8s.io'))) {
      await installCrds(apiServer, [join(upstreamCrds, 'cluster-api')]);
    }
    if (topology) await installCrds(apiServer, [controllerFile('topology-crds')]);
    const ca = await issueLoopbackCertificate(sandbox);
    const filter = reconcile ? [] : ['--watch-filter=matches-nothing'];
    // The upstream CRD folder has no MachinePool.
    const gates = `--feature-gates=MachinePool=false,ClusterTopology=${topology}`;
    const configurations = await Promise.all(
      clusterApiBinaries.map(async (name) => {
        const port = await freePort();
        const serving = [`--webhook-port=${port}`, `--webhook-cert-dir=${sandbox.folder}`];
        await startController(sandbox, apiServer, name, [...commonFlags, gates, ...serving, ...filter]);
        const own = webhookConfigurations(name, port, ca);
        if (convert) await convertThrough(apiServer, own, port, ca);
        return own;
      }),
    );
    await apiServer.apply(configurations.flat());
    await eventually(() => requireWebhooksInForce(apiServer), { logs: sandbox.logs });
    return {};
  });
}

/** A manager's own webhook configurations, aimed at a loopback port instead of a Service. */
function webhookConfigurations(manager: string, port: number, ca: string) {
  const documents = parseAllDocuments(readFileSync(controllerFile('webhooks', `${manager}.yaml`), 'utf8'));
  return documents
    .map((document) => document.toJS())
    .map((configuration) => ({
      ...configuration,
      metadata: { name: manager },
      webhooks: configuration.webhooks.map((webhook: any) => ({
        ...webhook,
        timeoutSeconds: 30,
        clientConfig: { url: `https://127.0.0.1:${port}${webhook.clientConfig.service.path}`, caBundle: btoa(ca) },
      })),
    }));
}

/** A manager converts the kinds that it admits. */
async function convertThrough({ kubectl }: ApiServer, configurations: any[], port: number, ca: string) {
  const rules = configurations.flatMap(({ webhooks }) => webhooks.flatMap(({ rules }: any) => rules));
  const clientConfig = { url: `https://127.0.0.1:${port}/convert`, caBundle: btoa(ca) };
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
  const names = new Set<string>(rules.map(({ resources, apiGroups }) => `${resources[0]}.${apiGroups[0]}`));
  // Not every one of them is installed.
  for (const name of names)
    await kubectl(['patch', 'crd', name, '--type=merge', '-p', JSON.stringify({ spec: { conversion } })]);
}

// The API server loads configurations in the order they were stored, so the last one stands for all.
async function requireWebhooksInForce({ apply }: ApiServer) {
  const evenEtcdMembers = {
    apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2',
    kind: 'KubeadmControlPlane',
    metadata: { name: 'probe', namespace: 'default' },
    spec: {
      replicas: 2,
      version: 'v1.34.3',
      machineTemplate: { spec: { infrastructureRef: { apiGroup: 'lab.example', kind: 'Template', name: 'probe' } } },
    },
  };
  const answer = await apply(evenEtcdMembers, { dryRun: true }).then(
    () => 'an invalid control plane was accepted',
    (error) => error.message,
  );
  if (!answer.includes('cannot be an even number')) throw new Error(answer);
}
