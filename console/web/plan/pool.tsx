import type { ReactNode } from 'react';
import type { PoolChange } from '../../../gitops/plan/plan.js';
import { count } from '../../../lib/text.js';
import { MinusIcon, PlusIcon, RefreshCwIcon, ServerIcon, type Icon } from '../ui/icons.js';
import type { Tone } from '../ui/tone.js';
import { machineSize, range } from '../ui/words.js';
import { Effect, Fields } from './effect.js';

/** What can happen to a machine, worst first. */
export const FATES = [
  { key: 'machinesRemoved', verb: 'removed', tone: 'bad', icon: MinusIcon, causes: 'scaledBy' },
  { key: 'machinesReplaced', verb: 'replaced', tone: 'warn', icon: RefreshCwIcon, causes: 'replacedBy' },
  { key: 'machinesAdded', verb: 'added', tone: 'good', icon: PlusIcon, causes: 'scaledBy' },
] as const;

const MOST_TILES = 30;

function Tiles({ amount, tone, icon: Mark }: { amount: number; tone: Tone; icon: Icon }): ReactNode {
  return (
    <>
      {Array.from({ length: Math.min(amount, MOST_TILES) }, (_, index) => (
        <span className="machine" data-tone={tone} key={index}>
          <Mark />
        </span>
      ))}
      {amount > MOST_TILES && (
        <span className="pill" data-tone={tone}>
          {amount - MOST_TILES} more
        </span>
      )}
    </>
  );
}

function sizeChange({ before, after }: PoolChange): string {
  if (!before) return after && after.min !== after.max ? `new, autoscaling ${range(after)}` : 'new';
  if (!after) return 'removed';
  return range(before) === range(after) ? `stays at ${range(after)}` : `from ${range(before)} to ${range(after)}`;
}

/** Git does not know how many machines an autoscaled pool has. */
const untouched = ({ before, isUpperBound, machinesRemoved, machinesReplaced }: PoolChange): number =>
  !before || isUpperBound || before.min !== before.max ? 0 : before.max - machinesRemoved - machinesReplaced;

export function PoolEffect({ pool }: { pool: PoolChange }): ReactNode {
  const { name, machine, isUpperBound } = pool;
  const fates = FATES.filter(({ key }) => pool[key] > 0);
  const kept = untouched(pool);
  const idleCauses = (['replacedBy', 'scaledBy'] as const).filter(
    (each) => !fates.some(({ causes }) => causes === each),
  );
  return (
    <Effect title={name === 'control-plane' ? 'Control plane' : `Pool ${name}`} detail={sizeChange(pool)}>
      {fates.length > 0 ? (
        <div className="machines" data-upper-bound={isUpperBound} aria-hidden>
          {fates.map(({ key, tone, icon }) => (
            <Tiles key={key} amount={pool[key]} tone={tone} icon={icon} />
          ))}
          <Tiles amount={kept} tone="idle" icon={ServerIcon} />
        </div>
      ) : (
        <p>No machine is added, removed or replaced</p>
      )}
      {fates.map(({ key, verb, tone, causes }) => (
        <div key={key}>
          <b className="toned" data-tone={tone}>
            {isUpperBound && 'Up to '}
            {count(pool[key], 'machine')} {verb}
          </b>
          <Fields fields={pool[causes]} areCauses />
        </div>
      ))}
      <Fields fields={idleCauses.flatMap((causes) => pool[causes])} />
      {fates.length > 0 && kept > 0 && <p className="faint">{count(kept, 'machine')} untouched</p>}
      {machine && pool.machinesAdded + pool.machinesReplaced > 0 && (
        <p className="faint small">Each new machine: {machineSize(machine)}</p>
      )}
    </Effect>
  );
}
