// Moves running clusters onto a profile, or off one. Only how their specs are written changes.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { filled, has, leavesOf, toSpec, toTree, type Leaf } from '../../apps/profiles/fields.js';
import { profileName, type Profile } from '../../apps/profiles/revisions.js';
import { clusterUnit } from '../../apps/units/cluster.js';
import { UnitApp } from '../../apps/units/unit.js';
import { resolveCluster } from '../../constructs/cluster/resolve.js';
import { manifestsIn } from '../../constructs/kube-object.js';
import type { Manifest } from '../../constructs/manifest.js';
import { PLATFORM_SLOTS, type PlatformSlot } from '../../crds/addon-names.js';
import { checkSchema } from '../../crds/check-schema.js';
import { clusterProfile, PER_CLUSTER_FIELDS, type ClusterProfileSpec } from '../../crds/cluster-profile.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { getAt, groupBy, jsonCopy, withValue, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { startsWith } from '../../lib/problem.js';
import { count, someOf } from '../../lib/text.js';
import { requireValid } from '../diagnostic.js';
import { loadEdited } from '../intent/load.js';
import { pinnedSpec, presentValues } from './create-cluster.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { findProfile, pinTo } from './profile-pins.js';
import { addProfile, placeFor, type ProfileSelector } from './profiles.js';
import { shortHash } from './wording.js';

/** Picks the clusters that an operation is about. */
export type Selection = (context: OperationContext) => readonly FleetCluster[];

const nameOf = ({ source }: FleetCluster): string => qualifiedName(source.metadata);

/** With the values that it has by default, where it does not write them or leaves them to the catalog. */
function runningValues({ cluster, releases }: FleetCluster): Mapping {
  const versions = Object.entries(PLATFORM_SLOTS).flatMap(([slot, addon]): Leaf[] => {
    const chart = releases.find(({ name }) => name === addon)?.chart;
    return chart && chart !== 'objects' ? [[['addons', slot as PlatformSlot, 'version'], chart.version]] : [];
  });
  return filled(toTree(cluster.spec), versions);
}

const holds = (tree: Mapping, [path, value]: Leaf): boolean => isDeepStrictEqual(getAt(tree, path), value);

function attach({ fleet, draft }: OperationContext, target: FleetCluster, profile: Profile): void {
  const { source, cluster, team } = target;
  const running = runningValues(target);
  const given = leavesOf(toTree(profile.spec));
  const wanted = filled(
    presentValues(fleet, target),
    given.filter((leaf) => holds(running, leaf)),
  );
  const plain = resolveCluster({ ...source, spec: profile.spec }, cluster.provider, {
    platform: fleet.config,
    team: team?.spec,
  });
  const [usual, written] = [toTree(pinnedSpec(fleet, plain, profile.spec)), toTree(source.spec)];
  const isDefault = (leaf: Leaf): boolean => !has(written, leaf[0]) || holds(usual, leaf);
  draft.restate(source, pinTo(draft, fleet, { namespace: cluster.metadata.namespace, profile, wanted, isDefault }));
}

/** What every cluster has a value for, at the value that more than half of them have. */
function sharedSpec(fleet: Fleet, clusters: readonly FleetCluster[], isTeams: boolean): ClusterProfileSpec {
  const trees = clusters.map((each) => presentValues(fleet, each));
  // In a team's profile, these would take a platform admin with every cluster that is made from it.
  const isGuarded = ([path, value]: Leaf): boolean =>
    path[0] === 'patches' || (path.length === 3 && path[2] === 'enabled' && value === false);
  const shared = [
    ...groupBy(
      trees.flatMap((tree) => leavesOf(tree)),
      ([path, value]) => JSON.stringify([path, value]),
    ).values(),
  ]
    .flatMap((alike) => (alike.length > trees.length / 2 ? alike.slice(0, 1) : []))
    .filter(([path]) => trees.every((tree) => has(tree, path)))
    .filter(([path]) => !PER_CLUSTER_FIELDS.some((field) => startsWith(path, field.split('.'))))
    .filter((leaf) => !(isTeams && isGuarded(leaf)));
  // What is left of a section may lack a field that it needs, and then goes.
  return checkSchema(clusterProfile.spec, toSpec(filled({}, shared))).value ?? {};
}

