// The defaults of an app's cluster: pinned in the output as `cluster create` pins them, and carried from run to run.
import type { Fleet } from '../../apps/fleet.js';
import {
  fieldName,
  filled,
  has,
  leavesOf,
  machinePaths,
  POOLS,
  toSpec,
  toTree,
  type Leaf,
} from '../../apps/profiles/fields.js';
import { pinnedBy, revisionOf, withProfile } from '../../apps/profiles/revisions.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { checkSchema } from '../../crds/check-schema.js';
import type { Resource } from '../../crds/kinds.js';
import { MACHINE_FIELDS, tenantCluster } from '../../crds/tenant-cluster.js';
import { getAt, withValue, type Mapping } from '../../lib/data.js';
import { orElse } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import { clustersAmong } from '../addresses/allocator.js';
import { isLeftOpen, pinnedSpec } from '../operations/create-cluster.js';
import type { IntentDraft } from '../operations/draft.js';
import { pinTo } from '../operations/profile-pins.js';
import { imageAfter } from '../operations/upgrade.js';

type TenantCluster = Resource<'TenantCluster'>;

const SHAPE = `(replicas|${MACHINE_FIELDS.join('|')})`;
const PINNED = new RegExp(
  `^(providerConfigRef\\.name|(talos|addons\\.\\w+)\\.version|controlPlane\\.(type|version|exposure\\.mode|${SHAPE})|${POOLS}\\.[^.]+\\.${SHAPE}|networking\\.\\w+CIDR)$`,
);
const isPinned = ([path]: Leaf): boolean => PINNED.test(fieldName(path));

const VERSION = ['controlPlane', 'version'];

export interface Pinning {
  readonly fleet: Fleet;
  /** Takes the file of pinned defaults that a cluster with a profile needs. */
  readonly draft: IntentDraft;
  readonly cluster: TenantCluster;
  /** The trees of its spec as the app gives it, and with what commands have changed. */
  readonly declared: Mapping;
  readonly own: Mapping;
  /** The trees that the last run left: what the cluster wrote, and all that it had. */
  readonly was?: { readonly own: Mapping; readonly whole: Mapping };
  /** Whether a cluster that is in the output already gets the pins that it lacks. */
  readonly pinsRunning: boolean;
}

const asCluster = ({ cluster }: Pinning, tree: Mapping): TenantCluster => ({
  ...cluster,
  spec: checkSchema(tenantCluster.spec, toSpec(tree)).value ?? {},
});
const wholeOf = (pinning: Pinning, tree: Mapping): Mapping =>
  toTree(withProfile(asCluster(pinning, tree), pinning.fleet.resources).spec);
const resolved = (pinning: Pinning, tree: Mapping): Cluster | undefined =>
  clustersAmong([asCluster(pinning, tree)], pinning.fleet)[0];

/** Whether what the app now says leaves no room for a value of the last run. */
function isOutdated(path: Path, pinning: Pinning, whole: Mapping): boolean {
  const { declared, was } = pinning;
  const [at, field] = [path.slice(0, -1), path.at(-1)];
  const stated = toTree(asCluster(pinning, declared).spec);
  const isNew = (name: string): boolean =>
    has(stated, [...at, name]) && getAt(stated, [...at, name]) !== getAt(was?.whole, [...at, name]);
  if (path[0] === POOLS && !has(whole[POOLS] ? whole : { [POOLS]: { default: {} } }, path.slice(0, 2))) return true;
  if (path[0] === 'addons' && !has(whole, ['addons', 'gitops']) && path[1] === 'gitops') return true;
  if (field === 'replicas') return has(whole, [...at, 'autoscaling']);
  if (field === 'instanceType') return isNew('cpu') || isNew('memory');
  return (field === 'cpu' || field === 'memory') && isNew('instanceType');
}

/** An image that the app does not name follows the version, as in `cluster upgrade`. */
function withImages(pinning: Pinning, tree: Mapping): Mapping {
  const whole = wholeOf(pinning, tree);
  const cluster = resolved(pinning, tree);
  const version = cluster?.spec.controlPlane.version;
  if (!cluster || !version || version === (getAt(pinning.was?.whole, VERSION) ?? version)) return tree;
  return machinePaths(whole).reduce((own, at) => {
    const path = [...at, 'image'];
    const image = getAt(whole, path);
    if (typeof image !== 'string' || has(pinning.declared, path)) return own;
    // Validation says so if there is none.
    const next = orElse(() => imageAfter(cluster, image, version), image);
    return next === image ? own : withValue(own, path, next);
  }, tree);
}

/** The tree of the spec to write. */
export function withPins(pinning: Pinning): Mapping {
  const { fleet, draft, cluster, declared, was, pinsRunning } = pinning;
  const { profile } = pinnedBy(cluster, fleet.resources);
  const staysOnProfile = !!profile && getAt(was?.own, ['profile', 'name']) === cluster.spec.profile?.name;
  const reference = staysOnProfile
    ? leavesOf({ profile: was?.own.profile }).filter(([[, field]]) => field !== 'without')
    : profile && [[['profile', 'revision'], revisionOf(profile.spec)] as const];
  const stated = filled(pinning.own, reference ?? []);
  const given = wholeOf(pinning, stated);

  const carried = leavesOf((staysOnProfile ? was?.own : was?.whole) ?? {}).filter(
    (leaf) => isPinned(leaf) && !has(given, leaf[0]),
  );
  const outdated = leavesOf(filled(stated, carried))
    .filter((leaf) => isPinned(leaf) && !has(declared, leaf[0]) && isOutdated(leaf[0], pinning, given))
    .map(([path]) => fieldName(path));
  const holds = ([path]: Leaf): boolean => !outdated.includes(fieldName(path));
  const kept = withImages(pinning, filled({}, [...leavesOf(stated), ...carried].filter(holds)));

  const whole = wholeOf(pinning, kept);
  const model = (!was || pinsRunning) && resolved(pinning, kept);
  const fresh = leavesOf(model ? toTree(pinnedSpec(fleet, model, toSpec(whole))) : {}).filter(
    (leaf) => isPinned(leaf) && !has(whole, leaf[0]) && !(was && isLeftOpen(leaf)),
  );
  const pinned = filled(kept, fresh);
  if (!profile || staysOnProfile || has(declared, ['profile', 'revision'])) return pinned;

  // Written in the cluster, they would override whatever the profile says later.
  const { own, defaults = {} } = pinTo(draft, fleet, {
    namespace: cluster.metadata.namespace ?? '',
    profile,
    wanted: withValue(wholeOf(pinning, pinned), ['profile'], undefined),
    isDefault: ([path]) => !has(given, path),
  });
  const inline = leavesOf(pinned).filter(([path]) => has(declared, path) || !has(toTree(defaults), path));
  return withValue(filled({}, inline), ['profile', 'defaults'], own.profile?.defaults);
}
