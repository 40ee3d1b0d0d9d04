import { Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useRef, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { count } from '../../../../lib/text.js';
import type { ClusterRow } from '../../../api.js';
import { clusterPath, keyOf } from '../../data/paths.js';
import { TablePanel, type Column } from '../../ui/data-table.js';
import { SearchIcon, SearchXIcon } from '../../ui/icons.js';
import { PhasePill, PHASES } from '../../ui/phase.js';
import { Empty } from '../../ui/states.js';
import { Pill, ToneIcon } from '../../ui/tone.js';
import { byText } from '../../ui/words.js';

export const workersOf = ({ workers, workersReady }: ClusterRow): string =>
  workersReady === undefined ? String(workers) : `${workersReady} of ${workers} ready`;

function Status({ cluster: { phase, attention, isBehind, proposals, state } }: { cluster: ClusterRow }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap">
      <PhasePill phase={phase} />
      {attention && phase !== 'Failed' && <ToneIcon tone="warn" label="needs attention" />}
      {isBehind && <Pill>Behind Git</Pill>}
      {proposals !== undefined && state !== 'Proposed' && <Pill>{count(proposals, 'proposal')}</Pill>}
    </Group>
  );
}

const COLUMNS: Column<ClusterRow>[] = [
  { title: 'Name', cell: (row) => <Link href={clusterPath(row)}>{row.name}</Link>, sortBy: ({ name }) => name },
  { title: 'Team', cell: ({ namespace }) => namespace, sortBy: keyOf },
  { title: 'Phase', cell: (row) => <Status cluster={row} />, sortBy: ({ phase }) => phase },
  { title: 'Version', cell: ({ version }) => version, sortBy: ({ version }) => version },
  { title: 'Workers', cell: workersOf, sortBy: ({ workers }) => `${workers}` },
  { title: 'Provider', cell: ({ provider }) => provider, sortBy: ({ provider }) => provider },
];

/** The filters are in the address, so that a view can be shared, and is still there on coming back. */
export function ClusterList({ clusters }: { clusters: readonly ClusterRow[] }): ReactNode {
  const [params, setParams] = useSearchParams();
  const [search = '', team = '', phase = ''] = ['search', 'team', 'phase'].map((name) => params.get(name) ?? '');
  const searchBox = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => searchBox.current?.focus()]]);
  function filter(name: string, value: string): void {
    const entries = Object.entries({ search, team, phase, [name]: value });
    setParams(
      entries.filter(([, each]) => each),
      { replace: true },
    );
  }

  const words = search.toLowerCase().split(/\s+/);
  const rows = clusters
    .filter((row) => (!team || row.namespace === team) && (!phase || row.phase === phase))
    .filter((row) => words.every((word) => `${keyOf(row)} ${row.version} ${row.provider}`.includes(word)))
    .sort((a, b) => byText(keyOf(a), keyOf(b)));
  const teams = [...new Set([team, ...clusters.map(({ namespace }) => namespace)])].filter(Boolean).sort();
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
        onChange={({ target }) => filter('search', target.value)}
      />
      {(teams.length > 1 || team) && (
        <NativeSelect
          aria-label="Team"
          data={[{ value: '', label: 'All teams' }, ...teams]}
          value={team}
          onChange={({ target }) => filter('team', target.value)}
        />
      )}
      <NativeSelect
        aria-label="Phase"
        data={[{ value: '', label: 'All phases' }, ...phases]}
        value={phase}
        onChange={({ target }) => filter('phase', target.value)}
      />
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
      filter={params.toString()}
      empty={<Empty icon={SearchXIcon} title="No cluster matches" action={clear} />}
    />
  );
}
