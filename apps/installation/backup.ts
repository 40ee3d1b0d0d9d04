// Scheduled backups, and the buckets that they go to.
import { objectsRelease, type Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { etcdBackup } from '../../constructs/installation/etcd-backup.js';
import { FLUX_NAMESPACE } from '../../constructs/upstream/flux.js';
import type { CronJob, Namespace, Secret } from '../../constructs/upstream/kubernetes.js';
import type { ValuesSource } from '../../crds/addons.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { suggest, type Path } from '../../lib/problem.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease, privilegedNamespace } from './charts.js';
import { refuseRepeats } from './check.js';
import type { Context } from './model.js';
import { whenOn } from './parts.js';
import { runsEtcd } from './steward-etcd.js';

type Backup = NonNullable<InstallationSpec['backup']>;
type Destination = NonNullable<Backup['destinations']>[number];

const REGION = 'us-east-1';
const SILO_RELEASE = 'RELEASE.2026-11-12T00-00-00Z';
const MINIO = { name: 'minio', bucket: 'backups', endpoint: 'http://minio.minio-system.svc:9000' };

const credentials = ({ name }: { name: string }, idPath: string, secretPath: string): ValuesSource[] => [
  { name, valuesKey: 'accessKeyID', targetPath: idPath },
  { name, valuesKey: 'secretAccessKey', targetPath: secretPath },
];

function minioRelease(context: Context, minio: NonNullable<Backup['minio']>): Release {
  // MinIO's images are no longer published. This fork reads its data, answers to its name, and holds the client too.
  const image = { repository: mirrored('docker.io/pgsty/silo', context.spec.imageMirror), tag: SILO_RELEASE };
  const values = {
    image,
    mcImage: image,
    mode: 'standalone',
    // The old pod must release the volume before the new one can mount it.
    deploymentUpdate: { type: 'Recreate' },
    resources: { requests: { memory: '512Mi' } },
    persistence: { size: minio.size ?? '100Gi', annotations: { 'helm.sh/resource-policy': 'keep' } },
    buckets: [{ name: MINIO.bucket, policy: 'none', purge: false }],
    // The chart's own has a published password.
    users: [],
  };
  const valuesFrom = credentials(minio.credentialsRef, 'rootUser', 'rootPassword');
  return chartRelease(context, 'minio', minio, { values, valuesFrom });
}

function veleroRelease(context: Context, velero: NonNullable<Backup['velero']>, destination: Destination): Release {
  const { name, bucket, endpoint, region = REGION, credentialsRef } = destination;
  const { schedule = '0 3 * * *', retentionDays = 30 } = velero;
  const plugin = 'velero-plugin-for-aws';
  const image = mirrored(`docker.io/velero/${plugin}:${context.versionOf(plugin)}`, context.spec.imageMirror);
  // Few other S3 servers take the checksums that AWS's SDK adds.
  const config = { region, ...(endpoint && { s3Url: endpoint, s3ForcePathStyle: 'true', checksumAlgorithm: '' }) };
  // Velero does not encrypt objects, and the age keys would open the snapshots beside them.
  const excludedNamespaces = ['minio-system', FLUX_NAMESPACE];
  const template = { ttl: `${retentionDays * 24}h`, storageLocation: name, excludedNamespaces };
  const values = {
    initContainers: [{ name: plugin, image, volumeMounts: [{ name: 'plugins', mountPath: '/target' }] }],
    configuration: {
      backupStorageLocation: [{ name, provider: 'aws', bucket, prefix: 'velero', default: true, config }],
    },
    schedules: { platform: { schedule, template } },
  };
  const variables = 'credentials.extraEnvVars';
  const valuesFrom = credentials(
    credentialsRef,
    `${variables}.AWS_ACCESS_KEY_ID`,
    `${variables}.AWS_SECRET_ACCESS_KEY`,
  );
  return chartRelease(context, 'velero', velero, { values, valuesFrom });
}

const PULL_SECRET = 'etcd-backup.pull';

