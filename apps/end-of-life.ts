import { minorOf } from '../lib/units.js';

/** By minor version: the last day of Kubernetes's own support, as endoflife.date had it on 2026-08-22. */
const KUBERNETES: Readonly<Record<number, string>> = {
  30: '2025-07-15',
  31: '2025-11-11',
  32: '2026-02-28',
  33: '2026-06-28',
  34: '2026-10-27',
  35: '2027-02-28',
  36: '2027-06-28',
};

export const endOfLifeOf = (kubernetesVersion: string): string | undefined => KUBERNETES[minorOf(kubernetesVersion)];

export const isEndOfLife = (kubernetesVersion: string, now: Date): boolean =>
  (endOfLifeOf(kubernetesVersion) ?? '9') < now.toISOString().slice(0, 10);
