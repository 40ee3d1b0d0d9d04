import type { ReactNode } from 'react';
import type { ChangeResult } from '../../api.js';
import type { Tone } from '../ui/tone.js';
import { visible } from '../ui/words.js';
import { Diagnostics, isError } from './diagnostics.js';
import { PlanView } from './plan.js';

function toneOf(line: string): Tone | undefined {
  if (/^(\+\+\+|---) /.test(line)) return undefined;
  return line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : undefined;
}

function Diff({ diff, isOpen }: { diff: string; isOpen: boolean }): ReactNode {
  return (
    <details className="panel card" open={isOpen}>
      <summary>The edit in Git</summary>
      <pre className="listing">
        {diff
          .trimEnd()
          .split(/\r?\n/)
          .map((line, index) => (
            <span key={index} data-tone={toneOf(line)}>
              {visible(line)}
            </span>
          ))}
      </pre>
    </details>
  );
}

/** All that there is to read before saying yes. */
export function Review({ diagnostics, plan, diff }: Pick<ChangeResult, 'diagnostics' | 'plan' | 'diff'>): ReactNode {
  return (
    <>
      <Diagnostics diagnostics={diagnostics} />
      {plan && <PlanView plan={plan} isRefused={diagnostics.some(isError)} />}
      {diff && <Diff diff={diff} isOpen={!plan?.changes.length} />}
    </>
  );
}
