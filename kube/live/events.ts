import { EVENT, type KubeClient, type LiveObject, type ObjectName } from '../index.js';
import type { ClusterEvent } from '../observed.js';

interface Event extends LiveObject, Pick<ClusterEvent, 'type' | 'reason' | 'message'> {
  readonly involvedObject: { readonly kind?: string; readonly name?: string };
  readonly count?: number;
  readonly lastTimestamp?: string | null;
  readonly eventTime?: string | null;
  readonly series?: { readonly count: number; readonly lastObservedTime: string };
}

/** Events carry no labels, and their object may be gone. The longest known start of its name tells whose it is. */
function ownerOf(
  { kind, name = '' }: Event['involvedObject'],
  owners: ReadonlyMap<string, string>,
): string | undefined {
  if (kind === 'TenantCluster' || kind === 'Cluster') return name;
  const words = name.split('-');
  return words.map((_, index) => owners.get(words.slice(0, words.length - index).join('-'))).find(Boolean);
}

/** Oldest first. `owners` gives the cluster for each name that objects in the namespace are named after. */
export async function eventsOf(
  client: KubeClient,
  { namespace, name }: ObjectName,
  owners: ReadonlyMap<string, string>,
): Promise<ClusterEvent[]> {
  const { items } = await client.list<Event>(EVENT, { namespace });
  const stems = new Map([...owners, [name, name]]);
  return items
    .filter(({ involvedObject }) => ownerOf(involvedObject, stems) === name)
    .map(({ involvedObject, series, type, reason, message, ...event }) => ({
      lastSeen: series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp,
      type,
      reason,
      object: `${involvedObject.kind}/${involvedObject.name}`,
      count: series?.count ?? event.count ?? 1,
      message,
    }))
    .sort((a, b) => Date.parse(a.lastSeen ?? '') - Date.parse(b.lastSeen ?? ''));
}
