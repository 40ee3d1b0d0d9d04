import type { ReactNode } from 'react';
import { someOf } from '../../../lib/text.js';
import type { Area, Finding, PlatformHealth } from '../../api.js';
import { useApi } from '../data/client.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { OutOfReachNotice } from '../ui/connection.js';
import { TablePanel, type Column } from '../ui/data-table.js';
import { Few } from '../ui/few.js';
import { ServerIcon } from '../ui/icons.js';
import { Facts, PageHeader, Panel } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Ago } from '../ui/time.js';
import { Notice, StatePill, type Tone } from '../ui/tone.js';
import { Sentence, WithCode } from '../ui/with-code.js';
import { capitalized } from '../ui/words.js';

const STATES: Record<Finding['state'], { readonly tone: Tone; readonly label: string }> = {
  failed: { tone: 'bad', label: 'Failed' },
  warning: { tone: 'warn', label: 'Warning' },
  ok: { tone: 'good', label: 'OK' },
};

const PROVIDER_COLUMNS: Column<PlatformHealth['providers'][number]>[] = [
  { title: 'Name', cell: ({ name }) => name },
  { title: 'Type', cell: ({ type }) => type },
  { title: 'Clusters', cell: ({ clusters }) => clusters },
];

function Findings({ area, summary, findings }: Area): ReactNode {
  const items = findings.map(({ subject, state, message, remedy }, index) => (
    <li key={index}>
      <div>
        {subject}
        <p className="faint small">
          <WithCode text={message} />
        </p>
        {remedy && <Sentence text={remedy} faint />}
      </div>
      <StatePill {...STATES[state]} />
    </li>
  ));
  const aside = findings.length > 1 && <span className="faint small">{summary}</span>;
  return (
    <Panel title={capitalized(area)} aside={aside} flush>
      <ul className="rows">
        <Few items={items} most={16} as="li" />
      </ul>
    </Panel>
  );
}

function Health({ isConnected, version, repository, areas, providers, diagnostics }: PlatformHealth): ReactNode {
  const failed = areas.flatMap(({ findings }) => findings).filter(({ state }) => state === 'failed');
  const { forge, engine, branch, commit, fetchedAt } = repository;
  return (
    <>
      <OutOfReachNotice />
      {failed.length > 0 && (
        <Notice tone="bad" title="The platform is not healthy">
          Failed:{' '}
          {someOf(
            failed.map(({ subject }) => subject),
            5,
          )}
        </Notice>
      )}
      {isConnected && areas.every(({ state }) => state === 'ok') && <Notice tone="good" title="Every check passes" />}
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
        {areas.map((area) => (
          <Findings key={area.area} {...area} />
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
  const query = useApi('GET /api/platform');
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
