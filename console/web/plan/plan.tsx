import type { ReactNode } from 'react';
import { groupBy } from '../../../lib/data.js';
import { formatAmount } from '../../../crds/usage.js';
import { upperBoundsOf, type Change, type Plan, type Rating } from '../../../gitops/plan/plan.js';
import type { QuotaChange } from '../../../gitops/plan/quota.js';
import { Meter } from '../ui/charts.js';
import { BanIcon, OctagonAlertIcon, ShieldCheckIcon, TriangleAlertIcon, type Icon } from '../ui/icons.js';
import { Panel } from '../ui/layout.js';
import { Notice } from '../ui/tone.js';
import { count } from '../../../lib/text.js';
import { Fields } from './effect.js';
import { capitalized, measureName } from '../ui/words.js';
import { ChangeCard } from './change.js';
import { consequences } from './consequences.js';
import { FATES } from './pool.js';
import { RATING_TONES } from './rating.js';
import { describeCost } from '../../../gitops/plan/describe-cost.js';

const ICONS: Record<Rating, Icon> = {
  safe: ShieldCheckIcon,
  disruptive: TriangleAlertIcon,
  destructive: OctagonAlertIcon,
};

interface PlanProps {
  readonly plan: Plan;
  readonly isRefused: boolean;
}

function Verdict({ plan, isRefused }: PlanProps): ReactNode {
  const { rating, totals } = plan;
  const Mark = isRefused ? BanIcon : ICONS[rating];
  const upperBounds = upperBoundsOf(plan);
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
                {upperBounds.includes(key) && <small>up to </small>}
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
      {plan.changes.length + (plan.profiles?.length ?? 0) === 0 ? (
        <Notice tone="idle" title="Nothing that runs changes">
          Nothing that the engine applies would differ.
        </Notice>
      ) : (
        <Verdict plan={plan} isRefused={isRefused} />
      )}
      {[...groupBy(plan.changes, likeness)].map(([key, alike]) => (
        <ChangeCard key={key} alike={alike} />
      ))}
      {plan.profiles?.map(({ namespace, name, action, fields, behind }) => (
        <Panel key={`${namespace} ${name}`} title={`${capitalized(action)} profile ${name}`}>
          <Fields fields={fields} />
          {behind.length > 0 && <p>{count(behind.length, 'cluster')} will be behind it until a rollout moves them.</p>}
        </Panel>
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
