import type { ReactNode } from 'react';
import { groupBy } from '../../../lib/data.js';
import { formatAmount } from '../../../crds/usage.js';
import type { Change, Plan, Rating } from '../../../gitops/plan/plan.js';
import type { QuotaChange } from '../../../gitops/plan/quota.js';
import { count } from '../../../lib/text.js';
import { Meter } from '../ui/charts.js';
import { BanIcon, OctagonAlertIcon, ShieldCheckIcon, TriangleAlertIcon, type Icon } from '../ui/icons.js';
import { Panel } from '../ui/layout.js';
import { Notice } from '../ui/tone.js';
import { measureName } from '../ui/words.js';
import { ChangeCard } from './change.js';
import { FATES } from './pool.js';
import { RATING_TONES } from './rating.js';
import { describeCost } from '../../../gitops/plan/describe-cost.js';

const ICONS: Record<Rating, Icon> = {
  safe: ShieldCheckIcon,
  disruptive: TriangleAlertIcon,
  destructive: OctagonAlertIcon,
};

const hasUpperBound = ({ changes }: Plan): boolean =>
  changes.some(({ pools }) => pools.some((pool) => pool.isUpperBound));

export function consequences(plan: Plan): string {
  const { rating, totals, changes } = plan;
  const machines = (amount: number): string => (hasUpperBound(plan) ? 'up to ' : '') + count(amount, 'machine');
  if (rating === 'safe')
    return totals.machinesAdded > 0
      ? `Merging it adds ${machines(totals.machinesAdded)}, and replaces or removes none.`
      : 'Merging it touches no machine.';
  const deleted = changes.filter(({ kind, action }) => kind === 'TenantCluster' && action === 'delete').length;
  const addons = changes.flatMap((change) => change.addons.map(({ action }) => action));
  const uninstalled = addons.filter((action) => action === 'remove' || action === 'reinstall').length;
  const effects = [
    deleted > 0 && `deletes ${count(deleted, 'cluster')}`,
    totals.machinesRemoved > 0 && `removes ${machines(totals.machinesRemoved)}`,
    uninstalled > 0 && `uninstalls ${count(uninstalled, 'addon')}`,
    totals.machinesReplaced > 0 && `replaces ${machines(totals.machinesReplaced)}`,
    changes.some(({ controlPlaneRestartedBy }) => controlPlaneRestartedBy.length > 0) && 'restarts a control plane',
    addons.some((action) => action === 'upgrade' || action === 'reconfigure') && 'changes running addons',
  ].filter((effect) => effect !== false);
  return effects.length > 0
    ? `Merging it ${new Intl.ListFormat('en-GB').format(effects)}.`
    : 'It touches no machine, but read its changes before merging it.';
}

interface PlanProps {
  readonly plan: Plan;
  readonly isRefused: boolean;
}

function Verdict({ plan, isRefused }: PlanProps): ReactNode {
  const { rating, totals } = plan;
  const Mark = isRefused ? BanIcon : ICONS[rating];
  const isUpperBound = hasUpperBound(plan);
  // Green would read as "go ahead".
  const verdictTone = isRefused && rating === 'safe' ? 'idle' : RATING_TONES[rating];
  return (
    <div className="verdict" data-tone={verdictTone} role="status">
      <div className="verdict-words">
        <Mark />
        <div>
          <h2>{isRefused ? 'This change is refused' : `This change is ${rating}`}</h2>
          <p>{isRefused ? `If it were allowed, it would be ${rating}.` : consequences(plan)}</p>
        </div>
      </div>
      {/* "0 removed" would seem to deny that an addon goes. */}
      {FATES.some(({ key }) => totals[key] > 0) && (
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
      )}
    </div>
  );
}

function Quota({ team, amounts }: QuotaChange): ReactNode {
  return (
    <Panel title={`Quota of team ${team}`}>
      <div className="columns">
        {amounts.map((amount) => {
          const { measure, before, after, limit } = amount;
          const bound = limit === undefined ? ', no limit' : ` of ${formatAmount(measure, limit)}`;
          const text = `${formatAmount(measure, before)} → ${formatAmount(measure, after)}${bound}`;
          const label = measureName(amount);
          return <Meter key={label} label={label} text={text} before={before} value={after} limit={limit} />;
        })}
      </div>
    </Panel>
  );
}

const likeness = (change: Change): string => JSON.stringify({ ...change, name: '', namespace: '' });

export function PlanView({ plan, isRefused }: PlanProps): ReactNode {
  return (
    <section className="plan" aria-label="Plan">
      {plan.changes.length === 0 ? (
        <Notice tone="idle" title="No changes">
          Nothing that the engine applies would differ.
        </Notice>
      ) : (
        <Verdict plan={plan} isRefused={isRefused} />
      )}
      {[...groupBy(plan.changes, likeness)].map(([key, alike]) => (
        <ChangeCard key={key} alike={alike} />
      ))}
      {plan.quotas?.map((quota) => (
        <Quota key={quota.team} {...quota} />
      ))}
      {plan.costs?.map((cost) => (
        <Panel key={`${cost.team} ${cost.currency}`} title={`Monthly cost of ${cost.team}`}>
          {describeCost(cost)}
        </Panel>
      ))}
    </section>
  );
}
