// Maintenance windows. A time is in milliseconds of the epoch, and the caller says which it is now.
import { WEEKDAYS, type MaintenanceWindow } from '../../crds/tenant-cluster.js';
import { orElse } from '../../lib/errors.js';
import type { Problem } from '../../lib/problem.js';
import { toSeconds } from '../../lib/units.js';

const MINUTE = 60_000;
const DAY = 24 * 60;
const WEEK = 7 * DAY;

const clocks = new Map<string, Intl.DateTimeFormat>();

function clockIn(timeZone = 'UTC'): Intl.DateTimeFormat {
  const shape = { weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, ...shape });
  clocks.set(timeZone, clock);
  return clock;
}

function minuteOfWeek(day: string, time: string): number {
  const [hours = 0, minutes = 0] = time.split(':').map(Number);
  return WEEKDAYS.findIndex((each) => each === day) * DAY + hours * 60 + minutes;
}

/** By the clock on the wall, so a window is an hour shorter or longer when that is changed. */
export function isOpen({ days = [...WEEKDAYS], start, duration, timeZone }: MaintenanceWindow, time: number): boolean {
  const [day = '', clock = ''] = clockIn(timeZone)
    .format(time)
    .split(/[\s,]+/);
  const now = minuteOfWeek(day, clock);
  return days.some((each) => ((now - minuteOfWeek(each, start) + WEEK) % WEEK) * 60 < toSeconds(duration));
}

/** The first minute from `time` on in which it is open. A change of the clock can skip one opening. */
export function nextOpening(window: MaintenanceWindow, time: number): number {
  let minute = Math.ceil(time / MINUTE) * MINUTE;
  while (!isOpen(window, minute)) minute += MINUTE;
  return minute;
}

export const formatWindow = ({ days, start, duration, timeZone = 'UTC' }: MaintenanceWindow): string =>
  `${days ? WEEKDAYS.filter((day) => days.includes(day)).join(', ') : 'daily'} from ${start} ${timeZone} for ${duration}`;

export function* windowProblems({ duration, timeZone }: MaintenanceWindow): Generator<Problem> {
  const at = (field: string): string[] => ['spec', 'maintenanceWindow', field];
  if (!orElse(() => clockIn(timeZone), undefined))
    yield {
      path: at('timeZone'),
      message: `there is no time zone ${timeZone}`,
      help: 'write one such as Europe/Berlin',
    };
  if (toSeconds(duration) < 60)
    yield { path: at('duration'), message: 'the window would never be open', help: 'write a duration such as 4h' };
}
