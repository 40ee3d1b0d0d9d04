import type { ReactNode } from 'react';
import type { AccessEntry, ClusterDetail, Role } from '../../../api.js';
import { clusterPath, withSearch } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { PlusIcon, UsersIcon } from '../../ui/icons.js';
import { LinkButton } from '../../ui/link-button.js';
import { RowActions } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { MEMBER_COLUMNS } from '../teams.js';

const RANKS: readonly Role[] = ['viewer', 'operator', 'admin'];
const outranks = (a: Role, b: Role): boolean => RANKS.indexOf(a) > RANKS.indexOf(b);

const SOURCES: Record<AccessEntry['source'], string> = {
  team: 'The team',
  grant: 'A grant',
  'platform admin': 'Platform admin',
};

const expiryOf = ({ expiresAt }: AccessEntry): string | undefined =>
  expiresAt && new Date(expiresAt).toLocaleString() + (Date.parse(expiresAt) <= Date.now() ? ' (ended)' : '');

const COLUMNS: Column<AccessEntry>[] = [
  ...MEMBER_COLUMNS,
  { title: 'Through', cell: ({ source }) => SOURCES[source] },
  { title: 'Expires', cell: expiryOf },
];

export function AccessTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  // A change is to all of a person's grants, so it is offered once, beside the one that counts.
  const isHighest = (kind: string, who: string, role: Role): boolean =>
    !cluster.access.some(
      (each) => each.source === 'grant' && each.kind === kind && each.name === who && outranks(each.role, role),
    );
  const actions: Column<AccessEntry> = {
    title: 'Change',
    cell: ({ source, kind, name: who, role }) =>
      source === 'grant' && isHighest(kind, who, role) ? (
        <RowActions
          of={`the grants of ${who}`}
          links={{
            Edit: withSearch(clusterPath(cluster, 'grant'), { kind, who, role }),
            Revoke: withSearch(clusterPath(cluster, 'revoke'), { kind, who }),
          }}
        />
      ) : undefined,
  };
  const grant = cluster.can.grant && (
    <LinkButton href={clusterPath(cluster, 'grant')} icon={PlusIcon} size="xs">
      Grant access
    </LinkButton>
  );
  return (
    <TablePanel
      title="Access"
      aside={grant}
      rows={cluster.access}
      columns={grant ? [...COLUMNS, actions] : COLUMNS}
      empty={<Empty icon={UsersIcon} title="Nobody has a role in it" />}
    />
  );
}
