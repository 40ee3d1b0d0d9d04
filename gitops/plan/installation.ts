// What a change does to the objects of a ButlerInstallation, which are told together rather than one by one.
import { isDeepStrictEqual } from 'node:util';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { COMPONENTS_ANNOTATION, LAYER_LABEL, OPERATOR_API, VERSION_LABEL } from '../../crds/installation/components.js';
import { parseRange } from '../../lib/units.js';
import { addonEffects, isToldAsAddon, together } from './addons.js';
import { actionOf, fieldChanges, givesUpAddresses } from './fields.js';
import { ownFieldsOf, type IdleFinder } from './no-effect.js';
import { isNeverPruned, isSyncObject, objectVerdicts, replicas, rulesInPlatform } from './object-rules.js';
import { NO_EFFECTS, type Change, type Rating } from './plan.js';
import { ObjectDiff, objectOf, type Pair } from './rendered-diff.js';
import { FieldRules, rated, SAFE, type Verdict } from './rules.js';

type Effect = readonly [rating: Rating, note: string];

const layerOf = (object: LooseManifest | undefined): string | undefined => object?.metadata.labels?.[LAYER_LABEL];
const releaseOf = (object: LooseManifest | undefined): string | undefined => object?.metadata.labels?.[VERSION_LABEL];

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
  return was === is ? [] : [[Number(is) > Number(was) ? 'safe' : 'disruptive', `${name}: ${was} → ${is} replicas`]];
}

function providerEffects(pair: Pair): Effect[] {
  const name = `${objectOf(pair).kind} ${objectOf(pair).metadata.name}`;
  const [from, to] = [pair.before, pair.after].map((each) => String(getAt(each, ['spec', 'version'])));
  if (!pair.before) return [['safe', `${name} ${to} is installed`]];
  if (!pair.after) return [['disruptive', `${name} is removed`]];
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

const OF_PARTS: Readonly<Record<string, FieldRules>> = {
  Deployment: new FieldRules({ 'spec.replicas': replicas('a program') }),
  // `poolEffects` rates them.
  IPAddressPool: new FieldRules({ 'spec.addresses': SAFE }),
  // Argo CD's one Application for the chain lists its layers.
  Application: new FieldRules({ 'spec.source.directory.include': SAFE }),
};

/** For an object that none of the effects above calls harmful. A new one belongs to a part that was not there. */
function verdictsOn({ before, after }: Pair): Verdict[] {
  const pair = { before: before && withoutMarks(before), after: after && withoutMarks(after) };
  const object = objectOf(pair);
  if (isToldAsAddon(pair) || isDeepStrictEqual(pair.before, pair.after)) return [];
  const { kind, metadata } = object;
  const isPlaceholder = kind === 'ConfigMap' && metadata.name.startsWith('butler-empty-layer-');
  const general = rulesInPlatform(object, true);
  const rules =
    kind === 'ButlerInstallation'
      ? general
      : { create: SAFE, delete: isPlaceholder ? SAFE : undefined, fields: OF_PARTS[kind] ?? general.fields };
  return objectVerdicts(pair, rules, `${kind} ${metadata.name}`);
}

/** The sync objects of layers other than those that every fleet has. */
function isLayerSync(object: LooseManifest): boolean {
  const layer = /^(?:butler-)?platform-(.*)$/.exec(object.metadata.name)?.[1];
  return isSyncObject(object) && !!layer && !/^(charts|config|rights|objects|identities|engine.*)$/.test(layer);
}

/** The installation's change, if there is one, and the platform's other objects. */
export function installationChanges(objects: ObjectDiff, idleOf: IdleFinder): { changes: Change[]; rest: ObjectDiff } {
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
  const stays = (pair: Pair): boolean => !pair.after && (isRemoved || isNeverPruned(objectOf(pair)));
  const left = new Set(own.pairs('HelmRelease').flatMap((pair) => (stays(pair) ? [pair.before] : [])));
  const managed = own.before.filter((each) => !left.has(each));
  const releases = together(addonEffects(new ObjectDiff(managed, own.after)));
  const effects = definitionEffects(objects.pairs('CustomResourceDefinition'));
  const verdicts: Verdict[] = [...releases.others];
  for (const pair of own.pairs()) {
    const found = effectsOf(pair, isRemoved);
    effects.push(...found);
    const isLeftBehind = isRemoved && objectOf(pair).kind !== 'ButlerInstallation' && !pair.after;
    if (!isLeftBehind && found.every(([rating]) => rating === 'safe')) verdicts.push(...verdictsOn(pair));
  }
  const edits = resource?.before && resource.after && ownFieldsOf(resource, idleOf);
  const change = rated(
    {
      ...NO_EFFECTS,
      kind: 'ButlerInstallation',
      name: 'butler',
      action: resource ? actionOf(resource) : 'update',
      addons: releases.addons,
      fields: edits?.acting ?? [],
      notes: [...effects.map(([, note]) => note), ...releases.notes, ...(edits?.notes ?? [])],
    },
    [...releases.told, ...effects.map(([rating, reason]) => ({ rating, reason }))],
    verdicts,
  );
  return { changes: resource || change.notes.length + change.addons.length > 0 ? [change] : [], rest };
}
