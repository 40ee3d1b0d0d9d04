import type { Fleet } from '../../apps/fleet.js';
import type { KubeClient, ObjectName } from '../../kube/index.js';
import { failed, warning, type Finding } from './finding.js';

export const STUCK_AFTER = '1h';

export interface Patient {
  readonly client: KubeClient;
  readonly fleet: Fleet;
  readonly now: Date;
  /** How long something may be under way before it counts as stuck. */
  readonly stuckAfterSeconds: number;
}

export interface Check {
  readonly area: string;
  /** What its findings are about, for the line that counts them. */
  readonly noun: string;
  run(patient: Patient): Promise<Finding[]>;
}

export const secondsSince = (time: string | undefined, now: Date): number =>
  time ? Math.max(0, (now.getTime() - Date.parse(time)) / 1000) : 0;

export function spanOf(seconds: number): string {
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** A warning while it may yet end by itself, and a failure after that. */
export function underWay(
  patient: Patient,
  since: string | undefined,
  subject: string,
  message: string,
  remedy: string,
): Finding {
  const seconds = secondsSince(since, patient.now);
  return seconds > patient.stuckAfterSeconds
    ? failed(subject, `stuck for ${spanOf(seconds)}: ${message}`, remedy)
    : warning(subject, message, `wait, or ${remedy}`);
}

export const describeCommand = (kind: string, { name, namespace }: ObjectName): string =>
  `\`kubectl describe ${kind.toLowerCase()} ${name}${namespace ? ` -n ${namespace}` : ''}\``;
