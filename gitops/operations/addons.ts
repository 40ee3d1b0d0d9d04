import { definitionOf } from '../../apps/addons/catalog.js';
import { addonNameOf } from '../../apps/addons/cluster-requests.js';
import { enabledSlots, slotOf } from '../../apps/addons/platform-addons.js';
import { formatSelector } from '../../apps/addons/selector.js';
import { leaderFor } from '../../apps/addons/versions.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { AddonDefinitionSpec } from '../../crds/addon-definition.js';
import type { LabelSelector, ValuesSource } from '../../crds/addons.js';
import { getAt, mergeValues, unlessEmpty, type Mapping } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { suggest, type Path } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { count } from '../../lib/text.js';
import { setMinimum } from './addon-pins.js';
import type { IntentDraft } from './draft.js';
import { findLabelled, type ClusterSelector } from './find.js';
import { aboutCluster, onCluster, type Operation } from './operation.js';
import { suitableVersion } from './suitable-version.js';
import { shortHash } from './wording.js';
import { takesPlatformAddons } from '../../apps/addons/selector.js';

export interface AddonSettings {
  readonly version?: string;
  /** Merged over the values that are there. */
  readonly values?: Mapping;
  /** `values` take the place of those that are there. */
  readonly resetsValues?: boolean;
  /** Added to those that are there, each in place of one for the same value. */
  readonly valuesFrom?: readonly ValuesSource[];
}

export function findDefinition({ catalog }: Fleet, addon: string): AddonDefinitionSpec {
  const definition = definitionOf(catalog, addon);
  if (definition) return definition;
  throw new ButlerError(`the catalog has no addon named ${addon}`, suggest(addon, Object.keys(catalog)));
}

/** The addon and whatever it needs that is not there yet, dependencies first. */
export function withDependencies(fleet: Fleet, addon: string, present: ReadonlySet<string>): string[] {
  const seen = new Set(present);
  const visit = (name: string): string[] => {
    seen.add(name);
    const needed = findDefinition(fleet, name).dependsOn ?? [];
    return [...needed.flatMap((each) => (seen.has(each) || slotOf(each) ? [] : visit(each))), name];
  };
  return visit(addon);
}

const purposeOf = ({ name, valuesKey = 'values.yaml', targetPath }: ValuesSource): string =>
  targetPath ?? `${name}/${valuesKey}`;

/** Writes the settings under `path` of an object that exists. */
export function configure(draft: IntentDraft, object: Manifest, path: Path, settings: AddonSettings): void {
  const { version, values, resetsValues, valuesFrom = [] } = settings;
  if (version) draft.set(object, [...path, 'version'], version);
  if (valuesFrom.length > 0) {
    const sources = [...((getAt(object, [...path, 'valuesFrom']) ?? []) as ValuesSource[]), ...valuesFrom];
    draft.set(object, [...path, 'valuesFrom'], [...new Map(sources.map((each) => [purposeOf(each), each])).values()]);
  }
  const field = [...path, 'values'];
  const present = getAt(object, field) as Mapping | undefined;
  if (unlessEmpty(values)) draft.set(object, field, mergeValues(resetsValues ? {} : present, values));
  else if (resetsValues && present) draft.set(object, field, undefined);
}

/** Different values are different changes, which must not take each other's place. */
export const settingsTopic = ({ values, resetsValues, valuesFrom }: AddonSettings): string[] => [
  ...(resetsValues ? ['reset'] : []),
  ...[values, valuesFrom].flatMap((each) => (unlessEmpty(each) ? shortHash(each) : [])),
];

export const tenantAddon = (
  { name, namespace }: Manifest['metadata'],
  addon: string,
  settings: AddonSettings,
): object => ({
  apiVersion: API_VERSION,
  kind: 'TenantAddon',
  metadata: { name: `${name}-${addon}`, namespace },
  spec: { clusterRef: { name }, addon, version: settings.version, values: unlessEmpty(settings.values) },
});

/** The values that the cluster itself gives an addon, and which `enableIn` edits. */
export function ownValuesOf({ source, addons }: FleetCluster, addon: string): Mapping | undefined {
  const [own, slot] = [addons.find((each) => addonNameOf(each) === addon), slotOf(addon)];
  return own ? own.spec.values : slot && source.spec.addons?.[slot]?.values;
}

