import { Command, Option } from 'clipanion';
import type { WorkingTree } from '../../gitops/working-tree.js';
import { FleetCommand } from '../command.js';

export class Synth extends FleetCommand {
  static override paths = [['synth']];
  static override usage = Command.Usage({
    category: 'The working tree',
    description: 'Run TypeScript apps, validate the fleet, then write rendered/',
    details: 'No other command runs the apps under fleet/platform/. Their output goes to fleet/generated/.',
    examples: [
      ['After editing fleet/ by hand', '$0 synth'],
      ['In CI', '$0 synth --check'],
    ],
  });
  check = Option.Boolean('--check', false, {
    description: 'Write nothing, and fail if rendered/ or fleet/generated/ is not up to date',
  });

  protected async run(): Promise<void> {
    const [{ tree }, { exclusively }] = await Promise.all([this.workspace(), import('../../gitops/tree-lock.js')]);
    return this.check ? this.synthesize(tree) : exclusively(tree.root, () => this.synthesize(tree));
  }

  private async synthesize(tree: WorkingTree): Promise<void> {
    const [
      { generateIntent, staleOutput },
      { hasErrors, InvalidFleet, requireValid },
      { staleFiles, synthesize },
      { count },
      { diagnosticsData, printDiagnostics },
    ] = await Promise.all([
      import('../../gitops/typescript/generate.js'),
      import('../../gitops/diagnostic.js'),
      import('../../gitops/render/synth.js'),
      import('../../lib/text.js'),
      import('../print/diagnostics.js'),
    ]);
    const { loaded, changes, diagnostics } = await generateIntent(tree);
    if (!loaded || hasErrors(diagnostics)) throw new InvalidFleet(diagnostics, 'Nothing was written.');
    const { fleet } = loaded;
    if (this.check) {
      const stale = [...staleOutput(changes), ...(await staleFiles(fleet, tree))];
      requireValid(
        [...diagnostics, ...stale],
        `${changes.size > 0 ? 'fleet/generated/' : 'rendered/'} is not up to date.`,
      );
    }
    const {
      written,
      removed,
      diagnostics: more,
    } = this.check ? { written: [], removed: [], diagnostics: [] } : await synthesize(fleet, tree, changes);
    const warnings = [...diagnostics, ...more];
    printDiagnostics(this.printer, warnings);
    await this.printer.result({ written, removed, diagnostics: diagnosticsData(warnings) }, () =>
      written.length + removed.length > 0
        ? `Wrote ${count(written.length, 'file')} and removed ${removed.length}.`
        : 'rendered/ is up to date.',
    );
  }
}
