// What YAML lets through, though it would not mean what its writer meant.
import { goNumber } from '../../lib/yaml-schema.js';
import { plainScalars } from './go-scalars.js';
import type { SyntaxFault } from './parse.js';

interface Pitfall {
  /** The whole of an unquoted scalar. */
  readonly pattern: RegExp;
  readonly alsoAsKey?: boolean;
  readonly message: string;
  readonly help: string | ((source: string) => string);
}

export const INVISIBLE = {
  message: 'the line has a non-breaking or zero-width space, as text copied from a page often does',
  help: 'type its spaces again',
};

function leadingZeroHelp(source: string): string {
  const [octal, decimal] = [goNumber(source), Number(source)];
  const numbers = octal === decimal ? `${decimal}` : `${octal}, as kubectl reads it, or ${decimal} if you mean that`;
  return `write ${numbers}; or put it in quotes`;
}

/** Refused in Butler's own fields, where `replicas: 010` could mean 8 machines or 10. */
const AMBIGUOUS: readonly Pitfall[] = [
  {
    pattern: /^(yes|no|on|off|y|n)$/i,
    message: 'some YAML readers take this word for true or false, and others for text',
    help: 'write true or false, or put it in quotes',
  },
  {
    pattern: /^[-+]?0\d+$/,
    message: 'some YAML readers take a number with a leading zero for octal, and others do not',
    help: leadingZeroHelp,
  },
  {
    pattern: /^[-+]?\d+(_\d+)+$/,
    message: 'some YAML readers take digits with underscores for a number, and others for text',
    help: 'leave the underscores out, or put it in quotes',
  },
  {
    pattern: /^[-+]?\d+(\.\d*)?e\+?(30[89]|3[1-9]\d|[4-9]\d\d|[1-9]\d{3,})$/i,
    message: 'some YAML readers take this for a number that Kubernetes cannot store, and others for text',
    help: 'put it in quotes',
  },
];

const PITFALLS: readonly Pitfall[] = [
  {
    pattern: /^[-+]?(9(_?\d){15}|\d(_?\d){16,})$/,
    message: 'a number this long may lose its last digits',
    help: 'put it in quotes',
  },
  {
    pattern: /^[-+]?(\.inf|\.nan)$/i,
    message: 'this reads as a number that Kubernetes cannot store',
    help: 'put it in quotes',
  },
  {
    pattern: /^[“”‘’].*[“”‘’]$/,
    message: 'these are typographic quotes, which would become part of the value',
    help: 'type straight quotes instead',
  },
  { pattern: /^\u00a0|\u00a0$|^[^ ]*[:-]\u00a0|[\u200b\ufeff]/, alsoAsKey: true, ...INVISIBLE },
];

/** Cheap, and true of every file with a pitfall, so that few files need the slow parser. */
const MAY_HAVE_ONE =
  /(^|[ ,[])(yes|no|on|off|y|n|[-+]?(0\d+|\d+_[\d_]+|\d{16,}|\.inf|\.nan|[\d.]+e\+?\d{3,})) *([#,\]}]|$)|[\u00a0\u200b\ufeff“‘]/im;

export function placeAt(text: string, offset: number): Pick<SyntaxFault, 'line' | 'column'> {
  const before = text.slice(0, offset).split('\n');
  return { line: before.length, column: (before.at(-1)?.length ?? 0) + 1 };
}

/** The first of them, in text that parses. */
export function pitfallIn(text: string, isValuesFile: boolean): SyntaxFault | undefined {
  if (!MAY_HAVE_ONE.test(text)) return undefined;
  for (const { source, offset, isKey, isForeign } of plainScalars(text, isValuesFile)) {
    const pitfall = [...(isForeign ? [] : AMBIGUOUS), ...PITFALLS].find(
      ({ pattern, alsoAsKey }) => (alsoAsKey || !isKey) && pattern.test(source),
    );
    if (!pitfall) continue;
    const { message, help } = pitfall;
    return { ...placeAt(text, offset), message, help: typeof help === 'string' ? help : help(source) };
  }
  return undefined;
}

/** Release 0.1.0 read by YAML 1.2, but refused these wherever they stood. No stored fleet holds one. */
export const firstReleaseRefused = (source: string, text: string): boolean =>
  AMBIGUOUS.some(({ pattern }) => pattern.test(source)) && MAY_HAVE_ONE.test(text);
