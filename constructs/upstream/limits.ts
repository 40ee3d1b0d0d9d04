// What Kubernetes can store, and the mark of a fault that upstream's programs would find only after the merge.
import type { Problem } from '../../lib/problem.js';
import { KIB, MIB } from '../../lib/size.js';

/** Of the entries of a ConfigMap or a Secret, together. */
export const LARGEST_DATA = MIB;
/** Of one object in etcd, unless that is started with a higher limit. */
export const LARGEST_OBJECT = 1.5 * MIB;
/** Of an object's annotations together, with their keys. */
export const LARGEST_ANNOTATIONS = 256 * KIB;

/** Release 0.1.0 let these through. `of` tells the fault from the resource's others, and must not change as it is mended. */
export const refusedUpstream = (of: unknown, amount = 0): Pick<Problem, 'since' | 'offence'> => ({
  since: '0.2.0',
  offence: { of, amount },
});
