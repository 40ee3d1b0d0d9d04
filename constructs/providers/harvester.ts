// Harvester, through Cluster API's KubeVirt provider.
import { IMAGE_ANNOTATION, provisionalStorageClass } from '../../crds/providers/harvester.js';
import { getAt } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import { machineGroups, patchesOf, type Cluster, type MachineGroup } from '../model/cluster.js';
import { fixedAddressProblems, virtualEndpoint, type Endpoint } from './hypervisor.js';
import type { Provider } from './provider.js';
import { isHosted } from './cloud.js';

export interface KubevirtClusterSpec {
  readonly infraClusterSecretRef: { apiVersion: 'v1'; kind: 'Secret'; name: string; namespace: string };
  readonly controlPlaneEndpoint?: Endpoint;
  readonly controlPlaneServiceTemplate?: { metadata: { namespace: string }; spec: { type: 'ClusterIP' } };
}

interface RootDisk {
  readonly metadata: { name: 'root'; annotations: { [IMAGE_ANNOTATION]: string } };
  readonly spec: {
    source: { blank: Record<string, never> };
    pvc: {
      storageClassName: string;
      volumeMode: 'Block';
      accessModes: ['ReadWriteMany'];
      resources: { requests: { storage: string } };
    };
  };
}

interface VirtualMachineInstanceSpec {
  readonly evictionStrategy: 'LiveMigrateIfPossible';
  readonly domain: {
    machine: { type: 'q35' };
    cpu: { cores: number; sockets: 1; threads: 1 };
    memory: { guest: string };
    resources: { requests: { memory: string }; limits: { cpu: string; memory: string } };
    devices: {
      disks: [{ name: 'root'; bootOrder: 1; disk: { bus: 'virtio' } }];
      interfaces: [{ name: 'default'; model: 'virtio'; bridge: Record<string, never> }];
    };
  };
  readonly networks: [{ name: 'default'; multus: { networkName: string } }];
  readonly volumes: [{ name: 'root'; dataVolume: { name: 'root' } }];
}

export interface KubevirtMachineSpec {
  readonly infraClusterSecretRef: KubevirtClusterSpec['infraClusterSecretRef'];
  readonly virtualMachineBootstrapCheck: { checkStrategy: 'none' };
  readonly virtualMachineTemplate: {
    metadata: { namespace: string };
    spec: { runStrategy: 'Always'; dataVolumeTemplates: [RootDisk]; template: { spec: VirtualMachineInstanceSpec } };
  };
}

const instance = ({ cpu, memory }: MachineGroup, networkName: string): VirtualMachineInstanceSpec => ({
  // Not External: the provider would cordon the Node and restart the machine, and nothing would uncordon it.
  evictionStrategy: 'LiveMigrateIfPossible',
  domain: {
    machine: { type: 'q35' },
    cpu: { cores: cpu, sockets: 1, threads: 1 },
    memory: { guest: memory },
    resources: { requests: { memory }, limits: { cpu: String(cpu), memory } },
    devices: {
      disks: [{ name: 'root', bootOrder: 1, disk: { bus: 'virtio' } }],
      interfaces: [{ name: 'default', model: 'virtio', bridge: {} }],
    },
  },
  networks: [{ name: 'default', multus: { networkName } }],
  volumes: [{ name: 'root', dataVolume: { name: 'root' } }],
});

/** The provider then takes that Service's address as the endpoint. Whoever patches it also sees that it reaches the machines. */
const hasLoadBalancerService = (cluster: Cluster): boolean =>
  patchesOf(cluster).some(
    ({ target, merge }) =>
      target.kind === 'KubevirtCluster' &&
      getAt(merge, ['spec', 'controlPlaneServiceTemplate', 'spec', 'type']) === 'LoadBalancer',
  );

