// The tabs that are read from the management cluster.
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ClusterActivity, ClusterDetail, ClusterEvent, Machine } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { clusterPath } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { ActivityIcon, CloudOffIcon, LockIcon, ServerIcon } from '../../ui/icons.js';
import { RowActions } from '../../ui/row-actions.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Ago } from '../../ui/time.js';
import { Pill, StatePill } from '../../ui/tone.js';

export const useActivity = ({ namespace, name }: ClusterDetail): UseQueryResult<ClusterActivity> =>
  useApi('GET /api/clusters/:namespace/:name/activity', { namespace, name });

/** An empty list means nothing while the cluster cannot be asked. */
const NOT_KNOWN = (
  <Empty icon={CloudOffIcon} title="Not known">
    This is read from the management cluster, which is not connected.
  </Empty>
);

const SHARED = (
  <Empty icon={LockIcon} title="Not shown">
    Its namespace also holds the events of clusters that are not your team's.
  </Empty>
);

function MachineStatus({ phase = 'Pending', isReady, message }: Machine): ReactNode {
  if (isReady) return <StatePill tone="good" label="Ready" />;
  if (phase === 'Running') return <StatePill tone="warn" label="Not ready" reason={message} />;
  return <StatePill tone={phase === 'Failed' ? 'bad' : 'busy'} label={phase} reason={message} />;
}

const MACHINE_COLUMNS: Column<Machine>[] = [
  {
    title: 'Name',
    cell: ({ name, node = name }) => (
      <>
        {name}
        {node !== name && <p className="faint small">Node {node}</p>}
      </>
    ),
    sortBy: ({ name }) => name,
  },
  { title: 'Status', cell: (machine) => <MachineStatus {...machine} />, sortBy: ({ isReady }) => `${isReady}` },
  { title: 'Pool', cell: ({ pool }) => pool, sortBy: ({ pool = '' }) => pool },
  { title: 'Version', cell: ({ version }) => version, sortBy: ({ version = '' }) => version },
  { title: 'Address', cell: ({ address }) => address },
  { title: 'Created', cell: ({ createdAt }) => <Ago time={createdAt} />, sortBy: ({ createdAt = '' }) => createdAt },
];

export function MachinesTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const actions: Column<Machine> = {
    title: 'Change',
    cell: ({ name, pool }) => (
      <RowActions of={name} links={{ Replace: !!pool && clusterPath(cluster, 'machines', name, 'replace') }} />
    ),
  };
  const empty = (
    <Empty icon={ServerIcon} title="No machines">
      They appear as Cluster API creates them.
    </Empty>
  );
  return (
    <Loaded query={useActivity(cluster)} what="the machines">
      {({ isConnected, machines }) => (
        <TablePanel
          title="Machines"
          rows={machines}
          columns={cluster.can.propose ? [...MACHINE_COLUMNS, actions] : MACHINE_COLUMNS}
          keyOf={({ name }) => name}
          empty={isConnected ? empty : NOT_KNOWN}
        />
      )}
    </Loaded>
  );
}

const EVENT_COLUMNS: Column<ClusterEvent>[] = [
  { title: 'Last seen', cell: ({ lastSeen }) => <Ago time={lastSeen} /> },
  {
    title: 'Reason',
    cell: ({ type, reason }) =>
      type === 'Warning' ? <Pill tone="warn">Warning: {reason}</Pill> : <Pill>{reason}</Pill>,
  },
  { title: 'Object', cell: ({ object }) => object },
  { title: 'Message', cell: ({ message }) => <p className="prose">{message}</p> },
  { title: 'Times', cell: ({ count }) => count },
];

export function EventsTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const empty = (
    <Empty icon={ActivityIcon} title="No recent events">
      Kubernetes keeps events for about an hour.
    </Empty>
  );
  return (
    <Loaded query={useActivity(cluster)} what="the events">
      {({ isConnected, events }) => (
        <TablePanel
          title="Events"
          rows={events ?? []}
          columns={EVENT_COLUMNS}
          empty={!events ? SHARED : isConnected ? empty : NOT_KNOWN}
        />
      )}
    </Loaded>
  );
}
