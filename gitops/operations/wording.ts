import { contentHash } from '../../constructs/hash.js';

/** Tells apart names and topics that would otherwise be spelt alike. */
export const shortHash = (value: unknown): string => contentHash(value).slice(0, 6);

export const rotateKeyCommand = (team: string | undefined, recipients: readonly string[]): string =>
  [
    team ? `butlerctl secret rotate-key --team ${team}` : 'butleradm secret rotate-key',
    ...recipients.map((each) => `--age ${each}`),
  ].join(' ');
