// Which certificate someone may have.
import { ADMIN_GROUPS, kubernetesName, OIDC_PREFIX, roleGroup, ROLES, SECONDS } from '../../crds/credentials.js';
import type { Holder, Principal, Roster } from '../../crds/credentials.js';
import type { Claims } from '../../kube/signing/x509.js';

export interface Applicant {
  /** As the management cluster's API server knows them. */
  readonly username: string;
  readonly groups: readonly string[];
  /** Only for an admin certificate. */
  readonly adminSeconds?: number;
}

export interface Refusal {
  readonly reason: string;
  readonly message: string;
}

export const endOf = ({ expiresAt }: Holder): number => (expiresAt ? Date.parse(expiresAt) : Infinity);

/** `disabled` holds email addresses. */
export function decide(
  { username, groups, adminSeconds }: Applicant,
  { roles = [], operators = [], platformAdmins = [] }: Roster,
  disabled: readonly string[],
  now: number,
): Claims | Refusal {
  if (!username.startsWith(OIDC_PREFIX))
    return { reason: 'NotAPerson', message: `${username} did not sign in with the identity provider` };
  const email = username.slice(OIDC_PREFIX.length);
  if (disabled.some((each) => each.toLowerCase() === email.toLowerCase()))
    return { reason: 'Disabled', message: `${email} is disabled in the fleet` };

  const own = groups.filter((group) => group.startsWith(OIDC_PREFIX));
  const isThem = (each: Principal): boolean => (each.kind === 'user' ? [username] : own).includes(kubernetesName(each));
  const claims = (added: readonly string[], end: number): Claims => ({
    user: username,
    groups: [...own, ...added],
    notAfter: new Date(end),
  });

  if (adminSeconds !== undefined) {
    if (![...operators, ...platformAdmins].some(isThem))
      return { reason: 'NotAnOperator', message: "an admin certificate is for the team's admins and operators" };
    if (adminSeconds > SECONDS.longestAdmin)
      return { reason: 'TooLong', message: 'an admin certificate lasts a day at most' };
    return claims(ADMIN_GROUPS, now + adminSeconds * 1000);
  }

  const theirs = roles.filter(isThem);
  for (const role of ROLES.toReversed()) {
    const end = Math.max(...theirs.filter((each) => each.role === role).map(endOf));
    if (end > now) return claims([roleGroup(role)], Math.min(end, now + SECONDS.signIn * 1000));
  }
  const [last] = theirs.toSorted((a, b) => endOf(b) - endOf(a));
  const message = last ? `the grant of ${email} ended at ${last.expiresAt}` : `${email} has no role in it`;
  return { reason: 'NoRole', message };
}
