// Private keys that would be committed without being a value: in a comment, or in a file that is not intent.
import { awaitsUpgrade } from '../../apps/newer-rules.js';
import { acceptedEntry, unlessAccepted } from '../../apps/text.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { PRIVATE_KEY_HELP } from '../../crds/text-rules.js';
import { memoized } from '../../lib/data.js';
import { privateKeyAt, privateKeysIn } from '../../lib/text.js';
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { textOf } from './strays.js';

export interface KeyFault {
  readonly diagnostic: Diagnostic;
  readonly entry: string;
}

/** Of a file of intent, only the comments are searched: its values are checked as fields. */
export const keyFaults = memoized((bytes: Buffer, path: string, isIntent: boolean): KeyFault[] => {
  const whole = textOf(bytes);
  if (privateKeyAt(whole) === undefined) return [];
  const text = isIntent ? whole.replace(/^[^#\n]*/gm, '') : whole;
  const at = privateKeyAt(text);
  if (at === undefined) return [];
  const message = `${isIntent ? 'this comment' : 'this file'} holds a private key`;
  const diagnostic = { ...fileDiagnostic(path, message, PRIVATE_KEY_HELP), line: text.slice(0, at).split('\n').length };
  return [{ diagnostic, entry: acceptedEntry(path, privateKeysIn(text)) }];
});

export const keyDiagnostic = (settings: FleetSettings, { diagnostic, entry }: KeyFault): Diagnostic =>
  awaitsUpgrade(settings) ? { ...diagnostic, severity: 'warning' } : unlessAccepted(settings, entry, diagnostic);
