// What a merge commit keeps for an auditor: the plan's summary, who asked, who approved, and any emergency.
import { oneLine } from '../../lib/text.js';
import { inertText } from '../forges/inert.js';
import { describeTotals, sectionsOf } from '../plan/describe.js';
import type { Plan } from '../plan/plan.js';

/** People go by their login on the forge, or by their address where there is none. */
export interface MergeRecord {
  readonly pullRequest?: string;
  readonly askedBy?: string;
  readonly approvedBy: readonly string[];
  readonly mergedBy?: string;
  /** The reason that a platform admin gave for merging it without a second person. */
  readonly emergency?: string;
}

const MOST_SECTIONS = 20;

export const trailer = (name: string, value: string | undefined): string[] =>
  value ? [`Butler-${name}: ${inertText(oneLine(value))}`] : [];

export const planTrailer = (plan: Plan | undefined): string[] =>
  trailer('Plan', plan && `${plan.rating}; machines: ${describeTotals(plan)}`);

export function formatRecord(
  plan: Plan,
  { pullRequest, askedBy, approvedBy, mergedBy, emergency }: MergeRecord,
): string {
  const sections = sectionsOf(plan).map(({ heading, rating }) => `- ${inertText(heading)} (${rating})`);
  const rest = sections.length > MOST_SECTIONS ? [`- and ${sections.length - MOST_SECTIONS} more`] : [];
  const trailers = [
    ...planTrailer(plan),
    ...trailer('Pull-Request', pullRequest),
    ...trailer('Asked-By', askedBy),
    ...approvedBy.flatMap((each) => trailer('Approved-By', each)),
    ...trailer('Merged-By', mergedBy),
    ...trailer('Emergency', emergency),
  ];
  return [[...sections.slice(0, MOST_SECTIONS), ...rest], trailers]
    .map((lines) => lines.join('\n'))
    .join('\n\n')
    .trim();
}

/** The buttons of Gitea and GitLab write trailers of their own for approvals. */
export function readRecord(message: string): MergeRecord {
  const all = (name: string): string[] =>
    [...message.matchAll(new RegExp(`^(?:${name}): (.+)$`, 'gm'))].map(([, value = '']) => oneLine(value));
  const last = (name: string): string | undefined => all(`Butler-${name}`).at(-1);
  return {
    pullRequest: last('Pull-Request'),
    askedBy: last('Asked-By'),
    approvedBy: [...new Set(all('Butler-Approved-By|Approved-by|Reviewed-by'))],
    mergedBy: last('Merged-By'),
    emergency: last('Emergency'),
  };
}
