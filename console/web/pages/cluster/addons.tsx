import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ClusterDetail, InstalledAddon } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { clusterPath, keyOf, withSearch } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { BlocksIcon, PlusIcon } from '../../ui/icons.js';
import { LinkButton } from '../../ui/link-button.js';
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
  const { data: catalog = [] } = useApi('GET /api/catalog');
  const canChange = cluster.can.propose;
  const actions: Column<InstalledAddon> = {
    title: 'Change',
    cell: ({ name }) =>
      catalog.some((entry) => entry.name === name && !entry.isPlatform) ? (
        <Link href={clusterPath(cluster, 'addons', name, 'disable')} aria-label={`Disable ${name}`}>
          Disable
        </Link>
      ) : undefined,
  };
  const columns: Column<InstalledAddon>[] = [
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Status', cell: ({ name }) => <AddonStatus cluster={cluster} name={name} /> },
    { title: 'Version', cell: ({ version }) => version || undefined },
    { title: 'Namespace', cell: ({ namespace }) => namespace },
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
