import type { ReactNode } from 'react';
import { count } from '../../../../lib/text.js';
import type { ClusterDetail, Condition, Pool } from '../../../api.js';
import { clusterPath, withSearch } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { CircleDashedIcon, PlusIcon, ServerIcon } from '../../ui/icons.js';
import { Facts } from '../../ui/layout.js';
import { LinkButton } from '../../ui/link-button.js';
import { RowActions } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { Ago } from '../../ui/time.js';
import { Pill, type Tone } from '../../ui/tone.js';
import { WithCode } from '../../ui/with-code.js';
import { capitalized, machineSize } from '../../ui/words.js';
import { workersOf } from '../fleet/cluster-list.js';
import { DiagnosisPanel } from './diagnosis.js';

const POOL_COLUMNS: Column<Pool>[] = [
  { title: 'Name', cell: ({ name }) => name },
  {
    title: 'Machines',
    cell: ({ replicas, autoscaling }) => (autoscaling ? `${autoscaling.min}–${autoscaling.max}, autoscaled` : replicas),
  },
  { title: 'Each', cell: machineSize },
  { title: 'Image', cell: ({ image }) => image },
];

/** Most conditions are good news when true. */
const TONES_WHEN_TRUE: Record<string, Tone> = { Stalled: 'bad', Reconciling: 'busy', Deleted: 'idle' };

function toneOf({ type, status }: Condition): Tone {
  if (status === 'True') return TONES_WHEN_TRUE[type] ?? 'good';
  return status === 'False' && !(type in TONES_WHEN_TRUE) ? 'warn' : 'idle';
}

const CONDITION_COLUMNS: Column<Condition>[] = [
  { title: 'Condition', cell: ({ type }) => type },
  { title: 'Status', cell: (condition) => <Pill tone={toneOf(condition)}>{condition.status}</Pill> },
  { title: 'Reason', cell: ({ reason }) => reason },
  {
    title: 'Message',
    cell: ({ message }) =>
      message ? (
        <p className="prose">
          <WithCode text={message} />
        </p>
      ) : undefined,
  },
  { title: 'Changed', cell: ({ lastTransitionTime }) => <Ago time={lastTransitionTime} /> },
];

function factsOf(cluster: ClusterDetail): Record<string, ReactNode> {
  const { version, runningVersion = version, provider, providerType, controlPlane, networking, expiresAt } = cluster;
  const { profile, versions } = cluster;
  const life = versions.find(({ part }) => part === 'kubernetes');
  const labels = Object.entries(cluster.labels).map(([key, value]) => `${key}=${value}`);
  return {
    Kubernetes: runningVersion === version ? version : `${runningVersion} → ${version}`,
    'End of life':
      life?.endOfLife &&
      (life.status === 'end-of-life' ? <Pill tone="warn">Since {life.endOfLife}</Pill> : life.endOfLife),
    Profile: profile && `${profile.name}${profile.isBehind ? ', at an earlier revision' : ''}`,
    Workers: cluster.state === 'Deleted' && !cluster.workersDesired ? undefined : workersOf(cluster),
    'Control plane':
      controlPlane.type && `${capitalized(controlPlane.type)}, ${count(controlPlane.replicas ?? 1, 'replica')}`,
    Provider: providerType ? `${provider} (${providerType})` : provider,
    'API endpoint': cluster.endpoint,
    Bootstrap: cluster.bootstrap,
    'Load balancers': networking.loadBalancerPool,
    Pods: networking.podCIDR,
    Services: networking.serviceCIDR,
    Created: cluster.createdAt && <Ago time={cluster.createdAt} />,
    Expires: expiresAt && new Date(expiresAt).toLocaleString(),
    Labels: labels.length > 0 ? labels.join(', ') : undefined,
  };
}

function Pools({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const actions: Column<Pool> = {
    title: 'Change',
    cell: ({ name }) => (
      <RowActions
        of={`pool ${name}`}
        links={{
          Scale: withSearch(clusterPath(cluster, 'scale'), { pool: name }),
          Restart: clusterPath(cluster, 'pools', name, 'restart'),
          Remove: clusterPath(cluster, 'pools', name, 'remove'),
        }}
      />
    ),
  };
  const add = cluster.can.propose && (
    <LinkButton href={clusterPath(cluster, 'add-pool')} icon={PlusIcon} size="xs">
      Add a pool
    </LinkButton>
  );
  return (
    <TablePanel
      title="Pools"
      aside={add}
      rows={cluster.pools}
      columns={add ? [...POOL_COLUMNS, actions] : POOL_COLUMNS}
      keyOf={({ name }) => name}
      empty={<Empty icon={ServerIcon} title="It lists no pool" />}
    />
  );
}

export function OverviewTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { state, phase, attention, can } = cluster;
  const isSettled =
    (phase === 'Running' && !attention && !cluster.isBehind) || ['Unknown', 'NoAccess', 'Deleted'].includes(phase);
  return (
    <>
      {can.inspect && (state === 'Active' || state === 'Deleted') && !isSettled && <DiagnosisPanel cluster={cluster} />}
      <Facts facts={factsOf(cluster)} />
      {state !== 'Deleted' && <Pools cluster={cluster} />}
      <TablePanel
        title="Conditions"
        rows={cluster.conditions}
        columns={CONDITION_COLUMNS}
        keyOf={({ type }) => type}
        empty={
          <Empty icon={CircleDashedIcon} title="No status">
            Conditions appear once the management cluster reports on it.
          </Empty>
        }
      />
    </>
  );
}
