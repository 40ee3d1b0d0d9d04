// Fleets with a ButlerInstallation, and the accounts that it renders.
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { harvesterProvider, resource, type FleetFiles } from './fleet.js';

export const IMAGE = 'registry.example.com/platform/butler';

export const installation = (spec = {}) =>
  resource('ButlerInstallation', 'butler', { version: CURRENT_RELEASE.version, image: IMAGE, ...spec });

/** Scheduled snapshots need a key. */
export const withAgeKey = (recipient = `age1${'q'.repeat(58)}`) =>
  resource('ButlerConfig', 'butler', { secrets: { ageRecipients: [recipient] } });

export const installed = (spec: any = {}, others: object[] = [harvesterProvider()]): FleetFiles => ({
  'fleet/platform/platform.yaml': [installation(spec), ...others, ...(spec.backup?.etcd ? [withAgeKey()] : [])],
});

const off = { enabled: false };

/** Butler's four programs, and no chart. */
export const ONLY_PROGRAMS = {
  ...{ certManager: off, ingress: off, steward: off, clusterApi: off },
  ...{ bootstrap: {}, providers: {}, console: {} },
};

export const EVERYTHING = {
  domain: 'example.com',
  cilium: {},
  metallb: { addresses: [{ start: '192.0.2.200', end: '192.0.2.250' }] },
  longhorn: { replicas: 3 },
  certManager: {
    issuers: [
      { name: 'public', type: 'acme', email: 'platform@example.com' },
      { name: 'private', type: 'ca', secretRef: { name: 'private-ca' } },
      { name: 'self', type: 'selfSigned' },
    ],
  },
  steward: {
    etcd: { size: '20Gi' },
    dataStores: [
      { name: 'sql', driver: 'PostgreSQL', endpoints: ['db.example.com:5432'], credentialsRef: { name: 'db' } },
      { name: 'big', driver: 'etcd', endpoints: ['etcd.example.com:2379'], tlsRef: { name: 'etcd' } },
    ],
  },
  clusterApi: { providers: { 'cluster-api': { featureGates: { MachinePool: false } } } },
  bootstrap: {},
  providers: {},
  console: {},
  dex: {
    clients: [
      { id: 'butler', public: true },
      { id: 'wiki', redirectURIs: ['https://wiki.example.com/callback'], secretRef: { name: 'dex', key: 'wiki' } },
    ],
    connectors: [
      {
        id: 'github',
        type: 'github',
        config: { clientID: 'butler' },
        secrets: [{ field: 'clientSecret', name: 'dex', key: 'github' }],
      },
    ],
  },
  monitoring: {},
  logging: { size: '50Gi', retentionDays: 14 },
  longTermMetrics: { size: '200Gi' },
  backup: {
    destinations: [{ name: 'offsite', bucket: 'acme-backups', credentialsRef: { name: 'offsite' } }],
    minio: { credentialsRef: { name: 'minio' } },
    velero: {},
    etcd: {},
  },
};

/** The built-in release under another version. */
export const releaseAt = (version: string, changes = {}) => ({ ...CURRENT_RELEASE, version, ...changes });

/** The status that its controller gives a healthy component. Other objects have none. */
export function healthOf({ apiVersion, kind, metadata: { generation: observedGeneration }, spec }: any): any {
  const lastTransitionTime = '2026-01-01T00:00:00Z';
  const holds = (type, reason) => ({ type, status: 'True', reason, message: 'All is well', lastTransitionTime });
  const conditions = [{ ...holds('Ready', 'Ready'), observedGeneration }];
  if (kind === 'ClusterIssuer') return { conditions };
  if (apiVersion.startsWith('operator.')) return { observedGeneration, conditions, installedVersion: spec.version };
  if (kind === 'HelmRelease') {
    const { chart: chartName, version: chartVersion = '1.0.0' } = spec.chart?.spec ?? { chart: 'objects' };
    const release = { name: spec.releaseName, namespace: spec.targetNamespace, version: 1, status: 'deployed' };
    const stamps = {
      digest: 'a',
      configDigest: 'b',
      firstDeployed: lastTransitionTime,
      lastDeployed: lastTransitionTime,
    };
    return { observedGeneration, conditions, history: [{ ...release, ...stamps, chartName, chartVersion }] };
  }
  if (kind !== 'Deployment') return undefined;
  const { replicas } = spec;
  return {
    ...{
      observedGeneration,
      replicas,
      updatedReplicas: replicas,
      readyReplicas: replicas,
      availableReplicas: replicas,
    },
    conditions: [holds('Available', 'MinimumReplicasAvailable'), holds('Progressing', 'NewReplicaSetAvailable')],
  };
}
