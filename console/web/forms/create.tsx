import { Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { use, useState, type ChangeEvent, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { ClusterDefaults } from '../../api.js';
import { useApi } from '../data/client.js';
import { clusterPath, keyOf } from '../data/paths.js';
import { StreamContext } from '../data/stream.js';
import { useWritableNamespaces } from '../data/session.js';
import { LockIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { EmptyPanel, ErrorNotice } from '../ui/states.js';
import { Notice } from '../ui/tone.js';
import { ChangeForm } from './change-form.js';
import { CountInput } from './count-input.js';
import { changeOf, poolsOf, type CreateDraft, type TextField } from './create-draft.js';
import { PoolList } from './create-pools.js';
import { labelsFault } from './labels.js';
import { useProposing } from './use-proposing.js';
import { VersionInput } from './version-input.js';

interface Binding {
  readonly value: string;
  readonly error: boolean;
  readonly onChange: (input: string | ChangeEvent<{ value: string }>) => void;
}

const DEFAULT = { value: '', label: 'Default' };

function MoreSettings({ bind, labelsError }: { bind: (field: TextField) => Binding; labelsError?: string }): ReactNode {
  return (
    <details>
      <summary>Control plane, addresses and labels</summary>
      <Stack gap="sm">
        <Group grow gap="xs">
          <NativeSelect label="Control plane" data={[DEFAULT, 'hosted', 'standalone']} {...bind('controlPlane')} />
          <CountInput label="Its replicas" {...bind('controlPlaneReplicas')} />
        </Group>
        <TextInput
          label="Control plane address"
          description="The address of its API."
          {...bind('controlPlaneAddress')}
        />
        <NativeSelect label="Bootstrap" data={[DEFAULT, 'kubeadm', 'talos']} {...bind('bootstrap')} />
        <CountInput
          label="Load-balancer addresses"
          description="How many to take from a NetworkPool."
          {...bind('lbPoolSize')}
        />
        <TextInput label="Load-balancer range" description="Or your own, as FIRST-LAST." {...bind('lbPool')} />
        <TextInput
          label="Labels"
          description="Such as env=prod, tier=web"
          {...bind('labels')}
          {...(labelsError && { error: labelsError })}
        />
      </Stack>
    </details>
  );
}

function CreateForm({ namespaces, first }: { namespaces: readonly string[]; first: string }): ReactNode {
  const [namespace, setNamespace] = useState(first);
  const [draft, setDraft] = useState<CreateDraft>({ pools: poolsOf() });
  const { data: options, error } = useApi('GET /api/namespaces/:namespace/options', { namespace });
  const { providers = [], profiles = [] } = options ?? {};
  const defaultsOf = (profile?: string): ClusterDefaults | undefined =>
    profiles.find(({ name }) => name === profile)?.defaults;
  const defaults = defaultsOf(draft.profile) ?? options?.defaults ?? { pools: [] };
  const provider = draft.provider || defaults.provider;
  const change = namespace ? changeOf(namespace, draft) : undefined;
  const proposing = useProposing(change);
  const row = use(StreamContext).rows?.get(keyOf({ namespace, name: draft.name?.trim() ?? '' }));
  const bind = (field: TextField): Binding => ({
    value: draft[field] ?? '',
    error: proposing.isFaulty(field),
    onChange: (input) => setDraft({ ...draft, [field]: typeof input === 'string' ? input : input.target.value }),
  });
  const providerChoices = [
    ...(defaults.provider ? [] : [{ value: '', label: options && providers.length === 0 ? 'None' : 'Choose one' }]),
    ...providers.map(({ name, type }) => ({ value: name, label: `${name} (${type})` })),
  ];
  // The defaults are those of one provider.
  const known = provider === defaults.provider ? defaults : undefined;
  return (
    <ChangeForm
      proposing={proposing}
      hint="Give the cluster a name and a team, and an autoscaled pool its bounds. Whatever else you leave empty gets its default."
    >
      <ErrorNotice error={error} />
      <TextInput
        label="Name"
        description="Lower-case letters, digits and hyphens."
        autoComplete="off"
        {...bind('name')}
      />
      <NativeSelect
        label="Team"
        data={namespace ? namespaces : [{ value: '', label: 'Choose one' }, ...namespaces]}
        value={namespace}
        onChange={({ target }) => {
          setNamespace(target.value);
          setDraft({ ...draft, provider: '', ...(draft.profile && { profile: '', pools: poolsOf() }) });
        }}
      />
      {row?.state === 'Proposed' && (
        <Notice tone="warn" title="This name is proposed already">
          If that proposal is yours, this one takes its place. See <Link href={clusterPath(row)}>{keyOf(row)}</Link>.
        </Notice>
      )}
      {profiles.length > 0 && (
        <NativeSelect
          label="Profile"
          description="It gives whatever you leave empty."
          data={[{ value: '', label: 'None' }, ...profiles.map(({ name }) => name)]}
          value={draft.profile ?? ''}
          onChange={({ target: { value } }) =>
            setDraft({ ...draft, profile: value, pools: poolsOf(defaultsOf(value)?.pools) })
          }
        />
      )}
      <NativeSelect
        label="Provider"
        disabled={!namespace}
        data={providerChoices}
        {...bind('provider')}
        value={provider ?? ''}
      />
      <VersionInput
        label="Kubernetes version"
        placeholder={known?.version}
        data={providers.find(({ name }) => name === provider)?.versions}
        {...bind('version')}
      />
      <PoolList
        pools={draft.pools}
        defaults={draft.profile ? undefined : known?.pools[0]}
        isFaulty={(pool, field) =>
          proposing.isFaulty(`pools.${change?.pools?.findIndex(({ name }) => name === pool.trim())}.${field}`)
        }
        onChange={(pools) => setDraft({ ...draft, pools })}
      />
      <MoreSettings bind={bind} labelsError={labelsFault(draft.labels)} />
    </ChangeForm>
  );
}

export function CreatePage(): ReactNode {
  const namespaces = useWritableNamespaces();
  const wanted = useSearchParams()[0].get('team');
  const first = namespaces.find((namespace) => namespace === wanted) ?? (namespaces.length > 1 ? '' : namespaces[0]);
  return (
    <>
      <PageHeader title="New cluster" trail={[['Fleet', '/']]} />
      {first !== undefined ? (
        <CreateForm namespaces={namespaces} first={first} />
      ) : (
        <EmptyPanel icon={LockIcon} title="You cannot propose clusters">
          That takes the role operator or admin in a team. Ask one of your team's admins.
        </EmptyPanel>
      )}
    </>
  );
}
