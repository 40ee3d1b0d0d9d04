import { ignoring, type KubeClient, type ResourceType } from './index.js';

interface ResourceList {
  readonly resources: readonly { readonly name: string; readonly kind: string; readonly namespaced: boolean }[];
}

/** The namespaced kinds of an API group, each in the version that the server prefers among those that serve it. */
export async function servedTypes(client: KubeClient, group: string): Promise<ResourceType[]> {
  const found = await client
    .request<{ versions: { groupVersion: string }[] }>({ path: `/apis/${group}` })
    .catch(ignoring('NotFound', 'NotServed'));
  const lists = await Promise.all(
    (found?.versions ?? []).map(async ({ groupVersion: apiVersion }) => {
      const { resources } = await client.request<ResourceList>({ path: `/apis/${apiVersion}` });
      return resources
        .filter(({ name, namespaced }) => namespaced && !name.includes('/'))
        .map(({ name, kind }) => ({ apiVersion, kind, plural: name }));
    }),
  );
  return [
    ...new Map(
      lists
        .flat()
        .toReversed()
        .map((type) => [type.kind, type]),
    ).values(),
  ];
}
