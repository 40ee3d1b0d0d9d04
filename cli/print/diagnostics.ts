import type { Diagnostic } from '../../gitops/diagnostic.js';
import { count, hanging, oneLine } from '../../lib/text.js';
import type { Palette, Printer } from './printer.js';

const WIDEST_QUOTE = 160;

function describe(
  { severity, file, line, column, message, help, source, length = 1 }: Diagnostic,
  colours: Palette,
): string {
  const paint = severity === 'error' ? colours.red : colours.yellow;
  const lines = [`${colours.bold(`${oneLine(file)}:${line}:${column}`)}: ${paint(severity)}: ${hanging(message)}`];
  if (source?.trim() && source.length <= WIDEST_QUOTE) {
    const width = (from: number, to: number): number => oneLine(source.slice(from, to)).length;
    const underline = '^'.repeat(Math.max(1, width(column - 1, column - 1 + length)));
    lines.push(
      `  ${line} | ${oneLine(source.trimEnd())}`,
      `  ${' '.repeat(String(line).length)} | ${' '.repeat(width(0, column - 1))}${paint(underline)}`,
    );
  }
  return [...lines, `  ${colours.cyan('fix')}: ${hanging(help)}`].join('\n');
}

export function printDiagnostics(printer: Printer, diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) printer.notice(`${describe(diagnostic, printer.errorColours)}\n`);
}

const total = (diagnostics: readonly Diagnostic[]): number =>
  diagnostics.reduce((sum, { standsFor = 1 }) => sum + standsFor, 0);

/** `2 errors and 1 warning` */
export const tally = (diagnostics: readonly Diagnostic[]): string =>
  (['error', 'warning'] as const)
    .map((severity) => count(total(diagnostics.filter((each) => each.severity === severity)), severity))
    .filter((text) => !text.startsWith('0 '))
    .join(' and ');

/** As JSON output has them. */
export const diagnosticsData = (diagnostics: readonly Diagnostic[]): object[] =>
  diagnostics.map(({ severity, file, line, column, message, help, standsFor }) => ({
    severity,
    file,
    line,
    column,
    message,
    help,
    standsFor,
  }));
