import { hash } from 'node:crypto';
import { compareText, isMapping } from '../lib/data.js';

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isMapping(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort(compareText)
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)
    .join(',')}}`;
}

/**
 * The first hex digits of the SHA-256 of the value's JSON, keys sorted.
 * Templates are named by it, so any change here replaces every machine of every fleet.
 */
export const contentHash = (value: unknown, digits = 10): string => hash('sha256', canonical(value)).slice(0, digits);
