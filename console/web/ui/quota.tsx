import type { ReactNode } from 'react';
import { formatAmount } from '../../../crds/usage.js';
import type { QuotaAmount } from '../../api.js';
import { Meter } from './charts.js';
import { capitalized } from './words.js';

export function QuotaMeter({ amount, label }: { amount: QuotaAmount; label?: ReactNode }): ReactNode {
  const { measure, used, limit } = amount;
  const text =
    formatAmount(measure, used) + (limit === undefined ? ', no limit' : ` of ${formatAmount(measure, limit)}`);
  return <Meter label={label ?? capitalized(amount.label)} text={text} value={used} limit={limit} />;
}
