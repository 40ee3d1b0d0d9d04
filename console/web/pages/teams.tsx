import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../lib/text.js';
import type { Member, Team } from '../../api.js';
import { useApi } from '../data/client.js';
import { withSearch } from '../data/paths.js';
import { TablePanel, type Column } from '../ui/data-table.js';
import { BoxesIcon, PlusIcon, UsersIcon } from '../ui/icons.js';
import { PageHeader, Panel } from '../ui/layout.js';
import { LinkButton } from '../ui/link-button.js';
import { QuotaMeter } from '../ui/quota.js';
import { RowActions } from '../ui/row-actions.js';
import { Empty, EmptyPanel, Loaded } from '../ui/states.js';
import { Pill } from '../ui/tone.js';
import { capitalized } from '../ui/words.js';
import { NotFoundPage } from './not-found.js';

export const MEMBER_COLUMNS: Column<Member>[] = [
  { title: 'Who', cell: ({ name }) => <div className="address">{name}</div>, sortBy: ({ name }) => name },
  {
    title: 'Role',
    cell: ({ role, isDisabled }) => (isDisabled ? <Pill tone="warn">Disabled</Pill> : <Pill>{capitalized(role)}</Pill>),
    sortBy: ({ role }) => role,
  },
  {
    title: 'Kind',
    cell: ({ kind, identityProvider }) => capitalized(kind) + (identityProvider ? ` of ${identityProvider}` : ''),
  },
];

function QuotaPill({ quota: { status } }: Team): ReactNode {
  if (status === 'OK') return null;
  return status === 'Warning' ? <Pill tone="warn">Near its quota</Pill> : <Pill tone="bad">Over its quota</Pill>;
}

function TeamCard({ team }: { team: Team }): ReactNode {
  const { name, displayName = name, description, role, members, clusters, quota } = team;
  const limited = quota.amounts.filter(({ limit }) => limit !== undefined);
  return (
    <li className="panel card">
      <div>
        <Group justify="space-between" gap="xs">
          <h2>
            <Link href={`/teams/${name}`}>{displayName}</Link>
          </h2>
          <QuotaPill {...team} />
        </Group>
        <p className="faint small">
          {count(clusters, 'cluster')} · {count(members.length, 'member')} · you are {role}
        </p>
      </div>
      {description && <p className="prose">{description}</p>}
      {limited.map((amount) => (
        <QuotaMeter key={amount.label} amount={amount} />
      ))}
      {limited.length === 0 && <p className="faint small">It has no limits.</p>}
    </li>
  );
}

export function TeamsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Teams" summary="Who may change what, and how much of each quota is used." />
      <Loaded query={useApi('GET /api/teams')} what="the teams">
        {(teams) =>
          teams.length > 0 ? (
            <ul className="cards">
              {teams.map((team) => (
                <TeamCard key={team.name} team={team} />
              ))}
            </ul>
          ) : (
            <EmptyPanel icon={UsersIcon} title="You are in no team">
              A platform admin makes one with <code>butleradm team create</code>, and adds its members.
            </EmptyPanel>
          )
        }
      </Loaded>
    </>
  );
}

function TeamDetail({ team }: { team: Team }): ReactNode {
  const { name, displayName = name, description, role, members, clusters, quota } = team;
  const actions: Column<Member> = {
    title: 'Change',
    cell({ kind, name: who, role, identityProvider }) {
      const member = { kind, who, ...(identityProvider && { identityProvider }) };
      const Edit = withSearch(`/teams/${name}/change-member`, { ...member, role });
      return <RowActions of={who} links={{ Edit, Remove: withSearch(`/teams/${name}/remove-member`, member) }} />;
    },
  };
  const add = role === 'admin' && (
    <LinkButton href={`/teams/${name}/add-member`} icon={PlusIcon} size="xs">
      Add a member
    </LinkButton>
  );
  return (
    <>
      <PageHeader
        title={displayName}
        trail={[['Teams', '/teams']]}
        badge={<QuotaPill {...team} />}
        summary={description}
      >
        <LinkButton href={withSearch('/', { team: name })} icon={BoxesIcon}>
          {count(clusters, 'cluster')}
        </LinkButton>
        {role !== 'viewer' && (
          <LinkButton href={withSearch('/clusters/new', { team: name })} variant="filled" icon={PlusIcon}>
            New cluster
          </LinkButton>
        )}
      </PageHeader>
      <Panel title="Quota">
        <div className="columns">
          {quota.amounts.map((amount) => (
            <QuotaMeter key={amount.label} amount={amount} />
          ))}
        </div>
      </Panel>
      <TablePanel
        title="Members"
        aside={add}
        rows={members}
        columns={add ? [...MEMBER_COLUMNS, actions] : MEMBER_COLUMNS}
        empty={<Empty icon={UsersIcon} title="No members yet" />}
      />
    </>
  );
}

export function TeamPage({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /api/teams')} what="the team">
      {(teams) => {
        const team = teams.find((each) => each.name === name);
        return team ? <TeamDetail team={team} /> : <NotFoundPage />;
      }}
    </Loaded>
  );
}
