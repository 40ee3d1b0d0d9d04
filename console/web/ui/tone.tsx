import type { ReactNode } from 'react';
import { CircleAlertIcon, CircleCheckIcon, InfoIcon, TriangleAlertIcon, type Icon } from './icons.js';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';

const ICONS: Record<Tone, Icon> = {
  good: CircleCheckIcon,
  busy: InfoIcon,
  warn: TriangleAlertIcon,
  bad: CircleAlertIcon,
  idle: InfoIcon,
};

export function ToneIcon({ tone, label }: { tone: Tone; label: string }): ReactNode {
  const Mark = ICONS[tone];
  return <Mark className="toned" data-tone={tone} role="img" aria-label={label} />;
}

export function Pill({ tone = 'idle', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="pill" data-tone={tone}>
      {children}
    </span>
  );
}

/** `reason` says why all is not well. */
export function StatePill({ tone, label, reason }: { tone?: Tone; label: string; reason?: string }): ReactNode {
  return (
    <>
      <Pill tone={tone}>
        <span className="dot" />
        {label}
      </Pill>
      {reason && <p className="prose faint small">{reason}</p>}
    </>
  );
}

interface NoticeProps {
  readonly tone: Tone;
  readonly title: string;
  readonly icon?: Icon;
  readonly children?: ReactNode;
}

export function Notice({ tone, title, icon: Mark = ICONS[tone], children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Mark />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}
