import { DEFAULT_DATASTORE, runsEtcd } from '../../apps/installation/steward-etcd.js';
import { neededSecrets } from '../../apps/secrets/needed.js';
import { generatedSecretNames } from '../../constructs/model/names.js';
import { SECRET, type LiveObject } from '../../kube/index.js';
import { servedCertificate, type CertificateReport } from '../../kube/live/certificates.js';
import { talosSecretName } from '../../crds/bootstrap-controller.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Fleet } from '../../apps/fleet.js';
import { listServed } from '../../kube/list-served.js';
import { certificatesOf, expiryOf } from '../live/cluster-certificates.js';
import type { Secret } from '../live/tenant-access.js';
import { DATA_STORE, secretsNamedIn } from '../recovery/datastore.js';
import type { Check, Patient } from './check.js';
import { failed, ok, warning, type Finding } from './finding.js';

/** Of all the certificates in one place, the one that ends first. */
function findingOf(subject: string, reports: readonly CertificateReport[], remedy: string): Finding[] {
  const [first] = reports.toSorted((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
  if (!first) return [];
  const { status } = first;
  const message = `the certificate of ${first.subject} ${expiryOf(first)}`;
  return [status === 'OK' ? ok(subject, message) : (status === 'Warning' ? warning : failed)(subject, message, remedy)];
}

/** For each Secret worth reading, how its certificates are renewed. */
function remediesFor(fleet: Fleet, datastores: readonly LiveObject[]): Map<string, string> {
  const remedies = new Map<string, string>();
  for (const secret of neededSecrets(fleet))
    remedies.set(qualifiedName(secret), `get a new one for ${secret.neededBy}, and set the Secret again`);
  const hasOwnEtcd = runsEtcd(fleet.installation?.releases.find(({ name }) => name === 'steward'));
  for (const { metadata, spec } of datastores) {
    const remedy =
      hasOwnEtcd && metadata.name === DEFAULT_DATASTORE
        ? `each upgrade of Steward's release renews it: run \`flux reconcile helmrelease steward -n ${SYSTEM_NAMESPACE} --force\``
        : `renew the certificates of datastore ${metadata.name}`;
    for (const place of secretsNamedIn(spec)) remedies.set(qualifiedName(place), remedy);
  }
  for (const { spec } of fleet.resources.all('ClusterBootstrap')) {
    const place = { name: talosSecretName(spec.cluster.name), namespace: SYSTEM_NAMESPACE };
    remedies.set(
      qualifiedName(place),
      `butler-bootstrap should renew it: see \`kubectl logs deployment/butler-bootstrap -n ${SYSTEM_NAMESPACE}\``,
    );
  }
  for (const { cluster } of fleet.clusters) {
    const remedy = `its control plane's provider should renew it: see that provider's log, and \`butlerctl cluster certs ${qualifiedName(cluster.metadata)}\``;
    for (const name of generatedSecretNames(cluster))
      remedies.set(qualifiedName({ ...cluster.metadata, name }), remedy);
  }
  return remedies;
}

async function ofApiServer({ client, now }: Patient): Promise<Finding[]> {
  try {
    return findingOf(
      'API server',
      [await servedCertificate(client.server, now, client.proxyUrl)],
      "renew the API server's serving certificate",
    );
  } catch {
    return [warning('API server', 'its certificate cannot be read from here', 'run this with no proxy in between')];
  }
}

export const certificatesCheck: Check = {
  area: 'certificates',
  noun: 'places',
  async run(patient) {
    const { client, fleet, now } = patient;
    const remedies = remediesFor(fleet, await listServed(client, DATA_STORE));
    const findings = await ofApiServer(patient);
    for await (const { items } of client.pages<Secret>(SECRET, { fieldSelector: 'type!=helm.sh/release.v1' })) {
      for (const secret of items) {
        const { metadata } = secret;
        const issued = metadata.annotations?.['cert-manager.io/certificate-name'];
        const remedy = issued
          ? `see why cert-manager does not renew it: \`kubectl describe certificate ${issued} -n ${metadata.namespace}\``
          : remedies.get(qualifiedName(metadata));
        if (!remedy) continue;
        const name = qualifiedName(metadata);
        findings.push(...findingOf(`Secret ${name}`, certificatesOf(secret, name, now), remedy));
      }
    }
    return findings;
  },
};
