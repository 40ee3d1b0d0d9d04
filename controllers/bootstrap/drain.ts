import { ApiError, pathOf, POD, type LiveMetadata } from '../../kube/index.js';
import { someOf } from '../../lib/text.js';
import { keyOf } from '../runtime/cache.js';
import { isReady, type KubeNode } from './nodes.js';
import type { Pass } from './pass.js';

const MOST_NAMES = 5;

interface Pod {
  readonly metadata: LiveMetadata & { readonly ownerReferences?: readonly { readonly kind: string }[] };
  readonly status?: { readonly phase?: string };
}

function mustLeave({ metadata, status }: Pod, node: KubeNode): boolean {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return false;
  if (metadata.annotations?.['kubernetes.io/config.mirror']) return false;
  if (metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet')) return false;
  // Only its kubelet can confirm that an evicted pod has ended. The timestamp is the end of its grace period.
  return isReady(node) || !(Date.parse(metadata.deletionTimestamp ?? '') <= Date.now());
}

/** Gives what holds the pod back. */
async function evict({ client, signal }: Pass, { metadata }: Pod): Promise<string> {
  const { name, namespace, uid } = metadata;
  const body = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  };
  try {
    const path = `${pathOf(POD, metadata)}/eviction`;
    if (!metadata.deletionTimestamp) await client.request({ method: 'POST', path, body, signal });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.failure !== 'NotFound' && error.failure !== 'Conflict') return `${keyOf(metadata)} (${error.message})`;
  }
  return keyOf(metadata);
}

/** Evicts what runs on a cordoned Node, as disruption budgets allow. Says what is left, if anything is. */
export async function drain(pass: Pass, node: KubeNode): Promise<string | undefined> {
  const fieldSelector = `spec.nodeName=${node.metadata.name}`;
  const { items } = await pass.client.list<Pod>(POD, { fieldSelector, signal: pass.signal });
  const left: string[] = [];
  for (const pod of items.filter((each) => mustLeave(each, node))) left.push(await evict(pass, pod));
  return left.length > 0 ? `waiting for these pods to leave: ${someOf(left, MOST_NAMES)}` : undefined;
}
