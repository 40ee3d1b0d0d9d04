// Edits YAML as text, so that comments, order and every untouched line survive.
import { isDeepStrictEqual } from 'node:util';
import { toYamlInOrder } from '../../lib/yaml.js';
import { getAt, isMapping, withValue } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { parseIntent } from './parse.js';
import { descend, parseTrees, yaml, type Node, type Step } from './syntax-tree.js';

interface Edit {
  readonly path: Path;
  /** `undefined` removes it. */
  readonly value: unknown;
}

/** A release has no name, and can be thousands of lines long. */
const releaseOf = (item: unknown): unknown => getAt(item, ['format']) && getAt(item, ['version']);
const nameOf = (item: unknown): unknown => getAt(item, ['name']) ?? releaseOf(item) ?? JSON.stringify(item);

function nextEdit(current: unknown, wanted: unknown, path: Path): Edit | undefined {
  let steps: Path;
  if (Array.isArray(current) && Array.isArray(wanted)) {
    // Take out the item that went, rather than turn each later one into its neighbour.
    const gone = current.findIndex((item) => !wanted.some((other) => nameOf(other) === nameOf(item)));
    if (current.length > wanted.length || releaseOf(current[gone]))
      return { path: [...path, gone < 0 ? wanted.length : gone], value: undefined };
    steps = [...wanted.keys()];
  } else if (isMapping(current) && isMapping(wanted)) {
    // Additions come first, so that no mapping is empty on the way.
    steps = Object.keys({ ...wanted, ...current });
  } else return isDeepStrictEqual(current, wanted) ? undefined : { path, value: wanted };
  for (const step of steps) {
    const edit = nextEdit(getAt(current, [step]), getAt(wanted, [step]), [...path, step]);
    if (edit) return edit;
  }
  return undefined;
}

const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);
const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset);
const isOneLine = (value: unknown): boolean =>
  typeof value !== 'object' && !toYamlInOrder(value).trimEnd().includes('\n');

/** Just after the line on which the node's last value ends. Comments below it belong to what follows. */
function endOfLines(text: string, node: Node): number {
  const { isMap, isSeq } = yaml();
  const pair = isMap(node) && !node.flow ? node.items.at(-1) : undefined;
  const last = pair ? (pair.value ?? pair.key) : isSeq(node) && !node.flow ? node.items.at(-1) : undefined;
  return last ? endOfLines(text, last) : text.indexOf('\n', node.range[1] - 1) + 1;
}

/** From an entry's key or dash to the end of its lines. */
function extentOf(text: string, { parent, key, node }: Step): [start: number, end: number] {
  const end = endOfLines(text, node ?? key ?? parent);
  if (key) return [key.range[0], end];
  const column = columnOf(text, parent.range[0]);
  let line = lineStart(text, node?.range[0] ?? 0);
  while (line > 0 && text[line + column] !== '-') line = lineStart(text, line - 1);
  return [line + column, end];
}

/** An entry of a block collection, its first line not indented. */
function entryText(step: string | number, value: unknown, column: number): string {
  const text = toYamlInOrder(typeof step === 'number' ? [value] : { [step]: value });
  return text.replace(/\n(?=.)/g, `\n${' '.repeat(column)}`);
}

function scalarText(value: unknown, old: Node, inFlow: boolean): string {
  const style = yaml().isScalar(old) ? old.type : undefined;
  if (typeof value === 'string' && style === 'QUOTE_SINGLE') return `'${value.replaceAll("'", "''")}'`;
  const needsJson = style === 'QUOTE_DOUBLE' || (inFlow && String(value).includes(','));
  return needsJson ? JSON.stringify(value) : toYamlInOrder(value).trimEnd();
}

/** JSON, which is valid in a flow collection and keeps a JSON file one. */
function flowText(text: string, node: Node, value: unknown): string {
  if (!text.slice(node.range[0], node.range[1]).includes('\n')) return JSON.stringify(value);
  const indent = /^ */.exec(text.slice(lineStart(text, node.range[0])))?.[0] ?? '';
  return JSON.stringify(value, null, 2).replaceAll('\n', `\n${indent}`);
}

function applyEdit(text: string, current: unknown, { path, value }: Edit): string {
  const { isCollection, isScalar } = yaml();
  const root = parseTrees(text)[0]?.contents ?? null;
  const steps = descend(root, path);
  const valueAt = (depth: number): unknown => getAt(withValue(current, path, value), path.slice(0, depth));
  const last = steps.at(-1);
  const reached = last ? last.node : root;
  const exists = steps.length === path.length;
  const replaceEntry = (depth: number): string => {
    const step = steps[depth - 1];
    if (!step) return text;
    const [start, end] = extentOf(text, step);
    return splice(text, start, end, entryText(path[depth - 1] ?? 0, valueAt(depth), columnOf(text, start)));
  };

  const isSimple = isScalar(reached) && reached.range[1] > reached.range[0] && !reached.type?.startsWith('BLOCK');
  if (exists && isSimple && value !== undefined && isOneLine(value)) {
    return splice(text, reached.range[0], reached.range[1], scalarText(value, reached, !!last?.parent.flow));
  }
  const [container, depth] =
    !exists && isCollection(reached) ? [reached, steps.length] : [last?.parent, steps.length - 1];
  if (!container) return text;
  if (container.flow) {
    const becomesBlock = container.items.length === 0 && depth > 0 && !steps[depth - 1]?.parent.flow;
    if (becomesBlock) return replaceEntry(depth);
    return splice(text, container.range[0], container.range[1], flowText(text, container, valueAt(depth)));
  }
  if (container === reached) {
    // Only a merge key can hold a value that is not written here, and that cannot be taken away.
    if (valueAt(depth + 1) === undefined) return text;
    const [column, end] = [columnOf(text, container.range[0]), endOfLines(text, container)];
    return splice(text, end, end, ' '.repeat(column) + entryText(path[depth] ?? 0, valueAt(depth + 1), column));
  }
  if (!last || !exists || value !== undefined) return replaceEntry(steps.length);
  if (container.items.length === 1) return replaceEntry(depth);
  const [start, end] = extentOf(text, last);
  const sharesItsLine = text.slice(lineStart(text, start), start).trim() !== '';
  return sharesItsLine
    ? splice(text, start, end + columnOf(text, start), '')
    : splice(text, lineStart(text, start), end, '');
}

const MOST_EDITS = 5000;

/**
 * The text of one document, changed as little as possible so that it reads as `wanted`; `undefined` if that fails.
 * It reads the text again after each edit, so what an anchor passed on to others is put right as well.
 */
export function rewrite(original: string, wanted: unknown): string | undefined {
  let text = original.endsWith('\n') ? original : `${original}\n`;
  for (let count = 0; count < MOST_EDITS; count++) {
    const parsed = parseIntent(text);
    if ('fault' in parsed) return undefined;
    const edit = nextEdit(parsed.documents[0], wanted, []);
    if (!edit) return count === 0 ? original : text;
    const edited = applyEdit(text, parsed.documents[0], edit);
    if (edited === text) return undefined;
    text = edited;
  }
  return undefined;
}

/** A file's text cut into one piece for each document. Joined, they are the file again. */
export function splitDocuments(text: string): string[] {
  const starts = parseTrees(text).map(({ range }, index) => (index === 0 ? 0 : range[0]));
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}
