// Addons that a platform admin installs: in the management cluster, or in many tenant clusters at once.
import { isEarlier } from '../../apps/addons/requests.js';
import { formatSelector, matchesSelector, platformAddonsIn } from '../../apps/addons/selector.js';
import { clustersLedBy, clustersOf, leaderFor, versionIn } from '../../apps/addons/versions.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { addonNameOf, slotOf } from '../../crds/addon-names.js';
import type { LabelSelector } from '../../crds/addons.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { unlessEmpty } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { count, someOf } from '../../lib/text.js';
import { withoutV } from '../../lib/units.js';
import { loadEdited } from '../intent/load.js';
import { leftoverPin, unpin } from './addon-pins.js';
import { namesOf, reachOf, selectorFlag } from './addon-reach.js';
import { configure, findDefinition, settingsTopic, withDependencies, type AddonSettings } from './addons.js';
import { homeFile } from './home-file.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import {
  environmentOf,
  hasSelector,
  listed,
  newName,
  platformAddonFor,
  platformAddonsOf,
} from './platform-addon-names.js';

export type AddonScope = 'ManagementAddon' | 'PlatformAddon';
type PlatformAddon = Resource<'PlatformAddon'>;

export interface PlatformAddonRequest extends AddonSettings {
  readonly kind: AddonScope;
  /** Its name in the catalog, or that of a resource that installs it. */
  readonly addon: string;
  /** Of a PlatformAddon. @default the one with this selector, or a name made from that */
  readonly name?: string;
  /** For a PlatformAddon. @default every cluster */
  readonly clusterSelector?: LabelSelector;
  /** For a ManagementAddon. */
  readonly paused?: boolean;
}

const PLACES = { ManagementAddon: 'the management cluster', PlatformAddon: 'the fleet' };

const placeOf = (selector: LabelSelector | undefined): string =>
  formatSelector(selector) ? `the clusters with ${formatSelector(selector)}` : PLACES.PlatformAddon;

const titleOf = (isNew: boolean, addon: string, { version }: AddonSettings, place: string): string =>
  `${isNew ? 'Install' : 'Configure'} ${addon}${version ? ` ${version}` : ''} in ${place}`;

/** By its own name, else by its addon's. */
const managementAddonFor = ({ resources }: Fleet, name: string): Resource<'ManagementAddon'> | undefined =>
  resources.get('ManagementAddon', name) ?? resources.all('ManagementAddon').find(({ spec }) => spec.addon === name);

/** One that is installed only in the other scope, or for other clusters, was meant, so it is an error to find none. */
export function findPlatformAddon(
  fleet: Fleet,
  kind: AddonScope,
  name: string,
  selector?: LabelSelector,
): Resource<AddonScope> | undefined {
  const found = kind === 'PlatformAddon' ? platformAddonFor(fleet, name, selector) : managementAddonFor(fleet, name);
  if (found) return found;
  const others = platformAddonsOf(fleet, name);
  if (selector && others.length > 0)
    throw new ButlerError(
      `no PlatformAddon of ${name} selects ${formatSelector(selector)}`,
      `name one: ${listed(others)}`,
    );
  const other = kind === 'PlatformAddon' ? 'ManagementAddon' : 'PlatformAddon';
  if (!fleet.resources.all<AddonScope>(other).some(({ metadata, spec }) => [metadata.name, spec.addon].includes(name)))
    return undefined;
  throw new ButlerError(
    `${name} is an addon of ${PLACES[other]}, not of ${PLACES[kind]}`,
    other === 'PlatformAddon' ? 'pass --fleet' : 'leave out --fleet',
  );
}

function add({ fleet, draft }: OperationContext, kind: AddonScope, name: string, spec: object): void {
  const resource = { apiVersion: API_VERSION, kind, metadata: { name }, spec };
  draft.add(homeFile(fleet, resource), resource);
}

const specOf = (version: string | undefined, { values, valuesFrom }: AddonSettings): object => ({
  version,
  values: unlessEmpty(values),
  valuesFrom: unlessEmpty(valuesFrom),
});

function installCentrally(context: OperationContext, { addon, paused, ...settings }: PlatformAddonRequest): Summary {
  const { fleet, draft } = context;
  const existing = managementAddonFor(fleet, addon);
  if (existing) {
    configure(draft, existing, ['spec'], settings);
    if (paused !== undefined) draft.set(existing, ['spec', 'paused'], paused || undefined);
  }
  const present = new Set(fleet.resources.all('ManagementAddon').map(({ spec }) => spec.addon));
  for (const name of existing ? [] : withDependencies(fleet, addon, present)) {
    const own: AddonSettings = name === addon ? settings : {};
    const version = own.version ?? findDefinition(fleet, name).chart.defaultVersion;
    add(context, 'ManagementAddon', name, { addon: name, ...specOf(version, own), paused: paused || undefined });
  }
  return {
    title: titleOf(!existing, addon, settings, PLACES.ManagementAddon),
    topic: ['install', 'ManagementAddon', addon, ...settingsTopic(settings)],
  };
}

