// How each chart is told of the image mirror. It takes values, since hooks and operators start pods of their own.
import type { Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import type { Catalog } from '../../crds/addon-definition.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import { mergeValues, withValue, type Mapping } from '../../lib/data.js';

/**
 * By the path of a value: the image that it holds by default, or REGISTRY where it takes a registry alone.
 * One that starts with a slash is a path beside a REGISTRY. Only Docker Hub finds its own images without library/.
 */
type Images = Readonly<Record<string, string>>;
const REGISTRY = '';

const IMAGES = {
  cilium: {
    'image.repository': 'quay.io/cilium/cilium',
    'operator.image.repository': 'quay.io/cilium/operator',
    'envoy.image.repository': 'quay.io/cilium/cilium-envoy',
    'certgen.image.repository': 'quay.io/cilium/certgen',
    'nodeinit.image.repository': 'quay.io/cilium/startup-script',
    'hubble.relay.image.repository': 'quay.io/cilium/hubble-relay',
    'hubble.ui.backend.image.repository': 'quay.io/cilium/hubble-ui-backend',
    'hubble.ui.frontend.image.repository': 'quay.io/cilium/hubble-ui',
    'clustermesh.apiserver.image.repository': 'quay.io/cilium/clustermesh-apiserver',
  },
  metallb: {
    'controller.image.repository': 'quay.io/metallb/controller',
    'speaker.image.repository': 'quay.io/metallb/speaker',
    'speaker.frr.image.repository': 'quay.io/frrouting/frr',
  },
  longhorn: { 'global.imageRegistry': REGISTRY },
  'cert-manager': {
    'image.repository': 'quay.io/jetstack/cert-manager-controller',
    'webhook.image.repository': 'quay.io/jetstack/cert-manager-webhook',
    'cainjector.image.repository': 'quay.io/jetstack/cert-manager-cainjector',
    'acmesolver.image.repository': 'quay.io/jetstack/cert-manager-acmesolver',
    'startupapicheck.image.repository': 'quay.io/jetstack/cert-manager-startupapicheck',
  },
  traefik: { 'image.registry': REGISTRY, 'image.repository': '/library/traefik' },
  'ingress-nginx': { 'global.image.registry': REGISTRY },
  steward: {
    'image.repository': 'ghcr.io/butlerdotdev/steward',
    'steward-etcd.image.repository': 'quay.io/coreos/etcd',
    'steward-etcd.jobs.etcd.image': 'quay.io/coreos/etcd',
    'steward-etcd.jobs.cfssl.image': 'cfssl/cfssl',
  },
  'cluster-api-operator': { 'image.manager.repository': 'registry.k8s.io/capi-operator/cluster-api-operator' },
  dex: { 'image.repository': 'ghcr.io/dexidp/dex' },
  'prometheus-operator': { 'global.imageRegistry': REGISTRY },
  'victoria-metrics-single': { 'global.image.registry': REGISTRY },
  loki: { 'global.imageRegistry': REGISTRY },
  'vector-agent': { 'image.repository': 'docker.io/timberio/vector' },
  // Its images are set with or without a mirror.
  minio: {},
  velero: { 'image.repository': 'docker.io/velero/velero', 'kubectl.image.repository': 'registry.k8s.io/kubectl' },
  'metrics-server': { 'image.repository': 'registry.k8s.io/metrics-server/metrics-server' },
  prometheus: {
    'server.image.repository': 'quay.io/prometheus/prometheus',
    'configmapReload.prometheus.image.repository': 'quay.io/prometheus-operator/prometheus-config-reloader',
    'alertmanager.image.repository': 'quay.io/prometheus/alertmanager',
    'kube-state-metrics.image.registry': REGISTRY,
    'prometheus-node-exporter.image.registry': REGISTRY,
    'prometheus-pushgateway.image.repository': 'quay.io/prometheus/pushgateway',
  },
  grafana: { 'global.imageRegistry': REGISTRY },
  'victoria-metrics': {
    'global.image.registry': REGISTRY,
    'global.imageRegistry': REGISTRY,
    'syncJob.image.repository': 'ghcr.io/victoriametrics/sync-job',
    'victoria-metrics-operator.crds.cleanup.image.repository': '/kubectl',
  },
  'victoria-logs': { 'global.image.registry': REGISTRY },
  tempo: { 'global.imageRegistry': REGISTRY },
  jaeger: { 'global.imageRegistry': REGISTRY },
  'otel-collector': {
    'image.repository': 'ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-k8s',
  },
  flux: {
    'cli.image': 'ghcr.io/fluxcd/flux-cli',
    'helmController.image': 'ghcr.io/fluxcd/helm-controller',
    'imageAutomationController.image': 'ghcr.io/fluxcd/image-automation-controller',
    'imageReflectionController.image': 'ghcr.io/fluxcd/image-reflector-controller',
    'kustomizeController.image': 'ghcr.io/fluxcd/kustomize-controller',
    'notificationController.image': 'ghcr.io/fluxcd/notification-controller',
    'sourceController.image': 'ghcr.io/fluxcd/source-controller',
  },
  argocd: {
    'global.image.repository': 'quay.io/argoproj/argocd',
    'dex.image.repository': 'ghcr.io/dexidp/dex',
    'redis.image.repository': 'docker.io/library/redis',
  },
  'external-secrets': {
    'image.repository': 'ghcr.io/external-secrets/external-secrets',
    'webhook.image.repository': 'ghcr.io/external-secrets/external-secrets',
    'certController.image.repository': 'ghcr.io/external-secrets/external-secrets',
  },
  'sealed-secrets': { 'image.registry': REGISTRY },
  'external-dns': { 'image.repository': 'registry.k8s.io/external-dns/external-dns' },
  'istio-base': {},
  istio: { 'global.hub': 'docker.io/istio' },
  'linkerd-crds': {},
  linkerd: {
    controllerImage: 'cr.l5d.io/linkerd/controller',
    'proxy.image.name': 'cr.l5d.io/linkerd/proxy',
    'debugContainer.image.name': 'cr.l5d.io/linkerd/debug',
  },
  cnpg: { 'image.repository': 'ghcr.io/cloudnative-pg/cloudnative-pg' },
  redis: { 'global.imageRegistry': REGISTRY, 'image.repository': '/library/redis' },
  nats: { 'global.image.registry': REGISTRY, 'container.image.repository': '/library/nats' },
  rabbitmq: {
    'global.imageRegistry': REGISTRY,
    'image.repository': '/library/rabbitmq',
    'initContainer.image.repository': '/library/busybox',
  },
} satisfies Record<string, Images>;

/** No chart can be installed without an entry above. */
export type ChartName = keyof typeof IMAGES;

const QUIET_GRAFANA = {
  'grafana.ini': {
    analytics: { reporting_enabled: false, check_for_updates: false, check_for_plugin_updates: false },
    news: { news_feed_enabled: false },
    plugins: { preinstall_disabled: true, public_key_retrieval_disabled: true },
  },
};

/** Switches off what a chart's programs would download from the internet, or report to it. */
const OFFLINE: Partial<Record<ChartName, Mapping>> = {
  longhorn: { defaultSettings: { upgradeChecker: false } },
  traefik: { global: { checkNewVersion: false } },
  'prometheus-operator': { grafana: QUIET_GRAFANA },
  grafana: QUIET_GRAFANA,
  'victoria-metrics': { grafana: QUIET_GRAFANA, syncJob: { enabled: false } },
  loki: { loki: { analytics: { reporting_enabled: false } } },
  tempo: { tempo: { reportingEnabled: false } },
  linkerd: { disableHeartBeat: true },
  minio: { environment: { MINIO_UPDATE: 'off' } },
};

export function mirrorValues(chart: ChartName, mirror: string | undefined): Mapping {
  if (!mirror) return {};
  const valueOf = (image: string): string =>
    image === REGISTRY ? mirror : image.startsWith('/') ? image.slice(1) : mirrored(image, mirror);
  return Object.entries<string>(IMAGES[chart]).reduce<Mapping>(
    (values, [path, image]) => withValue(values, path.split('.'), valueOf(image)),
    OFFLINE[chart] ?? {},
  );
}

export const chartMirrorOf = ({ chartMirror, imageMirror }: InstallationSpec): string | undefined =>
  chartMirror ?? (imageMirror && `oci://${imageMirror}/charts`);

/** From the platform's shared source, since only that has the mirror's credentials. */
export function fromChartMirror(release: Release, installation: InstallationSpec | undefined): Release {
  const repository = installation && chartMirrorOf(installation);
  if (!repository || release.chart === 'objects') return release;
  return { ...release, chart: { ...release.chart, repository, ownSource: undefined } };
}

/** The built-in catalog as a site with mirrors gets it. */
export function mirroredCatalog(catalog: Catalog, installation: InstallationSpec | undefined): Catalog {
  const repository = installation && chartMirrorOf(installation);
  if (!repository) return catalog;
  const entries = Object.entries(catalog).map(([name, { chart, defaults, ...entry }]) => {
    const values = mergeValues(defaults?.values, mirrorValues(name as ChartName, installation.imageMirror));
    return [name, { ...entry, chart: { ...chart, repository }, defaults: { ...defaults, values } }] as const;
  });
  return Object.fromEntries(entries);
}
