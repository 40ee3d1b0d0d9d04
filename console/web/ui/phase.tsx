import type { ReactNode } from 'react';
import type { Phase } from '../../api.js';
import { StatePill, type Tone } from './tone.js';

/** In the order of the fleet's chart. */
export const PHASES: Record<Phase, { readonly tone: Tone; readonly label: string; readonly meaning?: string }> = {
  Running: { tone: 'good', label: 'Running' },
  Updating: { tone: 'busy', label: 'Updating' },
  Installing: { tone: 'busy', label: 'Installing' },
  Provisioning: { tone: 'busy', label: 'Provisioning' },
  Creating: { tone: 'busy', label: 'Creating' },
  Pending: { tone: 'idle', label: 'Pending' },
  Paused: { tone: 'warn', label: 'Paused', meaning: 'Its machines are neither changed nor repaired.' },
  NoStatus: {
    tone: 'idle',
    label: 'No status',
    meaning: 'It is applied, and butler-controller has not reported on it yet.',
  },
  NotSynced: {
    tone: 'idle',
    label: 'Not synced',
    meaning: 'It is merged, and the sync engine has not applied it yet.',
  },
  Proposed: { tone: 'idle', label: 'Proposed', meaning: 'Nothing is created until its proposal is merged.' },
  NoAccess: { tone: 'idle', label: 'No access', meaning: 'The management cluster does not let you read its status.' },
  Unknown: { tone: 'idle', label: 'Unknown' },
  Deleted: {
    tone: 'idle',
    label: 'Deleted',
    meaning: 'Its deletion is merged. Once its machines are gone, `butleradm sweep` frees its name and addresses.',
  },
  Deleting: { tone: 'warn', label: 'Deleting' },
  Failed: { tone: 'bad', label: 'Failed' },
};

export function PhasePill({ phase }: { phase: Phase }): ReactNode {
  // A newer controller may know more phases.
  const { tone, label } = PHASES[phase] ?? { tone: 'idle', label: phase };
  return <StatePill tone={tone} label={label} />;
}
