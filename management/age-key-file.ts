import { ButlerError } from '../lib/errors.js';

export function noAgeKey(): never {
  throw new ButlerError('--age-key-file holds no usable age private key', 'give a file that `age-keygen` wrote');
}

export const identitiesIn = (keyFile: string): string[] => keyFile.match(/(?<=^\s*)AGE-SECRET-KEY-\S+/gm) ?? noAgeKey();
