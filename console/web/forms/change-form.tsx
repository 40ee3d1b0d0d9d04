import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { isRefusal } from '../data/client.js';
import { clusterPath } from '../data/paths.js';
import { trailTo } from '../pages/cluster/page.js';
import { Review } from '../plan/review.js';
import { GitPullRequestIcon, ShieldCheckIcon } from '../ui/icons.js';
import { PageHeader } from '../ui/layout.js';
import { EmptyPanel, ErrorNotice, Loading } from '../ui/states.js';
import { Notice } from '../ui/tone.js';
import { Sentence } from '../ui/with-code.js';
import type { Proposing } from './use-proposing.js';

interface ChangeFormProps {
  readonly proposing: Proposing;
  /** What to fill in to get a plan. */
  readonly hint: string;
  /** What the user must still do before proposing. */
  readonly unconfirmed?: string;
  /** The fields. */
  readonly children: ReactNode;
}

function Preview({ result, isPlanning, planError, hint }: Proposing & { hint: string }): ReactNode {
  if (planError) return <ErrorNotice error={planError} />;
  if (result?.status === 'nothing-to-change')
    return (
      <Notice tone="idle" title="Nothing to change">
        Git already says this.
      </Notice>
    );
  if (result)
    return (
      <>
        {!!result.notes?.length && (
          <Notice tone="idle" title="Good to know">
            {result.notes.map((note) => (
              <Sentence key={note} text={note} />
            ))}
          </Notice>
        )}
        <Review {...result} />
      </>
    );
  if (isPlanning) return <Loading what="the plan" heights={[84, 220]} />;
  return (
    <EmptyPanel icon={ShieldCheckIcon} title="The plan appears here">
      {hint} You will see every machine that would be added, replaced or removed, and why.
    </EmptyPanel>
  );
}

function nextStep({ result, isPlanning, isPlanned, planError }: Proposing, unconfirmed?: string): string {
  if (isPlanning) return 'Working out the plan…';
  if (isPlanned) return unconfirmed ?? 'Nothing changes until the proposal is merged.';
  if (planError) return 'This cannot be proposed without a plan.';
  return result?.status === 'refused' ? 'This is refused: see the errors above.' : 'There is nothing to propose yet.';
}

export function ChangeForm({ proposing, hint, unconfirmed, children }: ChangeFormProps): ReactNode {
  const { result, isPlanning, isPlanned, isSubmitting, planError, submitError } = proposing;
  const canSubmit = isPlanned && !unconfirmed;
  return (
    <form
      className="proposing"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (canSubmit && !isSubmitting) proposing.submit();
      }}
    >
      <fieldset className="panel card fields" disabled={isSubmitting} aria-label="The change">
        {children}
      </fieldset>
      <Stack className="preview" gap="sm" aria-busy={isPlanning}>
        <Preview {...proposing} hint={hint} />
        <ErrorNotice error={submitError} />
        <div className="panel submit-bar spread">
          <p className="faint" role="status">
            {nextStep(proposing, unconfirmed)}
          </p>
          {planError && !isRefusal(planError) && (
            <Button variant="default" onClick={proposing.planAgain}>
              Try again
            </Button>
          )}
          <Button
            type="submit"
            color={result?.plan?.rating === 'destructive' ? 'red' : undefined}
            leftSection={<GitPullRequestIcon />}
            disabled={!canSubmit}
            loading={isSubmitting}
          >
            Propose
          </Button>
        </div>
      </Stack>
    </form>
  );
}

/** A whole page that changes one cluster. */
export function ClusterForm({
  cluster,
  title,
  ...form
}: ChangeFormProps & { cluster: ClusterDetail; title: string }): ReactNode {
  return (
    <>
      <PageHeader title={title} trail={[...trailTo(cluster), [cluster.name, clusterPath(cluster)]]} />
      <ChangeForm {...form} />
    </>
  );
}
