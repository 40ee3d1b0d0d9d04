// How each chart is told of the image mirror. It takes values, since hooks and operators start pods of their own.
import { mirrored } from '../../constructs/image-mirror.js';
import { withValue, type Mapping } from '../../crds/data.js';

/** By the path of a value: the image that it holds by default, or REGISTRY where it takes a registry alone. */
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
  traefik: { 'image.registry': REGISTRY },
  'ingress-nginx': { 'global.image.registry': REGISTRY },
  steward: {
    'image.repository': 'ghcr.io/butlerdotdev/steward',
    'steward-etcd.image.repository': 'quay.io/coreos/etcd',
    'steward-etcd.jobs.etcd.image': 'quay.io/coreos/etcd',
    'steward-etcd.jobs.cfssl.image': 'cfssl/cfssl',
    'steward-etcd.jobs.kubectl.image': 'bitnami/kubectl',
  },
  'cluster-api-operator': { 'image.manager.repository': 'registry.k8s.io/capi-operator/cluster-api-operator' },
  dex: { 'image.repository': 'ghcr.io/dexidp/dex' },
  'prometheus-operator': { 'global.imageRegistry': REGISTRY },
  'victoria-metrics-single': { 'global.image.registry': REGISTRY },
  loki: { 'global.imageRegistry': REGISTRY },
  'vector-agent': { 'image.repository': 'docker.io/timberio/vector' },
  minio: { 'image.repository': 'quay.io/minio/minio', 'mcImage.repository': 'quay.io/minio/mc' },
  velero: { 'image.repository': 'docker.io/velero/velero', 'kubectl.image.repository': 'registry.k8s.io/kubectl' },
} satisfies Record<string, Images>;

/** No chart can be installed without an entry above. */
export type ChartName = keyof typeof IMAGES;

export function mirrorValues(chart: ChartName, mirror: string | undefined): Mapping {
  if (!mirror) return {};
  const values = Object.entries<string>(IMAGES[chart]).reduce<Mapping>(
    (all, [path, image]) => withValue(all, path.split('.'), image === REGISTRY ? mirror : mirrored(image, mirror)),
    {},
  );
  // Only Docker Hub finds an image of its own without library/.
  return chart === 'traefik' ? withValue(values, ['image', 'repository'], 'library/traefik') : values;
}
