import type { KubeClient, LiveObject } from '../../kube/index.js';

export async function podsWith<Pod>(
  client: KubeClient,
  namespace: string,
  labels: object,
): Promise<(LiveObject & Pod)[]> {
  const labelSelector = Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join();
  return (await client.list<LiveObject & Pod>({ apiVersion: 'v1', kind: 'Pod' }, { namespace, labelSelector })).items;
}
