// For what a change asks to be done once: it gives a time, and whatever is older than that is made anew.
import lt from 'semver/functions/lt.js';
import type { Fleet } from '../../apps/fleet.js';
import { versionOf } from '../../apps/releases.js';
import { ButlerError } from '../../lib/errors.js';
import { isLater } from '../plan/fields.js';
import { programsOf } from '../releases/installation.js';

const FIRST_ACTING_CONTROLLER = '0.2.0';

/** A fleet without a ButlerInstallation runs the controller by other means. */
export function requireController(fleet: Fleet, job: string): void {
  if (!fleet.installation) return;
  const subject = `butler-controller ${job}`;
  if (!programsOf(fleet).includes('controller'))
    throw new ButlerError(`${subject}, and it is off`, 'ask a platform admin to switch it on');
  const version = versionOf(fleet.installation.spec, 'controller');
  if (lt(version, FIRST_ACTING_CONTROLLER))
    throw new ButlerError(`${subject}, which ${version} cannot`, 'ask a platform admin to run `butleradm upgrade`');
}

/** `now` as a timestamp, unless the `last` one is still to come. */
export function timeAfter(now: Date, last?: string, subject = 'it'): string {
  const time = now.toISOString().replace(/\.\d+Z$/, 'Z');
  if (!isLater(last, time)) return time;
  throw new ButlerError(
    `${subject} is for ${last}, which is still to come`,
    "wait until then, or correct this computer's clock",
  );
}
