import type { ReactNode } from 'react';
import type { ClusterDetail, InstalledAddon } from '../../../api.js';
import { clusterPath, keyOf, withSearch } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { BlocksIcon, PlusIcon } from '../../ui/icons.js';
import { LinkButton } from '../../ui/link-button.js';
import { RowActions } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { StatePill } from '../../ui/tone.js';
import { useActivity } from './activity.js';

function AddonStatus({ cluster, name }: { cluster: ClusterDetail; name: string }): ReactNode {
  const { data } = useActivity(cluster);
  if (!data?.isConnected) return <StatePill label="Unknown" />;
  const status = data.addons.find((addon) => addon.name === name);
  if (!status) return <StatePill label="Not applied" />;
  if (status.isReady) return <StatePill tone="good" label="Ready" />;
  return <StatePill tone="warn" label="Not ready" reason={status.message} />;
}

export function AddonsTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const canChange = cluster.can.propose;
  const actions: Column<InstalledAddon> = {
    title: 'Change',
    cell: ({ name, isPlatform }) => (
      <RowActions
        of={name}
        links={{
          Edit: clusterPath(cluster, 'addons', name, 'edit'),
          Disable: !isPlatform && clusterPath(cluster, 'addons', name, 'disable'),
        }}
      />
    ),
  };
  const columns: Column<InstalledAddon>[] = [
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Status', cell: ({ name }) => <AddonStatus cluster={cluster} name={name} /> },
    { title: 'Version', cell: ({ version }) => version || undefined },
    { title: 'Namespace', cell: ({ namespace }) => namespace },
    { title: 'Installed by', cell: ({ isPlatform }) => (isPlatform ? 'The platform' : 'The team') },
    ...(canChange ? [actions] : []),
  ];
  const enable = canChange && (
    <LinkButton href={withSearch('/addons', { cluster: keyOf(cluster) })} icon={PlusIcon} size="xs">
      Enable an addon
    </LinkButton>
  );
  return (
    <TablePanel
      title="Addons"
      aside={enable}
      rows={cluster.addons}
      columns={columns}
      keyOf={({ name }) => name}
      empty={<Empty icon={BlocksIcon} title="No addons" />}
    />
  );
}
