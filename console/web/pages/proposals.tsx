import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../lib/text.js';
import type { ProposalSummary } from '../../api.js';
import { useApi } from '../data/client.js';
import { proposalPath } from '../data/paths.js';
import { MachineTotals } from '../plan/machines.js';
import { RatingPill } from '../plan/rating.js';
import { TablePanel, type Column } from '../ui/data-table.js';
import { GitPullRequestIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { StatePill, type Tone } from '../ui/tone.js';
import { RATINGS } from '../../../gitops/plan/plan.js';

/** One without a plan comes first, since nothing says that it is safe. */
const rank = ({ rating }: ProposalSummary): number => (rating ? RATINGS.indexOf(rating) + 1 : 0);

const STANDINGS: Record<
  Exclude<ProposalSummary['standing'], 'current'>,
  { readonly tone?: Tone; readonly label: string }
> = {
  checking: { label: 'Checking…' },
  behind: { tone: 'busy', label: 'Behind' },
  redundant: { label: 'Already in the base' },
  conflicting: { tone: 'bad', label: 'Conflicting' },
  refused: { tone: 'bad', label: 'Refused' },
};

const COLUMNS: Column<ProposalSummary>[] = [
  {
    title: 'Rating',
    cell: ({ rating }) => (rating ? <RatingPill rating={rating} /> : <StatePill label="No plan" />),
    sortBy: (proposal) => String(rank(proposal)),
  },
  {
    title: 'Proposal',
    cell: ({ id, title, url, standing }) => (
      <div className="prose">
        <Link href={proposalPath(id)}>{title}</Link> {url && <span className="faint">#{id}</span>}{' '}
        {standing !== 'current' && <StatePill {...STANDINGS[standing]} />}
      </div>
    ),
    sortBy: ({ title }) => title,
  },
  { title: 'Machines', cell: (proposal) => <MachineTotals {...proposal} /> },
  { title: 'Asked by', cell: ({ author }) => author, sortBy: ({ author }) => author },
];

export function ProposalsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Proposals" summary="What each would do if it were merged now, worst first." />
      <Loaded query={useApi('GET /api/proposals')} what="the proposals">
        {(proposals) => (
          <TablePanel
            title={count(proposals.length, 'open proposal')}
            label="Proposals"
            rows={proposals.toSorted((a, b) => rank(a) - rank(b))}
            columns={COLUMNS}
            keyOf={({ id }) => id}
            empty={
              <Empty icon={GitPullRequestIcon} title="Nothing is waiting">
                What is proposed here, with <code>butlerctl</code> or by hand appears with its plan.
              </Empty>
            }
          />
        )}
      </Loaded>
    </>
  );
}
