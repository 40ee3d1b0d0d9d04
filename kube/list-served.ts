import { ignoring, type KubeClient, type LiveObject, type ResourceType } from './index.js';

/** There are no objects of a kind that is not installed. Unlike `tryList`, it fails if the caller may not list. */
export async function listServed<T = LiveObject>(
  client: KubeClient,
  type: ResourceType,
  namespace?: string,
): Promise<T[]> {
  return (await client.list<T>(type, { namespace }).catch(ignoring('NotServed')))?.items ?? [];
}
