// Which parts of an installation are on.
import type { InstallationSpec, Parts } from '../../crds/butler-installation.js';
import type { Resources } from '../intent.js';
import { needsLookUps } from '../look-ups.js';

interface Switch {
  readonly enabled?: boolean;
  readonly external?: boolean;
}

/** The settings of a part that Butler installs. Writing its block switches it on. */
export function whenOn<Part extends Switch>(part: Part | undefined, byDefault = false): Part | undefined {
  if (!part) return byDefault ? ({} as Part) : undefined;
  return part.enabled === false || part.external ? undefined : part;
}

export function partsOf(spec: InstallationSpec, resources: Resources): Parts {
  const [own] = resources.all('ClusterBootstrap');
  const looksUp = !!spec.image && resources.all('ProviderConfig').some(needsLookUps);
  return {
    cilium: whenOn(spec.cilium, !!own),
    metallb: whenOn(spec.metallb, !!own?.spec.network?.loadBalancerPool),
    longhorn: whenOn(spec.longhorn),
    certManager: whenOn(spec.certManager, true),
    ingress: whenOn(spec.ingress, true),
    steward: whenOn(spec.steward, true),
    clusterApi: whenOn(spec.clusterApi, true),
    controller: whenOn(spec.controller, true),
    bootstrap: whenOn(spec.bootstrap, !!own),
    providers: whenOn(spec.providers, !!own || resources.all('MachineRequest').length > 0 || looksUp),
    console: whenOn(spec.console),
    dex: whenOn(spec.dex),
    monitoring: whenOn(spec.monitoring),
    logging: whenOn(spec.logging),
    longTermMetrics: whenOn(spec.longTermMetrics),
    backup: whenOn(spec.backup),
  };
}

export const MAY_BE_EXTERNAL = ['metallb', 'certManager', 'ingress', 'steward', 'clusterApi'] as const;

/** The cluster has it, from Butler or from elsewhere. */
export const isPresent = (
  { spec, parts }: { spec: InstallationSpec; parts: Parts },
  name: (typeof MAY_BE_EXTERNAL)[number],
): boolean => !!parts[name] || !!spec[name]?.external;
