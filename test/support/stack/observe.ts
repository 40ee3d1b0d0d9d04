// What really happened, read from the clusters and not from Butler.
import { spawn } from 'node:child_process';
import { expect } from 'vitest';
import { eventually, labProgram } from '../lab/index.js';
import type { Kubectl } from '../lab/kubectl.js';
import { minutes, type User } from './user.js';

const selectorOf = (cluster: string) => `--selector=cluster.x-k8s.io/cluster-name=${cluster}`;

export async function machinesOf({ management }: User, cluster: string): Promise<any[]> {
  return JSON.parse(await management.kubectlOrThrow(['get', 'machines', '-A', selectorOf(cluster), '-o', 'json']))
    .items;
}

export const uidsOf = (objects: any[]) => objects.map(({ metadata }) => metadata.uid).sort();

/** Counts the Machines that come and go during `work`. It watches, so that it misses none that is short-lived. */
export async function countMachines<T>(user: User, cluster: string, work: () => Promise<T>) {
  const before = uidsOf(await machinesOf(user, cluster));
  const args = ['get', 'machines', '-A', selectorOf(cluster), '--watch', '--output=jsonpath={.metadata.uid}{"\\n"}'];
  const watch = spawn(labProgram('kubectl'), args, { env: user.env, stdio: ['ignore', 'pipe', 'inherit'] });
  let printed = '';
  watch.stdout.on('data', (text) => (printed += text));
  try {
    const result = await work();
    const after = uidsOf(await machinesOf(user, cluster));
    expect(watch.exitCode, 'the watch of Machines ended early').toBeNull();
    const all = new Set([...before, ...after, ...printed.split('\n').filter(Boolean)]);
    return { result, made: all.size - before.length, deleted: all.size - after.length };
  } finally {
    watch.kill();
  }
}

/** Each pod that should last, with how often its containers have started again. */
export async function podStarts(cluster: Kubectl) {
  // The pods of a Node that is gone are listed for up to a minute more.
  const nodes = (await cluster.list('nodes')).map(({ metadata }) => metadata.name);
  const pods = (await cluster.list('pods')).filter(
    ({ metadata, spec }) =>
      spec.restartPolicy === 'Always' && !metadata.deletionTimestamp && nodes.includes(spec.nodeName),
  );
  const restarts = ({ containerStatuses = [] }: any) => containerStatuses.map(({ restartCount }: any) => restartCount);
  return pods.map(
    ({ metadata, status }) => `${metadata.namespace}/${metadata.name} ${metadata.uid} ${restarts(status)}`,
  );
}

const isReady = ({ status }: any) =>
  status.conditions?.some(({ type, status }: any) => type === 'Ready' && status === 'True');

/** Waits until the cluster has just these Nodes, by their kubelets' versions, and all its pods are ready. */
export function expectSettled(cluster: Kubectl, versions: string[]) {
  return eventually(async () => {
    const nodes = await cluster.list('nodes');
    expect(nodes.map((node) => isReady(node) && node.status.nodeInfo.kubeletVersion)).toEqual(versions);
    const waiting = (await cluster.list('pods')).filter((pod) => pod.spec.restartPolicy === 'Always' && !isReady(pod));
    expect(waiting.map(({ metadata }) => metadata.name)).toEqual([]);
  }, minutes(5));
}

/** Waits until every lasting pod, but for Kubernetes's own, is ready and has its images from this registry. */
export function expectRolledOutFrom(cluster: Kubectl, registry: string) {
  const isDone = (pod: any) =>
    isReady(pod) && pod.spec.containers.every(({ image }: any) => image.startsWith(`${registry}/`));
  return eventually(
    async () => {
      const pods = (await cluster.list('pods')).filter(
        ({ metadata, spec }) => spec.restartPolicy === 'Always' && metadata.namespace !== 'kube-system',
      );
      expect(pods.filter((pod) => !isDone(pod)).map(({ metadata }) => metadata.name)).toEqual([]);
    },
    { ...minutes(15), interval: 10_000 },
  );
}
