import { Button, Group, Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Pool } from '../../api.js';
import { PlusIcon } from '../ui/icons.js';
import type { NamedPoolDraft } from './create-draft.js';
import { draftOf } from './pool-draft.js';
import { PoolFields } from './pool-fields.js';

interface PoolListProps {
  readonly pools: readonly NamedPoolDraft[];
  readonly defaults?: Pool;
  readonly isFaulty: (pool: string, field: string) => boolean;
  readonly onChange: (pools: readonly NamedPoolDraft[]) => void;
}

export function PoolList({ pools, defaults, isFaulty, onChange }: PoolListProps): ReactNode {
  const id = Math.max(0, ...pools.map((pool) => pool.id)) + 1;
  return (
    <>
      {pools.map((pool, index) => (
        <fieldset className="pool-fields" key={pool.id}>
          <legend>Pool {pool.name}</legend>
          <Stack gap="sm">
            {!pool.given && (pools.length > 1 || pool.name !== 'default') && (
              <Group gap="xs" align="end">
                <TextInput
                  label="Pool name"
                  flex={1}
                  value={pool.name}
                  error={!pool.name.trim() || isFaulty(pool.name, 'name')}
                  onChange={({ target }) => onChange(pools.with(index, { ...pool, name: target.value }))}
                />
                {pools.length > 1 && (
                  <Button variant="default" onClick={() => onChange(pools.toSpliced(index, 1))}>
                    Remove
                  </Button>
                )}
              </Group>
            )}
            <PoolFields
              draft={pool.shape}
              defaults={pool.given ?? defaults}
              isFaulty={(field) => isFaulty(pool.name, field)}
              onChange={(edits) => onChange(pools.with(index, { ...pool, shape: { ...pool.shape, ...edits } }))}
            />
          </Stack>
        </fieldset>
      ))}
      <Button
        variant="default"
        leftSection={<PlusIcon />}
        onClick={() => onChange([...pools, { id, name: `pool-${id}`, shape: draftOf() }])}
      >
        Add a pool
      </Button>
    </>
  );
}
