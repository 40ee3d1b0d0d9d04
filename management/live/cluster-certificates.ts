import { generatedSecretNames, kubeconfigSecretName } from '../../constructs/model/names.js';
import { SECRET, type KubeClient } from '../../kube/index.js';
import { certificatesIn, servedCertificate, type CertificateReport } from '../../kube/live/certificates.js';
import { FORBIDDEN, mapFewAtOnce, tryGet } from '../../kube/live/reads.js';
import { conditionOf } from '../../kube/conditions.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { count } from '../../lib/text.js';
import { readTenantCluster, type ClusterName } from './locate.js';
import type { Secret } from './tenant-access.js';

export const expiryOf = ({ status, daysLeft, expiresAt }: CertificateReport): string =>
  `${status === 'Expired' ? 'expired at' : `has ${count(daysLeft, 'day')} left, until`} ${expiresAt}`;

export const expiryWarning = (report: CertificateReport): string[] =>
  report.status === 'OK'
    ? []
    : [`warning: the certificate of ${report.subject} in ${report.source} ${expiryOf(report)}`];

export const certificatesOf = ({ data = {} }: Secret, name: string, now: Date): CertificateReport[] =>
  Object.values(data).flatMap((value) =>
    certificatesIn(`Secret ${name}`, Buffer.from(value, 'base64').toString(), now),
  );

/** Soonest first. Only platform admins may read the Secrets. */
export async function clusterCertificates(
  client: KubeClient,
  cluster: ClusterName,
  notify: (message: string) => void,
): Promise<CertificateReport[]> {
  const now = new Date();
  const tenantCluster = await readTenantCluster(client, cluster);
  const names = generatedSecretNames({ metadata: cluster } as Cluster);
  const secrets = await mapFewAtOnce(names, (name) => tryGet<Secret>(client, SECRET, { ...cluster, name }));
  const found = [
    ...certificatesIn('its status', tenantCluster.status?.certificateAuthority ?? '', now),
    ...secrets.flatMap((each) => (each && each !== FORBIDDEN ? certificatesOf(each, each.metadata.name, now) : [])),
  ];
  const endpoint = tenantCluster.status?.controlPlaneEndpoint;
  try {
    if (endpoint) found.push(await servedCertificate(endpoint, now));
  } catch (error) {
    notify(`The API server's own certificate is left out: cannot reach ${endpoint}: ${messageOf(error)}`);
  }
  const reported = conditionOf(tenantCluster.status, 'KubeconfigValid');
  const seesKubeconfig = found.some(({ source }) => source === `Secret ${kubeconfigSecretName({ metadata: cluster })}`);
  if (reported?.status === 'False' && !seesKubeconfig) notify(`warning: ${reported.message}`);
  if (secrets.includes(FORBIDDEN)) notify('Certificates in Secrets that you may not read are left out.');
  if (found.length === 0)
    throw new ButlerError(
      `cluster ${cluster.name} has no certificate that you can see`,
      'wait until its control plane runs',
    );
  // A CA is in many places.
  const distinct = new Map(
    found.map((each) => [
      each.subject === each.issuer ? `${each.subject} ${each.expiresAt}` : JSON.stringify(each),
      each,
    ]),
  );
  return [...distinct.values()].sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
}