export const harvester: Provider<'harvester', KubevirtClusterSpec, KubevirtMachineSpec> = (
  settings,
  config,
  secret,
) => {
  const { namespace = 'default', imageName } = settings;
  const infraClusterSecretRef = { apiVersion: 'v1', kind: 'Secret', ...secret } as const;
  const qualified = (name: string): string => (name.includes('/') ? name : `${namespace}/${name}`);

  function storageClassOf(image: string): string {
    const listed = config.spec.images?.find(({ name }) => qualified(name) === image)?.storageClassName;
    const ofStockImage = imageName && qualified(imageName) === image ? settings.storageClassName : undefined;
    return listed ?? ofStockImage ?? provisionalStorageClass(image);
  }

  // Where no image is named at all, pools name their own.
  const named = [
    ...(imageName || !config.spec.images?.length
      ? [{ ...settings, name: imageName, path: ['spec', 'harvester'] }]
      : []),
    ...(config.spec.images ?? []).map((image, index) => ({ ...image, path: ['spec', 'images', index] })),
  ];
  const classless = named.find(({ storageClassName }) => !storageClassName);
  const unstated: Problem | undefined = classless && {
    path: classless.path,
    message: `the StorageClass of ${classless.name ? `image ${classless.name}` : 'its images'} is not stated`,
    help: "set storageClassName to the image's status.storageClassName in Harvester",
  };

  // The image's StorageClass fills the volume, so the source is blank.
  const rootDisk = (image: string, storage: string): RootDisk => ({
    metadata: { name: 'root', annotations: { [IMAGE_ANNOTATION]: image } },
    spec: {
      source: { blank: {} },
      pvc: {
        storageClassName: storageClassOf(image),
        volumeMode: 'Block',
        accessModes: ['ReadWriteMany'],
        resources: { requests: { storage } },
      },
    },
  });

  return {
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha1',
    kindPrefix: 'Kubevirt',
    hasOtherEndpoint: hasLoadBalancerService,
    unstated,
    credentials: { reservedNames: /-(ssh-keys|userdata)$/ },
    // Every machine is deleted with the Secret that it was made with.
    immutableSettings: ['credentialsRef.name', 'credentialsRef.namespace'],

    // Without this annotation the KubeVirt provider publishes an endpoint of its own before Steward can.
    clusterAnnotations: (cluster) => (isHosted(cluster) ? { 'cluster.x-k8s.io/managed-by': 'steward' } : undefined),

    cluster(cluster): KubevirtClusterSpec {
      if (isHosted(cluster)) return { infraClusterSecretRef };
      return {
        infraClusterSecretRef,
        controlPlaneEndpoint: virtualEndpoint(cluster),
        // The provider always makes this Service, and deletes it with the cluster. It leads to the pod network, which
        // the machines are not on, so it gets no outside address.
        controlPlaneServiceTemplate: { metadata: { namespace }, spec: { type: 'ClusterIP' } },
      };
    },

    claims(cluster) {
      const where = `the Harvester of Secret ${secret.namespace}/${secret.name}`;
      return virtualEndpoint(cluster) ? [`the Service ${namespace}/${cluster.metadata.name}-lb in ${where}`] : [];
    },

    machine: (_cluster, group): KubevirtMachineSpec => ({
      // The provider copies the cluster's only once it has bootstrap data, and could not delete a machine before that.
      infraClusterSecretRef,
      // The default check logs in by SSH, with keys that a hosted cluster does not get.
      virtualMachineBootstrapCheck: { checkStrategy: 'none' },
      virtualMachineTemplate: {
        metadata: { namespace },
        spec: {
          runStrategy: 'Always',
          dataVolumeTemplates: [rootDisk(qualified(group.image), group.disk)],
          template: { spec: instance(group, qualified(settings.networkName)) },
        },
      },
    }),

    // The provider sets the providerID of the Node that has the machine's name, with no domain after it.
    kubeadmNode: () => ({ nodeName: '{{ v1.local_hostname }}', needsGuestAgent: true }),

    // Where classes are stated, nothing may be there to look one up, and new machines would never get a disk.
    *clusterProblems(cluster) {
      if (!named.some(({ storageClassName }) => storageClassName)) return;
      for (const { group, path } of machineGroups(cluster)) {
        if (!group.image || named.some(({ name }) => name && qualified(name) === qualified(group.image))) continue;
        const help = `list it, with its storageClassName, in spec.images of ProviderConfig ${config.metadata.name}`;
        yield {
          path: [...path, 'image'],
          message: `the StorageClass of image ${group.image} is not known`,
          help,
          since: '0.2.0',
        };
      }
    },

    configProblems() {
      const found = [...fixedAddressProblems(config, "their network's DHCP server")];
      if (imageName || !settings.storageClassName) return found;
      const help = 'give each image its own, in spec.images';
      const message = 'storageClassName has no effect without imageName';
      return [...found, { path: ['spec', 'harvester', 'storageClassName'], message, help }];
    },
  };
};
