import type { Fleet } from '../../apps/fleet.js';
import { unitsOf } from '../../apps/units/index.js';
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { isUnder, RENDERED_FOLDER, type FileChanges, type Snapshot } from '../layout.js';
import { requireNoRuleAwaitingUpgrade } from '../releases/needs-upgrade.js';
import type { WorkingTree } from '../working-tree.js';
import { Comparison, renderedChanges } from './compare.js';
import { render } from './render.js';

export interface SynthResult {
  readonly written: string[];
  readonly removed: string[];
  readonly diagnostics: Diagnostic[];
}

/** Engines apply more than YAML, and Helm takes any file of a chart for a template, so only notes are let be. */
function foreignFile(path: string, severity: Diagnostic['severity']): Diagnostic[] {
  if (/\.(md|txt|DS_Store)$/.test(path) && !isUnder(path, `${RENDERED_FOLDER}/charts`)) return [];
  const message = 'synthesis did not write this file, but the engine may apply it unplanned';
  return [fileDiagnostic(path, message, 'move it out of rendered/', severity)];
}

/** A wrong folder or a failed checkout must not read as "delete everything". */
async function refuseEmptyOverFull({ intent }: Fleet, snapshot: Snapshot): Promise<void> {
  if (intent.resources.length > 0) return;
  const config = await snapshot.list(`${RENDERED_FOLDER}/platform/config`);
  if (config.length <= 1 && (await snapshot.list(`${RENDERED_FOLDER}/clusters`)).length === 0) return;
  throw new ButlerError(
    'fleet/ is empty, but rendered/ is not: synthesis would remove all that it holds',
    'restore fleet/, or remove rendered/ yourself if you mean to start again',
  );
}

/** Brings rendered/ up to date and writes the `generated` intent that it comes from, all at once or not at all. */
export async function synthesize(
  fleet: Fleet,
  tree: WorkingTree,
  generated: FileChanges = new Map(),
): Promise<SynthResult> {
  requireNoRuleAwaitingUpgrade(fleet);
  await refuseEmptyOverFull(fleet, tree);
  const result: SynthResult = { written: [], removed: [], diagnostics: [] };
  const onForeign = (path: string): void => void result.diagnostics.push(...foreignFile(path, 'warning'));
  async function* counted(): AsyncGenerator<readonly [string, Buffer | string | null]> {
    for (const changes of [generated, renderedChanges(unitsOf(fleet), tree, undefined, onForeign)]) {
      for await (const change of changes) {
        result[change[1] === null ? 'removed' : 'written'].push(change[0]);
        yield change;
      }
    }
  }
  await tree.write(counted());
  return result;
}

/** Gives what `base`, if any, would have to change, and an error for each file of the snapshot that is not what the intent gives. */
export async function compareRendering(
  fleet: Fleet,
  snapshot: Snapshot,
  base?: Snapshot,
): Promise<{ stale: Diagnostic[]; fromBase: FileChanges }> {
  const [own, other] = await Promise.all([Comparison.of(snapshot), base && Comparison.of(base)]);
  const present = new Set(own.existing);
  const fromBase = new Map<string, string | null>();
  const stale = (await snapshot.links(RENDERED_FOLDER)).map((path) =>
    fileDiagnostic(path, 'rendered/ cannot hold links or submodules', 'remove it'),
  );
  const report = (path: string, state: string): void =>
    void stale.push(
      fileDiagnostic(path, `this rendered file ${state}`, 'run `butlerctl synth`, and commit the result'),
    );
  for (const [path, text] of render(unitsOf(fleet))) {
    if (await own.differs(path, text))
      report(path, present.has(path) ? 'is stale or was edited by hand' : 'is missing');
    if (await other?.differs(path, text)) fromBase.set(path, text);
  }
  const { ours, foreign } = await own.leftovers();
  stale.push(...foreign.flatMap((path) => foreignFile(path, 'error')));
  for (const path of ours) report(path, 'no longer comes from any intent');
  for (const path of (await other?.leftovers())?.ours ?? []) fromBase.set(path, null);
  return { stale, fromBase };
}

export const staleFiles = async (fleet: Fleet, snapshot: Snapshot): Promise<Diagnostic[]> =>
  (await compareRendering(fleet, snapshot)).stale;
