import { minorOf } from '../../lib/units.js';

/** The configuration formats that the bootstrap provider knows and that have every field we set. */
export const FORMATS = { oldest: 8, newest: 12 };

/** Talos 1.12 runs Kubernetes 1.30 to 1.35, and each release moves both ends by one. */
export const kubernetesMinors = (talosVersion: string): [number, number] => [
  minorOf(talosVersion) + 18,
  minorOf(talosVersion) + 23,
];
