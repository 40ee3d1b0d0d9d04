import { releaseObjects } from '../../constructs/addons/addon-release.js';
import { chartSource } from '../../constructs/addons/chart-source.js';
import { DELETION_POLICIES } from '../../constructs/deletion-policy.js';
import { ENGINE_SETTINGS_LAYER, FOUNDATION_LAYER, type Layer } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import { annotated, apiGroupOf, labelled, NEVER_PRUNE, type Manifest } from '../../constructs/manifest.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { TAKEOVER_POLICIES } from '../../constructs/takeover-policy.js';
import { configMap, namespaceObject } from '../../constructs/upstream/kubernetes.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { chartMirrorOf } from '../catalog/mirror.js';
import type { Fleet } from '../fleet.js';
import { chainOf, liveInstallation } from './installation.js';
import { addEachInAFile, layerUnit } from './layer.js';
import { SYNC_ROLE } from './namespace.js';
import type { Unit } from './unit.js';
import { addAll } from '../../constructs/kube-object.js';
import { definitionsOf, releaseOf, versionOf } from '../releases.js';
import { LAYER_LABEL, VERSION_LABEL } from '../../crds/installation/components.js';

/** The ConfigMap that tells which fleet a management cluster belongs to. */
export const FLEET_IDENTITY = { name: 'butler-fleet', namespace: SYSTEM_NAMESPACE };

const kept = (object: Manifest): Manifest => annotated(object, NEVER_PRUNE);

/** Butler's CRDs, its namespace, the guards against deletion and takeover, and the rights that cluster units are applied with. */
function baseLayer({ intent: { settings }, installation }: Fleet): Unit {
  const layer = { name: 'base', after: [], link: chainOf(installation).get('base') };
  const spec = installation?.spec;
  const version = spec && versionOf(spec, 'crds');
  const crds = spec && releaseOf(spec, versionOf(spec, 'crds'))?.crds;
  return layerUnit(layer, settings, { version, crds }, (file, pin) => {
    const definitions = definitionsOf(pin).map((each) =>
      pin.version ? labelled(each, { [VERSION_LABEL]: pin.version, [LAYER_LABEL]: 'base' }) : each,
    );
    addEachInAFile(file, [
      ...[namespaceObject(SYSTEM_NAMESPACE), ...definitions, ...DELETION_POLICIES, ...TAKEOVER_POLICIES].map(kept),
      SYNC_ROLE,
    ]);
  });
}

/** A layer of the engine's own, if it has objects for one. */
function engineLayer(
  { intent }: Fleet,
  layer: Omit<Layer, 'after'>,
  fileName: string,
  objects?: readonly Manifest[],
): Unit[] {
  if (!objects) return [];
  return [layerUnit({ ...layer, after: [] }, intent.settings, objects, (file, input) => addAll(file(fileName), input))];
}

/** The whole catalog's repositories, used or not: else a cluster's first use of one would change a shared file. */
function chartsLayer({ intent: { settings }, catalog, installation }: Fleet, after: string[]): Unit {
  const mirror = installation && chartMirrorOf(installation.spec);
  const secretName = installation?.spec.chartMirrorSecretRef?.name;
  const urls = new Set(Object.values(catalog).map(({ chart }) => chart.repository));
  const sources = [...urls].map((url) => chartSource(url, url === mirror ? secretName : undefined));
  return layerUnit({ name: 'charts', after }, settings, sources, (file, input) => {
    for (const source of input) addAll(file(source.metadata.name), [source]);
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
    .map((each) => (each.kind === 'ClusterBootstrap' ? kept(each) : each))
    .map((each) => (each === installation?.source ? liveInstallation(installation) : each));
  const { settings } = intent;
  const layer = { name: 'config', after: ['base', 'charts'] };
  return layerUnit(layer, settings, { resources, releases: managementReleases }, (file, input) => {
    addEachInAFile(file, [configMap(FLEET_IDENTITY, { name: settings.name }), ...input.resources]);
    for (const release of input.releases)
      addAll(file(`helmrelease_${release.name}`), releaseObjects(release, settings));
  });
}

export function platformUnits(fleet: Fleet): Unit[] {
  const { settings, objects } = fleet.intent;
  const engine = engineOf(settings);
  const imageMirror = fleet.installation?.spec.imageMirror;
  const foundation = engine.foundation?.(settings, imageMirror);
  const identities = [...fleet.providers.values()].flatMap((each) => infrastructureOf(each).sharedObjects?.() ?? []);
  const declared = objects.map((each) => (isIrreplaceable(each) ? kept(each) : each));
  return [
    ...engineLayer(fleet, { name: FOUNDATION_LAYER, imageMirror }, 'engine', foundation),
    ...engineLayer(fleet, { name: ENGINE_SETTINGS_LAYER }, 'settings', engine.ownSettings),
    baseLayer(fleet),
    chartsLayer(fleet, foundation ? [FOUNDATION_LAYER] : []),
    configLayer(fleet),
    ...objectsLayer(fleet, 'identities', identities.map(kept)),
    ...objectsLayer(fleet, 'objects', declared),
  ];
}
