import { AddonRelease } from '../../constructs/addons/addon-release.js';
import { ChartSource, sharedSourceOf } from '../../constructs/addons/chart-source.js';
import { DELETION_POLICIES } from '../../constructs/deletion-policy.js';
import { ENGINE_SETTINGS_LAYER, FOUNDATION_LAYER } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import { annotated, apiGroupOf, NEVER_PRUNE, type Manifest } from '../../constructs/manifest.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import type { ConfigMap } from '../../constructs/upstream/kubernetes.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { chartMirrorOf } from '../catalog/mirror.js';
import type { Fleet } from '../fleet.js';
import { chainOf, definitionsPin, liveInstallation, pinnedDefinitions } from './installation.js';
import { addEachInAFile, layerUnit } from './layer.js';
import { SYNC_ROLE } from './namespace.js';
import type { Unit } from './unit.js';

/** The ConfigMap that tells which fleet a management cluster belongs to. */
export const FLEET_IDENTITY = { name: 'butler-fleet', namespace: SYSTEM_NAMESPACE };

/** Butler's CRDs, its namespace, the guards against deletion, and the rights that cluster units are applied with. */
function baseLayer({ intent: { settings }, installation }: Fleet): Unit {
  const layer = { name: 'base', after: [], link: chainOf(installation).get('base') };
  return layerUnit(layer, settings, definitionsPin(installation), (file, pin) => {
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM_NAMESPACE } };
    const kept = [namespace, ...pinnedDefinitions(pin), ...DELETION_POLICIES].map((each: Manifest) =>
      annotated(each, NEVER_PRUNE),
    );
    addEachInAFile(file, [...kept, SYNC_ROLE]);
  });
}

function engineLayer({ intent: { settings }, installation }: Fleet): Unit[] {
  const engine = engineOf(settings);
  if (!engine.addFoundation) return [];
  const imageMirror = installation?.spec.imageMirror;
  return [
    layerUnit({ name: FOUNDATION_LAYER, after: [], imageMirror }, settings, imageMirror, (file, mirror) =>
      engine.addFoundation?.(file('engine'), settings, mirror),
    ),
  ];
}

function engineSettingsLayer({ intent: { settings } }: Fleet): Unit[] {
  const engine = engineOf(settings);
  const layer = { name: ENGINE_SETTINGS_LAYER, after: [] };
  return engine.addSettings ? [layerUnit(layer, settings, null, (file) => engine.addSettings?.(file('settings')))] : [];
}

/** The whole catalog's repositories, used or not: else a cluster's first use of one would change a shared file. */
function chartsLayer({ intent: { settings }, catalog, installation }: Fleet, after: string[]): Unit {
  const mirror = installation && chartMirrorOf(installation.spec);
  const sources = [...new Set(Object.values(catalog).map(({ chart }) => chart.repository))].map((url) => ({
    url,
    secretName: url === mirror ? installation?.spec.chartMirrorSecretRef?.name : undefined,
  }));
  return layerUnit({ name: 'charts', after }, settings, sources, (file, input) => {
    for (const source of input) new ChartSource(file(sharedSourceOf(source.url).name), 'Source', source);
  });
}

const KINDS_THAT_HOLD_OTHERS = ['CustomResourceDefinition', 'Namespace', 'DataStore'];

/** Deleting one of these would take running clusters along, whoever declared it. */
const isIrreplaceable = ({ apiVersion, kind }: Manifest): boolean =>
  KINDS_THAT_HOLD_OTHERS.includes(kind) || apiGroupOf(apiVersion) === 'operator.cluster.x-k8s.io';

/** A layer of plain objects, if there are any. */
function objectsLayer({ intent: { settings } }: Fleet, name: string, objects: readonly Manifest[]): Unit[] {
  return objects.length > 0 ? [layerUnit({ name, after: ['base'] }, settings, objects, addEachInAFile)] : [];
}

/** The platform's own resources. The management cluster's addons are here too, as this layer never goes away. */
function configLayer({ intent, managementReleases, installation }: Fleet): Unit {
  const resources = intent.resources
    .filter(({ kind }) => kinds[kind].scope !== 'Team')
    .map((each) => (each.kind === 'ClusterBootstrap' ? annotated(each, NEVER_PRUNE) : each))
    .map((each) => (each === installation?.source ? liveInstallation(installation) : each));
  const input = { resources, managementReleases };
  return layerUnit(
    { name: 'config', after: ['base', 'charts'] },
    intent.settings,
    input,
    (file, { resources, managementReleases }) => {
      const { name } = intent.settings;
      const identity: ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: FLEET_IDENTITY, data: { name } };
      addEachInAFile(file, [identity, ...resources]);
      for (const release of managementReleases)
        new AddonRelease(file(`helmrelease_${release.name}`), 'Release', { release, fleetPath: intent.settings.path });
    },
  );
}

export function platformUnits(fleet: Fleet): Unit[] {
  const engine = engineLayer(fleet);
  const identities = [...fleet.providers.values()].flatMap((each) => infrastructureOf(each).sharedObjects?.() ?? []);
  return [
    ...engine,
    ...engineSettingsLayer(fleet),
    baseLayer(fleet),
    chartsLayer(fleet, engine.length > 0 ? [FOUNDATION_LAYER] : []),
    configLayer(fleet),
    ...objectsLayer(
      fleet,
      'identities',
      identities.map((each) => annotated(each, NEVER_PRUNE)),
    ),
    ...objectsLayer(
      fleet,
      'objects',
      fleet.intent.objects.map((each) => (isIrreplaceable(each) ? annotated(each, NEVER_PRUNE) : each)),
    ),
  ];
}
