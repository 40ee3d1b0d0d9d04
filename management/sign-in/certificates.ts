// The certificate that kubectl presents to a tenant. The token goes to the management cluster, and nowhere else.
import { join } from 'node:path';
import { clusterAt, EXEC_API, kubeconfigText } from '../../gitops/kubeconfig.js';
import type { ClientCertificate } from '../../kube/signing/certificates.js';
import { ButlerError } from '../../lib/errors.js';
import { readIfThere, writePrivateFile } from '../../lib/node/private-file.js';
import { allLogins, certificatesFolder, freshLogin, signInAgain } from './logins.js';

const RENEW_EARLY = 30_000;

/** The console names a context after the fleet, which its user may know by another name. */
async function contextMeant(env: NodeJS.ProcessEnv, name: string): Promise<string> {
  const logins = await allLogins(env);
  const [only, ...others] = logins.filter(({ fleet }) => fleet === name);
  if (logins.some(({ context }) => context === name)) return name;
  if (only && others.length === 0) return only.context;
  throw new ButlerError(
    `you are not signed in to ${name}`,
    `run \`butlerctl login --kubeconfig FILE\` with this kubeconfig; or, if you have the fleet, ${signInAgain(name)}`,
  );
}

async function request(env: NodeJS.ProcessEnv, context: string, cluster: string): Promise<ClientCertificate> {
  const { server, idToken: token } = await freshLogin(env, context);
  if (!server) {
    throw new ButlerError(
      `when you signed in, ${context} did not say where its management cluster is`,
      `have a platform admin set the ButlerConfig's spec.managementCluster, and ${signInAgain(context)}`,
    );
  }
  const [{ failedWith, KubeClient, KubeError }, { requestCertificate }] = await Promise.all([
    import('../../kube/index.js'),
    import('../../kube/signing/certificates.js'),
  ]);
  const text = kubeconfigText({ name: context, target: context, cluster: clusterAt(server), user: { token } });
  try {
    return await requestCertificate(await KubeClient.load({ text }), cluster);
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (!failedWith(error, 'Unauthorized'))
      throw new ButlerError(`no certificate for ${cluster}: ${error.message}`, 'tell a platform admin if it goes on');
    throw new ButlerError(
      `no certificate for ${cluster}: the management cluster does not accept your token`,
      `${signInAgain(context)}; if that does not help, you are disabled, or it does not trust the IdentityProvider`,
    );
  }
}

/** A damaged file counts as none. */
async function kept(path: string): Promise<ClientCertificate | undefined> {
  try {
    const found = JSON.parse((await readIfThere(path)) ?? '') as ClientCertificate;
    return found.certificate && found.key && Date.parse(found.expiresAt) - Date.now() > RENEW_EARLY ? found : undefined;
  } catch {
    return undefined;
  }
}

/** `cluster` is NAMESPACE/NAME. */
export async function tenantCredential(env: NodeJS.ProcessEnv, name: string, cluster: string): Promise<object> {
  const context = await contextMeant(env, name);
  const path = join(certificatesFolder(env, context), `${cluster.replace('/', '.')}.json`);
  let found = await kept(path);
  if (!found) {
    found = await request(env, context, cluster);
    await writePrivateFile(path, JSON.stringify(found));
  }
  // Clients ask again a little before it ends.
  const expirationTimestamp = new Date(Date.parse(found.expiresAt) - RENEW_EARLY / 2).toISOString();
  const status = { clientCertificateData: found.certificate, clientKeyData: found.key, expirationTimestamp };
  return { apiVersion: EXEC_API, kind: 'ExecCredential', status };
}
