import type { Fleet } from '../../apps/fleet.js';
import { SECONDS } from '../../crds/credentials.js';
import { qualifiedName } from '../../crds/kinds.js';
import { userHolding, type KubeconfigEntry } from '../../gitops/kubeconfig.js';
import type { ClusterSelector } from '../../gitops/operations/find.js';
import { signInSettings } from '../../gitops/sign-in-settings.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { readAuthority } from '../../lib/node/private-file.js';
import { signedInUser } from '../sign-in/kubeconfig.js';
import { connect, loginFor, type ConnectOptions } from './connect.js';
import { locateCluster } from './locate.js';
import { adminCertificate, tenantAddress } from './tenant-access.js';

export interface KubeconfigRequest {
  readonly cluster: ClusterSelector;
  /** With an admin certificate in it, even where users can sign in as themselves. */
  readonly admin?: boolean;
  /** How long that certificate lasts. @default an hour */
  readonly seconds?: number;
  /** The path of a PEM file. @default the CA in the cluster's status */
  readonly authority?: string;
  /** @default FLEET/NAMESPACE/NAME */
  readonly contextName?: string;
  /** Notes the management cluster's context, so that commands still find it once this one is current. */
  readonly remembersContext?: boolean;
}

export async function tenantKubeconfig(
  fleet: Fleet,
  request: KubeconfigRequest,
  options: ConnectOptions,
  notify: (message: string) => void,
): Promise<KubeconfigEntry> {
  const { cwd, env } = options;
  const { seconds = SECONDS.admin } = request;
  const settings = request.admin ? undefined : signInSettings(fleet);
  if (settings && request.seconds) throw new UsageMistake('--ttl goes with --admin');
  if (seconds < SECONDS.shortestAdmin || seconds > SECONDS.longestAdmin)
    throw new UsageMistake('an admin certificate lasts from 10m to 1d: correct --ttl');
  if (settings && !settings.server) {
    throw new ButlerError(
      'the fleet does not say where its management cluster is, which gives people their certificates',
      "have a platform admin set the ButlerConfig's spec.managementCluster, or pass --admin",
    );
  }
  const { client, context: managementContext } = await connect(fleet, options);
  const cluster = await locateCluster(client, fleet, request.cluster);
  const target = [fleet.intent.settings.name, cluster.namespace, cluster.name, ...(settings ? [] : ['admin'])].join(
    '/',
  );
  const authority = await readAuthority(cwd, request.authority, '--certificate-authority');
  const entry = {
    name: request.contextName || target,
    target,
    cluster: await tenantAddress(client, cluster, authority),
    ...(request.remembersContext && { managementContext }),
  };
  if (!settings) {
    const certificate = await adminCertificate(client, cluster, seconds, { cwd, env, notify });
    notify(`This admin certificate ends at ${certificate.expiresAt}. Run the command again for another.`);
    return { ...entry, user: userHolding(certificate) };
  }
  const context = (await loginFor(fleet, env))?.context ?? settings.fleet;
  const user = signedInUser({ context, cluster: qualifiedName(cluster) }, env);
  return { ...entry, user, signIn: { context, ...settings } };
}
