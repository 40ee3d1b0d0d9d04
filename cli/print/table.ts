import { hanging, oneLine } from '../../lib/text.js';

export type Cell = string | number | undefined;

/** Columns as kubectl prints them. With no rows, nothing. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  if (rows.length === 0) return '';
  const lines = [headings, ...rows].map((row) => row.map((cell) => oneLine(String(cell ?? '')) || '-'));
  const widths = headings.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
  );
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('   ')
        .trimEnd(),
    )
    .join('\n');
}

/** By their headings. */
export type Columns<Item> = Readonly<Record<string, (item: Item) => Cell>>;

export const tableOf = <Item>(items: readonly Item[], columns: Columns<Item>): string =>
  table(
    Object.keys(columns),
    items.map((item) => Object.values(columns).map((cellOf) => cellOf(item))),
  );

/** Labelled values, one a line. Absent ones are left out. */
export function details(fields: Readonly<Record<string, Cell>>): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined && value !== '');
  const width = Math.max(...present.map(([label]) => label.length)) + 2;
  return present
    .map(([label, value]) => `${`${label}:`.padEnd(width)}${hanging(String(value), ' '.repeat(width))}`)
    .join('\n');
}
