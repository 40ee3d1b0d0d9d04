import { sizesOf, type InstanceType } from './sizes.js';

/** Only ever append: a pool without an instanceType gets the first that fits, and another would replace its machines. */
export const AZURE_SIZES: readonly InstanceType[] = [
  ...sizesOf([
    [(cpu) => `Standard_D${cpu}ls_v5`, 2],
    [(cpu) => `Standard_D${cpu}s_v5`, 4],
    [(cpu) => `Standard_E${cpu}s_v5`, 8],
  ]),
  // The rest fit nothing that the above do not, so they are used only when named.
  ...sizesOf([
    [(cpu) => `Standard_F${cpu}s_v2`, 2],
    [(cpu) => `Standard_D${cpu}as_v5`, 4],
    [(cpu) => `Standard_D${cpu}s_v3`, 4],
    [(cpu) => `Standard_E${cpu}as_v5`, 8],
  ]),
];

/** An `s` in a size's name says so: Standard_D4s_v5, or the older Standard_DS3_v2. */
export const takesPremiumDisks = (size = ''): boolean => /^Standard_([DG]S\d|[A-Z]+[-\d]+[a-z]*s)/.test(size);
