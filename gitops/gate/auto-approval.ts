// Which changes the platform's approving account may approve. The base and the plan decide, never the change itself.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { ownerNameOf } from '../../crds/imported.js';
import { clusterOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { differences, getAt } from '../../lib/data.js';
import { formatPath } from '../../lib/problem.js';
import { isUnder, RENDERED_FOLDER, teamOfFile } from '../layout.js';
import { changedFiles } from './author-files.js';
import { changedObjects, type ChangedObject } from './author-objects.js';
import { isAtLeast, sameName, standingOf } from './author-roles.js';
import { clusterPairs, type ChangeUnderReview } from './rule.js';

export const isApprover = (login: string | undefined, { config }: Fleet): boolean =>
  login !== undefined && sameName(config.autoApproval?.forgeLogin, login);

export const hasAutoApproval = (team: string, { config: { autoApproval }, resources }: Fleet): boolean =>
  !!autoApproval && !!resources.get('Team', team) && (autoApproval.teams?.includes(team) ?? true);

/**
 * The fields that let nobody in, and guard nothing. Helm values, a team's own chart, an SSH key or a repository for
 * Flux can each give access that no plan shows.
 */
const HARMLESS: Readonly<Record<string, RegExp>> = {
  TenantCluster: /^spec\.(machinePools|paused|expiresAt|networking|controlPlane\.replicas)\b/,
  TenantAddon: /^spec\.(clusterRef|addon|version|dependsOn)\b/,
};

function whyNotObject({ identity, object, objects }: ChangedObject): string | undefined {
  const harmless = getAt(HARMLESS, [object.kind]) as RegExp | undefined;
  if (!harmless) return `changes ${identity}`;
  const whole = ({ metadata: { labels, annotations }, spec }: Resource): object => ({
    metadata: { labels, annotations },
    spec,
  });
  const [before = {}, after = {}] = [objects.before, objects.after].map((each) => each && whole(each as Resource));
  const empty = { metadata: {}, spec: {} };
  const fields = differences({ ...empty, ...before }, { ...empty, ...after }).map(({ path }) => formatPath(path));
  const other = fields.find((field) => !harmless.test(field));
  return other && `changes ${other} of ${identity}`;
}

/** An image of the team's own choosing could let anybody in. */
function choosesImage(change: ChangeUnderReview): boolean {
  return [...clusterPairs(change).values()].some(({ before, after }) => {
    const known = [
      ...(before?.cluster.spec.machinePools ?? []).map(({ image }) => image),
      ...(after?.cluster.provider.spec.images ?? []).map(({ name }) => name),
    ];
    return (
      !isDeepStrictEqual(before?.source, after?.source) &&
      after?.cluster.spec.machinePools.some(({ image }) => !known.includes(image))
    );
  });
}

/** Completes "it …". Nothing if it needs no person. The gate has refused what exceeds a quota. */
export function whyNeedsPerson(change: ChangeUnderReview): string | undefined {
  const { before, plan, author } = change;
  const { fleet } = before;
  if (!fleet.config.autoApproval) return 'is in a fleet whose platform has not switched that on';
  if (plan.rating !== 'safe') return `is ${plan.rating}`;
  if (plan.changes.some(({ access }) => access.length > 0)) return 'changes who has access';
  const clusters = new Map(
    fleet.clusters.map(({ cluster }) => [qualifiedName(cluster.metadata), ownerNameOf(cluster)]),
  );
  const teams = new Set<string>();
  for (const changed of changedObjects(change)) {
    const team = clusters.get(clusterOf(changed.object) ?? '');
    const reason = team === undefined ? `changes ${changed.identity}` : whyNotObject(changed);
    if (reason) return reason;
    teams.add(team ?? '');
  }
  const beyond = plan.changes.find(
    (each) => each.kind !== 'TenantCluster' || !teams.has(clusters.get(qualifiedName(each)) ?? ''),
  );
  if (beyond) return `changes ${beyond.kind} ${qualifiedName(beyond)}`;
  const file = changedFiles(change).find(
    (path) => !teams.has(teamOfFile(path) ?? '') || isUnder(path, RENDERED_FOLDER),
  );
  if (file) return `changes the file ${file}`;
  if (teams.size === 0) return "changes no team's cluster";
  if (choosesImage(change)) return 'names an image that its provider does not list';
  const { status, roles } = standingOf(author ?? {}, fleet.resources);
  for (const team of teams) {
    if (!hasAutoApproval(team, fleet)) return `changes a cluster of ${team}, which that is not for`;
    if (status !== 'platform-admin' && !isAtLeast(roles.get(team), 'operator'))
      return `is not by an operator of ${team}`;
  }
  return undefined;
}
