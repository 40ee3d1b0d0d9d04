import type { ReactNode } from 'react';
import { groupBy } from '../../../crds/data.js';
import { formatAmount } from '../../../crds/usage.js';
import type { Change, Plan, Rating } from '../../../gitops/plan/plan.js';
import type { QuotaChange } from '../../../gitops/plan/quota.js';
import { Meter } from '../ui/charts.js';
import { OctagonAlertIcon, ShieldCheckIcon, TriangleAlertIcon, type Icon } from '../ui/icons.js';
import { Panel } from '../ui/layout.js';
import { Notice } from '../ui/tone.js';
import { count, measureName } from '../ui/words.js';
import { ChangeCard } from './change.js';
import { FATES } from './pool.js';
import { RATING_TONES } from './rating.js';

const ICONS: Record<Rating, Icon> = {
  safe: ShieldCheckIcon,
  disruptive: TriangleAlertIcon,
  destructive: OctagonAlertIcon,
};

function consequences({ rating, totals, changes }: Plan): string {
  if (rating === 'safe') return 'No machine is replaced or removed.';
  const deleted = changes.filter(({ kind, action }) => kind === 'TenantCluster' && action === 'delete').length;
  const addons = changes.flatMap((change) => change.addons.map(({ action }) => action));
  const effects = [
    deleted > 0 && `deletes ${count(deleted, 'cluster')}`,
    totals.machinesRemoved > 0 && 'removes machines',
    addons.some((action) => action === 'remove' || action === 'reinstall') && 'uninstalls addons',
    totals.machinesReplaced > 0 && 'replaces machines',
    changes.some(({ controlPlaneRestartedBy }) => controlPlaneRestartedBy.length > 0) && 'restarts a control plane',
    addons.some((action) => action === 'upgrade' || action === 'reconfigure') && 'changes running addons',
  ].filter((effect) => effect !== false);
  return effects.length > 0
    ? `Merging it ${new Intl.ListFormat('en-GB').format(effects)}.`
    : 'Read the changes below before merging it.';
}

function Verdict({ plan }: { plan: Plan }): ReactNode {
  const { rating, totals, changes } = plan;
  const Mark = ICONS[rating];
  const isUpperBound = changes.some(({ pools }) => pools.some((pool) => pool.isUpperBound));
  return (
    <div className="verdict" data-tone={RATING_TONES[rating]} role="status">
      <div className="verdict-words">
        <Mark />
        <div>
          <h2>This change is {rating}</h2>
          <p>{consequences(plan)}</p>
        </div>
      </div>
      <dl className="totals" aria-label="Machines">
        {FATES.toReversed().map(({ key, verb, tone }) => (
          <div key={key} data-tone={totals[key] > 0 ? tone : 'idle'}>
            <dt>{verb}</dt>
            <dd>
              {isUpperBound && totals[key] > 0 && <small>up to </small>}
              {totals[key]}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Quota({ team, amounts }: QuotaChange): ReactNode {
  return (
    <Panel title={`Quota of team ${team}`}>
      <div className="columns">
        {amounts.map((amount) => {
          const { measure, before, after, limit } = amount;
          const bound = limit === undefined ? '' : ` of ${formatAmount(measure, limit)}`;
          const text = `${formatAmount(measure, before)} → ${formatAmount(measure, after)}${bound}`;
          const label = measureName(amount);
          return <Meter key={label} label={label} text={text} before={before} value={after} limit={limit} />;
        })}
      </div>
    </Panel>
  );
}

const likeness = (change: Change): string => JSON.stringify({ ...change, name: '', namespace: '' });

export function PlanView({ plan }: { plan: Plan }): ReactNode {
  return (
    <section className="plan" aria-label="Plan">
      {plan.changes.length === 0 ? (
        <Notice tone="idle" title="No changes">
          Nothing that the engine applies would differ.
        </Notice>
      ) : (
        <Verdict plan={plan} />
      )}
      {[...groupBy(plan.changes, likeness)].map(([key, alike]) => (
        <ChangeCard key={key} alike={alike} />
      ))}
      {plan.quotas?.map((quota) => (
        <Quota key={quota.team} {...quota} />
      ))}
    </section>
  );
}
