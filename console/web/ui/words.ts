import type { MachineShape } from '../../../crds/tenant-cluster.js';
import type { Measure } from '../../../crds/usage.js';
import { count } from '../../../lib/text.js';
import { formatSize, type PoolSize } from '../../../gitops/plan/plan.js';

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const MEASURE_NAMES: Record<Measure, string> = {
  clusters: 'Clusters',
  nodesPerCluster: 'Nodes in one cluster',
  addresses: 'Addresses',
  nodes: 'Nodes',
  cpu: 'CPUs',
  memory: 'Memory',
  storage: 'Storage',
};

export const measureName = ({ measure, provider }: { measure: Measure; provider?: string }): string =>
  provider ? `${MEASURE_NAMES[measure]} on ${provider}` : MEASURE_NAMES[measure];

export const range = (size: PoolSize): string => formatSize(size, '–');

export const machineSize = ({ instanceType, cpu, memory, disk }: MachineShape): string =>
  [instanceType, cpu && count(cpu, 'CPU'), memory && `${memory} memory`, disk && `${disk} disk`]
    .filter(Boolean)
    .join(' · ');

/** Shows the characters that would otherwise hide or reorder the text around them. */
export const visible = (text: string): string => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');

/** v1.9 comes before v1.10. */
export const byText: (a: string, b: string) => number = new Intl.Collator('en', { numeric: true }).compare;
