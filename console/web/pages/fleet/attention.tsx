import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ClusterRow, Notice } from '../../../api.js';
import { clusterPath, keyOf } from '../../data/paths.js';
import { Few } from '../../ui/few.js';
import { Panel } from '../../ui/layout.js';
import { Pill, ToneIcon } from '../../ui/tone.js';
import { Sentence, WithCode } from '../../ui/with-code.js';

interface AttentionProps {
  readonly clusters: readonly ClusterRow[];
  readonly notices: readonly Notice[];
}

export function Attention({ clusters, notices }: AttentionProps): ReactNode {
  const concerns: (Notice & { cluster?: ClusterRow })[] = [
    ...notices,
    ...clusters.flatMap((cluster) => {
      const severity: Notice['severity'] = cluster.phase === 'Failed' ? 'error' : 'warning';
      return cluster.attention ? [{ severity, message: cluster.attention, cluster }] : [];
    }),
  ].sort((a, b) => a.severity.localeCompare(b.severity));
  if (concerns.length === 0) return null;

  const items = concerns.map(({ severity, message, help, cluster }) => (
    <li key={cluster ? keyOf(cluster) : message}>
      <ToneIcon tone={severity === 'error' ? 'bad' : 'warn'} label={severity} />
      <div className={cluster ? 'concern' : 'sentence'}>
        {cluster && <Link href={clusterPath(cluster)}>{keyOf(cluster)}</Link>} <WithCode text={message} />
        {help && <Sentence text={help} faint />}
      </div>
    </li>
  ));
  return (
    <Panel title="Needs attention" aside={<Pill tone="warn">{concerns.length}</Pill>} flush>
      <ul className="rows">
        <Few items={items} most={4} as="li" />
      </ul>
    </Panel>
  );
}
