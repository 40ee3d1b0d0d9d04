import { getAt, isMapping, withValue, type Mapping } from '../../lib/data.js';
import { formatPath, startsWith, type Path, type Problem } from '../../lib/problem.js';

export const stepsOf = (dotted: string): Path =>
  dotted.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));

/** A document on its way from Go Butler's shape to ours, which remembers where each field was written. */
export class Conversion {
  /** Their paths are those of the document as written. */
  readonly problems: Problem[] = [];
  private readonly moves: { from: Path; to: Path }[] = [];

  constructor(public data: Mapping) {}

  get(path: string): unknown {
    return getAt(this.data, stepsOf(path));
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  set(path: string, value: unknown): void {
    this.data = withValue(this.data, stepsOf(path), value);
  }

  /** Fills in a default of Go Butler's that differs from ours. */
  assume(path: string, value: unknown): void {
    if (!this.has(path)) this.set(path, value);
  }

  move(from: string, to: string, convert: (value: unknown) => unknown = (value) => value): void {
    const value = this.get(from);
    if (value === undefined) return;
    if (this.has(to))
      return this.refuse(from, `${formatPath(stepsOf(to))} says the same: keep only that`, 'is given twice');
    this.moves.push({ from: this.writtenAt(stepsOf(from)), to: stepsOf(to) });
    this.set(from, undefined);
    this.set(to, convert(value));
  }

  /** Drops a field, which is a problem unless it holds one of the `harmless` values. */
  unsupported(path: string, help: string, ...harmless: unknown[]): void {
    const value = this.get(path);
    if (value === undefined) return;
    if (harmless.includes(value)) this.set(path, undefined);
    else this.refuse(path, help, 'is a field of Go Butler that Butler cannot honour');
  }

  /** Refuses whatever is left under `path` once all that can be honoured has moved out. */
  unsupportedRest(path: string, help: string): void {
    const rest = this.get(path);
    if (!isMapping(rest)) return this.unsupported(path, help);
    for (const key of Object.keys(rest)) this.unsupportedRest(`${path}.${key}`, help);
    this.set(path, undefined);
  }

  /** Where a field of the converted document stands in the written one. */
  writtenAt(path: Path): Path {
    const move = this.moves.findLast(({ to }) => startsWith(path, to));
    return move ? [...move.from, ...path.slice(move.to.length)] : path;
  }

  refuse(dotted: string, help: string, verdict: string): void {
    const path = this.writtenAt(stepsOf(dotted));
    this.problems.push({ path, message: `${formatPath(path)} ${verdict}`, help });
    this.set(dotted, undefined);
  }
}
