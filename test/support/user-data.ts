// The user data that Cluster API's real bootstrap provider writes for a control plane's first machine.
import { issueLoopbackCertificate } from './lab/certificates.js';
import { commonFlags } from './lab/cluster-api.js';
import { startController } from './lab/controller.js';
import { eventually, freePort, type ApiServer } from './lab/index.js';
import { startInSandbox } from './lab/sandbox.js';

export const BOOTSTRAP_PROVIDER = 'capi-kubeadm-bootstrap-manager';

/** Alone, so that no other controller undoes the status that a test writes. */
export const startBootstrapProvider = (server: ApiServer) =>
  startInSandbox('bootstrap-provider', async (sandbox) => {
    await issueLoopbackCertificate(sandbox);
    const serving = [`--webhook-port=${await freePort()}`, `--webhook-cert-dir=${sandbox.folder}`];
    await startController(sandbox, server, BOOTSTRAP_PROVIDER, [
      ...commonFlags,
      '--feature-gates=MachinePool=false',
      ...serving,
    ]);
    return {};
  });

export async function firstUserData(server: ApiServer, name: string, { version, kubeadmConfigSpec }) {
  const labels = { 'cluster.x-k8s.io/cluster-name': name, 'cluster.x-k8s.io/control-plane': '' };
  const metadata = { name, namespace: 'default', labels };
  const apiVersion = 'cluster.x-k8s.io/v1beta2';
  const clusterNetwork = { pods: { cidrBlocks: ['10.244.0.0/16'] }, services: { cidrBlocks: ['10.96.0.0/12'] } };
  const controlPlaneEndpoint = { host: `${name}-apiserver-0123456789abcdef.elb.example.com`, port: 6443 };
  const [, machine] = await server.apply([
    { apiVersion, kind: 'Cluster', metadata, spec: { clusterNetwork, controlPlaneEndpoint } },
    {
      apiVersion,
      kind: 'Machine',
      metadata,
      spec: {
        clusterName: name,
        version,
        bootstrap: { configRef: { apiGroup: 'bootstrap.cluster.x-k8s.io', kind: 'KubeadmConfig', name } },
        infrastructureRef: { apiGroup: 'lab.example', kind: 'Machine', name },
      },
    },
  ]);
  const provisioned = JSON.stringify({ status: { initialization: { infrastructureProvisioned: true } } });
  await server.kubectlOrThrow(['patch', 'cluster', name, '--subresource=status', '--type=merge', '-p', provisioned]);
  await server.apply({
    apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta2',
    kind: 'KubeadmConfig',
    metadata: { ...metadata, ownerReferences: [{ apiVersion, kind: 'Machine', name, uid: machine.metadata.uid }] },
    spec: kubeadmConfigSpec,
  });
  return eventually(async () => Buffer.from((await server.get('secret', name, 'default')).data.value, 'base64'));
}
