import { definitionOf } from '../../apps/addons/catalog.js';
import { addonNameOf } from '../../apps/addons/cluster-requests.js';
import { enabledSlots, slotOf } from '../../apps/addons/platform-addons.js';
import { matchesSelector } from '../../apps/addons/selector.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { AddonDefinitionSpec } from '../../crds/addon-definition.js';
import { getAt, mergeValues, unlessEmpty, type Mapping } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { suggest, type Path } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import type { IntentDraft } from './draft.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import { aboutCluster, type Operation } from './operation.js';
import { suitableVersion } from './suitable-version.js';
import { shortHash } from './wording.js';

export interface AddonSettings {
  readonly version?: string;
  /** Merged over the values that are there. */
  readonly values?: Mapping;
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

/** Sets `version` and `values` under `path` of an object that exists. */
export function configure(draft: IntentDraft, object: Manifest, path: Path, { version, values }: AddonSettings): void {
  if (version) draft.set(object, [...path, 'version'], version);
  if (!unlessEmpty(values)) return;
  const field = [...path, 'values'];
  draft.set(object, field, mergeValues(getAt(object, field) as Mapping | undefined, values));
}

/** Different values are different changes, which must not take each other's place. */
export const settingsTopic = ({ values }: AddonSettings): string[] => (unlessEmpty(values) ? [shortHash(values)] : []);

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

/** Installs an addon in a cluster, or changes the version and values that it has there. */
export function enableIn(
  draft: IntentDraft,
  fleet: Fleet,
  target: FleetCluster,
  addon: string,
  settings: AddonSettings,
): void {
  const { source, cluster, addons, releases } = target;
  const existing = addons.find((each) => addonNameOf(each) === addon);
  if (existing) return configure(draft, existing, ['spec'], settings);
  const slot = slotOf(addon);
  if (slot && enabledSlots(cluster).includes(slot)) return configure(draft, source, ['spec', 'addons', slot], settings);

  const present = new Set(releases.map(({ name }) => name));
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

export const enableAddon =
  (selector: ClusterSelector, addon: string, settings: AddonSettings): Operation =>
  (context) => {
    const target = findLivingCluster(context, selector);
    enableIn(context.draft, context.fleet, target, addon, settings);
    const { metadata } = target.cluster;
    const verb = target.releases.some(({ name }) => name === addon) ? 'Configure' : 'Enable';
    const title = `${verb} ${addon}${settings.version ? ` ${settings.version}` : ''} in ${qualifiedName(metadata)}`;
    return aboutCluster(metadata, title, ['enable', addon, ...settingsTopic(settings)]);
  };

export const disableAddon =
  (selector: ClusterSelector, addon: string): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const { cluster, addons, releases, source } = findLivingCluster(context, selector);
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
    return aboutCluster(metadata, `Disable ${addon} in ${qualifiedName(metadata)}`, ['disable', addon]);
  };

export function isInstalledByPlatform({ resources }: Fleet, cluster: Manifest, addon: string): boolean {
  const selects = resources
    .all('PlatformAddon')
    .some(({ spec }) => spec.addon === addon && matchesSelector(spec.clusterSelector ?? {}, cluster.metadata.labels));
  return selects || !!slotOf(addon) || !!resources.get('AddonDefinition', addon)?.spec.platform;
}
