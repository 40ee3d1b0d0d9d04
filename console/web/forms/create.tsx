import { Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { useApi } from '../data/client.js';
import { useWritableNamespaces } from '../data/session.js';
import { LockIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { EmptyPanel, ErrorNotice } from '../ui/states.js';
import { ChangeForm } from './change-form.js';
import { CountInput } from './count-input.js';
import { changeOf, EMPTY_DRAFT, labelsFault, type TextField } from './create-draft.js';
import { PoolList } from './create-pools.js';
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
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const { data: options, error } = useApi('GET /api/namespaces/:namespace/options', { namespace });
  const { providers = [], defaults = {} } = options ?? {};
  const provider = draft.provider || defaults.provider;
  const proposing = useProposing(namespace ? changeOf(namespace, draft) : undefined);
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
  const known = provider === defaults.provider ? defaults : {};
  return (
    <ChangeForm
      proposing={proposing}
      hint="Give the cluster a name and a team. Whatever you leave empty gets its default."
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
          setDraft({ ...draft, provider: '' });
        }}
      />
      <NativeSelect
        label="Provider"
        disabled={!namespace}
        data={providerChoices}
        {...bind('provider')}
        value={provider ?? ''}
      />
      <VersionInput
        label="Kubernetes version"
        placeholder={known.version}
        data={providers.find(({ name }) => name === provider)?.versions}
        {...bind('version')}
      />
      <PoolList
        pools={draft.pools}
        defaults={known.pool}
        isFaulty={proposing.isFaulty}
        onChange={(pools) => setDraft({ ...draft, pools })}
      />
      <MoreSettings bind={bind} labelsError={labelsFault(draft)} />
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
