// What the fleet, with the config in it, says of its management cluster.
import type { Fleet } from '../../apps/fleet.js';
import { withBootstrapDefaults, type FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import type { Resource } from '../../crds/kinds.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { newFleet } from '../../gitops/bootstrap/fleet-site.js';
import { withBootstrap } from '../../gitops/bootstrap/operation.js';
import { InvalidFleet, requireValid, type Diagnostic } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../../gitops/intent/load.js';
import type { ChartRelease } from './cni.js';
import type { Run } from './run.js';

export type PlannedBootstrap = Omit<Resource<'ClusterBootstrap'>, 'spec'> & { readonly spec: FullBootstrapSpec };

/** What the new cluster will lack, although it comes up. */
function* shortcomings({ installation }: Fleet, { bootstrap, written }: BootstrapConfig): Generator<Diagnostic> {
  const document = written.find(({ resource }) => resource === bootstrap)?.document;
  if (!document || !installation) return;
  const { image, longhorn } = installation.spec;
  if (!image) {
    yield document.diagnose({
      severity: 'warning',
      path: ['metadata', 'name'],
      message: "Butler's own controllers will not run: no status is reported, and the worker count cannot change",
      help: "add a ButlerInstallation whose spec.image is where you publish Butler's image, or do that later by pull request",
    });
  }
  const { schematic, installerImage } = bootstrap.spec.talos ?? {};
  if (longhorn && longhorn.enabled !== false && !schematic && !installerImage) {
    yield document.diagnose({
      severity: 'warning',
      path: ['spec', 'talos'],
      message: "Longhorn needs the iscsi-tools and util-linux-tools extensions, which Talos's plain image lacks",
      help: 'upload a disk image that has them and name its schematic as talos.schematic, which adds none by itself; or switch longhorn off in a ButlerInstallation',
    });
  }
}

export function withoutFaults(config: BootstrapConfig): BootstrapConfig {
  if (config.faults.length === 0) return config;
  // So that one run shows the faults between its fields too. Those of a stand-in fleet's files would only be echoes.
  const { diagnostics } = withBootstrap(newFleet('fleet', {}), config);
  throw new InvalidFleet(diagnostics.filter(({ file }) => file === config.faults[0]?.file));
}

/** Its diagnostics are warnings about what the config changes. */
export function plannedFleet(base: LoadedFleet, config: BootstrapConfig): LoadedFleet {
  const planned = withBootstrap(base, config);
  requireValid(planned.diagnostics);
  const { engine } = base.fleet.intent.settings;
  if (config.engine && config.engine !== engine) {
    const message = `addons.gitOps.type is ${config.engine}, but the fleet's engine is ${engine}`;
    throw new ButlerError(message, 'remove it, or pass --engine for a new fleet');
  }
  const isNews = ({ message }: Diagnostic): boolean => !base.diagnostics.some((each) => each.message === message);
  return { ...planned, diagnostics: [...planned.diagnostics.filter(isNews), ...shortcomings(planned.fleet, config)] };
}

export function plannedBootstrap({ fleet, config }: Pick<Run, 'fleet' | 'config'>): PlannedBootstrap {
  const resource = fleet.resources.get('ClusterBootstrap', config.bootstrap.metadata.name) ?? config.bootstrap;
  return { ...resource, spec: withBootstrapDefaults(resource.spec, config.provider) };
}

export function cniOf({ installation }: Fleet): ChartRelease {
  const release = installation?.releases.find(({ name }) => name === 'cilium');
  if (release?.valuesFrom?.length)
    throw new ButlerError('Cilium comes before any Secret that its valuesFrom names', 'add those after the bootstrap');
  if (release && release.chart !== 'objects') return { ...release, chart: release.chart };
  throw new ButlerError('a new cluster has no pod network without Cilium', 'switch it on in the ButlerInstallation');
}
