import { Group, NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { count } from '../../../lib/text.js';
import type { CatalogEntry } from '../../api.js';
import { useApi } from '../data/client.js';
import { withSearch } from '../data/paths.js';
import { useWritableNamespaces } from '../data/session.js';
import { SearchIcon, SearchXIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { LinkButton } from '../ui/link-button.js';
import { EmptyPanel, Loaded } from '../ui/states.js';
import { Pill } from '../ui/tone.js';
import { useSearchParam } from '../data/use-search-param.js';

function AddonCard({ entry, cluster }: { entry: CatalogEntry; cluster: string | null }): ReactNode {
  const { name, displayName, description, category, isPlatform, version, dependsOn, installed } = entry;
  const canPropose = useWritableNamespaces().length > 0;
  const path = `/addons/${name}`;
  return (
    <li className="panel card">
      <Group gap="xs" wrap="nowrap" align="start">
        <span className="initial" aria-hidden>
          {[...displayName][0]}
        </span>
        <div className="grow">
          <h2>{displayName}</h2>
          <p className="faint small">
            {name} {version}
          </p>
        </div>
        <Pill>{category}</Pill>
      </Group>
      <p className="prose grow">
        {description} {dependsOn.length > 0 && <span className="faint">Needs {dependsOn.join(', ')}.</span>}
      </p>
      <Group justify="space-between" mih={30}>
        <span className="faint small">{installed > 0 ? `On ${count(installed, 'cluster')}` : 'Not in use'}</span>
        {isPlatform && <Pill tone="busy">Platform addon</Pill>}
        {!isPlatform && canPropose && (
          <LinkButton
            href={cluster ? withSearch(path, { cluster }) : path}
            size="xs"
            aria-label={`Enable ${displayName}`}
          >
            Enable
          </LinkButton>
        )}
      </Group>
    </li>
  );
}

export function CatalogPage(): ReactNode {
  const query = useApi('GET /api/catalog');
  const cluster = useSearchParams()[0].get('cluster');
  const [search, setSearch] = useSearchParam('search');
  const [category, setCategory] = useSearchParam('category');
  const categories = [...new Set(query.data?.map((entry) => entry.category))].sort();
  const matching = (query.data ?? [])
    .filter((entry) => !category || entry.category === category)
    .filter(({ name, displayName, description = '' }) =>
      `${name} ${displayName} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
    )
    .sort((a, b) => Number(a.isPlatform) - Number(b.isPlatform));
  return (
    <>
      <PageHeader
        title="Addon catalog"
        summary={cluster ? `Choose one for ${cluster}.` : 'Charts that a cluster can run.'}
      >
        <TextInput
          type="search"
          aria-label="Search addons"
          placeholder="Search"
          leftSection={<SearchIcon />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <NativeSelect
          aria-label="Category"
          data={[{ value: '', label: 'All categories' }, ...categories]}
          value={category}
          onChange={({ target }) => setCategory(target.value)}
        />
      </PageHeader>
      <Loaded query={query} what="the catalog">
        {() =>
          matching.length > 0 ? (
            <ul className="cards">
              {matching.map((entry) => (
                <AddonCard key={entry.name} entry={entry} cluster={cluster} />
              ))}
            </ul>
          ) : (
            <EmptyPanel icon={SearchXIcon} title="No addon matches">
              A platform admin can add any Helm chart as an AddonDefinition.
            </EmptyPanel>
          )
        }
      </Loaded>
    </>
  );
}
