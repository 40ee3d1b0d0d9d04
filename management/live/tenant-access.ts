// What a kubeconfig for a tenant cluster is made of.
import { kubeconfigSecretName } from '../../constructs/model/names.js';
import { SECRET, type KubeClient, type LiveObject, type StringMap } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import type { Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { accessIn, clusterAt, type TenantAccess } from '../../gitops/kubeconfig.js';
import { readTenantCluster, type ClusterName } from './locate.js';

export type Secret = LiveObject & { readonly data?: StringMap };

async function readAdminKubeconfig(
  client: KubeClient,
  cluster: ClusterName,
): Promise<TenantAccess | undefined | typeof FORBIDDEN> {
  const name = kubeconfigSecretName({ metadata: cluster });
  const secret = await tryGet<Secret>(client, SECRET, { ...cluster, name });
  if (!secret || secret === FORBIDDEN) return secret;
  return accessIn(name, secret.data);
}

const notYet = ({ namespace, name }: ClusterName, what: string): ButlerError =>
  new ButlerError(
    `cluster ${namespace}/${name} has no ${what} yet`,
    `see how far it is with \`butlerctl cluster conditions ${namespace}/${name}\``,
  );

export async function adminAccess(client: KubeClient, cluster: ClusterName): Promise<TenantAccess> {
  const access = await readAdminKubeconfig(client, cluster);
  if (!access) throw notYet(cluster, 'kubeconfig');
  if (access !== FORBIDDEN) return access;
  throw new ButlerError(
    `you may not read the admin kubeconfig of ${cluster.namespace}/${cluster.name}`,
    "it is for the team's admins and operators; without --admin you sign in as yourself",
  );
}

/** From the status, which viewers may read too, or else from the admin kubeconfig. */
export async function tenantAddress(
  client: KubeClient,
  cluster: ClusterName,
  givenAuthority?: string,
): Promise<Mapping> {
  const { status } = await readTenantCluster(client, cluster);
  const endpoint = status?.controlPlaneEndpoint;
  const certificateAuthority = givenAuthority ?? status?.certificateAuthority;
  if (endpoint && certificateAuthority) return clusterAt({ endpoint, certificateAuthority });
  const access = await readAdminKubeconfig(client, cluster);
  if (access && access !== FORBIDDEN) return access.cluster;
  if (!endpoint) throw notYet(cluster, 'endpoint');
  throw new ButlerError(
    `the status of cluster ${cluster.namespace}/${cluster.name} does not give its CA`,
    'butler-controller publishes it when run with --check-kubeconfigs; or get it from an admin, and pass --certificate-authority',
  );
}
