import { CONFINED, CONFINED_POD } from '../confined.js';
import type { Container, CronJob, EnvVar, PodSpec } from '../upstream/kubernetes.js';

export interface EtcdBackupProps {
  /** Of the CronJob, and of the Secret with the bucket's accessKeyID and secretAccessKey. */
  readonly name: string;
  /** Steward's. */
  readonly namespace: string;
  readonly schedule: string;
  readonly retentionDays: number;
  readonly bucket: string;
  readonly region: string;
  /** @default AWS's */
  readonly endpoint?: string;
  /** The age public keys that can open a snapshot. */
  readonly recipients: readonly string[];
  readonly images: { readonly etcd: string; readonly butler: string; readonly rclone: string };
  /** For Butler's image. @default it is pulled without credentials */
  readonly pullSecret?: string;
}

const SNAPSHOT = '/snapshot/etcd.db';
const ENCRYPTED = '/encrypted/etcd.db.age';

/** Not a command of Butler's, so that it also runs in the image of the release that a rollback returns to. */
const ENCRYPT = `import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Encrypter } from 'age-encryption';
const [from, to, ...recipients] = process.argv.slice(1);
const encrypter = new Encrypter();
for (const recipient of recipients) encrypter.addRecipient(recipient);
await pipeline(await encrypter.encrypt(ReadableStream.from(createReadStream(from))), createWriteStream(to));
`;

/** A CronJob that puts an encrypted snapshot of Steward's etcd in a bucket. It drops old ones only once a new one is there. */
export function etcdBackup(props: EtcdBackupProps): CronJob {
  const { name, namespace, endpoint, images } = props;
  const folder = `:s3:${props.bucket}/etcd`;
  const snapshot = { name: 'snapshot', mountPath: '/snapshot' };
  const encrypted = { name: 'encrypted', mountPath: '/encrypted' };
  const credential = (key: string): EnvVar['valueFrom'] => ({ secretKeyRef: { name, key } });
  const rclone: Omit<Container, 'name'> = {
    image: images.rclone,
    env: [
      { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'RCLONE_S3_ACCESS_KEY_ID', valueFrom: credential('accessKeyID') },
      { name: 'RCLONE_S3_SECRET_ACCESS_KEY', valueFrom: credential('secretAccessKey') },
      { name: 'RCLONE_S3_PROVIDER', value: endpoint ? 'Other' : 'AWS' },
      { name: 'RCLONE_S3_REGION', value: props.region },
      { name: 'RCLONE_S3_NO_CHECK_BUCKET', value: 'true' },
      ...(endpoint ? [{ name: 'RCLONE_S3_ENDPOINT', value: endpoint }] : []),
    ],
    volumeMounts: [encrypted],
    ...CONFINED,
  };
  const save: Container = {
    name: 'snapshot',
    image: images.etcd,
    command: [
      'etcdctl',
      // Its certificate names the members, not their Service.
      `--endpoints=https://steward-etcd-0.steward-etcd.${namespace}.svc.cluster.local:2379`,
      ...['--cacert=/ca/ca.crt', '--cert=/client/tls.crt', '--key=/client/tls.key'],
      ...['snapshot', 'save', SNAPSHOT],
    ],
    volumeMounts: [snapshot, { name: 'ca', mountPath: '/ca' }, { name: 'client', mountPath: '/client' }],
    ...CONFINED,
  };
  const encrypt: Container = {
    name: 'encrypt',
    image: images.butler,
    workingDir: '/opt/butler',
    command: ['node', '--input-type=module', '--eval', ENCRYPT, SNAPSHOT, ENCRYPTED, ...props.recipients],
    volumeMounts: [snapshot, encrypted],
    ...CONFINED,
  };
  const pod: PodSpec = {
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    securityContext: CONFINED_POD,
    imagePullSecrets: props.pullSecret ? [{ name: props.pullSecret }] : undefined,
    initContainers: [
      save,
      encrypt,
      { name: 'upload', args: ['copyto', ENCRYPTED, `${folder}/$(POD).db.age`], ...rclone },
    ],
    containers: [
      {
        name: 'expire',
        args: ['delete', folder, `--min-age=${props.retentionDays}d`, `--include=/${name}-*.db*`],
        ...rclone,
      },
    ],
    volumes: [
      { name: 'snapshot', emptyDir: {} },
      { name: 'encrypted', emptyDir: {} },
      { name: 'ca', secret: { secretName: 'steward-etcd-certs', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
      { name: 'client', secret: { secretName: 'steward-etcd-root-client-certs' } },
    ],
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: { name, namespace },
    spec: {
      schedule: props.schedule,
      concurrencyPolicy: 'Forbid',
      jobTemplate: { spec: { backoffLimit: 2, activeDeadlineSeconds: 3000, template: { spec: pod } } },
    },
  };
}
