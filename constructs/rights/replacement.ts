import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { STATUS_CONTROLLER } from '../../crds/status-controller.js';
import { compareText } from '../../lib/data.js';
import type { Cluster } from '../model/cluster.js';
import { metadataFor } from './management.js';
import { allowAccounts, type RoleAndBinding } from './rbac.js';

export const REPLACER = 'replacement';

/** No manifest can delete a Machine, so the controller does. It may delete only those that a merged change names. */
export function machineReplacers(cluster: Cluster): RoleAndBinding {
  const resourceNames = Object.keys(cluster.spec.replacements ?? {}).sort(compareText);
  if (resourceNames.length === 0) return [];
  return allowAccounts(
    metadataFor(cluster, REPLACER),
    [{ apiGroups: ['cluster.x-k8s.io'], resources: ['machines'], verbs: ['delete'], resourceNames }],
    { name: STATUS_CONTROLLER, namespace: SYSTEM_NAMESPACE },
  );
}
