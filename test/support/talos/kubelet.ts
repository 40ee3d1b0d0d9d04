import { KubeClient } from '../../../kube/index.js';
import type { StandInNode } from './nodes.js';

/** Does what the machine's kubelet would: registers a Node, which is ready. */
export async function registerNode({ kubeconfigText }: { kubeconfigText: string }, { hostname, config }: StandInNode) {
  const client = await KubeClient.load({ text: kubeconfigText });
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: hostname as string } };
  const kubeletVersion = config.machine.kubelet.image.split(':').at(-1);
  await client.apply(node, { fieldManager: 'kubelet' });
  await client.patchStatus(node, node.metadata, {
    conditions: [{ type: 'Ready', status: 'True' }],
    nodeInfo: { kubeletVersion },
  });
  client.close();
}
