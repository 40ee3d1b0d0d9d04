import { Checkbox, Group, Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Pool, PoolShape } from '../../api.js';
import { CountInput } from './count-input.js';
import { draftOf, type PoolDraft } from './pool-draft.js';

interface PoolFieldsProps {
  readonly draft: PoolDraft;
  /** What an empty field comes to. */
  readonly defaults?: Pool;
  readonly isFaulty: (field: string) => boolean;
  readonly onChange: (draft: PoolDraft) => void;
}

export function PoolFields({ draft, defaults, isFaulty, onChange }: PoolFieldsProps): ReactNode {
  const placeholders = { ...draftOf(defaults), min: '', max: '' };
  const propsOf = (
    field: keyof PoolShape,
    label: string,
  ): { label: string; value: string; placeholder: string; error: boolean } => ({
    label,
    value: draft[field],
    placeholder: placeholders[field],
    error: isFaulty(field),
  });
  const countField = (field: keyof PoolShape, label: string): ReactNode => (
    <CountInput key={field} {...propsOf(field, label)} onChange={(typed) => onChange({ ...draft, [field]: typed })} />
  );
  const textField = (field: keyof PoolShape, label: string): ReactNode => (
    <TextInput {...propsOf(field, label)} onChange={({ target }) => onChange({ ...draft, [field]: target.value })} />
  );
  return (
    <Stack gap="sm">
      <Group grow gap="xs">
        {draft.isAutoscaled
          ? [countField('min', 'Fewest workers'), countField('max', 'Most workers')]
          : countField('replicas', 'Workers')}
      </Group>
      <Checkbox
        label="Autoscale"
        checked={draft.isAutoscaled}
        onChange={({ target }) => onChange({ ...draft, isAutoscaled: target.checked })}
      />
      <Group grow gap="xs">
        {countField('cpu', 'CPUs')}
        {textField('memory', 'Memory')}
        {textField('disk', 'Disk')}
      </Group>
      <details>
        <summary>Image and instance type</summary>
        <Stack gap="sm">
          {textField('image', 'Image')}
          {textField('instanceType', 'Instance type')}
        </Stack>
      </details>
    </Stack>
  );
}
