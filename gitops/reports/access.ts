// Who can reach what, and through what.
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { ownerNameOf } from '../../crds/imported.js';
import { qualifiedName } from '../../crds/kinds.js';
import { compareText } from '../../lib/data.js';
import { accessTo, type AccessEntry } from '../operations/access.js';

export interface AccessRow extends Pick<AccessEntry, 'kind' | 'name' | 'role' | 'expiresAt'> {
  /** `cluster NAMESPACE/NAME`, `team NAME` for its part of the repository and its namespace, or `platform`. */
  readonly reaches: string;
  readonly through: string;
}

type Entry = Omit<AccessRow, 'reaches'>;

/** What has ended or is disabled gives nothing, so it is left out. A group's known members get rows of their own. */
export function accessReport(
  fleet: Fleet,
  clusters: readonly FleetCluster[],
  team: string | undefined,
  now: Date,
): AccessRow[] {
  const { people, resources } = fleet;
  const users = resources
    .all('User')
    .map(({ spec }) => spec)
    .filter(({ disabled }) => !disabled);
  const rowsOf = (reaches: string, { kind, name, role, through, expiresAt }: Entry): AccessRow[] => [
    { kind, name, reaches, role, through, expiresAt },
    ...users
      .filter(({ groups }) => kind === 'group' && groups?.includes(name))
      .map(({ email }): AccessRow => ({
        kind: 'user',
        name: email,
        reaches,
        role,
        through: `group ${name}, ${through}`,
        expiresAt,
      })),
  ];
  const teams = resources
    .all('Team')
    .map(({ metadata }) => metadata.name)
    .filter((name) => name === (team ?? name));
  const rows = [
    ...people.platformAdmins.flatMap((each) => rowsOf('platform', { ...each, through: 'platform admin' })),
    ...teams.flatMap((name) =>
      people.membersOf(name).flatMap((each) => rowsOf(`team ${name}`, { ...each, through: `team ${name}` })),
    ),
    ...clusters.flatMap((each) =>
      accessTo(fleet, each)
        .filter(({ isDisabled, expiresAt }) => !isDisabled && !(Date.parse(expiresAt ?? '') <= now.getTime()))
        .flatMap((entry) => {
          const through = {
            team: `team ${ownerNameOf(each.cluster)}`,
            grant: `grant ${entry.grant}`,
            'platform admin': entry.source,
          }[entry.source];
          return rowsOf(`cluster ${qualifiedName(each.cluster.metadata)}`, { ...entry, through });
        }),
    ),
  ];
  return rows.sort((a, b) => compareText(`${a.name}\n${a.reaches}`, `${b.name}\n${b.reaches}`));
}
