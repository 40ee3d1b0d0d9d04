import { viewFleet, type FleetView } from '../../gitops/inventory.js';
import { buildId } from '../build-id.js';
import { ignoredOption, readLocalOption } from '../input/options.js';
import { LiveCommand } from './live-command.js';

/** Shows something of the merged fleet. */
export abstract class ViewCommand extends LiveCommand {
  local = readLocalOption();

  /** Without `withForge`, it needs no token of the forge. With `cluster`, the view may lack other teams. */
  view({ withForge = false, cluster }: { withForge?: boolean; cluster?: string } = {}): Promise<FleetView> {
    const build = buildId();
    const around = cluster && build ? { name: cluster, build } : undefined;
    return viewFleet(this.workspace(), { local: this.local, withForge, around });
  }
}

/** Shows what Git alone can tell. */
export abstract class IntentViewCommand extends ViewCommand {
  override kubeconfig = ignoredOption('--kubeconfig');
  override kubeContext = ignoredOption('--context');
}
