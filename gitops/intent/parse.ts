// Values come from js-yaml, which is five times as fast as `yaml`. Only edits and doubtful values need the latter.
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { LARGEST_OBJECT } from '../../constructs/upstream/limits.js';
import { messageOf } from '../../lib/errors.js';
import type { Problem } from '../../lib/problem.js';
import { formatBytes, Sizes } from '../../lib/size.js';
import type { Diagnostic } from '../diagnostic.js';
import { goScalarsIn, respelt } from './go-scalars.js';
import { INVISIBLE } from './pitfalls.js';

export const LIMITS = { bytes: 16 * 1024 * 1024, depth: 64, nodes: 2_000_000, mergedKeys: 200_000 };

const CHARACTERS_PER_NODE = 32;

const SCHEMA = CORE_SCHEMA.withTags(mergeTag);

export type SyntaxFault = Pick<Diagnostic, 'line' | 'column' | 'message' | 'help'>;

export type Parsed = { readonly documents: unknown[] } | { readonly fault: SyntaxFault };

/** Aliases can make a small file stand for a vast or endless tree. */
function isTooLarge(root: unknown): boolean {
  let budget = LIMITS.nodes;
  const exceeds = (value: unknown, depth: number): boolean =>
    (budget -= typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_NODE : 1) < 0 ||
    depth > LIMITS.depth + 1 ||
    (typeof value === 'object' && value !== null && Object.values(value).some((child) => exceeds(child, depth + 1)));
  return exceeds(root, 0);
}

/** Whether aliases make more of `value`, which is written in `text`, than one Kubernetes object could hold. */
export function aliasProblem(value: unknown, text: string): Problem | undefined {
  if (!text.includes('*')) return undefined;
  const sizes = new Sizes();
  const bytes = sizes.of(value);
  // Without aliases, JSON is seldom three times as long as its YAML.
  if (bytes <= Math.max(LARGEST_OBJECT, 3 * text.length)) return undefined;
  return {
    path: sizes.bulkOf(value),
    message: `aliases expand this to ${formatBytes(bytes)}, and Kubernetes stores no object above ${formatBytes(LARGEST_OBJECT)}`,
    help: 'write out less through aliases',
  };
}

/** The parser stumbles over these only later, and blames something else. */
const WHOLE_FILE_CAUSES = [
  {
    pattern: /^<{7}( |$)/,
    message: 'the file has an unresolved merge conflict',
    help: 'keep one side, and remove the <<<<<<<, ======= and >>>>>>> lines',
  },
  { pattern: /^```/, message: 'this line is a Markdown code fence', help: 'remove it, and the one that closes it' },
  { pattern: /^[ -]*[\u00a0\u200b]|^[^#"']*:\u00a0/, ...INVISIBLE },
  { pattern: /\0/, message: 'the file is binary, or UTF-16 without a byte-order mark', help: 'save it as UTF-8' },
];

function explain(error: unknown, text: string): SyntaxFault {
  const lines = text.split('\n');
  for (const { pattern, ...cause } of WHOLE_FILE_CAUSES) {
    const found = lines.findIndex((line) => pattern.test(line));
    if (found >= 0) return { line: found + 1, column: 1, ...cause };
  }
  const { reason = messageOf(error), mark = undefined } = error instanceof YAMLException ? error : {};
  const place = { line: Math.min((mark?.line ?? 0) + 1, lines.length), column: (mark?.column ?? 0) + 1 };
  const line = lines[place.line - 1] ?? '';
  if (/^ *\t/.test(line)) return { ...place, message: 'the line is indented with a tab', help: 'indent with spaces' };
  if (reason.includes('maxDepth'))
    return { ...place, message: `values are nested more than ${LIMITS.depth} levels deep`, help: 'flatten them' };
  if (reason.includes('maxTotalMergeKeys'))
    return { ...place, message: `merge keys copy more than ${LIMITS.mergedKeys} keys`, help: 'split the file' };
  if (reason.includes('duplicate')) {
    const key = /^[^:]*/.exec(line.slice(place.column - 1))?.[0].replace(/^["']|["']$/g, '');
    return {
      ...place,
      message: `duplicate key ${key}`,
      help: 'keep one of them; between two documents, put a line of ---',
    };
  }
  const help = 'check the indentation here, and quote any value that holds ": " or starts with a symbol';
  return { ...place, message: `not valid YAML: ${reason}`, help };
}

export function parseYaml(text: string, schema = SCHEMA): Parsed {
  try {
    const documents = loadAll(text, { schema, maxDepth: LIMITS.depth, maxTotalMergeKeys: LIMITS.mergedKeys });
    if (!text.includes('*') || !isTooLarge(documents)) return { documents };
    const message = `aliases expand to more than ${LIMITS.nodes} values or ${LIMITS.depth} levels`;
    return { fault: { line: 1, column: 1, message, help: 'write out less through aliases' } };
  } catch (error) {
    return { fault: explain(error, text) };
  }
}

/** Like `parseYaml`, but Helm values and patches are read as Helm and kubectl read them. */
export function parseIntent(text: string, isValuesFile = false): Parsed {
  const parsed = parseYaml(text);
  const scalars = 'documents' in parsed ? goScalarsIn(text, isValuesFile) : [];
  return scalars.length === 0 ? parsed : parseYaml(respelt(text, scalars, ({ inGo }) => inGo));
}
