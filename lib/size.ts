import type { Path } from './problem.js';

export const KIB = 1024;
export const MIB = 1024 * KIB;

export const formatBytes = (bytes: number): string => `${bytes.toLocaleString('en-US')} bytes`;

/** Go writes each of these in six characters. */
const ESCAPED_IN_GO = /[<>&]/g;

const scalarBytes = (value: unknown): number => {
  const text = JSON.stringify(value ?? null);
  return Buffer.byteLength(text) + 5 * (text.match(ESCAPED_IN_GO)?.length ?? 0);
};

/** Sizes of plain data as compact JSON. What YAML's aliases share is measured once, so a vast tree takes no longer. */
export class Sizes {
  private readonly known = new Map<unknown, number>();

  of(value: unknown): number {
    let bytes = this.known.get(value);
    if (bytes !== undefined) return bytes;
    if (typeof value !== 'object' || value === null) bytes = scalarBytes(value);
    else if (Array.isArray(value)) bytes = value.reduce((sum: number, item) => sum + this.of(item) + 1, 1);
    else bytes = Object.entries(value).reduce((sum, [key, item]) => sum + this.of(key) + this.of(item) + 2, 1);
    this.known.set(value, bytes);
    return bytes;
  }

  /** The deepest place that holds most of it. */
  bulkOf(value: unknown): Path {
    if (typeof value !== 'object' || value === null) return [];
    const [key, item] = Object.entries(value).find(([, each]) => this.of(each) > this.of(value) / 2) ?? [];
    return key === undefined ? [] : [Array.isArray(value) ? Number(key) : key, ...this.bulkOf(item)];
  }
}
