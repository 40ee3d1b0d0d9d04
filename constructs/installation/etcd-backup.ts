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
  readonly images: { readonly etcd: string; readonly rclone: string };
}

const SNAPSHOT = '/snapshot/etcd.db';

/** A CronJob that puts a snapshot of Steward's etcd in a bucket. It drops old ones only once a new one is there. */
export function etcdBackup(props: EtcdBackupProps): CronJob {
  const { name, namespace, endpoint, images } = props;
  const folder = `:s3:${props.bucket}/etcd`;
  const snapshot = { name: 'snapshot', mountPath: '/snapshot' };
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
    volumeMounts: [snapshot],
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
  const pod: PodSpec = {
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    securityContext: CONFINED_POD,
    initContainers: [save, { name: 'upload', args: ['copyto', SNAPSHOT, `${folder}/$(POD).db`], ...rclone }],
    containers: [
      {
        name: 'expire',
        args: ['delete', folder, `--min-age=${props.retentionDays}d`, `--include=/${name}-*.db`],
        ...rclone,
      },
    ],
    volumes: [
      { name: 'snapshot', emptyDir: {} },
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
