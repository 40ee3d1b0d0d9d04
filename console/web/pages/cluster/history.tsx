import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ClusterDetail, HistoryEntry } from '../../../api.js';
import { useApi } from '../../data/client.js';
import { clusterPath } from '../../data/paths.js';
import { MachineTotals } from '../../plan/machines.js';
import { RatingPill } from '../../plan/rating.js';
import { GitCommitHorizontalIcon } from '../../ui/icons.js';
import { Panel } from '../../ui/layout.js';
import { RowActions } from '../../ui/row-actions.js';
import { Empty, Loaded } from '../../ui/states.js';
import { Ago } from '../../ui/time.js';
import { StatePill } from '../../ui/tone.js';

function Merge({ entry, cluster }: { entry: HistoryEntry; cluster: ClusterDetail }): ReactNode {
  const { commit, title, time, pullRequest, askedBy, approvedBy = [], mergedBy, emergency, canRevert } = entry;
  const facts = [
    commit.slice(0, 7),
    pullRequest && `#${pullRequest}`,
    askedBy && `asked by ${askedBy}`,
    approvedBy.length > 0 && `approved by ${approvedBy.join(', ')}`,
    mergedBy && `merged by ${mergedBy}`,
  ];
  return (
    <li>
      <GitCommitHorizontalIcon className="faint" />
      <div>
        {title}
        <p className="faint small">
          {facts.filter(Boolean).join(' · ')} · <Ago time={time} />
        </p>
        <Group gap="xs" className="small">
          <RatingPill rating={entry.rating} /> <MachineTotals {...entry} />
        </Group>
        {emergency && (
          <p className="small">
            <StatePill tone="warn" label="Emergency" /> Merged without a second person
            {emergency.reason && `: ${emergency.reason}`}
          </p>
        )}
      </div>
      <RowActions of={title} links={{ Revert: canRevert && clusterPath(cluster, 'history', commit, 'revert') }} />
    </li>
  );
}

export function HistoryTab({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name, file } = cluster;
  return (
    <Loaded query={useApi('GET /api/clusters/:namespace/:name/history', { namespace, name })} what="the history">
      {(history) => (
        <Panel title="Latest merges" aside={<code className="faint prose">{file}</code>} flush>
          {history.length === 0 && <Empty icon={GitCommitHorizontalIcon} title="Nothing of it is merged" />}
          <ol className="rows">
            {history.map((entry) => (
              <Merge key={entry.commit} entry={entry} cluster={cluster} />
            ))}
          </ol>
        </Panel>
      )}
    </Loaded>
  );
}
