import type { Fleet } from '../../apps/fleet.js';
import { primaryProvider } from '../../constructs/identity.js';
import type { KubeconfigEntry } from '../../gitops/kubeconfig.js';
import type { ClusterSelector } from '../../gitops/operations/find.js';
import { certificatesIn } from '../../kube/live/certificates.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { readAuthority } from '../../lib/node/private-file.js';
import { signedInUser } from '../sign-in/kubeconfig.js';
import { expiryWarning } from './cluster-certificates.js';
import { connect, loginFor, type ConnectOptions } from './connect.js';
import { locateCluster } from './locate.js';
import { adminAccess, tenantAddress } from './tenant-access.js';

export interface KubeconfigRequest {
  readonly cluster: ClusterSelector;
  /** The cluster's own administrator, even where users can sign in as themselves. */
  readonly admin?: boolean;
  /** The path of a PEM file. @default the CA in the cluster's status */
  readonly authority?: string;
  /** @default FLEET/NAMESPACE/NAME */
  readonly contextName?: string;
  /** Notes the management cluster's context, so that commands still find it once this one is current. */
  readonly remembersContext?: boolean;
}

function warnOfExpiry(kubeconfig: string, notify: (message: string) => void): void {
  const warnings = certificatesIn('this kubeconfig', kubeconfig, new Date()).flatMap(expiryWarning);
  for (const warning of warnings) notify(warning);
  if (warnings.length > 0) notify('  fix: run this again once the control plane has renewed it');
}

export async function tenantKubeconfig(
  fleet: Fleet,
  request: KubeconfigRequest,
  options: ConnectOptions,
  notify: (message: string) => void,
): Promise<KubeconfigEntry> {
  const { cwd, env } = options;
  const { client, context: managementContext } = await connect(fleet, options);
  const cluster = await locateCluster(client, fleet, request.cluster);
  const isAdmin = request.admin || !primaryProvider(fleet.resources.all('IdentityProvider'));
  const target = [fleet.intent.settings.name, cluster.namespace, cluster.name, ...(isAdmin ? ['admin'] : [])].join('/');
  const names = {
    name: request.contextName || target,
    target,
    ...(request.remembersContext && { managementContext }),
  };
  if (isAdmin) {
    if (request.authority)
      throw new UsageMistake('the admin kubeconfig has its own CA: leave out --certificate-authority');
    const access = await adminAccess(client, cluster);
    warnOfExpiry(JSON.stringify(access), notify);
    return { ...names, ...access };
  }
  const login = await loginFor(fleet, env);
  if (!login)
    throw new ButlerError('this kubeconfig needs you to be signed in', 'run `butlerctl login`, or pass --admin');
  const authority = await readAuthority(cwd, request.authority, '--certificate-authority');
  return {
    ...names,
    cluster: await tenantAddress(client, cluster, authority),
    user: signedInUser(login.context, env),
  };
}