/** Installs an addon in a cluster, or changes the version and values that it has there. */
export function enableIn(
  draft: IntentDraft,
  fleet: Fleet,
  target: FleetCluster,
  addon: string,
  settings: AddonSettings,
): void {
  const { source, cluster, addons, releases } = target;
  const present = new Set(releases.map(({ name }) => name));
  if (settings.version || !present.has(addon)) setMinimum(draft, target, addon, undefined);
  const existing = addons.find((each) => addonNameOf(each) === addon);
  if (existing) return configure(draft, existing, ['spec'], settings);
  const slot = slotOf(addon);
  if (slot && enabledSlots(cluster).includes(slot)) return configure(draft, source, ['spec', 'addons', slot], settings);
  if (slot && cluster.spec.imported) {
    const version = settings.version ?? suitableVersion(fleet.catalog, addon, cluster.spec.controlPlane.version);
    draft.set(source, ['spec', 'addons', slot, 'enabled'], true);
    return configure(draft, source, ['spec', 'addons', slot], { ...settings, version });
  }

  if (present.has(addon) && !settings.version && !unlessEmpty(settings.values)) return;
  for (const each of withDependencies(fleet, addon, present)) {
    const { version, values } = each === addon ? settings : ({} as AddonSettings);
    // Pinned, unless the platform installs it and so chooses its version.
    const pinned =
      version ??
      (present.has(each) ? undefined : suitableVersion(fleet.catalog, each, cluster.spec.controlPlane.version));
    draft.add(draft.fileOf(source), tenantAddon(cluster.metadata, each, { version: pinned, values }));
  }
}

export const enableAddon = (selector: ClusterSelector, addon: string, settings: AddonSettings): Operation =>
  onCluster(selector, (context, target) => {
    enableIn(context.draft, context.fleet, target, addon, settings);
    const { metadata } = target.cluster;
    const verb = target.releases.some(({ name }) => name === addon) ? 'Configure' : 'Enable';
    const title = `${verb} ${addon}${settings.version ? ` ${settings.version}` : ''} in ${qualifiedName(metadata)}`;
    return aboutCluster(metadata, title, ['enable', addon, ...settingsTopic(settings)]);
  });

/** In the clusters that have these labels now. One that gets them later is a PlatformAddon's business. */
export const enableAddonWhere =
  (labels: LabelSelector, namespace: string | undefined, addon: string, settings: AddonSettings): Operation =>
  (context) => {
    const targets = findLabelled(context, labels, namespace);
    for (const target of targets) enableIn(context.draft, context.fleet, target, addon, settings);
    const verb = targets.every(({ releases }) => releases.some(({ name }) => name === addon)) ? 'Configure' : 'Enable';
    const what = `${addon}${settings.version ? ` ${settings.version}` : ''}`;
    return {
      title: `${verb} ${what} in ${count(targets.length, 'cluster')} with ${formatSelector(labels)}`,
      topic: ['enable', addon, shortHash([formatSelector(labels), namespace]), ...settingsTopic(settings)],
      clusters: targets.map(({ cluster }) => qualifiedName(cluster.metadata)),
    };
  };

export const disableAddon = (selector: ClusterSelector, addon: string): Operation =>
  onCluster(selector, ({ fleet, draft }, target) => {
    const { cluster, addons, releases, source } = target;
    const { metadata } = cluster;
    const own = addons.find((each) => addonNameOf(each) === addon);
    const isPlatforms = isInstalledByPlatform(fleet, source, addon);
    if (releases.some(({ name }) => name === addon) && (isPlatforms || !own)) {
      throw new ButlerError(
        `${addon} is a platform addon of ${qualifiedName(metadata)}, which a team cannot disable`,
        'change its values with `butlerctl addon enable --set`, or ask a platform admin',
      );
    }
    if (own) draft.remove(own);
    else findDefinition(fleet, addon);
    setMinimum(draft, target, addon, undefined);
    return aboutCluster(metadata, `Disable ${addon} in ${qualifiedName(metadata)}`, ['disable', addon]);
  });

export const isInstalledByPlatform = (fleet: Fleet, cluster: Resource<'TenantCluster'>, addon: string): boolean =>
  !!slotOf(addon) ||
  (takesPlatformAddons(cluster) &&
    !!(
      leaderFor(fleet, cluster.metadata.labels, addon) ?? fleet.resources.get('AddonDefinition', addon)?.spec.platform
    ));
