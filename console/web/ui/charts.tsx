import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { amountStatus } from '../../../crds/usage.js';
import type { Tone } from './tone.js';

const toneOfUse = (used: number, limit?: number): Tone =>
  (({ OK: 'busy', Warning: 'warn', Exceeded: 'bad' }) as const)[amountStatus(used, limit)];

interface MeterProps {
  readonly label: ReactNode;
  /** The amount in words. The bar only repeats it. */
  readonly text: ReactNode;
  readonly value: number;
  /** Without it the bar is only a dashed line. */
  readonly limit?: number;
  /** The difference from it is hatched. */
  readonly before?: number;
  readonly tone?: Tone;
}

export function Meter({ label, text, value, limit, before = value, tone }: MeterProps): ReactNode {
  const whole = Math.max(limit ?? 0, value, before, 1);
  const share = (amount: number): { width: string } => ({ width: `${(100 * amount) / whole}%` });
  return (
    <div data-tone={tone ?? toneOfUse(value, limit)}>
      <div className="meter-label">
        <span>{label}</span> <span>{text}</span>
      </div>
      <div className="meter-track" data-unlimited={limit === undefined} aria-hidden>
        {limit !== undefined && (
          <>
            <div style={share(Math.min(before, value))} />
            <div className="meter-change" style={share(Math.abs(value - before))} />
          </>
        )}
      </div>
    </div>
  );
}

interface Slice {
  readonly label: string;
  readonly value: number;
  readonly tone: Tone;
  readonly href: string;
}

export function Ring({ slices }: { slices: readonly Slice[] }): ReactNode {
  const sumOf = (some: readonly Slice[]): number => some.reduce((sum, { value }) => sum + value, 0);
  const total = sumOf(slices);
  // One failed cluster in a thousand must still be seen.
  const arcs = slices.map((slice) => ({ ...slice, value: Math.max(slice.value, total / 40) }));
  const gap = slices.length > 1 ? total / 120 : 0;
  return (
    <div className="ring">
      <svg viewBox="-50 -50 100 100" aria-hidden>
        {arcs.map(({ label, value, tone }, index) => (
          <circle
            key={label}
            data-tone={tone}
            r={44}
            transform="rotate(-90)"
            pathLength={sumOf(arcs)}
            strokeDasharray={`${value - gap} ${sumOf(arcs)}`}
            strokeDashoffset={-sumOf(arcs.slice(0, index))}
          />
        ))}
        <text dy="0.35em">{total.toLocaleString('en')}</text>
      </svg>
      <ul>
        {slices.map(({ label, value, tone, href }) => (
          <li key={label}>
            <Link className="legend" href={href} data-tone={tone}>
              <span className="dot" />
              {label} <span>{value}</span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
