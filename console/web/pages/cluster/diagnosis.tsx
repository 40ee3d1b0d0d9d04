import type { ReactNode } from 'react';
import type { ClusterDetail, LinkState } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { Panel } from '../../ui/layout.js';
import { ErrorNotice } from '../../ui/states.js';
import { StatePill, type Tone } from '../../ui/tone.js';
import { Sentence } from '../../ui/with-code.js';
import { capitalized } from '../../ui/words.js';

const TONES: Record<LinkState['state'], Tone> = { ok: 'good', waiting: 'busy', broken: 'bad', unknown: 'idle' };

/** The chain from the commit to the addons, and the first link of it that is not through. */
export function DiagnosisPanel({ cluster: { namespace, name } }: { cluster: ClusterDetail }): ReactNode {
  const { data, error } = useApi('GET /api/clusters/:namespace/:name/diagnosis', { namespace, name });
  if (error || !data?.cause) return <ErrorNotice error={error} />;
  const { links, cause } = data;
  return (
    <Panel title={cause.state === 'broken' ? 'Why it is stuck' : 'What it waits for'}>
      <ol className="chain">
        {links.map(({ link, state }) => (
          <li key={link} aria-label={`${link}: ${state}`}>
            <StatePill tone={TONES[state]} label={capitalized(link)} />
          </li>
        ))}
      </ol>
      <div className="prose">
        <Sentence text={cause.message} />
        {cause.event && <Sentence text={`Its last warning: ${cause.event}`} faint />}
        {cause.help && <Sentence text={`To do: ${cause.help}`} faint />}
      </div>
    </Panel>
  );
}
