import { contentHash } from '../../constructs/hash.js';

const MOST_NAMES = 10;

/** Tells apart names and topics that would otherwise be spelt alike. */
export const shortHash = (value: unknown): string => contentHash(value).slice(0, 6);

/** `a, b and 3 more` */
export const someOf = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '');

export const rotateKeyCommand = (team: string | undefined, recipients: readonly string[]): string =>
  [
    team ? `butlerctl secret rotate-key --team ${team}` : 'butleradm secret rotate-key',
    ...recipients.map((each) => `--age ${each}`),
  ].join(' ');
