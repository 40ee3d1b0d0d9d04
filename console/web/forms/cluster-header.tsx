import type { ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { clusterPath } from '../data/paths.js';
import { trailTo } from '../pages/cluster/page.js';
import { PageHeader } from '../ui/layout.js';

export function ClusterFormHeader({ cluster, title }: { cluster: ClusterDetail; title: string }): ReactNode {
  return <PageHeader title={title} trail={[...trailTo(cluster), [cluster.name, clusterPath(cluster)]]} />;
}
