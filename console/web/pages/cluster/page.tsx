import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../../lib/text.js';
import type { ClusterDetail } from '../../../api.js';
import { clusterPath, proposalPath, withSearch } from '../../data/paths.js';
import { OutOfReachNotice } from '../../ui/connection.js';
import {
  CircleArrowUpIcon,
  GitPullRequestIcon,
  LockIcon,
  PauseIcon,
  PlayIcon,
  ScalingIcon,
  TrashIcon,
} from '../../ui/icons.js';
import { PageHeader, type Trail } from '../../ui/layout.js';
import { LinkButton } from '../../ui/link-button.js';
import { PhasePill, PHASES } from '../../ui/phase.js';
import { Notice, Pill } from '../../ui/tone.js';
import { WithCode } from '../../ui/with-code.js';
import { NotFoundPage } from '../not-found.js';
import { AccessTab } from './access.js';
import { EventsTab, MachinesTab } from './activity.js';
import { AddonsTab } from './addons.js';
import { HistoryTab } from './history.js';
import { KubeconfigMenu } from './kubeconfig.js';
import { OverviewTab } from './overview.js';
import { VersionsTab } from './versions.js';

const TABS = [
  { step: '', label: 'Overview', content: OverviewTab },
  { step: 'machines', label: 'Machines', content: MachinesTab },
  { step: 'addons', label: 'Addons', content: AddonsTab, ofTheLiving: true },
  { step: 'versions', label: 'Versions', content: VersionsTab, ofTheLiving: true },
  { step: 'events', label: 'Events', content: EventsTab },
  { step: 'access', label: 'Access', content: AccessTab, ofTheLiving: true },
  { step: 'history', label: 'History', content: HistoryTab },
];

export const trailTo = ({ team }: ClusterDetail): Trail => [
  ['Fleet', '/'],
  [team, withSearch('/', { team })],
];

function Notices({ cluster: { attention, phase, isBehind, openProposals } }: { cluster: ClusterDetail }): ReactNode {
  return (
    <>
      <OutOfReachNotice />
      {attention && (
        <Notice tone={phase === 'Failed' ? 'bad' : 'warn'} title="This cluster needs attention">
          <WithCode text={attention} />
        </Notice>
      )}
      {isBehind && (
        <Notice tone="busy" title="A merged change is not applied yet">
          The status describes the cluster as it was before that.
        </Notice>
      )}
      {openProposals.length > 0 && (
        <Notice tone="busy" icon={GitPullRequestIcon} title={count(openProposals.length, 'open proposal')}>
          {openProposals.map(({ id, title }) => (
            <p key={id}>
              <Link href={proposalPath(id)}>{title}</Link>
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

export function ClusterPage({ cluster, tab = '' }: { cluster: ClusterDetail; tab?: string }): ReactNode {
  const { name, state, phase, isProtected, isPaused, can } = cluster;
  const isInGit = state === 'Active' || state === 'Proposed';
  // The holder of a grant gets no addons or access either, which must not read as there being none.
  const tabs = can.inspect ? TABS.filter(({ ofTheLiving }) => isInGit || !ofTheLiving) : TABS.slice(0, 1);
  const Content = tabs.find(({ step }) => step === tab)?.content;
  if (!Content) return <NotFoundPage />;

  const meaning = PHASES[phase]?.meaning;
  const badges = (
    <>
      <span role="status" aria-label="Phase">
        <PhasePill phase={phase} />
      </span>
      {state === 'Deleted' && !phase.startsWith('Delet') && <Pill tone="warn">Deleted in Git</Pill>}
      {isPaused && phase !== 'Paused' && <Pill tone="warn">Paused in Git</Pill>}
      {isProtected && (
        <Pill>
          <LockIcon /> Protected
        </Pill>
      )}
    </>
  );
  return (
    <>
      <PageHeader title={name} trail={trailTo(cluster)} badge={badges} summary={meaning && <WithCode text={meaning} />}>
        {phase !== 'Deleted' && <KubeconfigMenu cluster={cluster} />}
        {can.propose && (
          <>
            <LinkButton href={clusterPath(cluster, 'scale')} icon={ScalingIcon}>
              Scale
            </LinkButton>
            <LinkButton href={clusterPath(cluster, 'upgrade')} icon={CircleArrowUpIcon}>
              Upgrade
            </LinkButton>
            <LinkButton
              href={clusterPath(cluster, isPaused ? 'resume' : 'pause')}
              icon={isPaused ? PlayIcon : PauseIcon}
            >
              {isPaused ? 'Resume' : 'Pause'}
            </LinkButton>
            <LinkButton href={clusterPath(cluster, 'delete')} icon={TrashIcon} c="var(--mantine-color-error)">
              Delete
            </LinkButton>
          </>
        )}
      </PageHeader>
      <Notices cluster={cluster} />
      <nav className="tabs" aria-label="Cluster">
        {tabs.map(({ step, label }) => (
          <Link
            key={step}
            className="tab"
            href={step ? clusterPath(cluster, step) : clusterPath(cluster)}
            aria-current={step === tab ? 'page' : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      <Content cluster={cluster} />
    </>
  );
}
