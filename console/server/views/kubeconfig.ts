import { kubeconfigSecretName } from '../../../constructs/model/names.js';
import { SECRET, type LiveObject, type StringMap } from '../../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../../kube/live/reads.js';
import { qualifiedName } from '../../../crds/kinds.js';
import { accessIn, clusterAt, kubeconfigText, userAskingButler } from '../../../gitops/kubeconfig.js';
import type { TenantAccess } from '../../../gitops/kubeconfig.js';
import type { ClusterName, KubeconfigKind } from '../../api.js';
import type { Caller, Context } from '../context.js';
import { HttpError } from '../failure.js';
import type { Viewer } from '../viewer.js';

function userAccess(cluster: ClusterName, { fleet }: Viewer, { live }: Context): TenantAccess | undefined {
  const { controlPlaneEndpoint: endpoint, certificateAuthority } = live.get(cluster)?.status ?? {};
  if (!fleet.issuer || !endpoint || !certificateAuthority) return undefined;
  return { cluster: clusterAt({ endpoint, certificateAuthority }), user: userAskingButler(fleet.intent.settings.name) };
}

export function kubeconfigKinds(cluster: ClusterName, viewer: Viewer, context: Context): KubeconfigKind[] {
  const mayAdminister = viewer.operates(cluster.namespace) && context.mode.readsKubeconfigs(viewer.fleet);
  return [
    ...(userAccess(cluster, viewer, context) ? ['user' as const] : []),
    ...(mayAdminister && context.live.get(cluster)?.status?.controlPlaneEndpoint ? ['admin' as const] : []),
  ];
}

async function adminAccess(cluster: ClusterName, viewer: Viewer, context: Context): Promise<TenantAccess | undefined> {
  if (!viewer.operates(cluster.namespace))
    throw new HttpError(403, "the admin kubeconfig is for the team's admins and operators");
  const { client } = context.live;
  // Else the name could be chosen so as to spell any Secret that ends in -kubeconfig.
  if (!client || !context.live.get(cluster)) return undefined;
  const name = kubeconfigSecretName({ metadata: cluster });
  const secret = context.mode.readsKubeconfigs(viewer.fleet)
    ? await tryGet<LiveObject & { data?: StringMap }>(client, SECRET, { ...cluster, name })
    : FORBIDDEN;
  if (secret !== FORBIDDEN) return secret && accessIn(name, secret.data);
  const help = `run \`butlerctl cluster kubeconfig ${qualifiedName(cluster)} --admin\``;
  throw new HttpError(409, 'the console may not read this admin kubeconfig', help);
}

export async function kubeconfigOf(
  cluster: ClusterName,
  kind: unknown,
  { viewer, session }: Caller,
  context: Context,
): Promise<{ filename: string; text: string }> {
  if (kind !== 'user' && kind !== 'admin') throw new HttpError(400, 'kind must be user or admin');
  const access = kind === 'user' ? userAccess(cluster, viewer, context) : await adminAccess(cluster, viewer, context);
  if (!access) throw new HttpError(409, 'the cluster has no such kubeconfig now', 'wait until it is running');
  if (kind === 'admin')
    context.log.info('gave out an admin kubeconfig', { user: session.email, cluster: qualifiedName(cluster) });
  const parts = [cluster.namespace, cluster.name, ...(kind === 'admin' ? [kind] : [])];
  const target = [viewer.fleet.intent.settings.name, ...parts].join('/');
  return { filename: `${parts.join('-')}.kubeconfig`, text: kubeconfigText({ name: target, target, ...access }) };
}
