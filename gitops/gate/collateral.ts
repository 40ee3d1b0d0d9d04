// Machines that go only on a platform admin's word: in a cluster whose owners asked for nothing, or in many at once.
import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../apps/fleet.js';
import { contentHash } from '../../constructs/hash.js';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, kinds, qualifiedName, type Resource } from '../../crds/kinds.js';
import { fileDiagnostic } from '../diagnostic.js';
import { SETTINGS_FILE } from '../layout.js';
import { totalOf, type Change } from '../plan/plan.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';
import { count } from '../../lib/text.js';

export const ACKNOWLEDGEMENT = `${GROUP}/replaces-machines`;

/** How many clusters one change may replace machines in without that word. */
export const FEW_CLUSTERS = 3;

const machinesLost = ({ pools }: Change): number => totalOf(pools).machinesReplaced + totalOf(pools).machinesRemoved;

/** Also by way of another pool, in this change or an earlier one. */
function replacesMachines({ action, pools }: Change): boolean {
  const { machinesAdded, machinesRemoved, machinesReplaced } = totalOf(pools);
  const losesPool = action === 'update' && pools.some((pool) => pool.action === 'delete' && pool.machinesRemoved > 0);
  return machinesReplaced > 0 || (machinesAdded > 0 && machinesRemoved > 0) || losesPool;
}

/** Giving up kept templates asks for new machines. Writing them, as an upgrade does, asks for none. */
function asksForChange(before: FleetCluster, after: FleetCluster): boolean {
  const [was, now] = [before, after].map(({ source }) => ({ ...source.spec, templates: undefined }));
  return (
    !isDeepStrictEqual(was, now) ||
    Object.keys(before.cluster.spec.templates ?? {}).some((pool) => !getAt(after.source.spec.templates, [pool]))
  );
}

export interface Collateral {
  readonly changes: readonly Change[];
  /** True if no cluster's own intent asks for it. Otherwise it is their number that calls for the word. */
  readonly isUnasked: boolean;
  /** Stands for exactly these replacements, so it cannot be carried over to others. */
  readonly token: string;
  /** The platform's resource that should bear it: one that the change edits anyway, if there is one. */
  readonly bearer?: Resource;
}

const isPlatforms = ({ kind, metadata }: Resource): boolean =>
  kinds[kind].scope !== 'Team' || (kind === 'Rollout' && metadata.namespace === SYSTEM_NAMESPACE);

export function collateralOf(review: ChangeUnderReview): Collateral | undefined {
  const pairs = clusterPairs(review);
  const unasked = review.plan.changes.filter((change) => {
    const { before, after } = pairs.get(qualifiedName(change)) ?? {};
    return before && after && machinesLost(change) > 0 && !asksForChange(before, after);
  });
  const replacing = review.plan.changes.filter(replacesMachines);
  const changes = [...new Set([...unasked, ...(replacing.length > FEW_CLUSTERS ? replacing : [])])];
  if (changes.length === 0) return undefined;
  const total = changes.reduce((sum, change) => sum + machinesLost(change), 0);
  // Of the manifests, since the plan leaves out long values and patches.
  const hash = contentHash(changes.map((change) => review.diff.clusters.get(qualifiedName(change))?.()));
  const { fleet } = review.after;
  const isEdited = (each: Resource): boolean =>
    !isDeepStrictEqual(review.before.objects.get(identityOf(each))?.object, each);
  const bearer = fleet.intent.resources.find((each) => isPlatforms(each) && isEdited(each));
  return {
    changes,
    isUnasked: unasked.length === changes.length,
    token: `${total}-machines-${hash}`,
    bearer: bearer ?? fleet.resources.get('ButlerConfig', 'butler'),
  };
}

/** The acknowledgement is on a resource of the platform, so only a platform admin can make it. */
export const collateralRule: Rule = function* (review) {
  const collateral = collateralOf(review);
  if (!collateral) return;
  const { changes, isUnasked, token, bearer } = collateral;
  const bears = (object: Manifest | undefined): boolean => object?.metadata.annotations?.[ACKNOWLEDGEMENT] === token;
  const isAcknowledged = review.after.fleet.intent.resources.some(
    (each) => isPlatforms(each) && bears(each) && !bears(review.before.objects.get(identityOf(each))?.object),
  );
  if (isAcknowledged) return;
  const names = changes.slice(0, 5).map(qualifiedName).join(', ') + (changes.length > 5 ? ', …' : '');
  const why = isUnasked ? 'whose own intent does not change' : `at once, which is more than ${FEW_CLUSTERS}`;
  const message = `this replaces or removes machines in ${count(changes.length, 'cluster')} ${why} (${names})`;
  const otherwise = isUnasked ? '' : 'make it in smaller waves with `butleradm rollout`; or ';
  const help = `${otherwise}a platform admin can accept that (--replace-machines), which writes the annotation \`${ACKNOWLEDGEMENT}: ${token}\` on ${bearer ? 'this resource' : 'a ButlerConfig'}`;
  yield bearer
    ? review.after.diagnose(bearer, { path: ['metadata', 'name'], message, help })
    : fileDiagnostic(SETTINGS_FILE, message, help);
};
