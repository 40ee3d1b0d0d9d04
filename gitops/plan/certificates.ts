// What a change of `certificatesIssuedAfter` does. The pools count the machines that it replaces.
import { CONTROL_PLANE_POOL } from '../../constructs/model/cluster.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { getAt } from '../../lib/data.js';
import { fieldChanges, isLater } from './fields.js';
import type { FieldChange, PoolChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

const asksForRenewal = ({ before, after }: Pair): boolean =>
  isLater(getAt(after, ISSUED_AFTER), getAt(before, ISSUED_AFTER));

export const renewalRestarts = (cluster: Pair): FieldChange[] =>
  asksForRenewal(cluster) && getAt(cluster.after, ['spec', 'controlPlane', 'type']) === 'hosted'
    ? fieldChanges(cluster, ISSUED_AFTER)
    : [];

export function renewalNotes(cluster: Pair, pools: readonly PoolChange[]): string[] {
  if (fieldChanges(cluster, ISSUED_AFTER).length === 0) return [];
  if (asksForRenewal(cluster)) {
    const time = String(getAt(cluster.after, ISSUED_AFTER));
    return [`the control plane's certificates from before ${time} are renewed by the same CA, which revokes none`];
  }
  const isReplaced = pools.some(({ name, machinesReplaced }) => name === CONTROL_PLANE_POOL && machinesReplaced > 0);
  return isReplaced ? [] : ['certificates that have been renewed stay, and a renewal that is under way stops'];
}
