// Machines can go because a default or a provider changed, in a cluster whose owners asked for nothing.
import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../apps/fleet.js';
import { contentHash } from '../../constructs/hash.js';
import type { Manifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf, kinds, qualifiedName, type Resource } from '../../crds/kinds.js';
import { fileDiagnostic } from '../diagnostic.js';
import { SETTINGS_FILE } from '../layout.js';
import { totalOf, type Change } from '../plan/plan.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';
import { count } from '../../lib/text.js';

export const ACKNOWLEDGEMENT = `${GROUP}/replaces-machines`;

const machinesLost = ({ pools }: Change): number => totalOf(pools).machinesReplaced + totalOf(pools).machinesRemoved;

/** Giving up kept templates asks for new machines. Writing them, as an upgrade does, asks for none. */
function asksForChange(before: FleetCluster, after: FleetCluster): boolean {
  const [was, now] = [before, after].map(({ source }) => ({ ...source.spec, templates: undefined }));
  return !isDeepStrictEqual(was, now) || before.behind.some(({ pool }) => !getAt(after.source.spec.templates, [pool]));
}

export interface Collateral {
  readonly changes: readonly Change[];
  /** Stands for exactly these replacements, so it cannot be carried over to others. */
  readonly token: string;
  /** The platform's resource that should bear it: one that the change edits anyway, if there is one. */
  readonly bearer?: Resource;
}

export function collateralOf(review: ChangeUnderReview): Collateral | undefined {
  const pairs = clusterPairs(review);
  const changes = review.plan.changes.filter((change) => {
    const { before, after } = pairs.get(qualifiedName(change)) ?? {};
    return before && after && machinesLost(change) > 0 && !asksForChange(before, after);
  });
  if (changes.length === 0) return undefined;
  const total = changes.reduce((sum, change) => sum + machinesLost(change), 0);
  // Of the manifests, since the plan leaves out long values and patches.
  const hash = contentHash(changes.map((change) => review.diff.clusters.get(qualifiedName(change))?.()));
  const { fleet } = review.after;
  const isEdited = (each: Resource): boolean =>
    !isDeepStrictEqual(review.before.objects.get(identityOf(each))?.object, each);
  const bearer = fleet.intent.resources.find((each) => kinds[each.kind].scope !== 'Team' && isEdited(each));
  return {
    changes,
    token: `${total}-machines-${hash}`,
    bearer: bearer ?? fleet.resources.get('ButlerConfig', 'butler'),
  };
}

/** The acknowledgement is on a resource of the platform, so only a platform admin can make it. */
export const collateralRule: Rule = function* (review) {
  const collateral = collateralOf(review);
  if (!collateral) return;
  const { changes, token, bearer } = collateral;
  const bears = (object: Manifest | undefined): boolean => object?.metadata.annotations?.[ACKNOWLEDGEMENT] === token;
  const isAcknowledged = review.after.fleet.intent.resources.some(
    (each) =>
      kinds[each.kind].scope !== 'Team' && bears(each) && !bears(review.before.objects.get(identityOf(each))?.object),
  );
  if (isAcknowledged) return;
  const names = changes.slice(0, 5).map(qualifiedName).join(', ') + (changes.length > 5 ? ', …' : '');
  const message = `this replaces or removes machines in ${count(changes.length, 'cluster')} whose own intent does not change (${names})`;
  const help = `a platform admin can accept that with --replace-machines, or with the annotation \`${ACKNOWLEDGEMENT}: ${token}\` on ${bearer ? 'this resource' : 'a ButlerConfig'}`;
  yield bearer
    ? review.after.diagnose(bearer, { path: ['metadata', 'name'], message, help })
    : fileDiagnostic(SETTINGS_FILE, message, help);
};