/** Adds it with what it depends on, for the same clusters. */
function addPlatformAddon(context: OperationContext, name: string, request: PlatformAddonRequest): void {
  const { fleet } = context;
  const { addon, clusterSelector } = request;
  const selected = fleet.clusters
    .filter(({ cluster }) => !isTombstone(cluster))
    .map(({ source }) => source.metadata.labels)
    .filter((labels) => matchesSelector(clusterSelector ?? {}, labels));
  const isEverywhere = (other: PlatformAddon): boolean =>
    hasSelector(other, undefined) ||
    hasSelector(other, clusterSelector) ||
    (selected.length > 0 && selected.every((labels) => leaderFor(fleet, labels, other.spec.addon)));
  const present = new Set(
    fleet.resources
      .all('PlatformAddon')
      .filter(isEverywhere)
      .map(({ spec }) => spec.addon),
  );
  for (const each of withDependencies(fleet, addon, present)) {
    const own: AddonSettings = each === addon ? request : {};
    // The catalog's version must not take the place of one that the platform has chosen for these clusters.
    const isChosen = present.has(each) || selected.some((labels) => leaderFor(fleet, labels, each)?.spec.version);
    const version = own.version ?? (isChosen ? undefined : findDefinition(fleet, each).chart.defaultVersion);
    const spec = { addon: each, clusterSelector, ...specOf(version, own) };
    add(context, 'PlatformAddon', each === addon ? name : newName(fleet, each, clusterSelector), spec);
  }
}

/** Clusters that a rollout has taken further stay there, unless the version goes down. */
function setVersion({ fleet, draft }: OperationContext, platformAddon: PlatformAddon, version: string): void {
  const { addon, version: present } = platformAddon.spec;
  draft.set(platformAddon, ['spec', 'version'], version);
  for (const cluster of clustersLedBy(fleet, platformAddon))
    unpin(draft, fleet, cluster, addon, isEarlier(version, present) ? undefined : version);
}

/** For clusters that a PlatformAddon leaves. Gives those that keep the addon, since something else asks for it. */
function withdraw(
  { fleet, draft }: OperationContext,
  platformAddon: PlatformAddon,
  clusters: readonly FleetCluster[],
): FleetCluster[] {
  const { addon } = platformAddon.spec;
  if (slotOf(addon) || fleet.resources.get('AddonDefinition', addon)?.spec.platform) return [...clusters];
  const keeps = (each: FleetCluster): boolean =>
    each.addons.some((own) => addonNameOf(own) === addon && own !== leftoverPin(fleet, each, addon)) ||
    platformAddonsIn(fleet, each.source).some((other) => other !== platformAddon && other.spec.addon === addon);
  for (const each of clusters) if (!keeps(each)) unpin(draft, fleet, each, addon);
  return clusters.filter(keeps);
}

/** What to say of the clusters that will not have the version of the PlatformAddon, as the draft leaves it. */
function shortfall(context: OperationContext, name: string): Pick<Summary, 'notes' | 'nextSteps'> {
  const { fleet } = loadEdited(context, context.draft.changes());
  const platformAddon = fleet.resources.get('PlatformAddon', name);
  if (!platformAddon?.spec.version) return {};
  const { addon, version: wanted } = platformAddon.spec;
  const { versions, rollout } = reachOf(fleet, platformAddon);
  const notes = versions
    .filter(({ version }) => withoutV(version) !== withoutV(wanted))
    .map(({ version, clusters }) => {
      const where = `${count(clusters.length, 'cluster')} (${someOf(clusters, 5)})`;
      return `${addon} stays at ${version} in ${where}, where a pin or a later PlatformAddon wins.`;
    });
  const reason = `Move the pinned clusters to ${addon} ${wanted}, in waves.`;
  return { notes: unlessEmpty(notes), nextSteps: rollout ? [{ reason, command: rollout }] : undefined };
}

