import type { Fleet } from '../../../apps/fleet.js';
import type { Resource } from '../../../crds/kinds.js';
import { nounOf, usageAgainstQuota } from '../../../apps/quota.js';
import { memoized } from '../../../lib/data.js';
import type { Member, Team } from '../../api.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';

/** As the Team lists them, so that each can be changed, and one who is disabled is still seen. */
const membersOf = ({ spec: { access } }: Resource<'Team'>, { people }: Fleet): Member[] => [
  ...(access?.users ?? []).map(({ name, role = 'viewer' }): Member => {
    return { kind: 'user', name, role, isDisabled: people.disabled.includes(name.toLowerCase()) || undefined };
  }),
  ...(access?.groups ?? []).map(({ name, role = 'viewer', identityProvider }): Member => {
    return { kind: 'group', name, role, identityProvider };
  }),
];

const allTeams = memoized(({ fleet }: FleetState['loaded']) =>
  fleet.resources.all('Team').map((team): Omit<Team, 'role'> => {
    const { name } = team.metadata;
    const { status, amounts } = usageAgainstQuota(team, fleet);
    const labelled = amounts.map((each) => ({
      measure: each.measure,
      label: nounOf(each),
      used: each.used,
      limit: each.limit,
    }));
    return {
      name,
      displayName: team.spec.displayName,
      description: team.spec.description,
      members: membersOf(team, fleet),
      clusters: amounts.find(({ measure }) => measure === 'clusters')?.used ?? 0,
      quota: { team: name, status, amounts: labelled },
    };
  }),
);

export const teamsOf = ({ roles }: Viewer, { loaded }: FleetState): Team[] =>
  allTeams(loaded).flatMap((team) => {
    const role = roles.get(team.name);
    return role ? [{ ...team, role }] : [];
  });
