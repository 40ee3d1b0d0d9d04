/** `failed` makes the whole unhealthy. A warning does not. */
export interface Finding {
  readonly subject: string;
  readonly state: 'ok' | 'warning' | 'failed';
  readonly message: string;
  readonly remedy?: string;
}

export const ok = (subject: string, message: string): Finding => ({ subject, state: 'ok', message });

const problem =
  (state: 'warning' | 'failed') =>
  (subject: string, message: string, remedy: string): Finding => ({ subject, state, message, remedy });

export const warning = problem('warning');
export const failed = problem('failed');

export interface Area {
  readonly area: string;
  readonly state: Finding['state'];
  readonly summary: string;
  readonly findings: readonly Finding[];
}

export function areaOf({ area, noun }: { area: string; noun: string }, findings: readonly Finding[]): Area {
  const state = (['failed', 'warning'] as const).find((bad) => findings.some((each) => each.state === bad)) ?? 'ok';
  const sound = findings.filter((each) => each.state === 'ok');
  const counts = findings.length === 0 ? `no ${noun}` : `${sound.length} of ${findings.length} ${noun} are fine`;
  const [only] = findings;
  return {
    area,
    state,
    summary: only && findings.length === 1 ? `${only.subject}: ${only.message}` : counts,
    findings,
  };
}
