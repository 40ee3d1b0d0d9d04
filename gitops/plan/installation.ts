// What a change does to the objects of a ButlerInstallation, which are told together rather than one by one.
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../crds/data.js';
import { COMPONENTS_ANNOTATION, LAYER_LABEL, OPERATOR_API, VERSION_LABEL } from '../../crds/installation/components.js';
import { identityOf } from '../../crds/kinds.js';
import { parseRange } from '../../crds/units.js';
import { addonChanges } from './addons.js';
import { actionOf, fieldChanges, givesUpAddresses } from './fields.js';
import { NO_EFFECTS, worst, type Change, type Rating } from './plan.js';
import { ObjectDiff, type Pair } from './rendered-diff.js';

type Effect = readonly [rating: Rating, note: string];

const objectOf = ({ before, after }: Pair): LooseManifest => (after ?? before) as LooseManifest;
const layerOf = (object: LooseManifest | undefined): string | undefined => object?.metadata.labels?.[LAYER_LABEL];
const releaseOf = (object: LooseManifest | undefined): string | undefined => object?.metadata.labels?.[VERSION_LABEL];
const isNeverPruned = ({ metadata }: LooseManifest): boolean =>
  metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled';

/** By the last word of each, such as `args, image`. */
function changedFields(pair: Pair, ...paths: string[]): string {
  const fields = fieldChanges(pair, ...paths.map((path) => path.split('.')));
  return [...new Set(fields.map(({ field }) => field.replace(/^.*\.|\[\d+\]/g, '')))].join(', ');
}

function deploymentEffects(pair: Pair): Effect[] {
  const { name } = objectOf(pair).metadata;
  const [from, to] = [releaseOf(pair.before), releaseOf(pair.after)];
  if (!pair.before) return [['safe', `${name} ${to} is installed`]];
  if (!pair.after) return [['disruptive', `${name} is removed`]];
  if (from !== to) return [['disruptive', `${name}: ${from} → ${to}, once those before it are healthy`]];
  const restartedBy = changedFields(pair, 'spec.template');
  if (restartedBy) return [['disruptive', `${name}: its pods restart, because of ${restartedBy}`]];
  const [was, is] = [pair.before, pair.after].map((each) => Number(getAt(each, ['spec', 'replicas'])));
  return was === is ? [] : [['safe', `${name}: ${was} → ${is} replicas`]];
}

function providerEffects(pair: Pair): Effect[] {
  const name = identityOf({ kind: objectOf(pair).kind, metadata: { name: objectOf(pair).metadata.name } });
  const [from, to] = [pair.before, pair.after].map((each) => String(getAt(each, ['spec', 'version'])));
  if (!pair.before) return [['safe', `${name} ${to} is installed`]];
  if (from !== to) return [['disruptive', `${name}: ${from} → ${to}, which cannot be undone`]];
  const restartedBy = changedFields(pair, 'spec');
  return restartedBy ? [['disruptive', `${name}: its pods restart, because of ${restartedBy}`]] : [];
}

function poolEffects({ before, after }: Pair): Effect[] {
  const [old = [], now = []] = [before, after].map(
    (pool) => getAt(pool, ['spec', 'addresses']) as string[] | undefined,
  );
  const lost = old.filter((range) => now.every((each) => givesUpAddresses(parseRange(range), parseRange(each))));
  if (lost.length === 0) return [['safe', `MetalLB gives out ${now.join(', ')}`]];
  const ranges = lost.join(', ');
  return [['destructive', `Services in ${ranges} may lose their address, and a hosted control plane its workers`]];
}

function effectsOf(pair: Pair, isRemoved: boolean): Effect[] {
  const object = objectOf(pair);
  const { apiVersion, kind, metadata } = object;
  const isPart = /^(Deployment|HelmRelease|DataStore|IPAddressPool|ClusterIssuer|Ingress)$/.test(kind);
  if (!pair.after && (isRemoved || isNeverPruned(object))) {
    const note = `${kind} ${metadata.name} stays in the cluster, but is no longer managed`;
    return isPart || apiVersion === OPERATOR_API ? [['disruptive', note]] : [];
  }
  if (kind === 'Deployment') return deploymentEffects(pair);
  if (apiVersion === OPERATOR_API) return providerEffects(pair);
  if (pair.before && pair.after && !changedFields(pair, 'spec', 'rules')) return [];
  if (kind === 'IPAddressPool') return poolEffects(pair);
  if (kind === 'DataStore' && pair.before) {
    return [['destructive', `DataStore ${metadata.name} changes (${changedFields(pair, 'spec')}): no data is moved`]];
  }
  if (kind.endsWith('Role') && pair.before && pair.after) return [['safe', `the rights of ${metadata.name} change`]];
  if (kind === 'HelmRelease' && metadata.name === 'cilium' && !pair.before) {
    return [['disruptive', "Cilium takes over the management cluster's pod network"]];
  }
  if (!isPart || kind === 'HelmRelease') return [];
  const verb = { create: 'is added', update: 'changes', delete: 'is removed' }[actionOf(pair)];
  return [[pair.before ? 'disruptive' : 'safe', `${kind} ${metadata.name} ${verb}`]];
}

