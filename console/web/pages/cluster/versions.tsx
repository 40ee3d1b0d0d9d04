import type { ReactNode } from 'react';
import type { ClusterDetail, VersionRow } from '../../../api.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { StatePill, type Tone } from '../../ui/tone.js';

const STATUSES: Record<VersionRow['status'], { readonly tone?: Tone; readonly label: string }> = {
  'end-of-life': { tone: 'bad', label: 'End of life' },
  withdrawn: { tone: 'bad', label: 'Withdrawn' },
  behind: { tone: 'warn', label: 'Behind' },
  current: { tone: 'good', label: 'Current' },
  unknown: { label: 'Unknown' },
};

const COLUMNS: Column<VersionRow>[] = [
  {
    title: 'Part',
    cell: ({ part, name }) => ({ kubernetes: 'Kubernetes', image: `Image of ${name}`, addon: name })[part],
  },
  { title: 'Status', cell: ({ status }) => <StatePill {...STATUSES[status]} /> },
  { title: 'Version', cell: ({ version }) => version || undefined },
  { title: 'Latest', cell: ({ latest }) => latest },
  { title: 'End of life', cell: ({ endOfLife }) => endOfLife },
];

export const VersionsTab = ({ cluster }: { cluster: ClusterDetail }): ReactNode => (
  <TablePanel title="Versions" rows={cluster.versions} columns={COLUMNS} empty={null} />
);
