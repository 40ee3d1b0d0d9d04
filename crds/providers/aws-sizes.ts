import { sizesOf, type InstanceType } from './sizes.js';

const named =
  (family: string) =>
  (cpu: number): string =>
    `${family}.${cpu === 2 ? 'large' : cpu === 4 ? 'xlarge' : `${cpu / 4}xlarge`}`;

const generation = (suffix: string): InstanceType[] =>
  sizesOf([
    [named(`c${suffix}`), 2],
    [named(`m${suffix}`), 4],
    [named(`r${suffix}`), 8],
  ]);

/** Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines. */
export const AWS_SIZES: readonly InstanceType[] = [
  ...generation('7i'),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...['7a', '6i', '6a'].flatMap(generation),
  ...sizesOf([[named('m5'), 4]]),
  { name: 't3.medium', cpu: 2, memory: '4Gi' },
  ...sizesOf([[named('t3'), 4]], [2, 4, 8]),
];
