import type { ArtifactList } from '../../apps/images/list.js';
import type { Printer } from './printer.js';
import { table } from './table.js';

const few = ([first, ...others]: readonly string[]): string =>
  others.length > 0 ? `${first} and ${others.length} more` : (first ?? '');

/** What is not known is also said beside data, since a script that copies may not look for it. */
export function printArtifacts(printer: Printer, list: ArtifactList): void {
  const hasMirror = list.artifacts.some(({ mirror }) => mirror);
  const ifMirror = <T>(cell: T): T[] => (hasMirror ? [cell] : []);
  printer.result(list, () =>
    table(
      ['TYPE', 'SOURCE', ...ifMirror('MIRROR'), 'NEEDED BY'],
      list.artifacts.map(({ type, source, mirror, neededBy }) => [type, source, ...ifMirror(mirror), few(neededBy)]),
    ),
  );
  for (const { subject, help, neededBy } of list.unknown) {
    printer.notice(`${printer.errorColours.yellow('not known')}: ${subject}, for ${few(neededBy)}\n  fix: ${help}`);
  }
}
