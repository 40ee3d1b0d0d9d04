import { Select } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { CatalogEntry, ClusterDetail } from '../../api.js';
import { useApi } from '../data/client.js';
import { keyOf } from '../data/paths.js';
import { useWritableNamespaces } from '../data/session.js';
import { NotFoundPage } from '../pages/not-found.js';
import { PageHeader } from '../ui/layout.js';
import { ErrorNotice, Loaded } from '../ui/states.js';
import { Notice } from '../ui/tone.js';
import { ChangeForm, ClusterForm } from './change-form.js';
import { textOf } from './pool-draft.js';
import { useProposing } from './use-proposing.js';
import { VersionInput } from './version-input.js';

function EnableAddonForm({ entry }: { entry: CatalogEntry }): ReactNode {
  const { name: addon, displayName, description, requiredValues } = entry;
  const fleet = useApi('GET /api/fleet');
  const writable = useWritableNamespaces();
  const [chosen, setChosen] = useState(useSearchParams()[0].get('cluster'));
  const [version, setVersion] = useState('');
  const clusters = fleet.data?.clusters.filter((row) => row.state === 'Active' && writable.includes(row.namespace));
  const cluster = clusters?.find((row) => keyOf(row) === chosen);
  const proposing = useProposing(
    cluster && {
      action: 'enable-addon',
      namespace: cluster.namespace,
      name: cluster.name,
      addon,
      version: textOf(version),
    },
  );
  return (
    <>
      <PageHeader title={`Enable ${displayName}`} trail={[['Addon catalog', '/addons']]} summary={description} />
      <ErrorNotice error={fleet.error} />
      <ChangeForm proposing={proposing} hint="Choose a cluster.">
        <Select
          label="Cluster"
          placeholder="Search by name"
          searchable
          limit={8}
          withScrollArea={false}
          nothingFoundMessage={clusters ? 'No cluster that you may change' : 'Loading…'}
          data={clusters?.map(keyOf)}
          value={chosen}
          onChange={setChosen}
        />
        <VersionInput
          label="Version"
          placeholder={entry.version}
          data={[...new Set([entry.version, ...entry.otherVersions])]}
          value={version}
          error={proposing.isFaulty('version')}
          onChange={setVersion}
        />
        {requiredValues.length > 0 && (
          <Notice tone="idle" title="It needs Helm values">
            Give {requiredValues.join(', ')} with <code>butlerctl addon enable --set</code>.
          </Notice>
        )}
      </ChangeForm>
    </>
  );
}

export function EnableAddonPage({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /api/catalog')} what="the catalog">
      {(catalog) => {
        const entry = catalog.find((each) => each.name === name);
        return entry ? <EnableAddonForm entry={entry} /> : <NotFoundPage />;
      }}
    </Loaded>
  );
}

export function DisableAddonForm({ cluster, addon }: { cluster: ClusterDetail; addon: string }): ReactNode {
  const proposing = useProposing({ action: 'disable-addon', namespace: cluster.namespace, name: cluster.name, addon });
  const installed = cluster.addons.find(({ name }) => name === addon);
  return (
    <ClusterForm cluster={cluster} title={`Disable ${addon}`} proposing={proposing} hint="">
      <p>
        <strong>Its data may go with it.</strong> Merging this uninstalls {addon} from {cluster.name}.
      </p>
      {installed && (
        <p className="faint">
          Version {installed.version}, in the namespace {installed.namespace}.
        </p>
      )}
    </ClusterForm>
  );
}
