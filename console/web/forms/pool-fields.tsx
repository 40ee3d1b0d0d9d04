import { Checkbox, Group, Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Pool } from '../../api.js';
import { CountInput } from './count-input.js';
import { draftOf, missingIn, POOL_FIELDS, type Place, type PoolDraft } from './pool-draft.js';

interface PoolFieldsProps {
  readonly draft: PoolDraft;
  /** What an empty field comes to. */
  readonly defaults?: Pool;
  readonly isFaulty: (field: string) => boolean;
  readonly onChange: (edits: Partial<PoolDraft>) => void;
}

export function PoolFields({ draft, defaults, isFaulty, onChange }: PoolFieldsProps): ReactNode {
  const placeholders = { ...draftOf(defaults), ...(defaults?.autoscaling ? { replicas: '' } : { min: '', max: '' }) };
  const missing = missingIn(draft, defaults);
  const inputsAt = (wanted: Place): ReactNode =>
    POOL_FIELDS.filter(({ place }) => place === wanted).map(({ field, label, isCount }) => {
      const props = {
        label,
        value: draft[field],
        placeholder: placeholders[field],
        error: missing.includes(field) ? 'Give a number.' : isFaulty(field),
      };
      const set = (typed: string): void => onChange({ [field]: typed });
      if (isCount) return <CountInput key={field} {...props} onChange={set} />;
      return <TextInput key={field} {...props} onChange={({ target }) => set(target.value)} />;
    });
  return (
    <Stack gap="sm">
      <Group grow gap="xs" align="start">
        {inputsAt(draft.isAutoscaled ? 'autoscaled' : 'fixed')}
      </Group>
      <Checkbox
        label="Autoscale"
        checked={draft.isAutoscaled}
        onChange={({ target }) => onChange({ isAutoscaled: target.checked })}
      />
      <Group grow gap="xs" align="start">
        {inputsAt('size')}
      </Group>
      <details>
        <summary>Image and instance type</summary>
        <Stack gap="sm">{inputsAt('more')}</Stack>
      </details>
    </Stack>
  );
}
