import { Gauge, type Registry } from 'prom-client';
import { CLUSTER_PHASES } from '../../crds/tenant-cluster.js';
import type { Cache } from '../runtime/cache.js';
import type { LiveTenantCluster } from '../../kube/observed.js';

/** Counts, not a series for each cluster: kube-state-metrics can give those. */
export function addClusterMetrics(registry: Registry, clusters: Cache<LiveTenantCluster>): void {
  new Gauge({
    name: 'butler_clusters',
    help: 'TenantClusters, by phase',
    labelNames: ['phase'],
    registers: [registry],
    collect() {
      for (const phase of CLUSTER_PHASES) this.set({ phase }, 0);
      for (const { status } of clusters.all()) if (status?.phase) this.inc({ phase: status.phase });
    },
  });
  new Gauge({
    name: 'butler_cluster_conditions',
    help: 'TenantClusters, by the status of each condition',
    labelNames: ['type', 'status'],
    registers: [registry],
    collect() {
      this.reset();
      for (const { type, status } of clusters.all().flatMap((each) => each.status?.conditions ?? [])) {
        this.inc({ type, status });
      }
    },
  });
}
