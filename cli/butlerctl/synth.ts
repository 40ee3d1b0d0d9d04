import { Command, Option } from 'clipanion';
import { synthesizeTree } from '../../gitops/synth.js';
import { count } from '../../lib/text.js';
import { FleetCommand } from '../base/fleet-command.js';
import { diagnosticsData, printDiagnostics } from '../print/diagnostics.js';

class Synth extends FleetCommand {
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
    const { written, removed, warnings } = await synthesizeTree(this.workspace().tree, { check: this.check });
    printDiagnostics(this.printer, warnings);
    this.printer.result({ written, removed, diagnostics: diagnosticsData(warnings) }, () =>
      written.length + removed.length > 0
        ? `Wrote ${count(written.length, 'file')} and removed ${removed.length}.`
        : 'rendered/ is up to date.',
    );
  }
}

export const commands = [Synth];
