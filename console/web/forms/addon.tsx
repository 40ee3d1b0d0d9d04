import { Anchor, Select, Textarea, type TextareaProps } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { AddonValues, CatalogEntry, ClusterDetail } from '../../api.js';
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

interface AddonProps {
  readonly cluster: ClusterDetail;
  readonly addon: string;
}

const ValuesInput = (props: TextareaProps): ReactNode => (
  <Textarea label="Helm values" className="code-input" rows={12} resize="vertical" spellCheck={false} {...props} />
);

function EnableAddonForm({ entry }: { entry: CatalogEntry }): ReactNode {
  const { name: addon, displayName, description, requiredValues } = entry;
  const fleet = useApi('GET /api/fleet');
  const writable = useWritableNamespaces();
  const [chosen, setChosen] = useState(useSearchParams()[0].get('cluster'));
  const [version, setVersion] = useState('');
  const [values, setValues] = useState('');
  const clusters = fleet.data?.clusters.filter((row) => row.state === 'Active' && writable.includes(row.team));
  const cluster = clusters?.find((row) => keyOf(row) === chosen);
  const proposing = useProposing(
    cluster && {
      action: 'enable-addon',
      namespace: cluster.namespace,
      name: cluster.name,
      addon,
      version: textOf(version),
      values: values.trim() ? values : undefined,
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
        <ValuesInput
          description={
            requiredValues.length > 0 ? `It needs ${requiredValues.join(', ')}.` : "YAML, over the catalog's defaults."
          }
          value={values}
          error={proposing.isFaulty('values')}
          onChange={({ target }) => setValues(target.value)}
        />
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

function EditForm({ cluster, addon, values }: AddonProps & { values: AddonValues }): ReactNode {
  const { namespace, name, addons } = cluster;
  const present = addons.find((each) => each.name === addon)?.version ?? '';
  const entry = useApi('GET /api/catalog').data?.find((each) => each.name === addon);
  const [version = present, setVersion] = useState<string>();
  // `from` is what Git had when the typing began. Until then, the text follows Git.
  const [edit, setEdit] = useState<{ from: string; text: string }>();
  const text = edit?.text ?? values.own;
  const isOutdated = !!edit && edit.from !== values.own;
  const changed = {
    version: version === present ? undefined : textOf(version),
    ...(text !== values.own && { values: text, resetsValues: true }),
  };
  const isChanged = (changed.version ?? changed.values) !== undefined;
  const proposing = useProposing(
    isChanged ? { action: 'enable-addon', namespace, name, addon, ...changed } : undefined,
  );
  return (
    <ClusterForm
      cluster={cluster}
      title={`Edit ${addon}`}
      proposing={proposing}
      hint="Change its version or its values."
    >
      {isOutdated && (
        <Notice tone="warn" title="Its values have changed in Git since you began">
          Yours would take their place.{' '}
          <Anchor component="button" type="button" inherit onClick={() => setEdit(undefined)}>
            Start again from Git
          </Anchor>
        </Notice>
      )}
      <VersionInput
        label="Version"
        data={[...new Set([present, entry?.version ?? present, ...(entry?.otherVersions ?? [])])]}
        value={version}
        error={proposing.isFaulty('version')}
        onChange={setVersion}
      />
      <ValuesInput
        description="YAML, as this cluster sets it. Comments are not kept, and secrets belong in a Secret."
        value={text}
        error={proposing.isFaulty('values')}
        onChange={({ target }) => setEdit({ from: edit?.from ?? values.own, text: target.value })}
      />
      <details>
        <summary>All that Helm gets now</summary>
        <pre className="listing">{values.effective || '{}'}</pre>
      </details>
    </ClusterForm>
  );
}

export function EditAddonForm({ cluster, addon }: AddonProps): ReactNode {
  const { namespace, name } = cluster;
  return (
    <Loaded
      query={useApi('GET /api/clusters/:namespace/:name/addons/:addon/values', { namespace, name, addon })}
      what="its values"
    >
      {(values) => <EditForm cluster={cluster} addon={addon} values={values} />}
    </Loaded>
  );
}
