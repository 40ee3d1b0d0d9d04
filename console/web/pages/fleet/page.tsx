import { use, useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../../lib/text.js';
import type { FleetOverview } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { useWritableNamespaces } from '../../data/session.js';
import { StreamContext } from '../../data/stream.js';
import { OutOfReachNotice } from '../../ui/connection.js';
import { BoxesIcon, PlusIcon } from '../../ui/icons.js';
import { PageHeader } from '../../ui/layout.js';
import { LinkButton } from '../../ui/link-button.js';
import { EmptyPanel, Loaded } from '../../ui/states.js';
import { range } from '../../ui/words.js';
import { Attention } from './attention.js';
import { AddressChart, PhaseChart, QuotaChart, VersionChart } from './charts.js';
import { ClusterList, isLiving } from './cluster-list.js';

function Fleet({ fleet }: { fleet: FleetOverview }): ReactNode {
  const { rows } = use(StreamContext);
  const clusters = useMemo(() => (rows ? [...rows.values()] : fleet.clusters), [rows, fleet]);
  const canCreate = useWritableNamespaces().length > 0;
  const existing = clusters.filter(isLiving);
  const sum = (bound: 'min' | 'max'): number =>
    existing.reduce((total, { workers, workersDesired = workers[bound] }) => total + workersDesired, 0);
  const workers = { min: sum('min'), max: sum('max') };
  const create = canCreate && (
    <LinkButton href="/clusters/new" variant="filled" icon={PlusIcon}>
      New cluster
    </LinkButton>
  );
  const summary = (
    <>
      {count(existing.length, 'cluster')} · {range(workers)} {workers.max === 1 ? 'worker' : 'workers'} ·{' '}
      <Link href="/proposals">{count(fleet.openProposals, 'open proposal')}</Link>
    </>
  );
  return (
    <>
      <PageHeader title="Fleet" summary={summary}>
        {clusters.length > 0 && create}
      </PageHeader>
      <OutOfReachNotice />
      {clusters.length > 0 && (
        <div className="charts">
          <PhaseChart clusters={existing} />
          <VersionChart clusters={existing} />
          {fleet.quotas.length > 0 && <QuotaChart quotas={fleet.quotas} />}
          {fleet.addressPools.length > 0 && <AddressChart pools={fleet.addressPools} />}
        </div>
      )}
      <Attention clusters={clusters} notices={fleet.notices} />
      {clusters.length > 0 ? (
        <ClusterList clusters={clusters} />
      ) : (
        <EmptyPanel icon={BoxesIcon} title="No clusters yet" action={create}>
          {canCreate
            ? 'Describe one, read its plan, and propose it. Nothing is created until that is merged.'
            : 'The clusters of your teams appear here. An operator or admin of a team can propose one.'}
        </EmptyPanel>
      )}
    </>
  );
}

export function FleetPage(): ReactNode {
  return (
    <Loaded query={useApi('GET /api/fleet')} what="the fleet">
      {(fleet) => <Fleet fleet={fleet} />}
    </Loaded>
  );
}
