// Reads that make the most of the caller's rights: members may read their teams' namespaces, and nothing across them.
import { failedWith, type KubeClient, type LiveObject, type ObjectName, type ResourceType } from '../index.js';

const AT_ONCE = 12;

/** In the order of `items`. */
export async function mapFewAtOnce<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  // A failure closes the generator, so that no more work starts.
  const queue = (function* () {
    yield* items.entries();
  })();
  async function drain(): Promise<void> {
    for (const [index, item] of queue) results[index] = await work(item);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  return results;
}

export const FORBIDDEN = 'forbidden';

/** There are no objects of a kind that is not installed. */
function unlessForbidden<T>(read: Promise<T>, ifNotServed: T): Promise<T | typeof FORBIDDEN> {
  return read.catch((error) => {
    if (failedWith(error, 'Forbidden')) return FORBIDDEN;
    if (failedWith(error, 'NotServed')) return ifNotServed;
    throw error;
  });
}

export const tryGet = <T = LiveObject>(
  client: KubeClient,
  type: ResourceType,
  name: ObjectName,
): Promise<T | undefined | typeof FORBIDDEN> => unlessForbidden(client.get<T>(type, name), undefined);

export const tryList = <T = LiveObject>(
  client: KubeClient,
  type: ResourceType,
  namespace?: string,
  labelSelector?: string,
  name?: string,
): Promise<T[] | typeof FORBIDDEN> =>
  unlessForbidden(
    client
      .list<T>(type, { namespace, labelSelector, fieldSelector: name && `metadata.name=${name}` })
      .then(({ items }) => items),
    [],
  );

export interface Visible<T> {
  readonly items: readonly T[];
  /** The namespaces that the caller may not read. */
  readonly hidden: ReadonlySet<string>;
}

export interface Scope {
  /** Tried one by one if the caller may not list them all at once. */
  readonly namespaces: readonly string[];
  /** Others are of no interest. */
  readonly isExact?: boolean;
  /** Only objects of this name are of interest. */
  readonly name?: string;
}

export async function listVisible<T = LiveObject>(
  client: KubeClient,
  type: ResourceType,
  { namespaces, isExact, name }: Scope,
  labelSelector?: string,
): Promise<Visible<T>> {
  const all = isExact ? FORBIDDEN : await tryList<T>(client, type, undefined, labelSelector, name);
  if (all !== FORBIDDEN) return { items: all, hidden: new Set() };
  const lists = await mapFewAtOnce(namespaces, (namespace) => tryList<T>(client, type, namespace, labelSelector, name));
  return {
    items: lists.flatMap((list) => (list === FORBIDDEN ? [] : list)),
    hidden: new Set(namespaces.filter((_, index) => lists[index] === FORBIDDEN)),
  };
}
