import type { Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { RBAC } from '../../constructs/rights/rbac.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { getAt } from '../../crds/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { speltLike } from '../../crds/units.js';
import { chartRelease } from './charts.js';
import { refuseRepeats } from './check.js';
import type { Context, InstallationLayer } from './model.js';
import { isPresent } from './parts.js';

type DataStore = NonNullable<NonNullable<InstallationSpec['steward']>['dataStores']>[number];

export const DEFAULT_DATASTORE = 'default';

/** Steward's own default, as of 0.4.0. */
const KINE_IMAGE = 'rancher/kine:v0.11.10-amd64';

/** Asked of the final values, since a part's own may switch it off too. */
export const runsEtcd = (steward: Release | undefined): steward is Release =>
  getAt(steward?.values, ['steward-etcd', 'deploy']) === true;

/**
 * Helm 4 makes webhooks before custom resources. Steward does not start without the chart's DataStore, which its own
 * webhook would then refuse for ever.
 */
const ADMIT_OWN_DATASTORE: LooseManifest = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: '.*-validating-webhook-configuration' },
  webhooks: [
    {
      name: 'vdatastore.kb.io',
      matchConditions: [
        {
          name: 'not-the-first-datastore',
          expression: `request.operation != 'CREATE' || request.name != '${DEFAULT_DATASTORE}'`,
        },
      ],
    },
  ],
};

const hookAt = (apiVersion: string, kind: string, name: string, events: string): LooseManifest => ({
  apiVersion,
  kind,
  metadata: { name, annotations: { 'helm.sh/hook': events } },
});

/**
 * Flux retries a failed install as an upgrade, which would leave etcd without certificates, or with authentication off.
 * Both jobs do nothing where that is done already.
 */
const FINISH_ETCD_ON_RETRY: readonly LooseManifest[] = [
  hookAt('batch/v1', 'Job', '.*-setup-1', 'pre-install,pre-upgrade'),
  hookAt('batch/v1', 'Job', '.*-setup-2', 'post-install,post-upgrade'),
  ...['Role', 'RoleBinding'].map((kind) =>
    hookAt(
      `${RBAC}/v1`,
      kind,
      `.*-gen-certs-${kind.toLowerCase()}`,
      'pre-install,post-install,pre-upgrade,post-upgrade,pre-delete',
    ),
  ),
];

function dataStore({ name, driver, endpoints, credentialsRef, tlsRef }: DataStore): LooseManifest {
  const entry = (secret: { name: string; namespace?: string }, keyPath: string): object => ({
    secretReference: { name: secret.name, namespace: secret.namespace ?? SYSTEM_NAMESPACE, keyPath },
  });
  // Steward signs a client certificate for each tenant of an etcd.
  const ifEtcd = <T>(value: T): T | undefined => (driver === 'etcd' ? value : undefined);
  const spec = {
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

export function stewardLayers(context: Context): InstallationLayer[] {
  const { steward } = context.parts;
  const stores = context.spec.steward?.dataStores ?? [];
  const { enabled: deploy = true, size } = steward?.etcd ?? {};
  const released = context.versionOf('steward');
  const tag = steward && speltLike(steward.version ?? released, released);
  const { imageMirror } = context.spec;
  const values = {
    'steward-etcd': { deploy, ...(size && { persistentVolumeClaim: { size } }) },
    // Steward does not start while the datastore that this names is missing, and ours are made after it.
    ...(!deploy && { defaultDatastoreName: '' }),
    // The chart's own tag has lagged behind its version.
    image: { tag },
    // Steward starts these itself: beside a control plane with an SQL or NATS datastore, and to move one's data.
    ...(imageMirror && {
      extraArgs: [
        `--kine-image=${mirrored(KINE_IMAGE, imageMirror)}`,
        `--migrate-image=${mirrored(`ghcr.io/butlerdotdev/steward:${tag}`, imageMirror)}`,
      ],
    }),
    telemetry: { disabled: true },
  };
  const plain = steward && chartRelease(context, 'steward', steward, { values });
  const release = runsEtcd(plain)
    ? { ...plain, patternPatches: [ADMIT_OWN_DATASTORE, ...FINISH_ETCD_ON_RETRY] }
    : plain;
  checkDataStores(context, stores, runsEtcd(release));
  if (steward && !deploy && stores.length === 0) {
    context.refuse(['steward', 'etcd'], 'Steward has no datastore', 'switch its etcd on, or list one in dataStores');
  }
  return [
    { name: 'steward', after: ['cert-manager', 'longhorn'], isKept: true, releases: release && [release] },
    { name: 'datastores', after: ['steward'], isKept: true, objects: stores.map(dataStore) },
  ];
}
