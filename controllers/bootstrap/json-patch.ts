import { getAt, isMapping, withValue } from '../../lib/data.js';

export interface PatchOperation {
  readonly op: 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}

/** Go Butler writes every value as JSON text. */
function decoded(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function edited(node: unknown, steps: readonly string[], at: string, operation: PatchOperation): unknown {
  const [step = '', ...rest] = steps;
  const { op } = operation;
  const here = `${at}/${step}`;
  const isAdded = op === 'add' && rest.length === 0;
  const value = (child: unknown): unknown => {
    if (!isAdded && child === undefined) throw new Error(`there is no ${here}`);
    if (rest.length > 0) return edited(child, rest, here, operation);
    return op === 'remove' ? undefined : decoded(operation.value);
  };
  if (isMapping(node)) return withValue(node, [step], value(getAt(node, [step])));
  if (!Array.isArray(node)) throw new Error(`${at} is neither a mapping nor a list`);
  const index = step === '-' ? node.length : /^\d+$/.test(step) ? Number(step) : Infinity;
  if (index > node.length) throw new Error(`there is no ${here}`);
  return isAdded ? node.toSpliced(index, 0, value(undefined)) : withValue(node, [index], value(node[index]));
}

/** One step of RFC 6902. talosctl refuses such patches for a configuration of several documents. */
export function applyOperation<T>(document: T, operation: PatchOperation): T {
  const steps = operation.path.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  return edited(document, steps.slice(1), '', operation) as T;
}