/** As a release, which can copy each destination's credentials, and those of Butler's image, into Steward's namespace. */
function etcdRelease(
  { spec, platform, versionOf, refuse }: Context,
  { schedule = '0 * * * *', retentionDays = 7 }: NonNullable<Backup['etcd']>,
  destinations: readonly Destination[],
  { name: steward, namespace }: Release,
): Release {
  const { image, imageMirror, imagePullSecretRef } = spec;
  const recipients = platform.config.secrets?.ageRecipients ?? [];
  if (recipients.length === 0) {
    const help =
      'make a key with `age-keygen`, and put its public half in spec.secrets.ageRecipients of the ButlerConfig';
    refuse(['backup', 'etcd'], 'the platform has no age key to encrypt snapshots to', help, '0.2.0');
  }
  if (!image) {
    const help = 'set spec.image to where you publish it';
    refuse(['backup', 'etcd'], "snapshots are encrypted by Butler's image, and there is no default", help, '0.2.0');
  }
  const images = {
    etcd: mirrored(`quay.io/coreos/etcd:${versionOf('etcd')}`, imageMirror),
    butler: mirrored(`${image}:${spec.version}`, imageMirror),
    rclone: mirrored(`docker.io/rclone/rclone:${versionOf('rclone')}`, imageMirror),
  };
  const common = { schedule, retentionDays, recipients, images, pullSecret: imagePullSecretRef && PULL_SECRET };
  const objects = destinations.flatMap(
    ({ name: to, bucket, endpoint, region = REGION }): [string, CronJob | Secret][] => {
      const metadata = { name: `etcd-backup-${to}`, namespace };
      return [
        [`job-${to}`, etcdBackup({ ...metadata, ...common, bucket, endpoint, region })],
        [`secret-${to}`, { apiVersion: 'v1', kind: 'Secret', metadata }],
      ];
    },
  );
  const valuesFrom = destinations.flatMap(({ name, credentialsRef }) => {
    const entries = `objects.secret-${name}.stringData`;
    return credentials(credentialsRef, `${entries}.accessKeyID`, `${entries}.secretAccessKey`);
  });
  if (imagePullSecretRef) {
    const [type, valuesKey] = ['kubernetes.io/dockerconfigjson', '.dockerconfigjson'];
    objects.push(['pull', { apiVersion: 'v1', kind: 'Secret', metadata: { name: PULL_SECRET, namespace }, type }]);
    valuesFrom.push({ name: imagePullSecretRef.name, valuesKey, targetPath: `objects.pull.stringData.\\${valuesKey}` });
  }
  return { ...objectsRelease('etcd-backup', Object.fromEntries(objects), [steward]), valuesFrom };
}

export function backupLayer(context: Context, steward: Release | undefined): InstallationLayer {
  const { parts, refuse } = context;
  const layer = { name: 'backup', after: ['longhorn'], isOptional: true };
  if (!parts.backup) return layer;
  const [minio, velero, etcd] = [whenOn(parts.backup.minio), whenOn(parts.backup.velero), whenOn(parts.backup.etcd)];
  const written = parts.backup.destinations ?? [];
  const destinations: Destination[] = minio
    ? [...written, { ...MINIO, credentialsRef: minio.credentialsRef }]
    : written;
  const names = destinations.map(({ name }) => name);
  refuseRepeats(context, ['backup', 'destinations'], destinations, 'name');
  if (!minio && !velero && !etcd) refuse(['backup'], 'nothing is backed up', 'add velero or etcd, or remove backup');

  function chosen(wanted: readonly string[], path: Path): Destination[] {
    const at = ['backup', ...path];
    if (wanted.length === 0) refuse(at, 'there is nowhere to write to', 'add backup.destinations, or backup.minio');
    for (const name of wanted.filter((each) => !names.includes(each))) {
      refuse(at, `there is no destination named ${name}`, suggest(name, names, 'add it to backup.destinations'));
    }
    return destinations.filter(({ name }) => wanted.includes(name));
  }

  const releases = minio ? [minioRelease(context, minio)] : [];
  const objects: Namespace[] = [];
  const [destination] = velero
    ? chosen(velero.destination ? [velero.destination] : names.slice(0, 1), ['velero', 'destination'])
    : [];
  if (velero && destination) {
    const release = veleroRelease(context, velero, destination);
    releases.push(release);
    objects.push(privilegedNamespace(release));
  }
  if (etcd && runsEtcd(steward)) {
    releases.push(etcdRelease(context, etcd, chosen(etcd.destinations ?? names, ['etcd', 'destinations']), steward));
  } else if (etcd) {
    refuse(['backup', 'etcd'], 'Butler runs no etcd for Steward here', "remove it, and use your database's backups");
  }
  return { ...layer, releases, objects };
}
