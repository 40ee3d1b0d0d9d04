import { hash } from 'node:crypto';
import { compareText, isMapping, memoizedByKeys } from '../lib/data.js';

const fieldsOf = memoizedByKeys((keys) =>
  keys.toSorted(compareText).map((key) => ({ key, label: `${JSON.stringify(key)}:` })),
);

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isMapping(value)) return JSON.stringify(value ?? null);
  let text = '';
  for (const { key, label } of fieldsOf(Object.keys(value)))
    if (value[key] !== undefined) text += `${text && ','}${label}${canonical(value[key])}`;
  return `{${text}}`;
}

/**
 * The first hex digits of the SHA-256 of the value's JSON, keys sorted.
 * Templates are named by it, so any change here replaces every machine of every fleet.
 */
export const contentHash = (value: unknown, digits = 10): string => hash('sha256', canonical(value)).slice(0, digits);
