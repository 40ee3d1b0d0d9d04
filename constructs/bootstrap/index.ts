import type { Cluster } from '../model/cluster.js';
import type { Bootstrap } from './bootstrap.js';
import { kubeadm } from './kubeadm.js';
import { talos } from './talos.js';

const bootstraps: Record<Cluster['spec']['bootstrap'], Bootstrap> = { kubeadm, talos };

export const bootstrapOf = ({ spec }: Cluster): Bootstrap => bootstraps[spec.bootstrap];
