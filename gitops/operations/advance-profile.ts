// Moves one cluster to the present revision of its profile. What it has made its own stays, and so does what cannot move.
import lt from 'semver/functions/lt.js';
import { sizeOf, spanOf } from '../../apps/addresses/spans.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import {
  filled,
  has,
  leavesOf,
  machinePaths,
  POOLS,
  toSpec,
  toTree,
  withoutField,
} from '../../apps/profiles/fields.js';
import type { Leaf } from '../../apps/profiles/fields.js';
import { baseOf, effectiveSpec, type Layers } from '../../apps/profiles/layers.js';
import type { Profile } from '../../apps/profiles/revisions.js';
import { resolveCluster } from '../../constructs/cluster/resolve.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { getAt, withValue, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { startsWith, type Path } from '../../lib/problem.js';
import { changeOf, IMMUTABLE_FIELDS } from '../gate/immutable.js';
import { upgradeProblem } from '../gate/versions.js';
import { isForOtherVersion, isLeftOpen, pinnedSpec, presentValues } from './create-cluster.js';
import type { IntentDraft } from './draft.js';
import { pinTo } from './profile-pins.js';
import { imageAfter } from './upgrade.js';
import { isSameFamily, suitableImages } from '../../apps/machine-images.js';

const VERSION = ['controlPlane', 'version'];
const LB_POOL_SIZE = ['networking', 'lbPoolSize'];
/** A profile's images and sizes are chosen for these, so they would not suit a cluster that keeps its own. */
const FOUNDATIONS = ['providerConfigRef.name', 'bootstrap', 'controlPlane.type'];

const isSize = ([[field, , part]]: Leaf): boolean => field === POOLS && (part === 'replicas' || part === 'autoscaling');

const isEarlier = (a: unknown, b: unknown): boolean =>
  typeof a === 'string' && typeof b === 'string' && lt(a, b, { loose: true });

/** The trees that a move works with. */
interface Move {
  readonly target: FleetCluster;
  /** All that the cluster has now. */
  readonly present: Mapping;
  /** The new revision. */
  readonly given: Mapping;
  readonly resolve: (tree: Mapping) => Cluster;
}

function ownFields(layers: Layers, { target, present, given }: Move): Mapping {
  const base = baseOf(layers);
  let own = toTree(layers.own);
  for (const path of machinePaths(base).filter(([field]) => field === POOLS)) {
    if (has(given, path) || !has(own, path) || (!given[POOLS] && path[1] === 'default')) continue;
    // The profile drops this pool. Scaling it has made it the cluster's own, and any other override goes with it.
    const isScaled = leavesOf(own).some((leaf) => isSize(leaf) && startsWith(leaf[0], path));
    own = withValue(own, path, isScaled ? getAt(present, path) : undefined);
  }
  // A version that went ahead of the profile follows it again once that has caught up. One that is held back stays.
  const versions = [VERSION, ...Object.keys(own.addons ?? {}).map((slot) => ['addons', slot, 'version'])];
  const isOvertaken = (path: Path): boolean =>
    !isEarlier(getAt(own, path), getAt(base, path)) && isEarlier(getAt(own, path), getAt(given, path));
  // So does an image that a rollout has given it, once the profile has a later build of that.
  const images = machinePaths(own).map((at) => [...at, 'image']);
  const isRebuilt = (path: Path): boolean => {
    const [has, offered] = [getAt(own, path), getAt(given, path)];
    const isNew = typeof offered === 'string' && offered !== getAt(toTree(layers.profile), path);
    const order = suitableImages(target.cluster);
    // The provider lists later builds first.
    const isOlder = isNew && order.includes(String(has)) && order.indexOf(String(has)) < order.indexOf(offered);
    return isNew && !isOlder && typeof has === 'string' && isSameFamily(has, offered);
  };
  return [...versions.filter(isOvertaken), ...images.filter(isRebuilt)].reduce(withoutField, own);
}

