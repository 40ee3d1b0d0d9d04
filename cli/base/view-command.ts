import type { Fleet } from '../../apps/fleet.js';
import type { LoadedFleet } from '../../gitops/intent/load.js';
import { viewFleet, type FleetView } from '../../gitops/inventory.js';
import { ignoredOption, readLocalOption } from '../input/options.js';
import { LiveCommand } from './live-command.js';

/** Shows something of the merged fleet. */
export abstract class ViewCommand extends LiveCommand {
  local = readLocalOption();

  protected view({ withForge = true } = {}): Promise<FleetView> {
    return viewFleet(this.workspace(), { local: this.local, withForge });
  }
}

/** Shows what Git alone can tell. */
export abstract class IntentViewCommand extends ViewCommand {
  override kubeconfig = ignoredOption('--kubeconfig');
  override kubeContext = ignoredOption('--context');

  /** It needs no token of the forge. */
  protected async loaded(): Promise<LoadedFleet> {
    return (await this.view({ withForge: false })).loaded;
  }

  protected async fleet(): Promise<Fleet> {
    return (await this.loaded()).fleet;
  }
}
