// The gate has the last word on a change. This comes first, since an operation's errors speak of the whole fleet.
import type { CommitTree } from '../../../gitops/git/commit-tree.js';
import { ButlerError } from '../../../lib/errors.js';
import { suggest } from '../../../lib/problem.js';
import type { Change, CreateCluster } from '../../api.js';
import { HttpError, notFound } from '../failure.js';
import { ownersOfCommit } from '../owners.js';
import { requireOperator, teamFor } from '../rules.js';
import type { Viewer } from '../viewer.js';

function requireOffered(what: string, wanted: string | undefined, offered: string[], namespace: string): void {
  if (wanted === undefined || offered.includes(wanted)) return;
  const help = suggest(wanted, offered, 'ask a platform admin to add one');
  throw new ButlerError(`${namespace} has no ${what} ${wanted}`, help);
}

function requireOwnParts({ namespace, provider, profile }: CreateCluster, viewer: Viewer): void {
  const providers = viewer.providersFor([namespace]).map(({ metadata }) => metadata.name);
  requireOffered('provider', provider, providers, namespace);
  requireOffered('profile', profile, [...viewer.profilesFor(namespace).keys()], namespace);
}

export async function requireOwnNames(wanted: Change, viewer: Viewer, base: CommitTree): Promise<void> {
  const { namespace } = wanted;
  const { resources, clusters } = viewer.fleet;
  const team = teamFor(wanted, viewer);
  requireOperator(viewer, team);
  if ('who' in wanted && !viewer.administers(team))
    throw new HttpError(403, 'your role does not let you give or take roles', "that is for the team's admins");
  if (!('name' in wanted)) {
    if (!resources.get('Team', namespace)) throw notFound('such team');
  } else if (wanted.action === 'create') requireOwnParts(wanted, viewer);
  else if (wanted.action === 'steer-rollout') {
    if (!resources.get('Rollout', wanted.name, namespace)) throw notFound('such merged rollout');
  } else if (
    !clusters.some(({ cluster: { metadata } }) => metadata.namespace === namespace && metadata.name === wanted.name)
  )
    throw notFound('such merged cluster');
  if (wanted.action !== 'revert') return;
  const owners = await ownersOfCommit(base.at(wanted.commit), viewer.fleet);
  if (!viewer.operatesAll(owners)) throw notFound('such merge');
}
