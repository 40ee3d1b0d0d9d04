import type { ReactNode } from 'react';
import type { ClusterDetail } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { GitCommitHorizontalIcon } from '../../ui/icons.js';
import { Panel } from '../../ui/layout.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Ago } from '../../ui/time.js';
import { StatePill } from '../../ui/tone.js';

export function HistoryTab({ cluster: { namespace, name, file } }: { cluster: ClusterDetail }): ReactNode {
  return (
    <Loaded query={useApi('GET /api/clusters/:namespace/:name/history', { namespace, name })} what="the history">
      {(history) => (
        <Panel title="Git history" aside={<code className="faint prose">{file}</code>} flush>
          {history.length === 0 && <Empty icon={GitCommitHorizontalIcon} title="Nothing of it is merged" />}
          <ol className="rows">
            {history.map(({ commit, subject, author, date, approvedBy, emergency }) => (
              <li key={commit}>
                <GitCommitHorizontalIcon className="faint" />
                <div>
                  {subject}
                  <p className="faint small">
                    {author && `${author} · `}
                    {!!approvedBy?.length && `approved by ${approvedBy.join(', ')} · `}
                    <Ago time={date} />
                  </p>
                  {emergency && (
                    <p className="small">
                      <StatePill tone="warn" label="Emergency" /> Merged without a second person
                      {emergency.by && ` by ${emergency.by}`}
                      {emergency.reason && `: ${emergency.reason}`}
                    </p>
                  )}
                </div>
                <code className="value">{commit.slice(0, 7)}</code>
              </li>
            ))}
          </ol>
        </Panel>
      )}
    </Loaded>
  );
}