/** A running cluster cannot go back a version, nor change its networks. Such values are for new clusters. */
function withFixedValues(stated: Mapping, own: Mapping, { target: { cluster }, present }: Move): Mapping {
  let tree = stated;
  const keep = (path: Path, value: unknown): void =>
    void (tree = value === undefined ? withoutField(tree, path) : withValue(tree, path, value));
  for (const field of IMMUTABLE_FIELDS) {
    const path = field.split('.');
    const change = (has(tree, path) || has(present, path)) && changeOf(field, cluster.spec, tree);
    if (change && has(tree, path) && !has(own, path) && FOUNDATIONS.includes(field))
      throw new ButlerError(
        `spec.${field} ${change}`,
        'put it back in the profile, or take the cluster off it with `butlerctl profile detach`',
      );
    if (change) keep(path, getAt(cluster.spec, path));
  }
  const { controlPlane, networking } = cluster.spec;
  if (!has(tree, VERSION) || isEarlier(getAt(tree, VERSION), controlPlane.version)) keep(VERSION, controlPlane.version);
  const problem = upgradeProblem(controlPlane.version, String(getAt(tree, VERSION)));
  if (problem) throw new ButlerError(problem.message, problem.help);
  if (networking.loadBalancerPool && has(tree, LB_POOL_SIZE))
    keep(LB_POOL_SIZE, sizeOf(spanOf(networking.loadBalancerPool)));
  return tree;
}

/** The profile's image, unless the cluster has another version than that is for. Any other image follows the version. */
function withImages(stated: Mapping, own: Mapping, { target, present, given, resolve }: Move): Mapping {
  const after = resolve(stated);
  const { version } = after.spec.controlPlane;
  const isOffProfile = has(given, VERSION) && getAt(given, VERSION) !== version;
  return machinePaths(stated).reduce((tree, at) => {
    const path = [...at, 'image'];
    const [now, offered] = [getAt(present, path), getAt(given, path)];
    const isOwn = has(own, path) && !isForOtherVersion(after, now);
    if (offered && has(tree, path) && !isOwn && !(isOffProfile && isForOtherVersion(after, offered)))
      return withValue(tree, path, offered);
    const isUpgraded = typeof now === 'string' && version !== target.cluster.spec.controlPlane.version;
    return withValue(tree, path, isUpgraded ? imageAfter(target.cluster, now, version) : now);
  }, stated);
}

/** What is left open stays as it is now, or takes today's default if it is new. */
function withDefaults(fleet: Fleet, stated: Mapping, { present, resolve, target }: Move): Mapping {
  const pinned = (tree: Mapping): Leaf[] => leavesOf(toTree(pinnedSpec(fleet, resolve(tree), toSpec(tree))));
  const written = toTree(target.source.spec);
  // An instance type and a size follow from each other, so a new value of one chooses the other afresh.
  const isResized = (at: Path, fields: string[]): boolean =>
    fields.some(
      (field) => has(stated, [...at, field]) && getAt(stated, [...at, field]) !== getAt(written, [...at, field]),
    );
  const isStale = (path: Path): boolean =>
    path.at(-1) === 'instanceType'
      ? isResized(path.slice(0, -1), ['cpu', 'memory'])
      : (path.at(-1) === 'cpu' || path.at(-1) === 'memory') &&
        has(stated, [...path.slice(0, -1), 'instanceType']) &&
        isResized(path.slice(0, -1), ['instanceType']);
  const carried = pinned(stated).flatMap(([path]): Leaf[] =>
    has(present, path) && !isStale(path) ? [[path, getAt(present, path)]] : [],
  );
  const kept = filled(stated, carried);
  return filled(
    kept,
    pinned(kept).filter((leaf) => !isLeftOpen(leaf)),
  );
}

/** Throws a ButlerError if the cluster cannot take the revision. */
export function advanceProfile(
  draft: IntentDraft,
  fleet: Fleet,
  target: FleetCluster,
  layers: Layers,
  profile: Profile,
): void {
  const { source, cluster, team } = target;
  const move: Move = {
    target,
    present: presentValues(fleet, target),
    given: toTree(profile.spec),
    resolve: (tree) =>
      resolveCluster({ ...source, spec: toSpec(tree) }, cluster.provider, { platform: fleet.config, team: team?.spec }),
  };
  const own = ownFields(layers, move);
  const implied = { machinePools: [{ name: 'default' }], ...profile.spec };
  const stated = toTree({ ...effectiveSpec({ own: toSpec(own), profile: implied }), profile: undefined });
  const wanted = withDefaults(fleet, withImages(withFixedValues(stated, own, move), own, move), move);
  // A pool that was scaled keeps its size, even if the profile happens to pass through the same.
  const kept = { ...toSpec(filled({}, leavesOf(own).filter(isSize))), profile: layers.own.profile };
  const isDefault = ([path]: Leaf): boolean => !has(own, path);
  draft.restate(
    source,
    pinTo(draft, fleet, { namespace: cluster.metadata.namespace, profile, wanted, isDefault, kept }),
  );
}
