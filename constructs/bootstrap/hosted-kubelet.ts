// Steward hands every cluster the kubelet defaults of the Kubernetes library that it was built with.
import { minorOf } from '../../lib/units.js';
import type { Cluster } from '../model/cluster.js';
import type { KubeadmFile } from '../upstream/cluster-api.js';

export const KUBEADM_PATCHES_FOLDER = '/etc/kubernetes/patches';

/** The minor version of that library, in Steward 0.4.0. */
const STEWARD_MINOR = 35;

/**
 * An older kubelet exits on the first two, whose feature gates it has off, and by the third would refuse a machine
 * that its own version accepts. Without them, each kubelet takes its own default.
 */
const NEWER_DEFAULTS = { crashLoopBackOff: null, imagePullCredentialsVerificationPolicy: null, failCgroupV1: null };

/** kubeadm applies it while joining. Steward's own configurationJSONPatches cannot remove a field. */
export function hostedKubeletPatch({ spec: { controlPlane } }: Cluster): KubeadmFile | undefined {
  if (controlPlane.type !== 'hosted' || minorOf(controlPlane.version) >= STEWARD_MINOR) return undefined;
  return {
    // Patches apply in the order of their names, so a user's come after this one.
    path: `${KUBEADM_PATCHES_FOLDER}/kubeletconfiguration-0-butler+merge.json`,
    permissions: '0644',
    content: `${JSON.stringify(NEWER_DEFAULTS)}\n`,
  };
}
