// What kubeadm and Talos pull of their own accord.
import { listedImage } from '../../constructs/bootstrap/talos-config.js';
import { machineGroups, type Cluster } from '../../constructs/model/cluster.js';
import { installerOf, type FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { talosMirrorsAt } from '../../crds/registry-mirror.js';
import { minorOf } from '../../lib/units.js';
import { image, type Need } from './model.js';

const KUBERNETES = 'registry.k8s.io';

type Tags = readonly [etcd: string, coreDns: string, pause: string];

/** From `kubeadm config images list` of each release. They change between patch releases. */
const KUBEADM: Readonly<Record<string, Tags>> = {
  'v1.30.3': ['3.5.12-0', 'v1.11.1', '3.9'],
  'v1.31.4': ['3.5.15-0', 'v1.11.3', '3.10'],
  'v1.32.3': ['3.5.16-0', 'v1.11.3', '3.10'],
  'v1.33.4': ['3.5.21-0', 'v1.12.0', '3.10'],
  'v1.34.3': ['3.6.5-0', 'v1.12.1', '3.10.1'],
  'v1.35.0': ['3.6.6-0', 'v1.13.1', '3.10.1'],
};

export const KNOWN_KUBERNETES_VERSIONS = Object.keys(KUBEADM);

/** From Talos's source. Each row holds for a minor version's patch releases, from the first to the last. */
const TALOS: readonly (readonly [minor: number, first: number, last: number, ...Tags])[] = [
  [8, 0, 2, 'v3.5.16', 'v1.11.3', '3.9'],
  [8, 3, 3, 'v3.5.16', 'v1.11.3', '3.10'],
  [8, 4, 4, 'v3.5.17', 'v1.11.3', '3.10'],
  [9, 0, 2, 'v3.5.17', 'v1.12.0', '3.10'],
  [9, 3, 4, 'v3.5.18', 'v1.12.0', '3.10'],
  [9, 5, 5, 'v3.5.19', 'v1.12.0', '3.10'],
  [9, 6, 6, 'v3.5.21', 'v1.12.0', '3.10'],
  [10, 0, 8, 'v3.5.21', 'v1.12.1', '3.10'],
  [10, 9, 9, 'v3.5.26', 'v1.12.1', '3.10'],
  [11, 0, 0, 'v3.6.4', 'v1.12.2', '3.10'],
  [11, 1, 2, 'v3.6.4', 'v1.12.3', '3.10'],
  [11, 3, 6, 'v3.6.5', 'v1.12.4', '3.10'],
  [12, 0, 4, 'v3.6.7', 'v1.13.2', '3.10'],
  [12, 5, 6, 'v3.6.8', 'v1.13.2', '3.10'],
  [12, 7, 7, 'v3.6.9', 'v1.13.2', '3.10'],
  [12, 8, 8, 'v3.6.11', 'v1.14.3', '3.10.1'],
  [12, 9, 11, 'v3.6.11', 'v1.14.2', '3.10.1'],
];

export const controlPlaneImages = (version: string, registry = KUBERNETES): string[] =>
  ['apiserver', 'controller-manager', 'scheduler'].map((name) => `${registry}/kube-${name}:${version}`);

/** The machines of a hosted cluster pull only the pause image: Steward names the rest. */
function kubeadmNeeds({ spec, imageMirror }: Cluster): Need[] {
  const { version, type } = spec.controlPlane;
  const isHosted = type === 'hosted';
  const certain = isHosted ? [] : [...controlPlaneImages(version), `${KUBERNETES}/kube-proxy:${version}`];
  const pulled = (names: string[]): Need[] => names.map((name) => image(name, imageMirror));
  if (!KUBEADM[version]) {
    const subject = `${isHosted ? 'the pause image' : 'the etcd, CoreDNS and pause images'} of kubeadm ${version}`;
    const help = `run \`kubeadm config images list --kubernetes-version ${version}\` with kubeadm of that version`;
    return [...pulled(certain), { subject, help }];
  }
  const [etcd, coreDns, pause] = KUBEADM[version];
  const ofControlPlane = isHosted ? [] : [`${KUBERNETES}/etcd:${etcd}`, `${KUBERNETES}/coredns/coredns:${coreDns}`];
  return pulled([...certain, ...ofControlPlane, `${KUBERNETES}/pause:${pause}`]);
}

/** `others` are further images that the machine's configuration names. */
function talosNeeds(kubernetesVersion: string, talosVersion: string, others: string[], imageMirror?: string): Need[] {
  const mirroredRegistries = Object.keys(imageMirror ? talosMirrorsAt(imageMirror) : {});
  const pulled = (names: string[]): Need[] =>
    names.map((name) => image(name, mirroredRegistries.includes(name.split('/')[0] ?? '') ? imageMirror : undefined));
  const certain = [
    ...controlPlaneImages(kubernetesVersion),
    `ghcr.io/siderolabs/kubelet:${kubernetesVersion}`,
    ...others,
  ];
  const patch = Number(talosVersion.split('.')[2]);
  const row = TALOS.find(([minor, first, last]) => minor === minorOf(talosVersion) && first <= patch && patch <= last);
  if (!row) {
    const subject = `the etcd, CoreDNS and pause images of Talos ${talosVersion}`;
    return [...pulled(certain), { subject, help: 'run `talosctl image k8s-bundle` with talosctl of that version' }];
  }
  const [minor, , , etcd, coreDns, pause] = row;
  return pulled([
    ...certain,
    `${minor < 12 ? 'gcr.io/etcd-development' : KUBERNETES}/etcd:${etcd}`,
    `${KUBERNETES}/coredns/coredns:${coreDns}`,
    `${KUBERNETES}/pause:${pause}`,
  ]);
}

/** Only Butler's present boot script gives containerd the pause image of kubeadm. */
const OWN_PAUSE: Need = {
  subject: 'the pause image of machines whose pool keeps earlier templates',
  help: 'run `containerd config dump | grep sandbox` on one of them',
};

export function tenantMachineNeeds(cluster: Cluster): Need[] {
  const { bootstrap, controlPlane, addons, talos, templates = {} } = cluster.spec;
  const keepsSetUp = Object.values(templates).some((kept) => kept.bootstrap ?? kept.config);
  if (bootstrap === 'kubeadm') return [...kubeadmNeeds(cluster), ...(keepsSetUp ? [OWN_PAUSE] : [])];
  const kubernetesVersion = controlPlane.version;
  const others = [
    ...(addons?.cni?.enabled === false ? [`${KUBERNETES}/kube-proxy:${kubernetesVersion}`] : []),
    ...(talos?.installerImage ? [talos.installerImage] : []),
  ];
  return machineGroups(cluster).flatMap(({ group }) => {
    // spec.talos.version is only the format of the configuration.
    const talosVersion = listedImage(cluster, group)?.talosVersion ?? `in the machine image ${group.image}`;
    return talosNeeds(kubernetesVersion, talosVersion, others, cluster.imageMirror);
  });
}

export const managementMachineNeeds = ({ cluster, talos }: FullBootstrapSpec, imageMirror?: string): Need[] =>
  talosNeeds(cluster.kubernetesVersion, talos.version, [installerOf(talos)], imageMirror);
