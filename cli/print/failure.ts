import { InvalidFleet } from '../../gitops/diagnostic.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { hanging } from '../../lib/text.js';
import { diagnosticsData, printDiagnostics, tally } from './diagnostics.js';
import type { Printer } from './printer.js';

export function printFailure(printer: Printer, error: unknown, verbose: boolean): void {
  const { red, cyan } = printer.errorColours;
  if (error instanceof InvalidFleet) {
    printDiagnostics(printer, error.diagnostics);
    printer.notice(`${tally(error.diagnostics)}. ${error.message}`);
    printer.result({ status: 'invalid', diagnostics: diagnosticsData(error.diagnostics) }, () => '');
    return;
  }
  printer.notice(`${red('error')}: ${hanging(messageOf(error))}`);
  const isOurFault = !(error instanceof ButlerError) && !(error as NodeJS.ErrnoException).syscall;
  const help =
    error instanceof ButlerError
      ? error.help
      : isOurFault && 'this is a bug in Butler: report it with the output of --verbose';
  if (help) printer.notice(`  ${cyan('fix')}: ${hanging(help)}`);
  if (verbose && error instanceof Error && !(error instanceof ButlerError)) printer.notice(error.stack ?? '');
}
