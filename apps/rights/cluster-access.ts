import type { Release } from '../../constructs/addons/release.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { authenticationRelease } from '../../constructs/rights/authentication.js';
import type { Holder } from '../../constructs/rights/rbac.js';
import { accessRelease } from '../../constructs/rights/tenant.js';
import type { FleetCluster, Platform } from '../fleet.js';
import { granteeOf } from './people.js';

type ClusterWithGrants = Pick<FleetCluster, 'cluster' | 'grants'>;

/** Everyone with a role inside the cluster: by their team, by a grant, or as a platform admin. */
const holdersIn = ({ cluster, grants }: ClusterWithGrants, { people }: Platform): Holder[] =>
  people.enabled([...people.membersOf(cluster.metadata.namespace), ...people.platformAdmins, ...grants.map(granteeOf)]);

/** Those who hold a grant, but are no members of the cluster's team. */
export function guestsOf({ cluster, grants }: ClusterWithGrants, { people }: Platform): Holder[] {
  const members = people.membersOf(cluster.metadata.namespace);
  return people
    .enabled(grants.map(granteeOf))
    .filter(({ kind, name }) => !members.some((member) => member.kind === kind && member.name === name));
}

/** None where nobody could sign in. */
export function accessReleases(wanted: ClusterWithGrants, platform: Platform): Release[] {
  const { issuer, spec, imageMirror } = wanted.cluster;
  if (!issuer) return [];
  const isDeleted = isTombstone(wanted.cluster);
  const holders = isDeleted ? [] : holdersIn(wanted, platform);
  const disabled = isDeleted ? [] : platform.people.disabled;
  return [
    // Were it to go with the last grant while the cluster is deleted, its uninstall would wait for ever.
    ...(isDeleted || holders.length > 0 ? [accessRelease(holders)] : []),
    ...(spec.controlPlane.type === 'standalone' ? [authenticationRelease(issuer, disabled, imageMirror)] : []),
  ];
}
