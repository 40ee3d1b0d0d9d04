import { ButlerError } from '../lib/errors.js';
import { UsageMistake } from './command.js';

export function requireOneStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === '-').length > 1) throw new UsageMistake('standard input can be read once');
}

export function noAgeKey(): never {
  throw new ButlerError('--age-key-file holds no usable age private key', 'give a file that `age-keygen` wrote');
}

export const identitiesIn = (keyFile: string): string[] => keyFile.match(/(?<=^\s*)AGE-SECRET-KEY-\S+/gm) ?? noAgeKey();
