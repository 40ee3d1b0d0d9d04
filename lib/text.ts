// Shows text that anybody may have written: a user, a forge, Git or a live cluster.

/** What steers a terminal or reorders the text around it. Tabs and line feeds do neither. */
const STEERING = /[^\P{Cc}\t\n]|[\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells out such characters as `\u001b`. JSON and our YAML hold them only in quotes, where that reads back the same. */
export const printable = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(STEERING, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** For a cell, a title or a line of a list, where a line break would forge the next one. */
export const oneLine = (text: string): string => printable(withoutPrivateKeys(text)).replace(/[\t\n]/g, ' ');

/** Keeps a message's later lines off the margin, where they would pass for messages of their own. */
export const hanging = (text: string, indent = '  '): string => text.replace(/\n(?=\S)/g, `\n${indent}`);

// Repetitions are bounded, or a file of many megabytes would overflow the stack.
const BEGIN = '-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}';
const END = BEGIN.replace('BEGIN', 'END');
/** Between the lines of a key that may be indented, commented out, or quoted as JSON. */
const GAP = String.raw`(?:[\s#]|\\{1,8}[nr])`;
const DATA = String.raw`[\w+/=][\w+/=-]`;
const HEADER = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n"\\]*(?![^\n"\\])`;

/** Forms that need no markers around them: age's, OpenSSH's body, and PuTTY's. */
const BARE = [
  'AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]{20,8000}',
  `b3BlbnNzaC1rZXktdjE[\\w+/=]{20,8000}(?:${GAP}{1,200}${DATA}{15,8000}){0,500}`,
  `Private-Lines: \\d+(?:${GAP}{1,200}${DATA}{15,8000}){1,500}`,
];

const OPENING = `${BEGIN}(?:${GAP}{1,200}${HEADER}){0,4}`;
// Only what looks like a key's data is taken, so two markers cannot hide the text between them.
const LINES = String.raw`(?:\\{1,8}[nr]${DATA}{0,8000}|${GAP}{0,200}${DATA}{15,8000}){1,500}`;
const CLOSING = `(?:${GAP}{1,200}${DATA}{0,80}?)?${GAP}{0,200}${END}`;
const ANY_PART = new RegExp([`${OPENING}${LINES}(?:${CLOSING})?`, ...BARE].join('|'), 'g');
const WITH_DATA = new RegExp([`${OPENING}${GAP}{0,200}[A-Za-z0-9+/]{32}`, ...BARE].join('|'));

/** PEM in base64, as in a kubeconfig. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z0-9+/]{40,200000}={0,2}/g;
const encodesKey = (encoded: string): boolean => WITH_DATA.test(Buffer.from(encoded, 'base64').toString('latin1'));

/** No pattern above matches less, and nearly every value of a fleet is shorter. */
const SHORTEST_KEY = 30;

/** Where the first private key starts. A marker with no data, as in an example or a pattern, is none. */
export const privateKeyAt = (text: string): number | undefined =>
  text.length < SHORTEST_KEY
    ? undefined
    : (WITH_DATA.exec(text) ?? [...text.matchAll(ENCODED_PEM)].find(([encoded]) => encodesKey(encoded)))?.index;

export const privateKeysIn = (text: string): string[] => [
  ...(text.match(ANY_PART) ?? []),
  ...(text.match(ENCODED_PEM) ?? []).filter(encodesKey),
];

const LEFT_OUT = '(private key not shown)';

/** It also takes out the start of a key that was cut short, but leaves a marker with no data. */
export const withoutPrivateKeys = (text: string): string =>
  text.replace(ANY_PART, LEFT_OUT).replace(ENCODED_PEM, (encoded) => (encodesKey(encoded) ? LEFT_OUT : encoded));

export const showsPrivateKey = (text: string): boolean => privateKeysIn(text).length > 0;

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** `a, b and 3 more` */
export const someOf = (names: readonly string[], most = 10): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

/** Any text as the name of a Kubernetes object. It may come out empty. */
export const toLabel = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '');

/** One word for a POSIX shell. */
export const shellQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** `2027-01-31 02:00 UTC`, from milliseconds of the epoch. */
export const formatTime = (time: number): string =>
  `${new Intl.DateTimeFormat('sv-SE', { timeZone: 'UTC', dateStyle: 'short', timeStyle: 'short' }).format(time)} UTC`;
