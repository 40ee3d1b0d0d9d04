import type { ReactNode } from 'react';
import type { Rating } from '../../../gitops/plan/plan.js';
import { StatePill, type Tone } from '../ui/tone.js';
import { capitalized } from '../ui/words.js';

export const RATING_TONES: Record<Rating, Tone> = { safe: 'good', disruptive: 'warn', destructive: 'bad' };

export function RatingPill({ rating }: { rating: Rating }): ReactNode {
  return <StatePill tone={RATING_TONES[rating]} label={capitalized(rating)} />;
}
