import { Option } from 'clipanion';
import type { Fleet } from '../apps/fleet.js';
import type { Kind } from '../crds/kinds.js';
import type { LoadedFleet } from '../gitops/intent/load.js';
import type { FleetView } from '../gitops/inventory.js';
import { LiveCommand } from './live-command.js';
import { ignoredOption, readLocalOption } from './options.js';

/** Shows something of the merged fleet. */
export abstract class ViewCommand extends LiveCommand {
  local = readLocalOption();

  protected async view({ withForge = true } = {}): Promise<FleetView> {
    const { viewFleet } = await import('../gitops/inventory.js');
    return viewFleet(await this.workspace(), { local: this.local, withForge });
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

/** Prints one of the platform's resources, fit for `apply -f`. */
export abstract class GetResourceCommand extends IntentViewCommand {
  name = Option.String();
  protected abstract readonly kind: Kind;

  protected async run(): Promise<void> {
    const { findResource } = await import('../gitops/operations/find.js');
    await this.printer.resource(findResource(await this.fleet(), this.kind, this.name));
  }
}
