// A pool's labels reach its Nodes by one of two roads.
import { compareText } from '../../lib/data.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import type { StringMap } from '../manifest.js';

const SYNCED_BY_CLUSTER_API =
  /^(node-role\.kubernetes\.io|(.+\.)?node-restriction\.kubernetes\.io|(.+\.)?node\.cluster\.x-k8s\.io)\//;
const RESERVED = /^(.+\.)?(kubernetes|k8s)\.io\//;
const OPEN_TO_KUBELET = /^((.+\.)?(kubelet|node)\.kubernetes\.io\/|topology\.kubernetes\.io\/(zone|region)$)/;

const select = (pool: MachinePool, synced: boolean): StringMap =>
  Object.fromEntries(Object.entries(pool.labels ?? {}).filter(([key]) => SYNCED_BY_CLUSTER_API.test(key) === synced));

/** Cluster API copies these from the Machine, in place. */
export const machineLabels = (pool: MachinePool): StringMap => select(pool, true);

/** The kubelet sets these when it first registers, so a change needs new machines. */
export const kubeletLabels = (pool: MachinePool): StringMap => select(pool, false);

/** A kubelet that is given one of these refuses to start. */
export const forbiddenLabels = (pool: MachinePool): string[] =>
  Object.keys(kubeletLabels(pool)).filter((key) => RESERVED.test(key) && !OPEN_TO_KUBELET.test(key));

export const formatLabels = (labels: StringMap): string =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .sort(compareText)
    .join(',');
