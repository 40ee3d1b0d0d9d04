import { engineOf } from '../../constructs/engines/index.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { Installation, InstallationLayer, Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { releaseOf, versionOf } from '../releases.js';
import { backupLayer } from './backup.js';
import { certificateLayers } from './certificates.js';
import { checkParts, checkReleases } from './check.js';
import { clusterApiLayers } from './cluster-api.js';
import { componentsOf } from './components.js';
import { dexLayer } from './dex.js';
import { ciliumLayer, longhornLayer, metallbLayers } from './foundation.js';
import { ingressLayer } from './ingress.js';
import type { Context } from './model.js';
import { loggingLayer, monitoringLayer } from './observability.js';
import { partsOf } from './parts.js';
import { programLayers } from './programs.js';
import { stewardLayers } from './steward.js';

export const isEmpty = ({ releases = [], programs = [], objects = [] }: InstallationLayer): boolean =>
  releases.length + programs.length + objects.length === 0;

/**
 * An empty layer that is kept goes away, which orphans what it held. Any other stays, to remove what it held.
 * Those that waited for a layer that went wait for what it did.
 */
function withoutGaps(layers: readonly InstallationLayer[]): InstallationLayer[] {
  const skipped = new Map<string, readonly string[]>();
  return layers.flatMap((layer) => {
    const after = [...new Set(layer.after.flatMap((name) => skipped.get(name) ?? [name]))];
    if (!isEmpty(layer)) return [{ ...layer, after }];
    if (!layer.isKept) return [{ ...layer, after: layer.isOptional ? ['base'] : after }];
    skipped.set(layer.name, after);
    return [];
  });
}

function layersOf(context: Context): InstallationLayer[] {
  const steward = stewardLayers(context);
  return withoutGaps([
    ciliumLayer(context),
    ...programLayers(context),
    ...metallbLayers(context),
    longhornLayer(context),
    ...certificateLayers(context),
    ingressLayer(context),
    ...steward,
    ...clusterApiLayers(context),
    dexLayer(context),
    monitoringLayer(context),
    loggingLayer(context),
    backupLayer(context, steward[0]?.releases?.[0]),
  ]);
}

export function resolveInstallation(
  platform: Platform,
  settings: FleetSettings,
  report: Report,
): Installation | undefined {
  const { resources } = platform;
  for (const other of resources.all('ButlerInstallation')) {
    if (other.metadata.name === INSTALLATION_NAME) continue;
    const help = `name it ${INSTALLATION_NAME}`;
    report(other, { path: ['metadata', 'name'], message: 'a fleet has one ButlerInstallation', help });
  }
  const source = resources.get('ButlerInstallation', INSTALLATION_NAME);
  if (!source) return undefined;
  const { spec } = source;
  const refuse: Context['refuse'] = (path, message, help, since) =>
    report(source, { path: ['spec', ...path], message, help, since });
  checkReleases(spec, { refuse });
  if (spec.syncShards && !engineOf(settings).hasShards)
    refuse(['syncShards'], `the engine ${settings.engine} cannot share clusters among shards`, 'remove syncShards');
  const release = releaseOf(spec, spec.version);
  if (!release) return undefined;

  const unlisted = new Set<string>();
  const context: Context = {
    spec,
    parts: partsOf(spec, resources),
    platform,
    settings,
    refuse,
    versionOf(component) {
      if (!release.components[component]) unlisted.add(component);
      return release.components[component] ?? '0.0.0';
    },
  };
  checkParts(context);
  const layers = layersOf(context);
  if (unlisted.size > 0) {
    const message = `release ${release.version} has no version of ${[...unlisted].join(', ')}`;
    refuse(['version'], message, "add each to the release's components");
  }
  const releases = layers.flatMap((layer) => layer.releases ?? []);
  const components = componentsOf(layers, versionOf(spec, 'crds'));
  return { source, spec, release, parts: context.parts, layers, releases, components };
}
