import { Gauge, type Registry } from 'prom-client';
import { CLUSTER_PHASES } from '../../crds/tenant-cluster.js';
import type { Cache } from '../runtime/cache.js';
import { described } from '../runtime/metrics.js';
import type { LiveTenantCluster } from '../../kube/observed.js';

/** Counts, not a series for each cluster: kube-state-metrics can give those. */
export function addClusterMetrics(registry: Registry, clusters: Cache<LiveTenantCluster>): void {
  new Gauge({
    ...described(registry, 'clusters', 'TenantClusters, by phase', 'phase'),
    collect() {
      for (const phase of CLUSTER_PHASES) this.set({ phase }, 0);
      for (const { status } of clusters.all()) if (status?.phase) this.inc({ phase: status.phase });
    },
  });
  new Gauge({
    ...described(registry, 'cluster_conditions', 'TenantClusters, by the status of each condition', 'type', 'status'),
    collect() {
      this.reset();
      for (const { type, status } of clusters.all().flatMap((each) => each.status?.conditions ?? [])) {
        this.inc({ type, status });
      }
    },
  });
}
