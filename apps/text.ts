// The rules for text came with 0.2.0. No program can mend what breaks them without changing machines, rights or an
// addon, so the upgrade lists a fleet's faults in butler.yaml, and those stay warnings.
import { contentHash } from '../constructs/hash.js';
import type { Manifest } from '../constructs/manifest.js';
import type { FleetSettings } from '../crds/fleet-settings.js';
import { identityOf } from '../crds/kinds.js';
import type { Problem } from '../lib/problem.js';
import { textProblems } from '../crds/text-rules.js';
import type { Intent, Report } from './intent.js';

/** An entry of `acceptedText`. It holds for this very text in this resource or file, and does not give it away. */
export const acceptedEntry = (place: string, text: unknown): string => `${place} ${contentHash(text, 16)}`;

/** Turns an error into a warning if butler.yaml lists it. */
export const unlessAccepted = <Fault extends Pick<Problem, 'severity' | 'help'>>(
  { acceptedText }: FleetSettings,
  entry: string,
  fault: Fault,
): Fault =>
  acceptedText?.includes(entry)
    ? {
        ...fault,
        severity: 'warning',
        help: `${fault.help}. This is only a warning because acceptedText in butler.yaml lists it`,
      }
    : fault;

export function* textFaults(intent: Intent): Generator<{ subject: Manifest; problem: Problem; entry: string }> {
  // A Secret's entries have a rule of their own, which says to encrypt them.
  const secrets = intent.secrets.map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata }));
  for (const subject of [...intent.resources, ...intent.objects, ...secrets]) {
    for (const { text, ...problem } of textProblems(subject)) {
      // Without positions, which change when another item is removed.
      const field = problem.path.filter((step) => typeof step === 'string');
      yield { subject, problem, entry: acceptedEntry(identityOf(subject), [field, text]) };
    }
  }
}

export function checkText(intent: Intent, report: Report): void {
  for (const { subject, problem, entry } of textFaults(intent))
    report(subject, unlessAccepted(intent.settings, entry, { ...problem, since: '0.2.0' }));
}
