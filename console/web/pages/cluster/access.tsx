import type { ReactNode } from 'react';
import type { Access, ClusterDetail } from '../../../api.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { UsersIcon } from '../../ui/icons.js';
import { Empty } from '../../ui/states.js';
import { MEMBER_COLUMNS } from '../teams.js';

const COLUMNS: Column<Access>[] = [
  ...MEMBER_COLUMNS,
  { title: 'Through', cell: ({ through }) => (through === 'team' ? 'The team' : 'A grant') },
  { title: 'Expires', cell: ({ expiresAt }) => expiresAt && new Date(expiresAt).toLocaleString() },
];

export function AccessTab({ cluster: { access } }: { cluster: ClusterDetail }): ReactNode {
  return (
    <TablePanel
      title="Access"
      rows={access}
      columns={COLUMNS}
      empty={
        <Empty icon={UsersIcon} title="No member and no grant">
          Give someone access with <code>butlerctl access grant</code>.
        </Empty>
      }
    />
  );
}
