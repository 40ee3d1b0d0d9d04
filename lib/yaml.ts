// A YAML writer for plain data. It is our own because general ones take most of a large synthesis, and leave
// strings such as `0o17` or `=` unquoted, which YAML 1.1 and 1.2 read differently.
import { compareText, memoizedByKeys, type Mapping } from './data.js';

const PLAIN = /^(?:[A-Za-z/](?:[\w./@+=,:() -]*[\w./)=])?|\d+(?:[MGT]i|[hms]))$/;
const NOT_TEXT = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$|: /i;
/** Lines of printable ASCII, none of them blank with spaces, the first not indented, at most one final line break. */
const LITERAL = /^[!-~][ -~]*(?:\n+[ ]*[!-~][ -~]*)*\n?$/;
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const LONGEST_SIMPLE_KEY = 1000;

function inline(text: string): string {
  if (PLAIN.test(text) && !NOT_TEXT.test(text)) return text;
  return JSON.stringify(text).replace(UNPRINTABLE, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === 'string') {
    if (!value.includes('\n') || !LITERAL.test(value)) return inline(value);
    const header = value.endsWith('\n') ? '|' : '|-';
    return `${header}\n${value.replace(/\n$/, '').replace(/^(?=.)/gm, indent)}`;
  }
  // YAML 1.1 reads an exponent as a number only after a decimal point.
  if (typeof value === 'number') return JSON.stringify(value).replace(/^(-?\d+)e/, '$1.0e');
  return JSON.stringify(value ?? null);
}

const LEADING_KEYS = new Map(
  ['apiVersion', 'kind', 'name', 'namespace', 'metadata'].map((key, rank) => [key, rank - 9]),
);
const byRank = (a: string, b: string): number =>
  (LEADING_KEYS.get(a) ?? 0) - (LEADING_KEYS.get(b) ?? 0) || compareText(a, b);

const fieldsOf = (keys: readonly string[]): { key: string; written: string }[] =>
  keys.map((key) => ({ key, written: inline(key) }));
const sortedFieldsOf = memoizedByKeys((keys) => fieldsOf(keys.toSorted(byRank)));

/** `value` with its final line break: after `beforeScalar` if it fits on the line, else after `beforeBlock`. */
function node(value: unknown, indent: string, beforeScalar: string, beforeBlock: string, sorted: boolean): string {
  if (typeof value !== 'object' || value === null) return `${beforeScalar}${scalar(value, indent || '  ')}\n`;
  const deeper = `${indent}  `;
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += `${text ? indent : beforeBlock}-${node(item, deeper, ' ', ' ', sorted)}`;
    return text || `${beforeScalar}[]\n`;
  }
  const nextLine = `\n${deeper}`;
  for (const { key, written } of (sorted ? sortedFieldsOf : fieldsOf)(Object.keys(value))) {
    const entry = (value as Mapping)[key];
    if (entry === undefined) continue;
    const opening = written.length > LONGEST_SIMPLE_KEY ? `? ${written}\n${indent}` : written;
    text += `${text ? indent : beforeBlock}${opening}:${node(entry, deeper, ' ', nextLine, sorted)}`;
  }
  return text || `${beforeScalar}{}\n`;
}

/** The same bytes for the same data, whatever the order of its keys. */
export const toYaml = (value: unknown): string => node(value, '', '', '', true);

/** For files that people go on to edit: keys stay in the order given. */
export const toYamlInOrder = (value: unknown): string => node(value, '', '', '', false);
