import { viewFleet, type FleetView } from '../../gitops/inventory.js';
import { ignoredOption, readLocalOption } from '../input/options.js';
import { LiveCommand } from './live-command.js';

/** Shows something of the merged fleet. */
export abstract class ViewCommand extends LiveCommand {
  local = readLocalOption();

  /** Without `withForge`, it needs no token of the forge. */
  view({ withForge = false } = {}): Promise<FleetView> {
    return viewFleet(this.workspace(), { local: this.local, withForge });
  }
}

/** Shows what Git alone can tell. */
export abstract class IntentViewCommand extends ViewCommand {
  override kubeconfig = ignoredOption('--kubeconfig');
  override kubeContext = ignoredOption('--context');
}
