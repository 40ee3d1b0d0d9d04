// What each chart runs with Butler's values: its pods and hooks, and the pods that its operator starts.
// From `helm template` of that version, and from the operator's source. A new version needs a new entry.
import { getAt, type Mapping } from '../../lib/data.js';

interface Use {
  /** As they would be without a mirror. */
  readonly values: Mapping;
  readonly isMirrored: boolean;
  /** The cluster's, where it is known. */
  readonly kubernetesVersion?: string;
}

/** An entry that is undefined is an image whose tag cannot be told. */
type Images = readonly string[] | ((use: Use) => readonly (string | undefined)[]);

const under = (folder: string, ...names: string[]): string[] => names.map((name) => `${folder}/${name}`);
const at = (tag: string, ...names: string[]): string[] => names.map((name) => `${name}:${tag}`);
const text = (values: Mapping, path: string): string => String(getAt(values, path.split('.')));
const unlessOff = (values: Mapping, path: string, ...images: string[]): string[] =>
  getAt(values, path.split('.')) === false ? [] : images;

const longhorn = (tag: string, ...helpers: string[]): string[] =>
  under(
    'longhornio',
    ...at(tag, 'longhorn-manager', 'longhorn-engine', 'longhorn-instance-manager', 'longhorn-share-manager'),
    ...at(tag, 'longhorn-ui', 'backing-image-manager'),
    ...helpers,
  );

const FLUX_CONTROLLERS = ['source', 'kustomize', 'helm', 'notification', 'image-automation', 'image-reflector'];
/** The controllers' tags are in the order above. */
const flux = (cli: string, ...tags: string[]): string[] =>
  under('ghcr.io/fluxcd', `flux-cli:${cli}`, ...FLUX_CONTROLLERS.map((name, i) => `${name}-controller:${tags[i]}`));

const steward: Images = ({ values }) => [
  `ghcr.io/butlerdotdev/steward:${text(values, 'image.tag')}`,
  ...(text(values, 'extraArgs').match(/(?<=-image=)[^,]+/g) ?? []),
  ...unlessOff(
    values,
    'steward-etcd.deploy',
    'quay.io/coreos/etcd:v3.5.17',
    'quay.io/coreos/etcd:v3.5.6',
    `cfssl/cfssl:${text(values, 'steward-etcd.jobs.cfssl.tag')}`,
    `alpine/kubectl:${text(values, 'steward-etcd.jobs.kubectl.tag')}`,
  ),
];

const prometheusStack: Images = ({ values }) => [
  ...under('quay.io/prometheus-operator', ...at('v0.93.1', 'prometheus-operator', 'prometheus-config-reloader')),
  'quay.io/prometheus/alertmanager:v0.34.0',
  'ghcr.io/jkroepke/kube-webhook-certgen:1.8.7',
  'registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0',
  ...unlessOff(values, 'prometheus.enabled', 'quay.io/prometheus/prometheus:v3.14.0-distroless'),
  ...unlessOff(values, 'nodeExporter.enabled', 'quay.io/prometheus/node-exporter:v1.12.1-distroless'),
  ...unlessOff(values, 'grafana.enabled', 'grafana/grafana:13.2.0', 'quay.io/kiwigrid/k8s-sidecar:2.10.1'),
];

const victoriaStack: Images = ({ isMirrored, kubernetesVersion }) => [
  ...under('victoriametrics', 'operator:v0.74.0', 'operator:config-reloader-v0.74.0'),
  ...under('victoriametrics', ...at('v1.150.0', 'victoria-metrics', 'vmagent', 'vmalert')),
  'prom/alertmanager:v0.32.1',
  'grafana/grafana:13.1.1',
  'quay.io/kiwigrid/k8s-sidecar:2.8.1',
  'quay.io/prometheus/node-exporter:v1.11.1',
  'registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.19.1',
  ...(isMirrored ? [] : ['ghcr.io/victoriametrics/sync-job:v0.0.16']),
  // The hook that cleans up takes the cluster's version.
  kubernetesVersion && `registry.k8s.io/kubectl:${kubernetesVersion}`,
];

const azure: Images = ({ values }) => {
  const tag = text(values, 'cloudControllerManager.imageTag');
  const folder = text(values, 'cloudControllerManager.imageRepository');
  return under(folder, ...at(tag, 'azure-cloud-controller-manager', 'azure-cloud-node-manager'));
};

