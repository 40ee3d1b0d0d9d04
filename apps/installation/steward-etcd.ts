// The etcd that comes with Steward's chart: what the chart leaves out, or gets wrong.
import type { Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { etcdCertificatesPatch } from '../../constructs/installation/etcd-certificates.js';
import type { Manifest, OfKind, WithSpec } from '../../constructs/manifest.js';
import { RBAC } from '../../constructs/rights/rbac.js';
import type { NamedExpression, PodDisruptionBudget, PodPatch } from '../../constructs/upstream/kubernetes.js';
import { getAt, type Mapping } from '../../lib/data.js';
import { withoutV } from '../../lib/units.js';
import type { Context } from './model.js';

export const DEFAULT_DATASTORE = 'default';

const SUBCHART = 'steward-etcd';
export const ETCD_MEMBERS = {
  matchLabels: { 'app.kubernetes.io/name': SUBCHART, 'app.kubernetes.io/instance': 'steward' },
};

/** Asked of the final values, since a part's own may switch it off too. */
export const runsEtcd = (steward: Release | undefined): steward is Release =>
  getAt(steward?.values, [SUBCHART, 'deploy']) === true;

/** Where Steward's values hold the size at which etcd refuses writes. */
export const ETCD_QUOTA = [SUBCHART, 'quotaBackendBytes'];

/** Each member's volume in the chart. A StatefulSet cannot change it. */
const DEFAULT_SIZE = '8Gi';
/** The most that etcd recommends, and the chart's own. */
export const MOST_QUOTA_BYTES = 8 * 1024 ** 3;
/** The volume also holds the log, and a second copy of the database during a defragmentation. */
const QUOTA_SHARE = 0.4;

function quotaBytes(size: string): string | undefined {
  const [, amount, unit = '', binary] = /^(\d+(?:\.\d+)?)(?:([kKMGT])(i)?)?$/.exec(size) ?? [];
  if (!amount) return undefined;
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** ['', 'K', 'M', 'G', 'T'].indexOf(unit.toUpperCase());
  // As text, since Helm would write a large number with an exponent.
  return String(Math.min(MOST_QUOTA_BYTES, Math.floor(bytes * QUOTA_SHARE)));
}

export function etcdValues({ spec, parts: { steward }, versionOf }: Context): Mapping {
  const { enabled: deploy = true, size } = steward?.etcd ?? {};
  if (!deploy) return { deploy };
  const ownSize = getAt(steward?.values, [SUBCHART, 'persistentVolumeClaim', 'size']) as string | undefined;
  // Only preferred: three members must also fit on one or two Nodes, and a member may be tied to its volume's Node.
  const apart = {
    weight: 100,
    podAffinityTerm: { topologyKey: 'kubernetes.io/hostname', labelSelector: ETCD_MEMBERS },
  };
  const kubectl = {
    image: mirrored('docker.io/alpine/kubectl', spec.imageMirror),
    tag: withoutV(versionOf('kubectl')),
  };
  return {
    deploy,
    ...(size && { persistentVolumeClaim: { size } }),
    quotaBackendBytes: quotaBytes(String(ownSize ?? size ?? DEFAULT_SIZE)),
    // The chart requests nothing, so a busy Node would starve etcd first, and with it every hosted control plane.
    resources: { requests: { cpu: '250m', memory: '512Mi' } },
    affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [apart] } },
    // The chart takes the `latest` of both. Its hooks need a shell, which Kubernetes's own image of kubectl lacks.
    jobs: { cfssl: { tag: 'v1.6.5' }, kubectl },
  };
}

interface WebhooksPatch extends OfKind<'ValidatingWebhookConfiguration'> {
  readonly webhooks: { name: string; matchConditions: NamedExpression[] }[];
}

/**
 * Helm 4 makes webhooks before custom resources. Steward does not start without the chart's DataStore, which its own
 * webhook would then refuse for ever.
 */
const ADMIT_OWN_DATASTORE: WebhooksPatch = {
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

const hookAt = (apiVersion: string, kind: string, name: string, events: string): Manifest => ({
  apiVersion,
  kind,
  metadata: { name, annotations: { 'helm.sh/hook': events } },
});

/**
 * An upgrade renews certificates. And Flux retries a failed install as one, which would leave etcd without them, or
 * with authentication off. Both jobs do nothing where all is done already.
 */
const HOOKS_ON_UPGRADE: readonly Manifest[] = [
  hookAt('v1', 'ConfigMap', '.*-csr', 'pre-install,pre-upgrade'),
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

/**
 * Without a probe, a rollout or a drain takes the next member as soon as the last one's container starts. The probe
 * must not ask for a quorum: members start one after the other, each once the one before is ready.
 */
function readiness(name: string): [PodPatch, WithSpec<'Service', { publishNotReadyAddresses: true }>] {
  const readinessProbe = { httpGet: { path: '/livez', port: 'metrics' }, initialDelaySeconds: 10, timeoutSeconds: 5 };
  const template = { spec: { containers: [{ name: 'etcd', readinessProbe }] } };
  return [
    { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name }, spec: { template } },
    // Members must find each other before they are ready.
    { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { publishNotReadyAddresses: true } },
  ];
}

export function etcdPatches({ values }: Release): Manifest[] {
  const name = (getAt(values, [SUBCHART, 'fullnameOverride']) as string | undefined) ?? SUBCHART;
  return [ADMIT_OWN_DATASTORE, ...HOOKS_ON_UPGRADE, etcdCertificatesPatch(name), ...readiness(name)];
}

export const etcdBudget = ({ namespace }: Release): PodDisruptionBudget => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: SUBCHART, namespace },
  spec: { maxUnavailable: 1, selector: ETCD_MEMBERS, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
});
