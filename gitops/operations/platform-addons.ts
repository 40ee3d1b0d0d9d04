// Addons that a platform admin installs: in the management cluster, or in many tenant clusters at once.
import type { Fleet } from '../../apps/fleet.js';
import type { LabelSelector } from '../../crds/addons.js';
import { unlessEmpty } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { configure, findDefinition, settingsTopic, withDependencies, type AddonSettings } from './addons.js';
import { homeFile } from './home-file.js';
import type { Operation } from './operation.js';

export type AddonScope = 'ManagementAddon' | 'PlatformAddon';

export interface PlatformAddonRequest extends AddonSettings {
  readonly kind: AddonScope;
  readonly addon: string;
  /** For a PlatformAddon. @default every cluster */
  readonly clusterSelector?: LabelSelector;
  /** For a ManagementAddon. */
  readonly paused?: boolean;
}

const PLACES = { ManagementAddon: 'the management cluster', PlatformAddon: 'the fleet' };

/** By its own name, else by its addon's. */
function existingAddon({ resources }: Fleet, kind: AddonScope, name: string): Resource<AddonScope> | undefined {
  const named = resources.get<AddonScope>(kind, name);
  const matching = named ? [named] : resources.all<AddonScope>(kind).filter(({ spec }) => spec.addon === name);
  if (matching.length <= 1) return matching[0];
  throw new ButlerError(
    `several ${kind}s install ${name}`,
    `name one: ${matching.map(({ metadata }) => metadata.name).join(', ')}`,
  );
}

/** One that is installed in the other scope only was meant, so it is an error to find none. */
export function findPlatformAddon(fleet: Fleet, kind: AddonScope, name: string): Resource<AddonScope> | undefined {
  const found = existingAddon(fleet, kind, name);
  const other = kind === 'PlatformAddon' ? 'ManagementAddon' : 'PlatformAddon';
  if (found || !existingAddon(fleet, other, name)) return found;
  throw new ButlerError(
    `${name} is an addon of ${PLACES[other]}, not of ${PLACES[kind]}`,
    other === 'PlatformAddon' ? 'pass --fleet' : 'leave out --fleet',
  );
}

export const installAddon =
  ({ kind, addon, clusterSelector, paused, ...settings }: PlatformAddonRequest): Operation =>
  ({ fleet, draft }) => {
    const existing = existingAddon(fleet, kind, addon);
    if (existing) {
      configure(draft, existing, ['spec'], settings);
      if (clusterSelector) draft.set(existing, ['spec', 'clusterSelector'], clusterSelector);
      if (paused !== undefined) draft.set(existing, ['spec', 'paused'], paused || undefined);
    }
    const present = new Set(fleet.resources.all<AddonScope>(kind).map(({ spec }) => spec.addon));
    for (const name of existing ? [] : withDependencies(fleet, addon, present)) {
      const { version = findDefinition(fleet, name).chart.defaultVersion, values } =
        name === addon ? settings : ({} as AddonSettings);
      const spec = { addon: name, clusterSelector, version, values: unlessEmpty(values), paused: paused || undefined };
      const resource = { apiVersion: API_VERSION, kind, metadata: { name }, spec };
      draft.add(homeFile(fleet, resource), resource);
    }
    return {
      title: `${existing ? 'Configure' : 'Install'} ${addon}${settings.version ? ` ${settings.version}` : ''} in ${PLACES[kind]}`,
      topic: ['install', kind, addon, ...settingsTopic(settings)],
    };
  };

export const uninstallAddon =
  (kind: AddonScope, addon: string): Operation =>
  ({ fleet, draft }) => {
    const existing = findPlatformAddon(fleet, kind, addon);
    if (existing) draft.remove(existing);
    else findDefinition(fleet, addon);
    return { title: `Uninstall ${addon} from ${PLACES[kind]}`, topic: ['uninstall', kind, addon] };
  };

export const deleteDefinition =
  (addon: string): Operation =>
  ({ fleet, draft }) => {
    findDefinition(fleet, addon);
    const definition = fleet.resources.get('AddonDefinition', addon);
    if (!definition)
      throw new ButlerError(`${addon} is built in`, "to keep teams from it, list it in their Team's deniedAddons");
    draft.remove(definition);
    return { title: `Remove ${addon} from the catalog`, topic: ['delete', 'addondefinition', addon] };
  };
