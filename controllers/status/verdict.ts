import type { Cause, Condition, Finding } from '../../kube/index.js';

/** How one side of a cluster stands. `changing` is on its way; `unhealthy` has arrived, and does not work. */
export interface Verdict extends Cause {
  readonly state: 'ready' | 'changing' | 'unhealthy' | 'failed';
}

const verdictOf =
  (state: Verdict['state']) =>
  (reason: string, message: string): Verdict => ({ state, reason, message });

export const ready = verdictOf('ready');
export const changing = verdictOf('changing');
export const unhealthy = verdictOf('unhealthy');
export const failed = verdictOf('failed');

/** Our words, followed by those of the first upstream condition that has any. */
export function because(summary: string, ...causes: (Condition | undefined)[]): string {
  const said = causes.find((cause) => cause?.message)?.message;
  return said ? `${summary}: ${said.replace(/^\* /, '')}` : summary;
}

export const ifTrue = (condition?: Condition): Condition | undefined =>
  condition?.status === 'True' ? condition : undefined;

export const unlessTrue = (condition?: Condition): Condition | undefined =>
  condition?.status === 'True' ? undefined : condition;

/** The verdict that most needs saying, if any is not ready. */
export const worstOf = (verdicts: readonly Verdict[]): Verdict | undefined =>
  (['failed', 'changing', 'unhealthy'] as const).flatMap((state) => verdicts.filter((each) => each.state === state))[0];

export const finding = (type: string, holds: boolean, { reason, message }: Cause): Finding => ({
  type,
  status: holds ? 'True' : 'False',
  reason,
  message,
});

export const findingOf = (type: string, verdict: Verdict): Finding => finding(type, verdict.state === 'ready', verdict);

/** `Reconciling` and `Stalled` exist only while they are true, so that whoever waits can stop on the second. */
export const summaryFindings = (verdict: Verdict): Finding[] => [
  findingOf('Ready', verdict),
  ...(verdict.state === 'changing' ? [finding('Reconciling', true, verdict)] : []),
  ...(verdict.state === 'failed' ? [finding('Stalled', true, verdict)] : []),
];
