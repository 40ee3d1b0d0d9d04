import type { Cluster } from '../model/cluster.js';
import type { ControlPlane } from './control-plane.js';
import { kubeadmControlPlane } from './kubeadm.js';
import { steward } from './steward.js';
import { talosControlPlane } from './talos.js';

const standalone: Record<Cluster['spec']['bootstrap'], ControlPlane> = {
  kubeadm: kubeadmControlPlane,
  talos: talosControlPlane,
};

export const controlPlaneOf = ({ spec }: Cluster): ControlPlane =>
  spec.controlPlane.type === 'hosted' ? steward : standalone[spec.bootstrap];
