import { Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { requireOneStandardInput } from '../input/files.js';

export const keyOption = (): string[] =>
  Option.Array('--age-key-file', [], {
    description: 'An age private key that opens the backup, or - for standard input',
  });

export function requireKey(files: readonly string[]): void {
  if (files.length === 0) throw new UsageMistake('pass the private key that opens the backup with --age-key-file');
  requireOneStandardInput(files);
}
