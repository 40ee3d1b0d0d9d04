import { createRequire } from 'node:module';
import { ApiObject, App, Chart, Duration, JsonPatch, Size } from 'cdk8s';
import type * as Plus from 'cdk8s-plus-30';
import { VERSION_LABEL } from '../../crds/installation/components.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { PolicyRule } from '../../crds/policy-rule.js';
import { contentHash } from '../hash.js';
import type { Manifest, StringMap } from '../manifest.js';
import { allowAccounts, type RoleAndBinding } from '../rights/rbac.js';

// cdk8s-plus takes 0.2 s to load, and synthesis cannot await an import.
const load = createRequire(import.meta.url);

const PROGRAM_PORT = 8080;

/** The user `node` of the image. */
const USER = 1000;

const CA = { folder: '/etc/butler/ca', file: 'ca.crt' };

type Amounts = Readonly<Record<'cpu' | 'memory', string>>;

export interface ButlerProgramProps {
  /** Of its Deployment, account and roles. */
  readonly name: string;
  readonly command: readonly string[];
  /** With its tag. */
  readonly image: string;
  readonly version: string;
  readonly replicas: number;
  readonly resources: { readonly requests: Amounts; readonly limits: Amounts };
  /** What it may do everywhere. */
  readonly clusterRules: readonly PolicyRule[];
  /** What it may do in butler-system. */
  readonly namespaceRules: readonly PolicyRule[];
  /** @default the image is pulled without credentials */
  readonly pullSecret?: string;
  /** Keeps /tmp off the Node's disk, for a program that writes keys there. @default false */
  readonly hasSecretFiles?: boolean;
  /** @default it gets no Service */
  readonly servicePort?: number;
  /** PEM certificates for Node and Git to trust. @default public authorities only */
  readonly caBundle?: string;
}

/** Gives rights to a program's account: in one namespace, or else everywhere. */
export const grantTo = (name: string, rules: readonly PolicyRule[], namespace?: string): RoleAndBinding =>
  allowAccounts({ name, namespace }, rules, { name, namespace: SYSTEM_NAMESPACE });

/** One of Butler's own programs in the management cluster, with its account, rights and disruption budget. */
export function butlerProgram(props: ButlerProgramProps): Manifest[] {
  const plus = load('cdk8s-plus-30') as typeof Plus;
  const chart = new Chart(new App(), 'Program');
  const { name, version, replicas, servicePort, caBundle } = props;
  const selector: StringMap = { 'app.kubernetes.io/name': name };
  const metadata = { name, namespace: SYSTEM_NAMESPACE, labels: selector };
  const labels = { ...selector, 'app.kubernetes.io/part-of': 'butler', [VERSION_LABEL]: version };

  const serviceAccount = new plus.ServiceAccount(chart, 'Account', { metadata });

  const probe = (path: string, periodSeconds: number, failureThreshold: number): Plus.Probe =>
    plus.Probe.fromHttpGet(path, {
      port: PROGRAM_PORT,
      periodSeconds: Duration.seconds(periodSeconds),
      timeoutSeconds: Duration.seconds(5),
      failureThreshold,
    });
  const scratch = plus.Volume.fromEmptyDir(chart, 'Scratch', 'tmp', {
    medium: props.hasSecretFiles ? plus.EmptyDirMedium.MEMORY : undefined,
    sizeLimit: props.hasSecretFiles ? Size.mebibytes(64) : Size.gibibytes(4),
  });
  const deployment = new plus.Deployment(chart, 'Deployment', {
    metadata: { ...metadata, labels },
    podMetadata: { labels },
    // Its own selector is a hash of the construct's path, and a Deployment's selector cannot change.
    select: false,
    replicas,
    strategy: plus.DeploymentStrategy.rollingUpdate({
      maxSurge: plus.PercentOrAbsolute.absolute(1),
      maxUnavailable: plus.PercentOrAbsolute.absolute(0),
    }),
    // A program that crashes just after its first probe must not let the next layer go.
    minReady: Duration.seconds(10),
    serviceAccount,
    automountServiceAccountToken: true,
    dockerRegistryAuth: props.pullSecret ? plus.Secret.fromSecretName(chart, 'Pull', props.pullSecret) : undefined,
    securityContext: { ensureNonRoot: true, user: USER, group: USER },
    containers: [
      {
        name: 'main',
        image: props.image,
        imagePullPolicy: plus.ImagePullPolicy.IF_NOT_PRESENT,
        // As arguments, so that the image's init stays the first process.
        args: [...props.command, '--listen', `:${PROGRAM_PORT}`],
        ports: [{ name: 'http', number: PROGRAM_PORT }],
        startup: probe('/healthz', 2, 60),
        liveness: probe('/healthz', 20, 3),
        readiness: probe('/readyz', 5, 3),
        securityContext: {
          capabilities: { drop: [plus.Capability.ALL] },
          seccompProfile: { type: plus.SeccompProfileType.RUNTIME_DEFAULT },
        },
        volumeMounts: [{ path: '/tmp', volume: scratch }],
      },
    ],
  });
  if (caBundle) {
    // Node reads it only as it starts, so another bundle must make other pods.
    const bundle = new plus.ConfigMap(chart, 'Authority', {
      metadata: { ...metadata, name: `${name}-ca-${contentHash(caBundle)}` },
      data: { [CA.file]: caBundle },
    });
    const volume = plus.Volume.fromConfigMap(chart, 'AuthorityFiles', bundle, { name: 'ca' });
    for (const container of deployment.containers) {
      container.mount(CA.folder, volume, { readOnly: true });
      for (const variable of ['NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO'])
        container.env.addVariable(variable, plus.EnvValue.fromValue(`${CA.folder}/${CA.file}`));
    }
  }
  deployment.select(plus.LabelSelector.of({ labels: selector }));
  const { requests, limits } = props.resources;
  const quantities = (amounts: Amounts): Record<string, Plus.k8s.Quantity> =>
    Object.fromEntries(Object.entries(amounts).map(([key, amount]) => [key, plus.k8s.Quantity.fromString(amount)]));
  const labelSelector = { matchLabels: selector };
  const spread = { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
  ApiObject.of(deployment).addJsonPatch(
    // cdk8s-plus takes memory in whole mebibytes only, and spreads pods only by refusing to share a Node.
    JsonPatch.add('/spec/template/spec/containers/0/resources', {
      requests: quantities(requests),
      limits: quantities(limits),
    }),
    JsonPatch.remove('/spec/template/metadata/labels/cdk8s.io~1metadata.addr'),
    JsonPatch.add('/spec/template/spec/topologySpreadConstraints', [{ ...spread, labelSelector }]),
  );

  new plus.k8s.KubePodDisruptionBudget(chart, 'Budget', {
    metadata,
    spec: {
      selector: labelSelector,
      maxUnavailable: plus.k8s.IntOrString.fromNumber(1),
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
    },
  });
  if (servicePort) {
    const ports = [{ name: 'http', port: servicePort, targetPort: PROGRAM_PORT }];
    new plus.Service(chart, 'Service', { metadata, ports }).selectLabel('app.kubernetes.io/name', name);
  }
  const rights = [...grantTo(name, props.clusterRules), ...grantTo(name, props.namespaceRules, SYSTEM_NAMESPACE)];
  return [...(chart.toJson() as Manifest[]), ...rights];
}
