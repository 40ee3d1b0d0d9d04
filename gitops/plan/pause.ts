// A paused cluster is planned as if it were not, with a note on when that happens. A resume is planned from the pause.
import { posix } from 'node:path';
import { clusterFolder } from '../../apps/units/unit.js';
import { ADDON_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import { ACCESS_RELEASE } from '../../constructs/rights/tenant.js';
import { identityOf } from '../../crds/kinds.js';
import { getAt, withValue } from '../../lib/data.js';
import { count } from '../../lib/text.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { FileChanges } from '../layout.js';
import type { Change } from './plan.js';
import { ObjectDiff, objectOf, objectsIn, type Pair, type RenderedDiff } from './rendered-diff.js';
import { disruptive, rated } from './rules.js';

const isPausedIn = (objects: readonly LooseManifest[]): boolean =>
  objects.some((each) => each.kind === 'TenantCluster' && getAt(each, ['spec', 'paused']) === true);

const isOfAccess = ({ metadata }: LooseManifest): boolean =>
  [ACCESS_RELEASE, AUTHENTICATION_RELEASE].includes(metadata.labels?.[ADDON_LABEL] ?? '');

function unpaused(object: LooseManifest): LooseManifest {
  if (/^(Tenant)?Cluster$/.test(object.kind)) return withValue(object, ['spec', 'paused'], undefined);
  if (object.kind === 'HelmRelease') return withValue(object, ['spec', 'suspend'], undefined);
  // The autoscaler's.
  return object.kind === 'Deployment' ? withValue(object, ['spec', 'replicas'], 1) : object;
}

/** A cluster as it last ran, before the pause that a change ends. */
export interface Held {
  /** Its objects then and after the change, but for those of access, which no pause holds back. */
  readonly objects: ObjectDiff;
  /** The commits that have changed it since, not counting the pause. */
  readonly merges: number;
}

async function heldSince(base: CommitTree, changes: FileChanges, cluster: string): Promise<Held | undefined> {
  const [namespace = '', name = ''] = cluster.split('/');
  const paths = ['cluster', 'addons'].map((file) => `${clusterFolder(namespace, name)}/${file}.yaml`);
  const objectsAt = async (commit: string): Promise<LooseManifest[]> =>
    [...(await base.at(commit).read(paths)).values()].flatMap(objectsIn);
  const inRepository = paths.map((path) => posix.join(base.prefix, path));
  const commits = await base.git.text(['rev-list', '--first-parent', base.commit, '--', ...inRepository]);
  for (const [index, commit] of commits.split('\n').entries()) {
    const before = await objectsAt(commit);
    if (isPausedIn(before)) continue;
    const files = await base.read(paths);
    const after = paths.flatMap((path) => objectsIn(changes.has(path) ? changes.get(path) : files.get(path)));
    const [then = [], now = []] = [before, after].map((objects) => objects.filter((each) => !isOfAccess(each)));
    return before.length > 0 ? { objects: new ObjectDiff(then, now), merges: index - 1 } : undefined;
  }
  return undefined;
}

/** For each cluster that the change resumes, as far as Git's history tells. */
export async function heldClusters(
  base: CommitTree,
  changes: FileChanges,
  diff: RenderedDiff,
): Promise<Map<string, Held>> {
  const mains = [...diff.clusters.keys()].map((name) => `rendered/clusters/${name}/cluster.yaml`);
  const files = await base.read(mains.filter((path) => changes.get(path)));
  const held = new Map<string, Held>();
  for (const [path, text] of files) {
    // Parsing every cluster once more would slow down a change of the whole fleet.
    if (!text.includes('paused: true') || !isPausedIn(objectsIn(text)) || isPausedIn(objectsIn(changes.get(path))))
      continue;
    const name = path.split('/').slice(2, 4).join('/');
    const found = await heldSince(base, changes, name);
    if (found) held.set(name, found);
  }
  return held;
}

const PAUSES = 'it is paused: nothing changes or repairs its machines, control plane or addons until it is resumed';
const WAITS = 'it is paused, so only access changes now: the rest happens when it is resumed';
const UNKNOWN = disruptive(
  "it is resumed, which carries out all that was merged meanwhile, and Git's history is not at hand to tell what",
);

/** `plan` gives the change for objects that know no pause. */
export function despitePause(
  objects: ObjectDiff,
  held: Held | undefined,
  plan: (objects: ObjectDiff) => Change,
): Change {
  const [was, is] = [isPausedIn(objects.before), isPausedIn(objects.after)];
  if (!was && !is) return plan(objects);
  const covered = new Set(held?.objects.pairs().map((pair) => identityOf(objectOf(pair))));
  const whole = (side: keyof Pair): LooseManifest[] => {
    const rest = objects[side].filter((each) => !covered.has(identityOf(each)));
    return [...(held?.objects[side] ?? []), ...rest].map(unpaused);
  };
  const change = plan(new ObjectDiff(whole('before'), whole('after')));
  if (change.action === 'delete' || change.action === 'release') return change;
  if (!is && !held) return rated(change, change.reasons, [UNKNOWN]);
  const merges = held?.merges
    ? `, and this is the sum of the ${count(held.merges, 'change')} merged since its pause`
    : '';
  const note = !is ? `it is resumed: its machines are repaired again${merges}` : was ? WAITS : PAUSES;
  return { ...change, notes: [...change.notes, note], ...(is && { isDeferred: true }) };
}
