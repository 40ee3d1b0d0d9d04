import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { granteeOf } from '../../apps/rights/people.js';
import { outranks, type Holder, type Principal } from '../../constructs/rights/rbac.js';
import type { Role } from '../../crds/fields.js';
import { API_VERSION } from '../../crds/kind.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { findCluster, type ClusterSelector } from './find.js';
import { homeFile } from './home-file.js';
import { onCluster, type Operation } from './operation.js';
import { shortHash } from './wording.js';
import { ownerNameOf } from '../../crds/imported.js';

type Grant = Resource<'ClusterAccess'>;

/** A role that someone holds in a cluster, and what gives it to them. */
export interface AccessEntry extends Holder {
  readonly namespace: string;
  readonly cluster: string;
  readonly source: 'team' | 'grant' | 'platform admin';
  /** The ClusterAccess. */
  readonly grant?: string;
  readonly expiresAt?: string;
  /** A grant to a disabled user gives nothing. */
  readonly isDisabled?: boolean;
}

export function accessTo({ people }: Fleet, { cluster, grants }: FleetCluster): AccessEntry[] {
  const { namespace, name } = cluster.metadata;
  const place = { namespace, cluster: name };
  return [
    ...grants.map((grant): AccessEntry => {
      const grantee = granteeOf(grant);
      const isDisabled = people.enabled([grantee]).length === 0 || undefined;
      const { expiresAt } = grant.spec;
      return { ...place, ...grantee, source: 'grant', grant: grant.metadata.name, expiresAt, isDisabled };
    }),
    ...people.membersOf(ownerNameOf(cluster)).map((member): AccessEntry => ({ ...place, ...member, source: 'team' })),
    ...people.platformAdmins.map((admin): AccessEntry => ({ ...place, ...admin, source: 'platform admin' })),
  ];
}

/** Mail systems ignore letter case. Groups are the identity provider's, which may not. */
export const isSame = (a: Principal, b: Principal): boolean =>
  a.kind === b.kind && (a.kind === 'user' ? a.name.toLowerCase() === b.name.toLowerCase() : a.name === b.name);

/** The hash tells apart names that read the same without their punctuation. */
function grantName(cluster: string, { kind, name }: Principal, role?: Role): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const readable = words.join('-').slice(0, 40).replace(/-$/, '');
  return [cluster, readable, role, shortHash([cluster, kind, name])].filter(Boolean).join('-');
}

const describe = ({ kind, name }: Principal): string => (kind === 'user' ? name : `group ${name}`);

/**
 * Replaces what was granted to them in that cluster. But a higher role that expires is added to a lower one that
 * lasts longer, so that they fall back to that.
 */
export const grantAccess = (selector: ClusterSelector, holder: Holder, expiresAt?: string): Operation =>
  onCluster(selector, ({ fleet, draft }, { cluster, grants }) => {
    const { name, namespace } = cluster.metadata;
    if (fleet.people.enabled([holder]).length === 0) {
      throw new ButlerError(`${holder.name} is disabled`, 'ask a platform admin to enable the User first');
    }
    const staysBeneath = ({ spec }: Grant): boolean =>
      !!expiresAt &&
      outranks(holder.role, spec.role) &&
      (!spec.expiresAt || Date.parse(spec.expiresAt) > Date.parse(expiresAt));
    const replaced = grants.filter((grant) => isSame(granteeOf(grant), holder) && !staysBeneath(grant));
    const kept = replaced.find(({ spec }) => spec.role === holder.role);
    for (const grant of replaced) if (grant !== kept) draft.remove(grant);
    if (kept) {
      draft.set(kept, ['spec', holder.kind], holder.name);
      draft.set(kept, ['spec', 'expiresAt'], expiresAt);
    } else {
      const grant = {
        apiVersion: API_VERSION,
        kind: 'ClusterAccess',
        metadata: { name: grantName(name, holder, holder.role), namespace },
        spec: { clusterRef: { name }, [holder.kind]: holder.name, role: holder.role, ...(expiresAt && { expiresAt }) },
      };
      draft.add(homeFile(fleet, grant), grant);
    }
    const until = expiresAt ? ` until ${expiresAt}` : '';
    return {
      title: `Make ${describe(holder)} ${holder.role} of ${qualifiedName(cluster.metadata)}${until}`,
      topic: ['grant', namespace, grantName(name, holder)],
      clusters: [qualifiedName(cluster.metadata)],
    };
  });

export const revokeAccess =
  (selector: ClusterSelector, principal: Principal): Operation =>
  (context) => {
    const target = findCluster(context, selector);
    const { name, namespace } = target.cluster.metadata;
    const [who, where] = [describe(principal), qualifiedName(target.cluster.metadata)];
    const revoked = target.grants.filter((grant) => isSame(granteeOf(grant), principal));
    const kept = accessTo(context.fleet, target).find((each) => each.source !== 'grant' && isSame(each, principal));
    if (revoked.length === 0 && kept) {
      throw kept.source === 'team'
        ? new ButlerError(
            `${who} is ${kept.role} of ${where} through their team, not by a grant`,
            "take them out of the Team's spec.access",
          )
        : new ButlerError(`${who} is a platform admin, and holds no grant for ${where}`, 'change their User');
    }
    if (revoked.length === 0) {
      const others = target.grants.map(granteeOf).filter(({ kind }) => kind === principal.kind);
      const names = others.map((each) => each.name);
      throw new ButlerError(
        `${who} holds no grant for ${where}`,
        suggest(principal.name, names, `see \`butlerctl access list ${name}\``),
      );
    }
    for (const grant of revoked) context.draft.remove(grant);
    const remains = kept ? `, who remains ${kept.role} as a ${kept.source === 'team' ? 'member' : kept.source}` : '';
    return {
      title: `Revoke the grant for ${where} from ${who}${remains}`,
      topic: ['revoke', namespace, grantName(name, principal)],
      clusters: [where],
    };
  };
