import type { Mapping } from '../../lib/data.js';
import type { Path, Problem } from '../../lib/problem.js';
import { minorOf } from '../../lib/units.js';
import type { Release } from '../addons/release.js';
import { machineGroups, type Cluster, type MachineGroup } from '../model/cluster.js';
import { repositoryIn } from '../image-mirror.js';
import { controllerChart } from '../providers/cloud.js';
import type { Bootstrap } from './bootstrap.js';
import { listedImage, talosConfig, talosNodeOf, talosVersionOf } from './talos-config.js';

/** The configuration formats that the bootstrap provider knows and that have every field we set. */
export const FORMATS = { oldest: 8, newest: 12 };

/** Talos 1.12 runs Kubernetes 1.30 to 1.35, and each release moves both ends by one. */
export const kubernetesMinors = (talosVersion: string): [number, number] => [
  minorOf(talosVersion) + 18,
  minorOf(talosVersion) + 23,
];

const OTHER_SYSTEMS = /rocky|alma|rhel|centos|ubuntu|debian|flatcar/i;
const VERSION: Path = ['spec', 'talos', 'version'];

/** Talos mounts cgroups itself and lets no pod load kernel modules. Port 7445 is its proxy to the API servers. */
export const CILIUM: Mapping = {
  kubeProxyReplacement: true,
  k8sServiceHost: 'localhost',
  k8sServicePort: 7445,
  cgroup: { autoMount: { enabled: false }, hostRoot: '/sys/fs/cgroup' },
  securityContext: {
    capabilities: {
      ciliumAgent: [
        ...['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'IPC_LOCK', 'KILL', 'NET_ADMIN', 'NET_RAW'],
        ...['SETGID', 'SETUID', 'SYS_ADMIN', 'SYS_RESOURCE'],
      ],
      cleanCiliumState: ['NET_ADMIN', 'SYS_ADMIN', 'SYS_RESOURCE'],
    },
  },
};

const cloudController = ({ imageMirror }: Cluster): Release => ({
  ...controllerChart('oci://ghcr.io/siderolabs/charts', 'talos-cloud-controller-manager', '0.5.4'),
  values: {
    // As a DaemonSet it uses the host's network, and so does not wait for the CNI.
    daemonSet: { enabled: true },
    enabledControllers: ['cloud-node'],
    image: repositoryIn(imageMirror, 'ghcr.io/siderolabs/talos-cloud-controller-manager'),
  },
});

function imageProblem(cluster: Cluster, group: MachineGroup, path: Path): Problem | undefined {
  const listed = listedImage(cluster, group);
  if (listed?.talosVersion || (!listed && /talos/i.test(group.image))) return undefined;
  const isOther = !!listed || OTHER_SYSTEMS.test(group.image);
  return {
    severity: isOther ? 'error' : 'warning',
    path: [...path, 'image'],
    message: `pool ${group.name} boots Talos, but ${group.image} is not ${isOther ? '' : 'known to be '}a Talos image`,
    help: `list a Talos image with its talosVersion in spec.images of ProviderConfig ${cluster.provider.metadata.name}`,
  };
}

function versionProblem(cluster: Cluster, group: MachineGroup): Problem | undefined {
  const format = talosVersionOf(cluster, group);
  const ofImage = listedImage(cluster, group)?.talosVersion;
  if (!format) {
    const help = `set spec.talos.version, or list the image with its talosVersion in ProviderConfig ${cluster.provider.metadata.name}`;
    return { path: VERSION, message: `the Talos version of ${group.image} is not known`, help };
  }
  if (!format.startsWith('v1.') || minorOf(format) < FORMATS.oldest || minorOf(format) > FORMATS.newest) {
    const help = `set spec.talos.version to one from v1.${FORMATS.oldest}.0 to v1.${FORMATS.newest}.x; a newer image reads an older format`;
    return { path: VERSION, message: `the configuration format of Talos ${format} is not supported`, help };
  }
  if (ofImage && minorOf(format) > minorOf(ofImage)) {
    const message = `${group.image} holds Talos ${ofImage}, which cannot read the configuration of ${format}`;
    return { path: VERSION, message, help: `use ${ofImage}, or a newer image` };
  }
  const { version } = cluster.spec.controlPlane;
  const [oldest, newest] = kubernetesMinors(ofImage ?? format);
  if (minorOf(version) >= oldest && minorOf(version) <= newest) return undefined;
  return {
    // An image that is not listed may be newer than the format.
    severity: ofImage ? 'error' : 'warning',
    path: ['spec', 'controlPlane', 'version'],
    message: `Talos ${ofImage ?? format} does not run Kubernetes ${version}`,
    help: `use Kubernetes v1.${oldest} to v1.${newest}, or another Talos image`,
  };
}

function problems(cluster: Cluster): Problem[] {
  // The control plane refuses that pairing, and nothing said here would mend it.
  if (cluster.spec.controlPlane.type === 'hosted') return [];
  const found = machineGroups(cluster)
    .filter(({ group }) => group.image)
    .flatMap(({ group, path }) => {
      const ofImage = imageProblem(cluster, group, path);
      return ofImage?.severity === 'error' ? [ofImage] : [ofImage ?? [], versionProblem(cluster, group) ?? []].flat();
    });
  if (cluster.spec.sshAuthorizedKey) {
    found.push({
      path: ['spec', 'sshAuthorizedKey'],
      message: 'Talos has no SSH, so sshAuthorizedKey has no effect',
      help: `remove it; talosctl reaches the machines with the Secret ${cluster.metadata.name}-talosconfig`,
    });
  }
  if (cluster.imageMirror && !cluster.spec.timeServers?.length) {
    found.push({
      severity: 'warning',
      path: ['spec', 'timeServers'],
      message:
        'unless DHCP or the cloud names a time server, Talos asks one on the internet, and does not start without an answer',
      help: "list your own in timeServers, or in the ButlerConfig's defaultTimeServers",
    });
  }
  // Pools that share an image share its faults.
  return [...new Map(found.map((problem) => [problem.message, problem])).values()];
}

export const talos: Bootstrap = {
  apiVersion: 'bootstrap.cluster.x-k8s.io/v1alpha3',
  templateKind: 'TalosConfigTemplate',
  enforcesPodSecurity: true,
  worker: talosConfig,
  releases: (cluster) => (talosNodeOf(cluster).needsTalosCloudController ? [cloudController(cluster)] : []),
  addonValues: () => ({ cilium: CILIUM }),
  problems,
};
