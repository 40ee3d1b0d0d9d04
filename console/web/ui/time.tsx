import { useEffect, useState, type ReactNode } from 'react';

const UNITS = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

function since(seconds: number): string {
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? relative.format(-Math.floor(seconds / unit[1]), unit[0]) : 'just now';
}

export function Ago({ time }: { time?: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  if (!time) return null;
  return (
    <time className="faint" dateTime={time} title={new Date(time).toLocaleString()}>
      {since((now - Date.parse(time)) / 1000)}
    </time>
  );
}
