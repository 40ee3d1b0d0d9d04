import { Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useRef, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { count } from '../../../../lib/text.js';
import type { ClusterRow } from '../../../api.js';
import { clusterPath, keyOf } from '../../data/paths.js';
import { useSearchParam } from '../../data/use-search-param.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { SearchIcon, SearchXIcon } from '../../ui/icons.js';
import { PhasePill, PHASES } from '../../ui/phase.js';
import { Empty } from '../../ui/states.js';
import { Pill, ToneIcon } from '../../ui/tone.js';
import { byText, range } from '../../ui/words.js';

export function workersOf({ workers, workersDesired, workersReady = 0 }: ClusterRow): string {
  if (workersDesired === undefined) return range(workers);
  return `${workersReady} of ${workersDesired} ready${workers.min === workers.max ? '' : ` (${range(workers)})`}`;
}

/** It is merged, and its deletion is not. */
export const isLiving = ({ state, phase }: ClusterRow): boolean =>
  state !== 'Proposed' && state !== 'Deleted' && phase !== 'Deleted';

function Status({ cluster: { phase, attention, isBehind, proposals, state } }: { cluster: ClusterRow }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap">
      <PhasePill phase={phase} />
      {attention && phase !== 'Failed' && <ToneIcon tone="warn" label="needs attention" />}
      {state === 'Deleted' && !phase.startsWith('Delet') && <Pill tone="warn">Deleted in Git</Pill>}
      {isBehind && state !== 'Deleted' && <Pill>Behind Git</Pill>}
      {proposals !== undefined && state !== 'Proposed' && <Pill>{count(proposals, 'proposal')}</Pill>}
    </Group>
  );
}

const COLUMNS: Column<ClusterRow>[] = [
  { title: 'Name', cell: (row) => <Link href={clusterPath(row)}>{row.name}</Link>, sortBy: ({ name }) => name },
  { title: 'Team', cell: ({ team }) => team, sortBy: ({ team, name }) => `${team}/${name}` },
  { title: 'Phase', cell: (row) => <Status cluster={row} />, sortBy: ({ phase }) => phase },
  { title: 'Version', cell: ({ version }) => version, sortBy: ({ version }) => version },
  { title: 'Workers', cell: workersOf, sortBy: ({ workers, workersDesired = workers.min }) => `${workersDesired}` },
  { title: 'Provider', cell: ({ provider }) => provider, sortBy: ({ provider }) => provider },
];

/** A whole version means that one, and not v1.33.10 for v1.33.1. */
const matches = (row: ClusterRow, word: string): boolean =>
  /^v?\d+\.\d+\.\d+$/.test(word)
    ? row.version === word.replace(/^v?/, 'v')
    : `${keyOf(row)} ${row.version} ${row.provider}`.includes(word);

export function ClusterList({ clusters }: { clusters: readonly ClusterRow[] }): ReactNode {
  const [, setParams] = useSearchParams();
  const [search, setSearch] = useSearchParam('search');
  const [team, setTeam] = useSearchParam('team');
  const [phase, setPhase] = useSearchParam('phase');
  const [version, setVersion] = useSearchParam('version');
  const searchBox = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => searchBox.current?.focus()]]);

  const words = search.toLowerCase().split(/\s+/);
  const rows = clusters
    .filter((row) => (!team || row.team === team) && (!phase || row.phase === phase))
    .filter((row) => !version || (row.version === version && isLiving(row)))
    .filter((row) => words.every((word) => matches(row, word)))
    .sort((a, b) => byText(keyOf(a), keyOf(b)));
  const teams = [...new Set([team, ...clusters.map((row) => row.team)])].filter(Boolean).sort();
  const phases = Object.entries(PHASES)
    .filter(([value]) => value === phase || clusters.some((row) => row.phase === value))
    .map(([value, { label }]) => ({ value, label }));

  const filters = (
    <Group gap="xs" role="search">
      <TextInput
        ref={searchBox}
        type="search"
        aria-label="Search clusters"
        aria-keyshortcuts="/"
        placeholder="Name, version or provider"
        leftSection={<SearchIcon />}
        flex="1 1 15rem"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      {(teams.length > 1 || team) && (
        <NativeSelect
          aria-label="Team"
          data={[{ value: '', label: 'All teams' }, ...teams]}
          value={team}
          onChange={({ target }) => setTeam(target.value)}
        />
      )}
      <NativeSelect
        aria-label="Phase"
        data={[{ value: '', label: 'All phases' }, ...phases]}
        value={phase}
        onChange={({ target }) => setPhase(target.value)}
      />
      {version && (
        <Button variant="light" aria-label={`Remove the filter ${version}`} onClick={() => setVersion('')}>
          {version} ×
        </Button>
      )}
    </Group>
  );
  const clear = (
    <Button variant="default" onClick={() => setParams({}, { replace: true })}>
      Clear the filters
    </Button>
  );
  return (
    <TablePanel
      title="Clusters"
      aside={filters}
      rows={rows}
      columns={COLUMNS}
      keyOf={keyOf}
      empty={<Empty icon={SearchXIcon} title="No cluster matches" action={clear} />}
    />
  );
}
