import { compareText, unlessEmpty } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import { isTombstone, machineGroups, type Cluster, type MachineGroup } from '../model/cluster.js';
import { formatLabels, kubeletLabels } from '../model/node-labels.js';
import type { StringMap } from '../manifest.js';
import { infrastructureOf } from '../providers/index.js';
import type { Argument, KubeadmConfigSpec } from '../upstream/cluster-api.js';
import type { Bootstrap } from './bootstrap.js';
import { hostedKubeletPatch, KUBEADM_PATCHES_FOLDER } from './hosted-kubelet.js';
import { preparationFiles, PREPARE_NODE_PATH } from './prepare-node.js';
import { listedImage } from './talos-config.js';

export const toArguments = (values: StringMap): Argument[] | undefined =>
  unlessEmpty(
    Object.entries(values)
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, value]) => ({ name, value })),
  );

/** What workers and control-plane machines have in common. */
export function kubeadmConfig(cluster: Cluster, group: MachineGroup, machineTemplateName: string): KubeadmConfigSpec {
  const { controlPlane, timeServers, sshAuthorizedKey } = cluster.spec;
  const infrastructure = infrastructureOf(cluster.provider);
  const node = infrastructure.kubeadmNode(cluster, group, machineTemplateName);
  const labels = formatLabels(kubeletLabels(group));
  const prepare = `bash ${PREPARE_NODE_PATH} ${controlPlane.version.slice(1)}${node.needsGuestAgent ? ' guest-agent' : ''}`;
  const kubeletPatch = hostedKubeletPatch(cluster);
  return {
    files: [...preparationFiles(cluster.imageMirror), ...(kubeletPatch ? [kubeletPatch] : []), ...(node.files ?? [])],
    preKubeadmCommands: [...(node.commands ?? []), prepare],
    joinConfiguration: {
      nodeRegistration: {
        name: node.nodeName,
        criSocket: 'unix:///run/containerd/containerd.sock',
        kubeletExtraArgs: toArguments({
          ...(infrastructure.hasCloudController && { 'cloud-provider': 'external' }),
          ...(labels && { 'node-labels': labels }),
          ...node.kubeletArgs,
        }),
        taints: unlessEmpty(group.taints),
      },
      patches: kubeletPatch && { directory: KUBEADM_PATCHES_FOLDER },
    },
    ntp: timeServers?.length ? { enabled: true, servers: timeServers } : undefined,
    users: sshAuthorizedKey
      ? [{ name: 'butler', sudo: 'ALL=(ALL) NOPASSWD:ALL', shell: '/bin/bash', sshAuthorizedKeys: [sshAuthorizedKey] }]
      : undefined,
  };
}

function* stockImageProblems(cluster: Cluster): Generator<Problem> {
  const { imageMirror, provider, spec } = cluster;
  if (!imageMirror || isTombstone(cluster)) return;
  const isPrepared = (image: string): boolean =>
    !!provider.spec.images?.some(({ name, kubernetesVersion }) => name === image && kubernetesVersion);
  for (const { group, path } of machineGroups(cluster)) {
    if (!group.image || isPrepared(group.image)) continue;
    yield {
      path: [...path, 'image'],
      message: `with an imageMirror nothing is installed at boot, and image ${group.image} of pool ${group.name} is not known to hold kubeadm`,
      help: `use an image that holds containerd and Kubernetes ${spec.controlPlane.version}, listed with that kubernetesVersion in spec.images of ProviderConfig ${provider.metadata.name}`,
    };
  }
}

function* problems(cluster: Cluster): Generator<Problem> {
  for (const { group, path } of machineGroups(cluster)) {
    const isTalos = listedImage(cluster, group)?.talosVersion;
    if (!isTalos && !/talos/i.test(group.image)) continue;
    yield {
      severity: isTalos ? 'error' : 'warning',
      path: [...path, 'image'],
      message: `pool ${group.name} joins with kubeadm, but ${group.image} looks like a Talos image, which cannot run it`,
      help: 'use an image with cloud-init, such as Rocky Linux 9 or Ubuntu, or a standalone cluster with `bootstrap: talos`',
    };
  }
  if (cluster.spec.talos) {
    const help = 'remove it, or set `bootstrap: talos`';
    yield { path: ['spec', 'talos'], message: 'spec.talos has no effect on kubeadm machines', help };
  }
  yield* stockImageProblems(cluster);
}

export const kubeadm: Bootstrap = {
  apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta2',
  templateKind: 'KubeadmConfigTemplate',
  worker: kubeadmConfig,
  problems,
};
