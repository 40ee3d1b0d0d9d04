// Who may approve what, by their logins.
import type { Resources } from '../../apps/intent.js';
import { compareText } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { isAtLeast, PERSONS_LOGIN, roleIn } from '../gate/author-roles.js';

type Person = Resource<'User'>['spec'];

function loginsOf(resources: Resources, qualifies: (person: Person) => boolean): string[] {
  const people = resources.all('User').map(({ spec }) => spec);
  const logins = people.filter((each) => !each.disabled && qualifies(each)).map(({ forgeLogin = '' }) => forgeLogin);
  return [...new Set(logins)].filter((login) => PERSONS_LOGIN.test(login)).sort(compareText);
}

export const platformOwners = (resources: Resources): string[] =>
  loginsOf(resources, ({ isPlatformAdmin }) => !!isPlatformAdmin);

export const teamOwners = (resources: Resources, team: Resource<'Team'>): string[] =>
  loginsOf(resources, (person) => isAtLeast(roleIn(team, person), 'operator'));
