// What YAML lets through, though it would not mean what its writer meant.
import type { Scalar } from 'yaml';
import type { SyntaxFault } from './parse.js';
import { parseTrees, yaml } from './syntax-tree.js';

interface Pitfall {
  /** The whole of an unquoted scalar. */
  readonly pattern: RegExp;
  readonly alsoAsKey?: boolean;
  readonly message: string;
  readonly help: string;
}

export const INVISIBLE = {
  message: 'the line has a non-breaking or zero-width space, as text copied from a page often does',
  help: 'type its spaces again',
};

// Helm and kubectl read YAML 1.1. A value that we read otherwise would reach a chart as something else: "no" is true there.
const PITFALLS: readonly Pitfall[] = [
  {
    pattern: /^(yes|no|on|off|y|n)$/i,
    message: 'some YAML readers take this word for true or false, and others for text',
    help: 'write true or false, or put it in quotes',
  },
  {
    pattern: /^[-+]?0\d+$/,
    message: 'some YAML readers take a number with a leading zero for octal, and others do not',
    help: 'leave the zero out, write 0o before an octal number, or put it in quotes',
  },
  {
    pattern: /^[-+]?\d+(_\d+)+$/,
    message: 'some YAML readers take digits with underscores for a number, and others for text',
    help: 'leave the underscores out, or put it in quotes',
  },
  {
    pattern: /^[-+]?(9\d{15}|\d{17,})$/,
    message: 'a number this long may lose its last digits',
    help: 'put it in quotes',
  },
  {
    pattern: /^[-+]?(\.inf|\.nan|\d+(\.\d*)?e\+?(30[89]|3[1-9]\d|[4-9]\d\d|[1-9]\d{3,}))$/i,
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

/** The first of them, in text that parses. */
export function pitfallIn(text: string): SyntaxFault | undefined {
  if (!MAY_HAVE_ONE.test(text)) return undefined;
  const { visit } = yaml();
  let found: SyntaxFault | undefined;
  const inspect = (role: unknown, { type, tag, source = '', range }: Scalar): symbol | undefined => {
    if (type !== 'PLAIN' || tag) return undefined;
    const pitfall = PITFALLS.find(({ pattern, alsoAsKey }) => (alsoAsKey || role !== 'key') && pattern.test(source));
    if (!pitfall) return undefined;
    const before = text.slice(0, range?.[0]).split('\n');
    const { message, help } = pitfall;
    found ??= { line: before.length, column: (before.at(-1)?.length ?? 0) + 1, message, help };
    return visit.BREAK;
  };
  for (const tree of parseTrees(text)) visit(tree, { Scalar: inspect });
  return found;
}
