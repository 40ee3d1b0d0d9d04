import { NativeSelect } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ClusterDetail, Pool } from '../../api.js';
import { useSearchParam } from '../data/use-search-param.js';
import { ClusterForm } from './change-form.js';
import { changedShape, draftOf, missingIn, type PoolDraft } from './pool-draft.js';
import { PoolFields } from './pool-fields.js';
import { useProposing } from './use-proposing.js';

export function ScaleForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name, pools } = cluster;
  const [chosen, choose] = useSearchParam('pool');
  // Only what is typed, by pool. The other fields follow Git, so what someone else merges is not proposed back.
  const [edits, setEdits] = useState(new Map<string, Partial<PoolDraft>>());
  const typedFor = (each?: Pool): PoolDraft => ({ ...draftOf(each), ...edits.get(each?.name ?? '') });
  const pool = pools.find((each) => each.name === chosen) ?? pools[0];
  const draft = typedFor(pool);
  const shape = missingIn(draft, pool).length === 0 ? changedShape(draftOf(pool), draft) : undefined;
  const proposing = useProposing(shape && { action: 'scale', namespace, name, pool: pool?.name, ...shape });
  const others = pools.filter((each) => each !== pool && changedShape(draftOf(each), typedFor(each)));
  const edit = (more: Partial<PoolDraft>): void =>
    setEdits(new Map(edits).set(pool?.name ?? '', { ...edits.get(pool?.name ?? ''), ...more }));
  return (
    <ClusterForm
      cluster={cluster}
      title={`Scale ${name}`}
      proposing={proposing}
      hint="Change the number or the size of its workers."
    >
      <NativeSelect
        label="Pool"
        description={
          others.length > 0 &&
          `What you typed for ${others.map((each) => each.name).join(', ')} is kept, but is not in this proposal.`
        }
        data={pools.map((each) => each.name)}
        value={pool?.name}
        onChange={({ target }) => choose(target.value)}
      />
      <PoolFields draft={draft} defaults={pool} isFaulty={proposing.isFaulty} onChange={edit} />
    </ClusterForm>
  );
}
