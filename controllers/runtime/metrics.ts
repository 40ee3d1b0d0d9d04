import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { RunnableCache } from './cache.js';

export interface Metrics {
  readonly reconciles: Counter;
  readonly reconcileSeconds: Histogram;
  readonly queueDepth: Gauge;
  readonly leader: Gauge;
}

export function runtimeMetrics(registry: Registry, caches: readonly RunnableCache[]): Metrics {
  new Gauge({
    ...described(registry, 'cache_synced', '1 while the cache of a kind is current', 'kind'),
    collect() {
      for (const { options, isSynced } of caches) this.set({ kind: options.type.kind }, Number(isSynced));
    },
  });
  return {
    reconciles: new Counter(
      described(registry, 'reconciles_total', 'Passes, by how they ended', 'controller', 'outcome'),
    ),
    reconcileSeconds: new Histogram(described(registry, 'reconcile_seconds', 'How long a pass took', 'controller')),
    queueDepth: new Gauge(described(registry, 'queue_depth', 'Keys that wait for a worker', 'controller')),
    leader: new Gauge(described(registry, 'leader', '1 while this process leads')),
  };
}

type Description = { name: string; help: string; labelNames: string[]; registers: Registry[] };

export function described(registry: Registry, name: string, help: string, ...labelNames: string[]): Description {
  return { name: `butler_${name}`, help, labelNames, registers: [registry] };
}