const definitionEffects = (definitions: readonly Pair[]): Effect[] =>
  definitions.flatMap(({ before, after }): Effect[] => {
    const [from, to] = [releaseOf(before), releaseOf(after)];
    return from && to && from !== to ? [['safe', `CRDs: ${from} → ${to}`]] : [];
  });

/** What only marks an object as the installation's, or repeats its other objects, is no change to it. */
function withoutMarks(object: LooseManifest): LooseManifest {
  const { [LAYER_LABEL]: _layer, [VERSION_LABEL]: _version, ...labels } = object.metadata.labels ?? {};
  const { [COMPONENTS_ANNOTATION]: _components, ...annotations } = object.metadata.annotations ?? {};
  return { ...object, metadata: { ...object.metadata, labels, annotations } };
}

/** The sync objects of layers other than those that every fleet has. */
function isLayerSync({ kind, metadata: { name } }: LooseManifest): boolean {
  const layer = /^(?:butler-)?platform-(.*)$/.exec(name)?.[1];
  const isSync = kind === 'Kustomization' || kind === 'Application';
  return isSync && !!layer && !/^(charts|config|rights|objects|identities|engine.*)$/.test(layer);
}

/** The installation's change, if there is one, and the platform's other objects. */
export function installationChanges(objects: ObjectDiff): { changes: Change[]; rest: ObjectDiff } {
  const [resource] = objects.pairs('ButlerInstallation');
  const isDefinition = ({ kind }: LooseManifest): boolean => kind === 'CustomResourceDefinition';
  const isOwn = (object: LooseManifest): boolean =>
    object.kind === 'ButlerInstallation' || (!!layerOf(object) && !isDefinition(object));
  // An addon that moves in or out of the installation is told here alone.
  const addonOf = ({ metadata }: LooseManifest): string | undefined => metadata.labels?.[ADDON_LABEL];
  const ownAddons = new Set([...objects.before, ...objects.after].filter(isOwn).flatMap((each) => addonOf(each) ?? []));
  const isTold = (object: LooseManifest): boolean =>
    isOwn(object) || ownAddons.has(addonOf(object) ?? '') || (!!resource && isLayerSync(object));
  const part = (keep: (side: readonly LooseManifest[]) => LooseManifest[]): ObjectDiff =>
    new ObjectDiff(keep(objects.before), keep(objects.after));
  const own = part((side) => side.filter(isTold));
  const rest = part((side) =>
    side.filter((each) => !isTold(each)).map((each) => (isDefinition(each) ? withoutMarks(each) : each)),
  );

  const isRemoved = !!resource && !resource.after;
  const left = own.pairs('HelmRelease').filter((pair) => !pair.after && (isRemoved || isNeverPruned(objectOf(pair))));
  const addons = addonChanges(own).filter(({ name }) => !left.some((pair) => objectOf(pair).metadata.name === name));
  const effects = [
    ...definitionEffects(objects.pairs('CustomResourceDefinition')),
    ...own.pairs().flatMap((pair) => effectsOf(pair, isRemoved)),
  ];
  const fields = resource?.before && resource.after ? fieldChanges(resource, ['spec']) : [];
  if (!resource && effects.length + addons.length === 0) return { changes: [], rest };
  const change: Change = {
    ...NO_EFFECTS,
    kind: 'ButlerInstallation',
    name: 'butler',
    action: resource ? actionOf(resource) : 'update',
    rating: worst([...effects.map(([rating]) => rating), ...addons.map(({ rating }) => rating)]),
    addons,
    fields,
    notes: [...new Set(effects.map(([, note]) => note))],
  };
  return { changes: [change], rest };
}