/** By identity. The TenantCluster is left out, since it only records the spec. */
function renderingOf(fleet: Fleet, cluster: FleetCluster): Map<string, Manifest> {
  const app = new UnitApp();
  clusterUnit(fleet, cluster).build(app);
  const objects = [...app.files.values()].flatMap((chart) => (typeof chart === 'string' ? [] : manifestsIn(chart)));
  return new Map(
    objects.filter(({ kind }) => kind !== 'TenantCluster').map((each) => [identityOf(each), jsonCopy(each)]),
  );
}

/** Renders each cluster as it is and as the draft has it, and refuses any difference. */
function proveUnchanged(context: OperationContext, clusters: readonly FleetCluster[]): string {
  const after = loadEdited(context, context.draft.changes());
  requireValid(after.diagnostics);
  const moved = new Map(after.fleet.clusters.map((each) => [nameOf(each), each]));
  let compared = 0;
  for (const cluster of clusters) {
    const was = renderingOf(context.fleet, cluster);
    const now = renderingOf(after.fleet, moved.get(nameOf(cluster)) as FleetCluster);
    const differing = [...new Set([...was.keys(), ...now.keys()])].filter(
      (key) => !isDeepStrictEqual(was.get(key), now.get(key)),
    );
    if (differing.length > 0)
      throw new ButlerError(
        `that would change ${someOf(differing, 3)} of cluster ${nameOf(cluster)}`,
        'leave that cluster out',
      );
    compared += was.size;
  }
  return `Machines and addons stay as they are: all ${compared} objects that make them up are rendered as before.`;
}

const subjectOf = (clusters: readonly FleetCluster[]): string =>
  clusters.length === 1 ? clusters.map(nameOf).join() : count(clusters.length, 'cluster');

function proven(context: OperationContext, moved: readonly FleetCluster[], title: string, topic: string[]): Summary {
  const clusters = moved.map(nameOf);
  return { title, topic, clusters, notes: moved.length > 0 ? [proveUnchanged(context, moved)] : undefined };
}

/** With `isNew`, the profile is first made of what the clusters share. */
export const attachProfile =
  (selector: ProfileSelector, select: Selection, { isNew = false } = {}): Operation =>
  (context) => {
    const { fleet, diagnostics } = context;
    requireValid(diagnostics);
    const selected = select(context);
    const [only, ...others] = new Set(selected.map(({ cluster }) => cluster.metadata.namespace));
    const place = isNew ? placeFor(context, selector) : undefined;
    const profile = place
      ? addProfile(context, place, sharedSpec(fleet, selected, place.namespace !== SYSTEM_NAMESPACE))
      : findProfile(fleet, selector.name, selector.team ?? (others.length > 0 ? undefined : only));
    const name = profileName(profile.metadata);
    const foreign = selected.filter(
      ({ cluster }) => ![SYSTEM_NAMESPACE, cluster.metadata.namespace].includes(profile.metadata.namespace ?? ''),
    );
    if (foreign.length > 0)
      throw new ButlerError(
        `profile ${name} is not for ${someOf(foreign.map(nameOf))}`,
        "only a profile of the platform serves other teams' clusters",
      );

    // One that is on it already may be behind, and that is for a rollout to mend.
    const moved = selected.filter(({ source }) => source.spec.profile?.name !== name);
    for (const each of moved) attach(context, each, profile);
    const title = `Move ${subjectOf(moved.length > 0 ? moved : selected)} onto ${isNew ? 'the new ' : ''}profile ${name}`;
    return proven(context, moved, title, ['attach', name, shortHash(selected.map(nameOf).sort())]);
  };

/** Writes each cluster's whole spec into its own file. */
export const detachProfile =
  (select: Selection): Operation =>
  (context) => {
    requireValid(context.diagnostics);
    const selected = select(context);
    const moved = selected.filter(({ source }) => source.spec.profile);
    for (const { source } of moved)
      context.draft.restate(source, { own: withValue(source.spec, ['profile'], undefined) });
    const title = `Write out the profile of ${subjectOf(moved.length > 0 ? moved : selected)}`;
    return proven(context, moved, title, ['detach', shortHash(selected.map(nameOf).sort())]);
  };
