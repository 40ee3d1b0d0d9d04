import { nounOf, usageAgainstQuota } from '../../../apps/quota.js';
import { memoized } from '../../../lib/data.js';
import type { Team } from '../../api.js';
import type { FleetState } from '../fleet-store.js';
import type { Viewer } from '../viewer.js';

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
      members: fleet.people.membersOf(name),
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
