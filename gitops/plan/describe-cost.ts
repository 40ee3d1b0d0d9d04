import type { Amount } from '../../apps/cost.js';
import { count } from '../../lib/text.js';
import type { CostChange } from './cost.js';

const range = ({ min, max }: Amount, show: (amount: number) => string): string =>
  [...new Set([min, max].map(show))].join(' to ');

export const formatCost = (amount: Amount): string => range(amount, (each) => each.toFixed(2));

export const formatCostChange = (amount: Amount): string =>
  range(amount, (each) => `${each > 0 ? '+' : ''}${each.toFixed(2)}`);

/** `120.00 → 200.00 EUR (+80.00)` */
export const describeCost = ({ currency, before, after, change, unpriced }: CostChange): string =>
  `${formatCost(before)} → ${formatCost(after)} ${currency} (${formatCostChange(change)})` +
  (unpriced > 0 ? `, not counting ${count(unpriced, 'machine')} without a price` : '');
