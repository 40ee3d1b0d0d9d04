import type { ReactNode } from 'react';
import type { ClusterDetail } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { GitCommitHorizontalIcon } from '../../ui/icons.js';
import { Panel } from '../../ui/layout.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Ago } from '../../ui/time.js';

export function HistoryTab({ cluster: { namespace, name, file } }: { cluster: ClusterDetail }): ReactNode {
  return (
    <Loaded query={useApi('GET /api/clusters/:namespace/:name/history', { namespace, name })} what="the history">
      {(history) => (
        <Panel title="Git history" aside={<code className="faint prose">{file}</code>} flush>
          {history.length === 0 && <Empty icon={GitCommitHorizontalIcon} title="Nothing of it is merged" />}
          <ol className="rows">
            {history.map(({ commit, subject, author, date }) => (
              <li key={commit}>
                <GitCommitHorizontalIcon className="faint" />
                <div>
                  {subject}
                  <p className="faint small">
                    {author && `${author} · `}
                    <Ago time={date} />
                  </p>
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
