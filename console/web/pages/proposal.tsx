import { Button, Group } from '@mantine/core';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { ActionResult, ProposalDetail } from '../../api.js';
import { queries, request, RequestError, useApi } from '../data/client.js';
import { clusterPath, keyOf } from '../data/paths.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { consequences } from '../plan/consequences.js';
import { Review } from '../plan/review.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Few } from '../ui/few.js';
import { ExternalLinkIcon, GitMergeIcon, RefreshCwIcon } from '../ui/icons.js';
import { Facts, PageHeader, type Trail } from '../ui/layout.js';
import { LinkButton } from '../ui/link-button.js';
import { EmptyPanel, ErrorNotice, Loaded } from '../ui/states.js';
import { Notice } from '../ui/tone.js';

type Action = 'refresh' | 'close' | 'merge';
type Acting = UseMutationResult<ActionResult, Error, Action>;

const TRAIL: Trail = [['Proposals', '/proposals']];

const ARRIVALS = new Map([
  ['created', 'Your proposal is open'],
  ['updated', 'An open proposal was updated with your change'],
  ['unchanged', 'This was already proposed'],
]);

type ProposalProps = { proposal: ProposalDetail; acting: Acting };

function Actions({ proposal, acting }: ProposalProps): ReactNode {
  const { url, head, effects, plan, standing, isBehind, can } = proposal;
  const isBusy = (action: Action): boolean => acting.isPending && acting.variables === action;
  return (
    <>
      {can.close && (
        <ConfirmButton
          label="Close"
          question="Close this proposal?"
          consequence="It will not be merged. You can propose the change again."
          isBusy={isBusy('close')}
          onConfirm={() => acting.mutate('close')}
        />
      )}
      {can.refresh && (isBehind || standing === 'refused') && standing !== 'conflicting' && (
        <Button
          variant="default"
          leftSection={<RefreshCwIcon />}
          loading={isBusy('refresh')}
          onClick={() => acting.mutate('refresh')}
        >
          Refresh
        </Button>
      )}
      {url && /^https?:\/\//.test(url) && (
        <Button
          component="a"
          href={url}
          target="_blank"
          rel="noreferrer"
          variant={can.merge ? 'default' : 'filled'}
          rightSection={<ExternalLinkIcon />}
        >
          Open the pull request
        </Button>
      )}
      {can.merge && plan && (standing === 'current' || standing === 'behind') && (
        <ConfirmButton
          // A question about one commit or plan is not carried over to the next.
          key={`${head} ${effects}`}
          label="Merge"
          question={`Merge this ${plan.rating} change?`}
          consequence={consequences(plan)}
          isPrimary
          isDangerous={plan.rating === 'destructive'}
          isBusy={isBusy('merge')}
          icon={<GitMergeIcon />}
          onConfirm={() => acting.mutate('merge')}
        />
      )}
    </>
  );
}

function Proposal({ proposal, acting }: ProposalProps): ReactNode {
  const { id, title, author, url, branch, clusters, effects, standing, can } = proposal;
  const arrival = ARRIVALS.get(useSearchParams()[0].get('status') ?? '');
  const [firstEffects] = useState(effects);
  const links = clusters.map((cluster) => (
    <p key={keyOf(cluster)}>
      <Link href={clusterPath(cluster)}>{keyOf(cluster)}</Link>
    </p>
  ));
  return (
    <>
      <PageHeader title={title} trail={TRAIL}>
        <Actions proposal={proposal} acting={acting} />
      </PageHeader>
      {arrival && (
        <Notice tone="busy" title={arrival}>
          Nothing changes until it is merged.
        </Notice>
      )}
      {effects && effects !== firstEffects && (
        <Notice tone="warn" title="Its plan has changed since you opened it">
          Something else was merged or pushed meanwhile. This is what merging it would do now.
        </Notice>
      )}
      <ErrorNotice error={acting.error} />
      <Diagnostics diagnostics={acting.data?.refusal ?? []} />
      <div className="proposal">
        <div className="plan">
          <Review {...proposal} />
        </div>
        <Facts
          facts={{
            'Pull request': url && `#${id}`,
            'Asked by': author,
            Clusters: links.length > 0 ? <Few items={links} most={5} /> : undefined,
            Branch: <code>{branch}</code>,
            Base:
              standing === 'redundant'
                ? 'It holds all of this already.'
                : !proposal.isBehind
                  ? 'Up to date'
                  : `It has moved on.${effects ? ' The plan is that of merging now.' : ''}`,
            'Merge it with': url || can.merge ? undefined : <code>butlerctl pr merge {id}</code>,
          }}
        />
      </div>
    </>
  );
}

function NoLongerOpen({ title, clusters, outcome }: ProposalDetail & { outcome?: Action }): ReactNode {
  // A new cluster goes with its proposal.
  const links = (outcome === 'close' ? [] : clusters).slice(0, 3).map((cluster) => (
    <LinkButton key={keyOf(cluster)} href={clusterPath(cluster)} variant="filled">
      Go to {cluster.name}
    </LinkButton>
  ));
  const action = (
    <Group gap="xs" justify="center">
      <LinkButton href="/proposals">All proposals</LinkButton>
      {links}
    </Group>
  );
  const state = outcome === 'merge' ? 'is merged' : outcome === 'close' ? 'is closed' : 'was merged or closed';
  return (
    <>
      <PageHeader title={title} trail={TRAIL} />
      <EmptyPanel role="status" icon={GitMergeIcon} title={`This proposal ${state}`} action={action} />
    </>
  );
}

export function ProposalPage({ id }: { id: string }): ReactNode {
  const query = useApi('GET /api/proposals/:id', { id });
  const acting: Acting = useMutation({
    mutationFn(action) {
      const body = action === 'merge' ? { head: query.data?.head ?? '', effects: query.data?.effects } : undefined;
      return request(`POST /api/proposals/:id/${action}`, { params: { id }, body });
    },
    onSettled: () => queries.invalidateQueries(),
  });
  const outcome =
    acting.isSuccess && !acting.data.refusal && acting.variables !== 'refresh' ? acting.variables : undefined;
  const isGone = query.error instanceof RequestError && query.error.status === 404 && !acting.isPending;
  if (query.data && (outcome || isGone)) return <NoLongerOpen {...query.data} outcome={outcome} />;
  if (query.data && acting.isPending) return <Proposal proposal={query.data} acting={acting} />;
  return (
    <Loaded query={query} what="the proposal">
      {(proposal) => <Proposal proposal={proposal} acting={acting} />}
    </Loaded>
  );
}
