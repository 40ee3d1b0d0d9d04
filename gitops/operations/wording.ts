import { contentHash } from '../../constructs/hash.js';

/** Tells apart names and topics that would otherwise be spelt alike. */
export const shortHash = (value: unknown): string => contentHash(value).slice(0, 6);
