import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../lib/text.js';
import type { HealthCheck, PlatformHealth } from '../../api.js';
import { isRefusal, request } from '../data/client.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { OutOfReachNotice } from '../ui/connection.js';
import { TablePanel, type Column } from '../ui/data-table.js';
import { Few } from '../ui/few.js';
import { ServerIcon } from '../ui/icons.js';
import { Facts, PageHeader, Panel } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Ago } from '../ui/time.js';
import { Notice, StatePill, type Tone } from '../ui/tone.js';
import { WithCode } from '../ui/with-code.js';

/** Worst first. */
const TONES: Record<HealthCheck['status'], Tone> = { Failed: 'bad', Progressing: 'busy', Unknown: 'idle', OK: 'good' };
const rank = ({ status }: HealthCheck): number => Object.keys(TONES).indexOf(status);

/** The stream says nothing of the platform's own parts. */
const REFRESH_MILLISECONDS = 10_000;

const PROVIDER_COLUMNS: Column<PlatformHealth['providers'][number]>[] = [
  { title: 'Name', cell: ({ name }) => name },
  { title: 'Type', cell: ({ type }) => type },
  { title: 'Clusters', cell: ({ clusters }) => clusters },
];

function Checks({ title, checks }: PlatformHealth['groups'][number]): ReactNode {
  const items = checks
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ name, status, message }) => (
      <li key={name}>
        <div>
          {name}
          <p className="faint small">
            <WithCode text={message} />
          </p>
        </div>
        <StatePill tone={TONES[status]} label={status} />
      </li>
    ));
  return (
    <Panel title={title} flush>
      <ul className="rows">
        <Few items={items} most={8} as="li" />
      </ul>
    </Panel>
  );
}

function Health({ isConnected, version, repository, groups, providers, diagnostics }: PlatformHealth): ReactNode {
  const checks = groups.flatMap((group) => group.checks);
  const failed = checks.filter(({ status }) => status === 'Failed');
  const { forge, engine, branch, commit, fetchedAt } = repository;
  return (
    <>
      <OutOfReachNotice />
      {failed.length > 0 && <Notice tone="bad" title={`${count(failed.length, 'check')} of ${checks.length} failed`} />}
      {isConnected && checks.every(({ status }) => status === 'OK') && (
        <Notice tone="good" title="Every check passes" />
      )}
      <Facts
        facts={{
          Butler: version,
          Forge: forge,
          'Sync engine': engine,
          'Base branch': (
            <>
              {branch} at {commit.slice(0, 7)}{' '}
              {fetchedAt && (
                <p className="faint small">
                  fetched <Ago time={fetchedAt} />
                </p>
              )}
            </>
          ),
        }}
      />
      <div className="columns wide">
        {groups.map((group) => (
          <Checks key={group.title} {...group} />
        ))}
        <TablePanel
          title="Providers"
          rows={providers}
          columns={PROVIDER_COLUMNS}
          keyOf={({ name }) => name}
          empty={
            <Empty icon={ServerIcon} title="No provider">
              A ProviderConfig says where machines run.
            </Empty>
          }
        />
      </div>
      {diagnostics.length > 0 && (
        <Panel title="Diagnostics of the base branch">
          <Diagnostics diagnostics={diagnostics} />
        </Panel>
      )}
    </>
  );
}

export function PlatformPage(): ReactNode {
  const query = useQuery({
    queryKey: ['GET /api/platform'],
    queryFn: () => request('GET /api/platform'),
    refetchInterval: ({ state }) => !isRefusal(state.error) && REFRESH_MILLISECONDS,
  });
  return (
    <>
      <PageHeader
        title="Platform health"
        summary="The management cluster, the sync engine and the fleet's repository."
      />
      <Loaded query={query} what="the platform's health">
        {(health) => <Health {...health} />}
      </Loaded>
    </>
  );
}
