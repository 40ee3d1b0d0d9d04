import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useLocation } from 'wouter';
import type { Change, ChangeResult } from '../../api.js';
import { request } from '../data/client.js';
import { proposalPath, withSearch } from '../data/paths.js';

const TYPING_MILLISECONDS = 400;

export interface Proposing {
  /** While `isPlanning`, that of the form as it was a moment ago. */
  readonly result?: ChangeResult;
  readonly isPlanning: boolean;
  readonly isSubmitting: boolean;
  /** The plan on the screen is that of the form as it stands, and nothing refuses it. */
  readonly isPlanned: boolean;
  readonly planError: Error | null;
  readonly submitError: Error | null;
  readonly isFaulty: (field: string) => boolean;
  readonly planAgain: () => void;
  readonly submit: () => void;
}

/** Plans a change as it is typed. `undefined` stands for a form that does not describe one yet. */
export function useProposing(change: Change | undefined): Proposing {
  const [, navigate] = useLocation();
  const typed = change ? JSON.stringify(change) : '';
  const [settled] = useDebouncedValue(typed, TYPING_MILLISECONDS);

  const submission = useMutation({
    mutationFn: (text: string) => request('POST /api/proposals', { body: JSON.parse(text) as Change }),
  });
  const preview = useQuery({
    queryKey: ['POST /api/plans', settled],
    queryFn: ({ signal }) => request('POST /api/plans', { body: JSON.parse(settled) as Change, signal }),
    enabled: settled !== '' && !submission.isPending && !submission.data?.proposalId,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const submitted = submission.variables === typed ? submission : undefined;
  const isPlanning = typed !== '' && (typed !== settled || preview.isPending || preview.isPlaceholderData);
  const planError = typed === settled ? preview.error : null;
  const result = typed && !planError ? (submitted?.data ?? preview.data) : undefined;

  return {
    result,
    isPlanning,
    isSubmitting: submission.isPending,
    isPlanned: !isPlanning && result?.status === 'planned',
    planError,
    submitError: submitted?.error ?? null,
    isFaulty: (field) => result?.diagnostics.some((each) => each.severity === 'error' && each.field === field) ?? false,
    planAgain() {
      submission.reset();
      void preview.refetch();
    },
    submit: () =>
      submission.mutate(typed, {
        onSuccess: ({ status, proposalId }) => proposalId && navigate(withSearch(proposalPath(proposalId), { status })),
      }),
  };
}
