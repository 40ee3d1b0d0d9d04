// Who an author is, as the base has it.
import type { Resources } from '../../apps/intent.js';
import type { Resource } from '../../crds/kinds.js';
import type { Author } from './rule.js';

const TEAM_ROLES = ['viewer', 'operator', 'admin'] as const;
export type TeamRole = (typeof TEAM_ROLES)[number];

export interface Standing {
  /** The login or address that they go by. */
  readonly name: string;
  /** Whether someone other than themselves says that this is who they are. */
  readonly isVouchedFor: boolean;
  readonly status: 'unknown' | 'disabled' | 'member' | 'platform-admin';
  /** Their highest role in each team where they have one. */
  readonly roles: ReadonlyMap<string, TeamRole>;
}

export const isAtLeast = (role: TeamRole | undefined, least: TeamRole): boolean =>
  role !== undefined && TEAM_ROLES.indexOf(role) >= TEAM_ROLES.indexOf(least);

/** Leaves out an app such as `renovate[bot]`, which reviews nothing, and spoils its whole line of CODEOWNERS. */
export const PERSONS_LOGIN = /^\w[\w.-]*$/;

export const sameName = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

/** The highest role that a person holds in a team, by their address or through their groups. */
export function roleIn(
  { spec: { access } }: Resource<'Team'>,
  { email, groups = [], ssoProvider }: Resource<'User'>['spec'],
): TeamRole | undefined {
  const entries = [
    ...(access?.users ?? []).filter(({ name }) => sameName(name, email)),
    ...(access?.groups ?? []).filter(
      ({ name, identityProvider }) =>
        groups.includes(name) && (!identityProvider || !ssoProvider || identityProvider === ssoProvider),
    ),
  ];
  return TEAM_ROLES.findLast((each) => entries.some(({ role = 'viewer' }) => role === each));
}

export function standingOf(author: Author, resources: Resources): Standing {
  const { login, verifiedEmail, email, groups = [], identityProvider: ssoProvider } = author;
  const name = login ?? verifiedEmail ?? email ?? '';
  const isVouchedFor = (login ?? verifiedEmail) !== undefined;
  const users = resources.all('User').map(({ spec }) => spec);
  const own = users.filter((user) => sameName(login === undefined ? user.email : user.forgeLogin, name));
  // A team may name an address that has no User. Only a User can tie a login to one.
  const byAddress = { email: name, groups: [...groups], ssoProvider };
  // Somebody who has signed in is in the groups of their token, whatever their User lists.
  const people = login !== undefined ? own : verifiedEmail === undefined ? [...own, byAddress] : [byAddress];
  const isDisabled = users.some((user) => user.disabled && people.some((each) => sameName(each.email, user.email)));
  const roles = new Map<string, TeamRole>();
  if (isDisabled) return { name, isVouchedFor, status: 'disabled', roles };

  for (const team of resources.all('Team')) {
    const held = people.map((person) => roleIn(team, person));
    const highest = TEAM_ROLES.findLast((role) => held.includes(role));
    if (highest) roles.set(team.metadata.name, highest);
  }
  const otherwise = own.length > 0 || roles.size > 0 ? 'member' : 'unknown';
  return { name, isVouchedFor, roles, status: own.some((user) => user.isPlatformAdmin) ? 'platform-admin' : otherwise };
}
