import type { Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import type { WithSpec } from '../../constructs/manifest.js';
import { allowAccounts, type RoleAndBinding } from '../../constructs/rights/rbac.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { getAt } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { speltLike } from '../../lib/units.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease } from './charts.js';
import { refuseRepeats } from './check.js';
import type { Context } from './model.js';
import { isPresent } from './parts.js';
import { DEFAULT_DATASTORE, etcdBudget, etcdPatches, etcdValues, runsEtcd } from './steward-etcd.js';
import { weeklyRestart } from './steward-restart.js';
import { namespaceObject } from '../../constructs/upstream/kubernetes.js';

type DataStore = NonNullable<NonNullable<InstallationSpec['steward']>['dataStores']>[number];

interface SecretEntry {
  readonly secretReference: { name: string; namespace: string; keyPath: string };
}

interface DataStoreSpec extends Pick<DataStore, 'driver' | 'endpoints'> {
  readonly basicAuth?: Record<'username' | 'password', SecretEntry>;
  readonly tlsConfig?: {
    certificateAuthority: { certificate: SecretEntry; privateKey?: SecretEntry };
    clientCertificate?: Record<'certificate' | 'privateKey', SecretEntry>;
  };
}

/** Steward's own default, as of 0.4.0. */
const KINE_IMAGE = 'docker.io/rancher/kine:v0.11.10-amd64';

function dataStore({
  name,
  driver,
  endpoints,
  credentialsRef,
  tlsRef,
}: DataStore): WithSpec<'DataStore', DataStoreSpec> {
  const entry = (secret: { name: string; namespace?: string }, keyPath: string): SecretEntry => ({
    secretReference: { name: secret.name, namespace: secret.namespace ?? SYSTEM_NAMESPACE, keyPath },
  });
  // Steward signs a client certificate for each tenant of an etcd.
  const ifEtcd = <T>(value: T): T | undefined => (driver === 'etcd' ? value : undefined);
  const spec: DataStoreSpec = {
    driver,
    endpoints,
    basicAuth: credentialsRef && {
      username: entry(credentialsRef, 'username'),
      password: entry(credentialsRef, 'password'),
    },
    tlsConfig: tlsRef && {
      certificateAuthority: { certificate: entry(tlsRef, 'ca.crt'), privateKey: ifEtcd(entry(tlsRef, 'ca.key')) },
      clientCertificate: ifEtcd({ certificate: entry(tlsRef, 'tls.crt'), privateKey: entry(tlsRef, 'tls.key') }),
    },
  };
  return { apiVersion: 'steward.butlerlabs.dev/v1alpha1', kind: 'DataStore', metadata: { name }, spec };
}

function checkDataStores(context: Context, stores: readonly DataStore[], hasOwnEtcd: boolean): void {
  const { refuse } = context;
  const at = ['steward', 'dataStores'];
  if (stores.length > 0 && !isPresent(context, 'steward')) {
    refuse(at, 'datastores need Steward, which is off', 'remove them, or set steward.external');
  }
  refuseRepeats(context, at, stores, 'name');
  for (const [index, store] of stores.entries()) {
    const path = [...at, index];
    if (hasOwnEtcd && store.name === DEFAULT_DATASTORE) {
      refuse([...path, 'name'], "Steward's own etcd has this name", 'rename it, or switch steward.etcd off');
    }
    const needed = store.driver === 'etcd' ? 'tlsRef' : 'credentialsRef';
    if (!store[needed]) refuse(path, `Steward cannot sign in to ${store.driver} without ${needed}`, 'add it');
  }
}

/** Steward makes these for a control plane behind Traefik, but its chart gives it no right to. */
function traefikRights({ namespace, values }: Release): RoleAndBinding {
  const name = (getAt(values, ['serviceAccount', 'name']) as string | undefined) ?? 'steward-controller-manager';
  const verbs = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];
  const rules = [{ apiGroups: ['traefik.io'], resources: ['ingressroutetcps'], verbs }];
  return allowAccounts({ name: 'butler-steward-traefik' }, rules, { name, namespace });
}

export function stewardLayers(context: Context): InstallationLayer[] {
  const { steward } = context.parts;
  const stores = context.spec.steward?.dataStores ?? [];
  const { enabled: deploy = true } = steward?.etcd ?? {};
  const released = context.versionOf('steward');
  const tag = steward && speltLike(steward.version ?? released, released);
  const { imageMirror } = context.spec;
  // No `telemetry`: the chart turns it into a flag that Steward does not have.
  const values = {
    'steward-etcd': steward && etcdValues(context),
    // Steward does not start while the datastore that this names is missing, and ours are made after it.
    ...(!deploy && { defaultDatastoreName: '' }),
    // The chart's own tag has lagged behind its version.
    image: { tag },
    // Steward starts these itself: beside a control plane with an SQL or NATS datastore, and to move one's data.
    extraArgs: [
      `--kine-image=${mirrored(KINE_IMAGE, imageMirror)}`,
      `--migrate-image=${mirrored(`ghcr.io/butlerdotdev/steward:${tag}`, imageMirror)}`,
    ],
  };
  const plain = steward && chartRelease(context, 'steward', steward, { values });
  const release = runsEtcd(plain) ? { ...plain, patternPatches: etcdPatches(plain) } : plain;
  const budget = runsEtcd(release) ? [etcdBudget(release)] : [];
  const objects = plain && [
    namespaceObject(plain.namespace),
    ...traefikRights(plain),
    ...weeklyRestart(context, plain),
    ...budget,
  ];
  checkDataStores(context, stores, runsEtcd(release));
  if (steward && !deploy && stores.length === 0) {
    context.refuse(['steward', 'etcd'], 'Steward has no datastore', 'switch its etcd on, or list one in dataStores');
  }
  return [
    { name: 'steward', after: ['cert-manager', 'longhorn'], isKept: true, releases: release && [release], objects },
    { name: 'datastores', after: ['steward'], isKept: true, objects: stores.map(dataStore) },
  ];
}
