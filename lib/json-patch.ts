import jsonPatch from 'fast-json-patch';
import { getAt, jsonCopy } from './data.js';

export interface PatchOperation {
  readonly op: 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}

export interface PatchOptions {
  /** Adding past the end of a list appends, where RFC 6902 refuses it. @default false */
  readonly isLenient?: boolean;
}

/** The library's own errors do not say which step of a path is missing. */
function requirePlace(document: unknown, { op, path }: PatchOperation, { isLenient }: PatchOptions): void {
  const steps = path.split('/').slice(1);
  let [node, at] = [document, ''];
  for (const [index, step] of steps.entries()) {
    if (typeof node !== 'object' || node === null) throw new Error(`${at} is neither a mapping nor a list`);
    const isAdded = op === 'add' && index === steps.length - 1;
    const isInRange = !Array.isArray(node) || step === '-' || (/^\d+$/.test(step) && Number(step) <= node.length);
    node = getAt(node, [jsonPatch.unescapePathComponent(step)]);
    at += `/${step}`;
    if (!(isInRange || isLenient) || (node === undefined && !isAdded)) throw new Error(`there is no ${at}`);
  }
}

/** A copy of the document after one step of RFC 6902. Throws an error that names the place if the step does not fit. */
export function applyOperation<T>(document: T, operation: PatchOperation, options: PatchOptions = {}): T {
  const copy = jsonCopy(document);
  requirePlace(copy, operation, options);
  const { op, path, value } = jsonCopy(operation);
  return jsonPatch.applyOperation(copy, { op, path, value }).newDocument;
}
