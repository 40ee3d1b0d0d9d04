import { use, type ReactNode } from 'react';
import { StreamContext, type Streamed } from '../data/stream.js';
import { CloudOffIcon } from './icons.js';
import { Notice, StatePill, type Tone } from './tone.js';
import { Sentence } from './with-code.js';

function stateOf({ isLost, live }: Streamed): [Tone, string] {
  if (isLost) return ['warn', 'Reconnecting'];
  if (live?.notices) return ['warn', 'Out of date'];
  if (live?.state === 'Connected') return ['good', 'Live'];
  return ['idle', live?.state === 'OutOfReach' ? 'Git only' : 'Connecting'];
}

export function ConnectionPill(): ReactNode {
  const [tone, label] = stateOf(use(StreamContext));
  return (
    <div role="status" aria-label="Connection">
      <StatePill tone={tone} label={label} />
    </div>
  );
}

export function StaleNotices(): ReactNode {
  const { isLost, live } = use(StreamContext);
  if (isLost)
    return (
      <Notice tone="warn" icon={CloudOffIcon} title="Live updates have stopped">
        What you see may be out of date. The console is trying to reach its server again.
      </Notice>
    );
  return live?.notices?.map(({ message, help }) => (
    <Notice key={message} tone="warn" icon={CloudOffIcon} title={message}>
      <Sentence text={help} />
    </Notice>
  ));
}

/** For the pages that would show status. */
export function OutOfReachNotice(): ReactNode {
  const { live } = use(StreamContext);
  return (
    live?.state === 'OutOfReach' && (
      <Notice tone="idle" icon={CloudOffIcon} title="No management cluster is within reach">
        This is what Git holds, and you can still plan and propose changes.
        <Sentence text={live.message} faint />
      </Notice>
    )
  );
}
