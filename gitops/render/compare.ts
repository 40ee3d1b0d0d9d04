import type { Unit } from '../../apps/units/unit.js';
import { RENDERED_FOLDER, type Snapshot } from '../layout.js';
import { GENERATED_MARK, render } from './render.js';

export type RenderedChange = readonly [path: string, text: string | null];

/** Holds rendered files against a snapshot one at a time, so that one synthesis can serve several snapshots. */
export class Comparison {
  private readonly unclaimed: Set<string>;

  constructor(
    readonly snapshot: Snapshot,
    readonly existing: readonly string[],
  ) {
    this.unclaimed = new Set(existing);
  }

  static async of(snapshot: Snapshot): Promise<Comparison> {
    return new Comparison(snapshot, await snapshot.list(RENDERED_FOLDER));
  }

  async differs(path: string, text: string): Promise<boolean> {
    return !this.unclaimed.delete(path) || !(await this.snapshot.holds(path, text));
  }

  /** The files that `differs` was never asked about: those that synthesis wrote, and those that someone else did. */
  async leftovers(): Promise<{ ours: string[]; foreign: string[] }> {
    const paths = [...this.unclaimed];
    const files = await this.snapshot.read(paths);
    const isOurs = (path: string): boolean => !!files.get(path)?.toString('utf8', 0, 200).includes(GENERATED_MARK);
    return { ours: paths.filter(isOurs), foreign: paths.filter((path) => !isOurs(path)) };
  }
}

/**
 * Yields what must change for the snapshot to hold exactly what these units render: first new texts, then removals.
 * `scope` is the existing files that these units answer for. Those written by someone else are handed to `onForeign`.
 */
export async function* renderedChanges(
  units: readonly Unit[],
  snapshot: Snapshot,
  scope?: readonly string[],
  onForeign?: (path: string) => void,
): AsyncGenerator<RenderedChange> {
  const comparison = new Comparison(snapshot, scope ?? (await snapshot.list(RENDERED_FOLDER)));
  for (const [path, text] of render(units)) if (await comparison.differs(path, text)) yield [path, text];
  const { ours, foreign } = await comparison.leftovers();
  for (const path of foreign) onForeign?.(path);
  for (const path of ours) yield [path, null];
}

export async function collect(changes: AsyncIterable<RenderedChange>): Promise<Map<string, string | null>> {
  const all = new Map<string, string | null>();
  for await (const [path, text] of changes) all.set(path, text);
  return all;
}
