import type { FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { generateSecrets, TalosError, type RunOptions } from '../talos/talosctl.js';
import { MachineConfigs } from './machine-config.js';
import { Stall } from './progress.js';

/** The last release whose secrets hold no RSA key, which takes seconds to make. */
const WITH_QUICK_SECRETS = 'v1.6.0';

/** Throws a TalosError if Talos would refuse the configuration of any machine. It needs no network. */
export async function checkTalosConfig(spec: FullBootstrapSpec, options: RunOptions = {}): Promise<void> {
  const configs = new MachineConfigs(spec, await generateSecrets(WITH_QUICK_SECRETS, options), options);
  // Workers may be added later, when the patches can no longer change.
  const roles = spec.cluster.topology === 'ha' ? (['control-plane', 'worker'] as const) : (['control-plane'] as const);
  try {
    for (const role of roles) await configs.of({ name: spec.cluster.name, role });
  } catch (error) {
    throw error instanceof Stall ? new TalosError(error.message) : error;
  }
}
