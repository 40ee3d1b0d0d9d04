// Whose approval of a change counts, by the roles on the base. A forge goes by lists that fall behind.
import { mayMake } from './author.js';
import { isAtLeast, PERSONS_LOGIN, sameName, standingOf, type Standing } from './author-roles.js';
import type { ChangeUnderReview } from './rule.js';
import { isApprover, whyNeedsPerson } from './auto-approval.js';

export interface Approvers {
  /** Completes "LOGIN …". Nothing if their approval counts. */
  readonly whyNot: (login: string) => string | undefined;
  /** Those who can, in words. */
  readonly who: string;
}

interface Circle {
  readonly who: string;
  readonly holds: (standing: Standing) => boolean;
  readonly otherwise: string;
}

const OWNERS: Circle = {
  who: 'a platform admin, or an operator or admin of any team',
  holds: ({ status, roles }) =>
    status === 'platform-admin' || [...roles.values()].some((role) => isAtLeast(role, 'operator')),
  otherwise: 'is no operator or admin of any team',
};

/** `opener` is the pull request's author on the forge, which for the console's is not the change's. */
export function approversOf(change: ChangeUnderReview, opener: string, required: number): Approvers {
  const { resources } = change.before.fleet;
  const users = resources.all('User').map(({ spec }) => spec);
  const addressOf = (login: string): string | undefined =>
    users.find(({ forgeLogin }) => sameName(forgeLogin, login))?.email;
  const requester = change.author?.verifiedEmail;
  const authorsAddress = requester ?? addressOf(opener);

  function conflictOf(login: string, { status }: Standing): string | undefined {
    if (status === 'disabled') return 'is disabled';
    if (sameName(login, opener)) return 'is its author';
    if (!authorsAddress || !sameName(addressOf(login), authorsAddress)) return undefined;
    return requester ? 'asked the console for it' : 'is its author';
  }

  // Somebody who is leaving with this very change cannot be waited for.
  const candidates = users
    .filter(({ email }) => !change.after.fleet.people.disabled.includes(email.toLowerCase()))
    .flatMap(({ forgeLogin = '' }) => (PERSONS_LOGIN.test(forgeLogin) ? forgeLogin : []));
  function hasEnough({ holds }: Circle): boolean {
    let found = 0;
    return candidates.some((login) => {
      const standing = standingOf({ login }, resources);
      return !conflictOf(login, standing) && holds(standing) && ++found >= required;
    });
  }

  const peers: Circle = {
    who: 'somebody whose role would let them make this change',
    holds: (standing) => mayMake(standing, change),
    otherwise: 'could not make this change themselves',
  };
  // An account that no User names may be the very person who asked the console.
  const anybody: Circle = {
    who: requester ? 'another User' : 'somebody else',
    holds: ({ status }) => !requester || status !== 'unknown',
    otherwise: 'is no User of this fleet',
  };
  // Where too few others have the role, as in a fleet with one admin, the circle widens, or nothing could merge.
  const { who, holds, otherwise } = [peers, OWNERS].find(hasEnough) ?? anybody;
  return {
    who,
    whyNot(login) {
      const standing = standingOf({ login }, resources);
      const conflict = conflictOf(login, standing);
      if (conflict || !isApprover(login, change.before.fleet))
        return conflict ?? (holds(standing) ? undefined : otherwise);
      const reason = whyNeedsPerson(change);
      return reason && `approves only what needs no person, and this ${reason}`;
    },
  };
}
