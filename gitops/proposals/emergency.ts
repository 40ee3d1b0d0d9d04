// A platform admin merges without a second person. The gate and the forge's checks hold as always.
import type { Fleet } from '../../apps/fleet.js';
import { ButlerError } from '../../lib/errors.js';
import type { Comment, ForgeServices, PullRequest } from '../forges/forge.js';
import { standingOf } from '../gate/author-roles.js';
import type { Author } from '../gate/rule.js';
import { fenced } from '../plan/markdown.js';

const markerOf = ({ headCommit }: PullRequest): string => `<!-- butler emergency ${headCommit} -->`;

export function requirePlatformAdmin(merger: Author, { resources }: Fleet): void {
  const { name, status } = standingOf(merger, resources);
  if (status !== 'platform-admin')
    throw new ButlerError(
      `${name || 'this token'} is no platform admin, and only they may use --emergency`,
      'wake one, or have it approved',
    );
}

/** Says so on the pull request first, so that even an attempt leaves a record. */
export async function mergeAsEmergency(
  services: ForgeServices,
  pullRequest: PullRequest,
  reason: string,
  merge: () => Promise<void>,
): Promise<void> {
  const { id, headCommit } = pullRequest;
  const text = `**Emergency: ${headCommit.slice(0, 12)} is to be merged without a second person.**\n\n${fenced([reason])}`;
  await services.keepComment(id, markerOf(pullRequest), text);
  await services.withoutReviews(pullRequest, merge);
}

/** Who has declared an emergency for this very commit, and why. */
export const emergenciesIn = (
  comments: readonly Comment[],
  pullRequest: PullRequest,
): { login: string; reason: string }[] =>
  comments.flatMap(({ author, body }) =>
    author && body.startsWith(markerOf(pullRequest))
      ? { login: author, reason: /^`{3,}text\r?\n(.*)/m.exec(body)?.[1]?.trim() ?? '' }
      : [],
  );

export async function hasEmergency(
  services: ForgeServices,
  pullRequest: PullRequest,
  { resources }: Fleet,
): Promise<boolean> {
  const declared = emergenciesIn(await services.comments(pullRequest.id), pullRequest);
  return declared.some(({ login }) => standingOf({ login }, resources).status === 'platform-admin');
}
