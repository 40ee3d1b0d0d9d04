import { kubernetesUser } from '../../../constructs/identity.js';
import { SECONDS } from '../../../crds/credentials.js';
import { qualifiedName } from '../../../crds/kinds.js';
import { clusterAt, kubeconfigText, userAskingButler, userHolding } from '../../../gitops/kubeconfig.js';
import type { KubeconfigEntry } from '../../../gitops/kubeconfig.js';
import { sameName } from '../../../gitops/gate/author-roles.js';
import { signInSettings } from '../../../gitops/sign-in-settings.js';
import { FORBIDDEN } from '../../../kube/live/reads.js';
import { readAuthority, signAdminCertificate } from '../../../kube/signing/certificates.js';
import type { ClusterName, KubeconfigKind } from '../../api.js';
import type { Caller, Context } from '../context.js';
import { HttpError } from '../failure.js';

type Access = Pick<KubeconfigEntry, 'cluster' | 'user' | 'signIn'>;

function userAccess(
  cluster: ClusterName,
  { viewer: { fleet }, session }: Caller,
  { live }: Context,
): Access | undefined {
  // It signs in with the identity provider, and a password works only in the console.
  const isLocal = fleet.resources
    .all('User')
    .some(({ spec }) => spec.authType === 'local' && sameName(spec.email, session.email));
  if (isLocal) return undefined;
  const { controlPlaneEndpoint: endpoint, certificateAuthority } = live.get(cluster)?.status ?? {};
  const settings = fleet.issuer && signInSettings(fleet);
  if (!settings?.server || !endpoint || !certificateAuthority) return undefined;
  const context = settings.fleet;
  return {
    cluster: clusterAt({ endpoint, certificateAuthority }),
    user: userAskingButler({ context, cluster: qualifiedName(cluster) }),
    signIn: { context, ...settings },
  };
}

export function kubeconfigKinds(cluster: ClusterName, caller: Caller, context: Context): KubeconfigKind[] {
  const { viewer } = caller;
  const mayAdminister = viewer.operates(cluster.namespace) && context.mode.readsKubeconfigs(viewer.fleet);
  return [
    ...(userAccess(cluster, caller, context) ? ['user' as const] : []),
    ...(mayAdminister && context.live.get(cluster)?.status?.controlPlaneEndpoint ? ['admin' as const] : []),
  ];
}

async function adminAccess(
  cluster: ClusterName,
  { viewer, session }: Caller,
  context: Context,
): Promise<Access | undefined> {
  if (!viewer.operates(cluster.namespace))
    throw new HttpError(403, "the admin kubeconfig is for the team's admins and operators");
  const { client } = context.live;
  // Only for a cluster that runs. Else the name could be chosen so as to spell any Secret that ends in -ca.
  const { controlPlaneEndpoint: endpoint, certificateAuthority } = context.live.get(cluster)?.status ?? {};
  if (!client || !endpoint) return undefined;
  const authority = context.mode.readsKubeconfigs(viewer.fleet) ? await readAuthority(client, cluster) : FORBIDDEN;
  if (authority === FORBIDDEN) {
    const help = `run \`butlerctl cluster kubeconfig ${qualifiedName(cluster)} --admin\``;
    throw new HttpError(409, 'the console may not sign an admin kubeconfig for this cluster', help);
  }
  return (
    authority && {
      cluster: clusterAt({ endpoint, certificateAuthority: certificateAuthority ?? authority.certificate.toString() }),
      user: userHolding(await signAdminCertificate(authority, kubernetesUser(session.email), SECONDS.admin)),
    }
  );
}

export async function kubeconfigOf(
  cluster: ClusterName,
  kind: unknown,
  caller: Caller,
  context: Context,
): Promise<{ filename: string; text: string }> {
  if (kind !== 'user' && kind !== 'admin') throw new HttpError(400, 'kind must be user or admin');
  const { viewer, session } = caller;
  const access = kind === 'user' ? userAccess(cluster, caller, context) : await adminAccess(cluster, caller, context);
  if (!access) throw new HttpError(409, 'the cluster has no such kubeconfig now', 'wait until it is running');
  if (kind === 'admin')
    context.log.info('gave out an admin kubeconfig', { user: session.email, cluster: qualifiedName(cluster) });
  const parts = [cluster.namespace, cluster.name, ...(kind === 'admin' ? [kind] : [])];
  const target = [viewer.fleet.intent.settings.name, ...parts].join('/');
  return { filename: `${parts.join('-')}.kubeconfig`, text: kubeconfigText({ name: target, target, ...access }) };
}
