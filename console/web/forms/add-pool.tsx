import { TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import type { ComponentProps, ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { ClusterForm } from './change-form.js';
import { labelsFault, labelsOf, wordsOf } from './labels.js';
import { draftOf, missingIn, shapeOf, textOf } from './pool-draft.js';
import { PoolFields } from './pool-fields.js';
import { useProposing } from './use-proposing.js';

export function AddPoolForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name } = cluster;
  const [draft, edit] = useSetState(draftOf());
  const [typed, type] = useSetState({ pool: '', labels: '', taints: '', failureDomain: '' });
  const pool = textOf(typed.pool);
  const isWhole = pool && missingIn(draft).length === 0 && !labelsFault(typed.labels);
  const more = { labels: labelsOf(typed.labels), taints: textOf(typed.taints) ? wordsOf(typed.taints) : undefined };
  const proposing = useProposing(
    isWhole
      ? {
          action: 'add-pool',
          namespace,
          name,
          pool,
          ...shapeOf(draft),
          ...more,
          failureDomain: textOf(typed.failureDomain),
        }
      : undefined,
  );
  const bind = (field: keyof typeof typed): ComponentProps<typeof TextInput> => ({
    value: typed[field],
    error: (field === 'labels' && labelsFault(typed.labels)) || proposing.isFaulty(field),
    onChange: ({ target }) => type({ [field]: target.value }),
  });
  return (
    <ClusterForm
      cluster={cluster}
      title={`Add a pool to ${name}`}
      proposing={proposing}
      hint="Give the pool a name. Whatever you leave empty gets its default."
    >
      <TextInput label="Pool name" autoComplete="off" {...bind('pool')} />
      <PoolFields draft={draft} isFaulty={proposing.isFaulty} onChange={edit} />
      <TextInput label="Node labels" description="Such as workload=batch" {...bind('labels')} />
      <TextInput label="Node taints" description="Such as dedicated=batch:NoSchedule" {...bind('taints')} />
      <TextInput
        label="Failure domain"
        description="The provider's zone for its machines."
        {...bind('failureDomain')}
      />
    </ClusterForm>
  );
}
