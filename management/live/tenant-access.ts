// What a kubeconfig for a tenant cluster is made of.
import { kubeconfigSecretName } from '../../constructs/model/names.js';
import { OIDC_PREFIX } from '../../crds/credentials.js';
import { qualifiedName } from '../../crds/kinds.js';
import { SECRET, type KubeClient, type LiveObject, type StringMap } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { readAuthority, requestCertificate, signAdminCertificate } from '../../kube/signing/certificates.js';
import type { ClientCertificate } from '../../kube/signing/certificates.js';
import { getAt, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { Git } from '../../gitops/git/git.js';
import { addressIn, clusterAt } from '../../gitops/kubeconfig.js';
import type { Environment } from '../../gitops/workspace.js';
import { readTenantCluster, type ClusterName } from './locate.js';

export type Secret = LiveObject & { readonly data?: StringMap };

const SELF_REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', metadata: {} };

const notYet = ({ namespace, name }: ClusterName, what: string): ButlerError =>
  new ButlerError(
    `cluster ${namespace}/${name} has no ${what} yet`,
    `see how far it is with \`butlerctl cluster conditions ${namespace}/${name}\``,
  );

/**
 * From the signer, for someone who has signed in. Whoever may read the cluster's CA can also sign it here, which is
 * how platform admins get in without an identity provider, or without the signer.
 */
export async function adminCertificate(
  client: KubeClient,
  cluster: ClusterName,
  seconds: number,
  { cwd, env, notify }: Environment,
): Promise<ClientCertificate> {
  const username = String(getAt(await client.create(SELF_REVIEW), ['status', 'userInfo', 'username']));
  const isSignedIn = username.startsWith(OIDC_PREFIX);
  let refusal: ButlerError | undefined;
  try {
    if (isSignedIn) return await requestCertificate(client, qualifiedName(cluster), seconds);
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    refusal = error;
  }
  const authority = await readAuthority(client, cluster);
  if (!authority) throw notYet(cluster, 'CA');
  if (authority === FORBIDDEN) {
    const message = `${username} may not have an admin certificate for ${qualifiedName(cluster)}`;
    throw refusal ?? new ButlerError(message, 'run `butlerctl login`, and leave out --kubeconfig and --context');
  }
  if (refusal) notify(`Signing with the cluster's CA here, since the signer gave ${refusal.message}.`);
  if (isSignedIn) return signAdminCertificate(authority, username, seconds);
  // Several people may share the management cluster's administrator.
  const email = (await new Git(cwd, env).ask(['config', 'user.email']))?.trim();
  return signAdminCertificate(authority, ['management', username, ...(email ? [email] : [])].join(':'), seconds);
}

/** From the status, or else from Cluster API's kubeconfig, which only platform admins may read. */
export async function tenantAddress(
  client: KubeClient,
  cluster: ClusterName,
  givenAuthority?: string,
): Promise<Mapping> {
  const { status } = await readTenantCluster(client, cluster);
  const endpoint = status?.controlPlaneEndpoint;
  const certificateAuthority = givenAuthority ?? status?.certificateAuthority;
  if (endpoint && certificateAuthority) return clusterAt({ endpoint, certificateAuthority });
  const name = kubeconfigSecretName({ metadata: cluster });
  const secret = await tryGet<Secret>(client, SECRET, { ...cluster, name });
  if (secret && secret !== FORBIDDEN) return addressIn(name, secret.data);
  if (!endpoint) throw notYet(cluster, 'endpoint');
  throw new ButlerError(
    `the status of cluster ${cluster.namespace}/${cluster.name} does not give its CA`,
    'butler-controller publishes it when run with --check-kubeconfigs; or get it from an admin, and pass --certificate-authority',
  );
}
