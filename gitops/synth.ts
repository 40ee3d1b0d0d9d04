import { hasErrors, InvalidFleet, requireValid, type Diagnostic } from './diagnostic.js';
import { missingRevisions } from './gate/profiles.js';
import { revisionsForTree } from './operations/revisions.js';
import { staleFiles, synthesize } from './render/synth.js';
import { exclusively } from './tree-lock.js';
import { generateIntent, staleOutput } from './typescript/generate.js';
import type { WorkingTree } from './working-tree.js';

export interface Synthesized {
  readonly written: readonly string[];
  readonly removed: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

async function run(tree: WorkingTree, check: boolean): Promise<Synthesized> {
  const { loaded, changes, diagnostics } = await generateIntent(tree, { check });
  if (!loaded || hasErrors(diagnostics)) throw new InvalidFleet(diagnostics, 'Nothing was written.');
  const { fleet } = loaded;
  if (check) {
    const unstored = missingRevisions(loaded);
    const stale = [...staleOutput(changes), ...(await staleFiles(fleet, tree)), ...unstored];
    requireValid(
      [...diagnostics, ...stale],
      `${changes.size > 0 ? 'fleet/generated/' : unstored.length > 0 ? 'fleet/' : 'rendered/'} is not up to date.`,
    );
    return { written: [], removed: [], warnings: diagnostics };
  }
  const {
    written,
    removed,
    diagnostics: more,
  } = await synthesize(fleet, tree, new Map([...changes, ...revisionsForTree(loaded)]));
  return { written, removed, warnings: [...diagnostics, ...more] };
}

/** Runs the fleet's TypeScript apps, validates it, and writes rendered/. With `check`, it only compares. */
export const synthesizeTree = (tree: WorkingTree, { check = false } = {}): Promise<Synthesized> =>
  check ? run(tree, true) : exclusively(tree.root, () => run(tree, false));
