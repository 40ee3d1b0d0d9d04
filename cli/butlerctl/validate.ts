import { Command } from 'clipanion';
import { hasErrors } from '../../gitops/diagnostic.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { count } from '../../lib/text.js';
import { FleetCommand } from '../base/fleet-command.js';
import { EXIT } from '../context.js';
import { diagnosticsData, printDiagnostics, tally } from '../print/diagnostics.js';

class Validate extends FleetCommand {
  static override paths = [['validate']];
  static override usage = Command.Usage({
    category: 'The working tree',
    description: 'Report every fault in the fleet',
    examples: [['Check the fleet in this folder', '$0 validate']],
  });

  protected async run(): Promise<number> {
    const { fleet, diagnostics } = loadFleet(await readSource(this.workspace().tree));
    const valid = !hasErrors(diagnostics);
    printDiagnostics(this.printer, diagnostics);
    if (diagnostics.length > 0) this.printer.notice(`${tally(diagnostics)}.`);
    this.printer.result({ valid, diagnostics: diagnosticsData(diagnostics) }, () =>
      valid
        ? `The fleet is valid: ${count(fleet.intent.resources.length, 'resource')}, ${count(fleet.clusters.length, 'cluster')}.`
        : '',
    );
    return valid ? EXIT.done : EXIT.failed;
  }
}

export const commands = [Validate];
