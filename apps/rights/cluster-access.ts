import type { Release } from '../../constructs/addons/release.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { authenticationRelease, readsAuthenticationFile } from '../../constructs/rights/authentication.js';
import { ACCESS } from '../../constructs/rights/tenant.js';
import type { Holder, Principal, Roster } from '../../crds/credentials.js';
import { ownerNameOf } from '../../crds/imported.js';
import { compareText, unlessEmpty } from '../../lib/data.js';
import type { FleetCluster, Platform } from '../fleet.js';
import { granteeOf } from './people.js';

type ClusterWithGrants = Pick<FleetCluster, 'cluster' | 'grants'>;

const principalOf = ({ kind, name }: Principal): Principal => ({ kind, name });

/** The roster, and those from outside the team whose grants do not expire. Disabled users are in neither. */
export function accessTo(
  { cluster, grants }: ClusterWithGrants,
  { people, issuer }: Platform,
): { roster: Roster; guests: Holder[] } {
  const members = people.membersOf(ownerNameOf(cluster));
  // They differ where a team has imported a cluster into a namespace that it shares.
  const readers = people.membersOf(cluster.metadata.namespace);
  const lasting = people.enabled(grants.filter(({ spec }) => !spec.expiresAt).map(granteeOf));
  const expiring = grants
    .filter(({ spec }) => spec.expiresAt)
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
    .flatMap((grant) => people.enabled([{ ...granteeOf(grant), expiresAt: grant.spec.expiresAt }]));
  const isGuest = ({ kind, name }: Holder): boolean =>
    !readers.some((each) => each.kind === kind && each.name === name);
  const lists = {
    // Without an issuer, nobody can sign in to use a role.
    roles: issuer ? [...people.enabled([...members, ...people.platformAdmins, ...lasting]), ...expiring] : [],
    operators: members.filter(({ role }) => role !== 'viewer').map(principalOf),
    platformAdmins: issuer ? people.platformAdmins.map(principalOf) : [],
    visitors: expiring.filter(isGuest),
  };
  const roster = Object.fromEntries(Object.entries(lists).filter(([, list]) => unlessEmpty(list)));
  return { roster, guests: people.enabled([...members, ...lasting]).filter(isGuest) };
}

export function accessReleases(cluster: Cluster, { issuer }: Platform): Release[] {
  const { spec, imageMirror } = cluster;
  const isStandalone = spec.controlPlane.type === 'standalone';
  return [
    // Unlike kubeadm, Talos binds no group that an admin certificate could carry.
    ...(issuer || (spec.bootstrap === 'talos' && !spec.imported) ? [ACCESS] : []),
    ...(isStandalone && !spec.imported && readsAuthenticationFile(cluster) ? [authenticationRelease(imageMirror)] : []),
  ];
}
