import { Command } from 'clipanion';
import { EXIT, FleetCommand } from '../command.js';

export class Validate extends FleetCommand {
  static override paths = [['validate']];
  static override usage = Command.Usage({
    category: 'The working tree',
    description: 'Report every fault in the fleet',
    examples: [['Check the fleet in this folder', '$0 validate']],
  });

  protected async run(): Promise<number> {
    const [{ loadFleet, readSource }, { hasErrors }, { count }, { diagnosticsData, printDiagnostics, tally }] =
      await Promise.all([
        import('../../gitops/intent/load.js'),
        import('../../gitops/diagnostic.js'),
        import('../../lib/text.js'),
        import('../print/diagnostics.js'),
      ]);
    const { fleet, diagnostics } = loadFleet(await readSource((await this.workspace()).tree));
    const valid = !hasErrors(diagnostics);
    printDiagnostics(this.printer, diagnostics);
    if (diagnostics.length > 0) this.printer.notice(`${tally(diagnostics)}.`);
    await this.printer.result({ valid, diagnostics: diagnosticsData(diagnostics) }, () =>
      valid
        ? `The fleet is valid: ${count(fleet.intent.resources.length, 'resource')}, ${count(fleet.clusters.length, 'cluster')}.`
        : '',
    );
    return valid ? EXIT.done : EXIT.failed;
  }
}
