import { sizesOf, type InstanceType } from './sizes.js';

const series = (name: string): InstanceType[] =>
  sizesOf([
    [(cpu) => `${name}-highcpu-${cpu}`, 1],
    [(cpu) => `${name}-standard-${cpu}`, 4],
    [(cpu) => `${name}-highmem-${cpu}`, 8],
  ]);

/** Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines. */
export const GCP_SIZES: readonly InstanceType[] = [
  ...series('n2'),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...series('n2d'),
  ...sizesOf([[(cpu) => `e2-standard-${cpu}`, 4]], [2, 4, 8, 16, 32]),
];

/** The fourth generation takes no Persistent Disk. */
export const needsHyperdisk = (machineType = ''): boolean => /^[a-z]4[a-z]?-/.test(machineType);
