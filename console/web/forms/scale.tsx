import { NativeSelect } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { ClusterForm } from './change-form.js';
import { changedShape, draftOf } from './pool-draft.js';
import { PoolFields } from './pool-fields.js';
import { useProposing } from './use-proposing.js';

export function ScaleForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name, pools } = cluster;
  // The pool as it was when the form opened: what someone else merges meanwhile must not be proposed back.
  const [pool, setPool] = useState(pools[0]);
  const [draft, setDraft] = useState(draftOf(pool));
  const shape = changedShape(draftOf(pool), draft);
  const proposing = useProposing(shape && { action: 'scale', namespace, name, pool: pool?.name, ...shape });
  function choose(poolName: string): void {
    const chosen = pools.find((each) => each.name === poolName);
    setPool(chosen);
    setDraft(draftOf(chosen));
  }
  return (
    <ClusterForm
      cluster={cluster}
      title={`Scale ${name}`}
      proposing={proposing}
      hint="Change the number or the size of its workers."
    >
      <NativeSelect
        label="Pool"
        data={pools.map((each) => each.name)}
        value={pool?.name}
        onChange={({ target }) => choose(target.value)}
      />
      <PoolFields draft={draft} defaults={pool} isFaulty={proposing.isFaulty} onChange={setDraft} />
    </ClusterForm>
  );
}
