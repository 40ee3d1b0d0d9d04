// A tombstone is final, with all that belongs to it. It can only be removed.
import { isDeepStrictEqual } from 'node:util';
import { teamReferences } from '../../apps/secrets/references.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { Manifest } from '../../constructs/manifest.js';
import { differences, getAt } from '../../lib/data.js';
import { identityOf, qualifiedName, isClusterPartKind, type Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import type { Diagnostic } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import { changedObjects, type ChangedObject } from './author-objects.js';
import type { ChangeUnderReview, Rule } from './rule.js';

const NAME = ['metadata', 'name'];
const CLUSTER_REF = ['spec', 'clusterRef', 'name'];
const PUT_IT_BACK = 'put it back as it was; `butleradm sweep` removes the cluster with its addons and grants';

/** The cluster that an object is or belongs to, if that is a tombstone in this fleet. */
function tombstoneOf(object: Manifest | undefined, { fleet }: LoadedFleet): Resource | undefined {
  if (!object) return undefined;
  const name = getAt(object, object.kind === 'TenantCluster' ? NAME : CLUSTER_REF);
  const cluster = fleet.resources.get('TenantCluster', String(name), object.metadata.namespace);
  return cluster && isTombstone(cluster) ? cluster : undefined;
}

const refusal = ({ metadata }: Resource, what: string): string =>
  `cluster ${qualifiedName(metadata)} cannot ${what}: it is deleted`;

function* clusterEdits(
  { objects: { before, after } }: ChangedObject,
  change: ChangeUnderReview,
): Generator<Diagnostic> {
  // One that is brought back to life is the deletion rule's business.
  const tombstone = tombstoneOf(before, change.before) && tombstoneOf(after, change.after);
  const [edit] = tombstone ? differences(before, after) : [];
  if (!tombstone || !edit) return;
  yield change.after.diagnose(tombstone, { path: edit.path, message: refusal(tombstone, 'change'), help: PUT_IT_BACK });
}

function* partEdits(
  { identity, objects: { before, after } }: ChangedObject,
  change: ChangeUnderReview,
): Generator<Diagnostic> {
  const problem = (cluster: Resource, what: string, help: string): Problem => ({
    path: NAME,
    message: refusal(cluster, `${what} ${identity}`),
    help,
  });
  if (isDeepStrictEqual(before, after)) return;
  const owner = tombstoneOf(before, change.before);
  if (before && owner) {
    // A grant can always be withdrawn, as when its holder leaves.
    const mayGo = before.kind === 'ClusterAccess' || !change.after.objects.has(identityOf(owner));
    if (after) yield change.after.diagnose(after, problem(owner, 'change its', PUT_IT_BACK));
    else if (!mayGo) yield change.before.diagnose(before, problem(owner, 'lose', PUT_IT_BACK));
    return;
  }
  const cluster = tombstoneOf(after, change.after);
  if (after && cluster && getAt(before, CLUSTER_REF) !== cluster.metadata.name)
    yield change.after.diagnose(after, problem(cluster, 'get', 'remove it, or name another cluster'));
}

/** A Secret belongs to the clusters that name it. One that is there already can still be encrypted to a new key. */
function* newSecrets({ identity, objects }: ChangedObject, { after }: ChangeUnderReview): Generator<Diagnostic> {
  if (objects.before || !objects.after) return;
  const users = [...teamReferences(after.fleet.resources)]
    .filter(({ secret }) => identityOf({ kind: 'Secret', metadata: secret }) === identity)
    .map(({ from }) => tombstoneOf(from, after));
  if (!users[0] || users.includes(undefined)) return;
  const help = 'remove it, or add it together with a living cluster that uses it';
  const message = refusal(users[0], `get ${identity}`);
  yield after.diagnose(objects.after, { path: NAME, message, help, isSensitive: true });
}

export const tombstoneRule: Rule = function* (change) {
  for (const changed of changedObjects(change)) {
    const { kind } = changed.object;
    if (kind === 'TenantCluster') yield* clusterEdits(changed, change);
    else if (isClusterPartKind(kind)) yield* partEdits(changed, change);
    else if (kind === 'Secret') yield* newSecrets(changed, change);
  }
};