/** By `<repository>/<chart>`, then by version. */
export const CHART_IMAGES: Readonly<Record<string, Readonly<Record<string, Images>>>> = {
  'https://helm.cilium.io/cilium': {
    '1.19.6': under(
      'quay.io/cilium',
      ...at('v1.19.6', 'cilium', 'operator-generic'),
      'cilium-envoy:v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc',
    ),
  },
  'https://metallb.github.io/metallb/metallb': {
    '0.16.1': under('quay.io/metallb', ...at('v0.16.1', 'controller', 'speaker')),
  },
  'https://charts.jetstack.io/cert-manager': {
    'v1.19.6': ['controller', 'webhook', 'cainjector', 'acmesolver', 'startupapicheck'].map(
      (name) => `quay.io/jetstack/cert-manager-${name}:v1.19.6`,
    ),
  },
  'https://charts.longhorn.io/longhorn': {
    '1.11.2': longhorn(
      'v1.11.2',
      ...['csi-attacher:v4.11.0', 'csi-node-driver-registrar:v2.16.0', 'csi-provisioner:v5.3.0', 'csi-resizer:v2.1.0']
        .concat('csi-snapshotter:v8.5.0', 'livenessprobe:v2.18.0')
        .map((each) => `${each}-20260428`),
      'support-bundle-kit:v0.0.84',
    ),
    '1.11.3': ({ values }) =>
      longhorn(
        'v1.11.3',
        `csi-provisioner:${(getAt(values, ['image', 'csi', 'provisioner', 'tag']) as string | undefined) ?? 'v6.3.0'}`,
        ...['csi-attacher:v4.12.0', 'csi-node-driver-registrar:v2.17.0', 'csi-resizer:v2.2.0'],
        ...['csi-snapshotter:v8.6.0', 'livenessprobe:v2.19.0', 'support-bundle-kit:v0.0.88'],
      ),
  },
  'https://traefik.github.io/charts/traefik': { '41.3.0': ['traefik:v3.7.11'] },
  'https://kubernetes.github.io/ingress-nginx/ingress-nginx': {
    '4.15.1': under('registry.k8s.io/ingress-nginx', 'controller:v1.15.1', 'kube-webhook-certgen:v1.6.9'),
  },
  'oci://ghcr.io/butlerdotdev/charts/steward': { '0.4.0': steward },
  'https://kubernetes-sigs.github.io/cluster-api-operator/cluster-api-operator': {
    '0.28.0': ['registry.k8s.io/capi-operator/cluster-api-operator:v0.28.0'],
  },
  'https://charts.dexidp.io/dex': { '0.24.0': ['ghcr.io/dexidp/dex:v2.44.0'] },
  'https://charts.min.io/minio': { '5.4.0': ({ values }) => [`pgsty/silo:${text(values, 'image.tag')}`] },

  'https://kubernetes-sigs.github.io/metrics-server/metrics-server': {
    '3.13.1': ['registry.k8s.io/metrics-server/metrics-server:v0.8.1'],
  },
  'https://prometheus-community.github.io/helm-charts/prometheus': {
    '29.27.0': [
      ...under('quay.io/prometheus', 'prometheus:v3.14.0', 'alertmanager:v0.34.0'),
      ...under('quay.io/prometheus', 'node-exporter:v1.12.1', 'pushgateway:v1.11.3'),
      'quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1',
      'registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0',
    ],
  },
  'https://prometheus-community.github.io/helm-charts/kube-prometheus-stack': { '88.5.3': prometheusStack },
  'https://grafana-community.github.io/helm-charts/grafana': {
    '12.11.1': ['grafana/grafana:13.2.0', 'busybox:1.38.0'],
  },
  'https://grafana-community.github.io/helm-charts/loki': {
    '18.11.0': ['grafana/loki:3.7.6', 'grafana/loki-canary:3.7.6', 'kiwigrid/k8s-sidecar:2.10.1'],
  },
  'https://grafana-community.github.io/helm-charts/tempo': { '2.2.4': ['grafana/tempo:2.10.8'] },
  'https://victoriametrics.github.io/helm-charts/victoria-metrics-k8s-stack': { '0.91.2': victoriaStack },
  'https://victoriametrics.github.io/helm-charts/victoria-metrics-single': {
    '0.44.0': ['victoriametrics/victoria-metrics:v1.149.0'],
  },
  'https://victoriametrics.github.io/helm-charts/victoria-logs-single': {
    '0.13.9': ['victoriametrics/victoria-logs:v1.52.0'],
  },
  'https://helm.vector.dev/vector': { '0.56.0': ['timberio/vector:0.56.0-distroless-libc'] },
  'https://jaegertracing.github.io/helm-charts/jaeger': { '4.11.1': ['jaegertracing/jaeger:2.19.0'] },
  'https://open-telemetry.github.io/opentelemetry-helm-charts/opentelemetry-collector': {
    '0.170.0': ['ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-k8s:0.158.0'],
  },

  'https://vmware-tanzu.github.io/helm-charts/velero': { '12.1.0': ['velero/velero:v1.18.1'] },
  'https://fluxcd-community.github.io/helm-charts/flux2': {
    '2.15.0': flux('v2.5.1', 'v1.5.0', 'v1.5.1', 'v1.2.0', 'v1.5.0', 'v0.40.0', 'v0.34.0'),
    '2.16.4': flux('v2.6.4', 'v1.6.2', 'v1.6.1', 'v1.3.0', 'v1.6.0', 'v0.41.2', 'v0.35.2'),
    '2.17.2': flux('v2.7.5', 'v1.7.4', 'v1.7.3', 'v1.4.5', 'v1.7.5', 'v1.0.4', 'v1.0.4'),
    '2.18.3': flux('v2.8.5', 'v1.8.2', 'v1.8.3', 'v1.5.3', 'v1.8.3', 'v1.1.1', 'v1.1.1'),
  },
  'https://argoproj.github.io/argo-helm/argo-cd': {
    '10.1.1': ({ isMirrored }) => [
      'quay.io/argoproj/argocd:v3.4.4',
      'ghcr.io/dexidp/dex:v2.45.1',
      // A mirror takes it from Docker Hub, which the chart's own registry copies.
      `${isMirrored ? 'redis' : 'ecr-public.aws.com/docker/library/redis'}:8.2.3-alpine`,
    ],
  },
  'https://charts.external-secrets.io/external-secrets': {
    '2.9.0': ['ghcr.io/external-secrets/external-secrets:v2.9.0'],
  },
  'https://bitnami.github.io/sealed-secrets/sealed-secrets': { '2.19.1': ['bitnami/sealed-secrets-controller:0.38.4'] },
  'https://kubernetes-sigs.github.io/external-dns/external-dns': {
    '1.21.1': ['registry.k8s.io/external-dns/external-dns:v0.21.0'],
  },

  'https://blob.istio.io/istio-release/charts/base': { '1.30.3': [] },
  'https://blob.istio.io/istio-release/charts/istiod': { '1.30.3': at('1.30.3', 'istio/pilot', 'istio/proxyv2') },
  'https://helm.linkerd.io/edge/linkerd-crds': { '2026.4.4': [] },
  'https://helm.linkerd.io/edge/linkerd-control-plane': {
    '2026.4.4': under('cr.l5d.io/linkerd', ...at('edge-26.4.4', 'controller', 'proxy', 'debug')),
  },

  'https://cloudnative-pg.github.io/charts/cloudnative-pg': {
    '0.29.0': ['ghcr.io/cloudnative-pg/cloudnative-pg:1.30.0'],
  },
  'oci://ghcr.io/cloudpirates-io/helm-charts/redis': {
    '0.34.18': ['redis:8.10.0@sha256:344e3945a0b431c8ff1eecd58c5573538126bd756f02fc7e218ddf1fc2546366'],
  },
  'oci://ghcr.io/cloudpirates-io/helm-charts/rabbitmq': {
    '0.21.18': [
      'rabbitmq:4.3.5-management@sha256:397fde82bc04522d88680b57cbf5d70caae715a76c957404e52e3f0fa056b8f3',
      'busybox:1.37.0@sha256:b3255e7dfbcd10cb367af0d409747d511aeb66dfac98cf30e97e87e4207dd76f',
    ],
  },
  'https://nats-io.github.io/k8s/helm/charts/nats': {
    '2.14.2': ['nats:2.14.2-alpine', 'natsio/nats-box:0.19.7', 'natsio/nats-server-config-reloader:0.23.0'],
  },

  'https://kubernetes.github.io/cloud-provider-aws/aws-cloud-controller-manager': {
    '0.0.11': ({ values }) => [`registry.k8s.io/provider-aws/cloud-controller-manager:${text(values, 'image.tag')}`],
  },
  'https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo/cloud-provider-azure': {
    '1.36.0': azure,
  },
  'https://nutanix.github.io/helm/nutanix-cloud-provider': {
    '0.6.2': ['ghcr.io/nutanix-cloud-native/cloud-provider-nutanix/controller:v0.6.1'],
  },
  'oci://ghcr.io/siderolabs/charts/talos-cloud-controller-manager': {
    '0.5.4': ['ghcr.io/siderolabs/talos-cloud-controller-manager:v1.12.0'],
  },
};
