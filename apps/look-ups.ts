// A fact that only the hypervisor has is either stated in the ProviderConfig, or looked up by butler-provider.
import type { ProviderConfig } from '../constructs/model/cluster.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import type { Fleet } from './fleet.js';
import type { Report } from './intent.js';
import { secretAt } from './secrets/credentials.js';

/** One without its type's settings has a fault of its own. */
export const needsLookUps = (config: ProviderConfig): boolean =>
  !!config.spec[config.spec.type] && !!infrastructureOf(config).unstated;

export function checkLookUps(fleet: Fleet, report: Report): void {
  const { providers, clusters, installation } = fleet;
  if (installation?.parts.providers) return;
  for (const [name, provider] of providers) {
    const { unstated, credentials } = infrastructureOf(provider);
    // A fleet with neither has yet to say what will apply it.
    if (!unstated || !(installation ?? secretAt(fleet, credentials.secret))) continue;
    const problem = {
      path: unstated.path,
      message: `${unstated.message}, and this fleet runs no butler-provider to look it up`,
      help: `${unstated.help}; or switch on spec.providers in a ButlerInstallation`,
      since: '0.2.0',
    };
    for (const { cluster } of clusters) if (cluster.provider.metadata.name === name) report(provider, problem, cluster);
  }
}
