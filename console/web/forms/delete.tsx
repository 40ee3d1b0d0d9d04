import { TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { ClusterForm } from './change-form.js';
import { useProposing } from './use-proposing.js';

export function DeleteForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name } = cluster;
  const [typed, setTyped] = useState('');
  const proposing = useProposing({ action: 'delete', namespace, name });
  const unconfirmed = typed.trim() === name ? undefined : "Type the cluster's name to go on.";
  return (
    <ClusterForm cluster={cluster} title={`Delete ${name}`} proposing={proposing} hint="" unconfirmed={unconfirmed}>
      <p>
        <strong>Merging this is final.</strong> The cluster's machines go, and the data on them.
      </p>
      <p className="faint">
        Cloud load balancers and volumes that its workloads made can outlive it, so delete those Services and claims
        first.
      </p>
      <TextInput
        label={`Type ${name} to confirm`}
        autoComplete="off"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
    </ClusterForm>
  );
}
