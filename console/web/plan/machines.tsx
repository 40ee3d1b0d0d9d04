import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { PlanSummary } from '../../api.js';
import { FATES } from './pool.js';

/** What a plan does to machines, on one line. */
export function MachineTotals({ totals, upperBounds = [] }: Partial<PlanSummary>): ReactNode {
  if (!totals) return null;
  const fates = FATES.filter(({ key }) => totals[key] > 0);
  return (
    <Group gap="sm" wrap="nowrap">
      {fates.map(({ key, verb, tone }) => (
        <span key={key} className="toned" data-tone={tone}>
          {upperBounds.includes(key) && 'up to '}
          {totals[key]} {verb}
        </span>
      ))}
      {fates.length === 0 && <span className="faint">None touched</span>}
    </Group>
  );
}
