import { renewableSecrets } from '../../crds/certificate-renewal.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { STATUS_CONTROLLER } from '../../crds/status-controller.js';
import type { Cluster } from '../model/cluster.js';
import { metadataOf } from '../model/names.js';
import { allowAccounts, type RoleAndBinding } from './rbac.js';

export const RENEWER = 'renewal';

/** Steward renews a certificate when its Secret is annotated. An engine would put that annotation back for ever. */
export function certificateRenewers(cluster: Cluster): RoleAndBinding {
  const { type, certificatesIssuedAfter } = cluster.spec.controlPlane;
  if (type !== 'hosted' || !certificatesIssuedAfter) return [];
  const resourceNames = renewableSecrets(cluster.metadata.name);
  return allowAccounts(
    metadataOf(cluster, RENEWER),
    [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'patch'], resourceNames }],
    { name: STATUS_CONTROLLER, namespace: SYSTEM_NAMESPACE },
  );
}
