import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../lib/text.js';
import type { Columns } from './table.js';

/** A spreadsheet would run text that starts like a formula, and turn 1.30 or 007 into a number. */
const asText = (text: string): string =>
  /^\s*[=+\-@＝＋－＠]/.test(text) || (text.trim() && Number.isFinite(Number(text))) ? `'${text}` : text;

export const csvOf = <Item>(items: readonly Item[], columns: Columns<Item>): string =>
  stringify([Object.keys(columns), ...items.map((item) => Object.values(columns).map((cellOf) => cellOf(item)))], {
    // Where the list separator is a semicolon, an unquoted one would start a cell of its own.
    quoted_match: ';',
    cast: { string: (text) => asText(oneLine(text)) },
  });