function installInFleet(context: OperationContext, request: PlatformAddonRequest): Summary {
  const { fleet, draft } = context;
  const { addon, clusterSelector, version, values, valuesFrom } = request;
  const existing = request.name
    ? fleet.resources.get('PlatformAddon', request.name)
    : platformAddonFor(fleet, addon, clusterSelector);
  const name = existing?.metadata.name ?? request.name ?? newName(fleet, addon, clusterSelector);
  if (existing && addon !== name && addon !== existing.spec.addon)
    throw new ButlerError(`PlatformAddon ${name} installs ${existing.spec.addon}, not ${addon}`, 'choose another name');
  if (existing) {
    if (version) setVersion(context, existing, version);
    configure(draft, existing, ['spec'], { values, valuesFrom });
    if (clusterSelector && !hasSelector(existing, clusterSelector)) {
      draft.set(existing, ['spec', 'clusterSelector'], clusterSelector);
      const isLeft = ({ source }: FleetCluster): boolean => !matchesSelector(clusterSelector, source.metadata.labels);
      withdraw(context, existing, clustersOf(fleet, existing).filter(isLeft));
    }
  } else addPlatformAddon(context, name, request);
  const place = placeOf(clusterSelector ?? existing?.spec.clusterSelector);
  return {
    title: titleOf(!existing, existing?.spec.addon ?? addon, request, place),
    topic: ['install', 'PlatformAddon', name, ...settingsTopic(request)],
    ...shortfall(context, name),
  };
}

export const installAddon =
  (request: PlatformAddonRequest): Operation =>
  (context) =>
    (request.kind === 'PlatformAddon' ? installInFleet : installCentrally)(context, request);

export const uninstallAddon =
  (kind: AddonScope, addon: string, selector?: LabelSelector): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const existing = findPlatformAddon(fleet, kind, addon, selector);
    if (existing) draft.remove(existing);
    else findDefinition(fleet, addon);
    if (existing?.kind !== 'PlatformAddon')
      return { title: `Uninstall ${addon} from ${PLACES[kind]}`, topic: ['uninstall', kind, addon] };
    const { metadata, spec } = existing;
    const keeping = namesOf(withdraw(context, existing, clustersOf(fleet, existing)));
    const where = `${count(keeping.length, 'cluster')} (${someOf(keeping, 5)})`;
    return {
      title: `Uninstall ${spec.addon} from ${placeOf(spec.clusterSelector)}`,
      topic: ['uninstall', kind, metadata.name],
      notes: keeping.length > 0 ? [`${spec.addon} stays in ${where}, where something else asks for it.`] : undefined,
    };
  };

function findEnvironment(fleet: Fleet, addon: string, word: string): PlatformAddon {
  const found = environmentOf(fleet, addon, word);
  if (found) return found;
  findDefinition(fleet, addon);
  const all = platformAddonsOf(fleet, addon);
  const install = `first merge \`butleradm addon install ${addon} --selector …\`, with that environment's own values`;
  throw new ButlerError(
    `${addon} has no PlatformAddon for ${word}`,
    all.length > 0 ? `name one of ${listed(all)}, or ${install}` : install,
  );
}

/** A version is promoted because it has been tried, so one that no cluster has got is not. */
function triedVersion(fleet: Fleet, source: PlatformAddon): string {
  const { metadata, spec } = source;
  const { versions, rollout } = reachOf(fleet, source);
  const version = spec.version ?? (versions.length === 1 ? versions[0]?.version : undefined);
  if (!version) {
    const help = `give it one: \`butleradm addon install ${spec.addon} ${selectorFlag(source, '--fleet')} --version VERSION\``;
    throw new ButlerError(`PlatformAddon ${metadata.name} names no version, and its clusters agree on none`, help);
  }
  if (clustersOf(fleet, source).some((each) => versionIn(each, spec.addon) === withoutV(version))) return version;
  throw new ButlerError(
    `no cluster of PlatformAddon ${metadata.name} has ${spec.addon} ${version}`,
    rollout ? `try it there first: \`${rollout}\`` : 'try it there first, or set it with `butleradm addon install`',
  );
}

/** Carries the version from one of an addon's PlatformAddons to another, and nothing else. */
export const promoteAddon =
  (addon: string, environments: { readonly from: string; readonly to: string }): Operation =>
  (context) => {
    const { fleet } = context;
    const source = findEnvironment(fleet, addon, environments.from);
    const target = findEnvironment(fleet, addon, environments.to);
    const [from, to] = [source.metadata.name, target.metadata.name];
    if (source === target)
      throw new ButlerError(`--from and --to both mean PlatformAddon ${to}`, 'give each environment one of its own');
    const version = triedVersion(fleet, source);
    if (isEarlier(version, target.spec.version)) {
      throw new ButlerError(
        `${to} has ${addon} ${target.spec.version}, which is later than the ${version} of ${from}`,
        `to go back, run \`butleradm addon install ${addon} --name ${to} --version ${version}\``,
      );
    }
    setVersion(context, target, version);
    return {
      title: `Promote ${addon} ${version} from ${from} to ${to}`,
      topic: ['promote', to],
      ...shortfall(context, to),
    };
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
