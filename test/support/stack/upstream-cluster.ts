// A cluster that somebody made with kubectl, from the template that the KubeVirt provider publishes.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { eventually } from '../lab/index.js';
import { kubectlFor } from '../lab/kubectl.js';
import type { Stack } from './stack.js';
import { minutes } from './user.js';

export const nodeImage = (version: string) => `quay.io/capk/ubuntu-2404-container-disk:${version}`;

export function readTemplate() {
  const path = process.env.BUTLER_TEST_CLUSTER_TEMPLATE;
  if (!path) throw new Error('set BUTLER_TEST_CLUSTER_TEMPLATE, as docs/contributing/testing.md says');
  return readFileSync(path, 'utf8');
}

export async function makeUpstreamCluster(
  { user, harvester }: Stack,
  name: string,
  namespace: string,
  version: string,
) {
  const variables: Record<string, string> = {
    ...{ CLUSTER_NAME: name, NAMESPACE: namespace, KUBERNETES_VERSION: version },
    ...{ CONTROL_PLANE_MACHINE_COUNT: '1', WORKER_MACHINE_COUNT: '1' },
    NODE_VM_IMAGE_TEMPLATE: nodeImage(version),
    CRI_PATH: 'unix:///run/containerd/containerd.sock',
  };
  const filledIn = readTemplate().replace(/\$\{(\w+)\}/g, (_, key) => variables[key]);
  const objects = parseAllDocuments(filledIn).map((document) => document.toJS());
  // The first departure: a test host has no SSH server for the provider to ask.
  for (const { spec } of objects.filter(({ kind }) => kind === 'KubevirtMachineTemplate'))
    spec.template.spec.virtualMachineBootstrapCheck = { checkStrategy: 'none' };
  // The second: Cluster API refuses the template's empty nodeRegistration when it makes a worker.
  for (const { spec } of objects.filter(({ kind }) => kind === 'KubeadmConfigTemplate'))
    spec.template.spec.joinConfiguration.nodeRegistration = { criSocket: variables.CRI_PATH };

  const { management } = user;
  const secret = objects.find(({ kind }) => kind === 'KubevirtCluster').spec.infraClusterSecretRef;
  await management.apply([
    ...[namespace, secret.namespace].map((each) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: each } })),
    {
      ...{ apiVersion: 'v1', kind: 'Secret', metadata: { name: secret.name, namespace: secret.namespace } },
      stringData: { kubeconfig: harvester.kubeconfig, namespace: 'default' },
    },
  ]);
  await management.kubectlOrThrow(['apply', '--filename', user.file(`${name}.yaml`, objects)]);

  const { data } = await eventually(async () => {
    const machines = await management.list('machines', namespace);
    expect(machines.map(({ status }) => status?.phase)).toEqual(['Running', 'Running']);
    return management.get('secret', `${name}-kubeconfig`, namespace);
  }, minutes(15));
  const cluster = kubectlFor({ ...user.env, KUBECONFIG: user.file(`${name}.own-kubeconfig`, atob(data.value)) });
  user.clusters.set(name, cluster);
  return cluster;
}
