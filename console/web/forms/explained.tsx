// Changes that have nothing to fill in. Each says what it does, beside its plan.
import type { ReactNode } from 'react';
import type { Change, ChangeOf, ClusterDetail } from '../../api.js';
import { PageHeader } from '../ui/layout.js';
import { capitalized } from '../ui/words.js';
import { ChangeForm, ClusterForm } from './change-form.js';
import { useProposing } from './use-proposing.js';

export type Explained = ChangeOf<
  'pause' | 'resume' | 'remove-pool' | 'restart' | 'replace-machine' | 'revert' | 'disable-addon' | 'revoke'
>;

function wordsFor(change: Explained): [title: string, meaning: string] {
  switch (change.action) {
    case 'pause':
      return [
        `Pause ${change.name}`,
        'Nothing changes or repairs its machines, control plane and addons. Its workloads run on, changes of access still take effect, and rollouts skip it.',
      ];
    case 'resume':
      return [`Resume ${change.name}`, 'Whatever was merged during the pause takes effect. The plan tells all of it.'];
    case 'remove-pool':
      return [`Remove pool ${change.pool}`, 'Its machines are drained and deleted, with the data on them.'];
    case 'restart':
      return [`Restart pool ${change.pool}`, 'Each of its machines is drained, and another is made in its place.'];
    case 'replace-machine':
      return [`Replace ${change.machine}`, 'It is drained, and another is made in its place. The data on it goes.'];
    case 'revert':
      return [
        `Revert ${change.commit.slice(0, 7)}`,
        "This undoes that merge on today's base, in every cluster that it changed. What cannot come back, such as a Kubernetes version, stays as it is.",
      ];
    case 'disable-addon':
      return [`Disable ${change.addon}`, `Merging this uninstalls it from ${change.name}. Its data may go with it.`];
    case 'revoke':
      return [
        `Revoke the grants of ${change.who}`,
        'All their grants for this cluster end. A role that they have through the team stays.',
      ];
  }
}

export function ExplainedForm({ cluster, change }: { cluster: ClusterDetail; change: Explained }): ReactNode {
  const [title, meaning] = wordsFor(change);
  return (
    <ClusterForm cluster={cluster} title={title} proposing={useProposing(change)} hint="">
      <p>{meaning}</p>
    </ClusterForm>
  );
}

type Steering = Extract<Change, { action: 'steer-rollout' }>;

const STEERING: Record<Steering['verb'], string> = {
  pause: 'It holds from the moment that you propose this, and its open wave is closed.',
  resume: 'Once this is merged, its next run proposes the next wave.',
  abort: 'It ends where it stands, and its open wave is closed. Clusters that have moved stay as they are.',
};

export function SteerForm({ namespace, name, verb }: Omit<Steering, 'action'>): ReactNode {
  const proposing = useProposing({ action: 'steer-rollout', namespace, name, verb });
  return (
    <>
      <PageHeader title={`${capitalized(verb)} rollout ${name}`} trail={[['Rollouts', '/rollouts']]} />
      <ChangeForm proposing={proposing} hint="">
        <p>{STEERING[verb]}</p>
      </ChangeForm>
    </>
  );
}
