// What the console keeps of an open proposal. It is worked out from Git, since anyone can edit a pull request's text.
import type { Fleet } from '../../apps/fleet.js';
import type { Resource } from '../../crds/kinds.js';
import { oneLine } from '../../lib/text.js';
import type { PullRequest } from '../../gitops/forges/forge.js';
import { isConsole, requestBehind } from '../../gitops/gate/signed-author.js';
import type { Plan } from '../../gitops/plan/plan.js';
import { resourcesProposedBy } from '../../gitops/proposals/proposed.js';
import { planOf } from '../../gitops/proposals/seen.js';
import type { Connection } from '../../gitops/workspace.js';
import type { ClusterName, ProposalName } from '../api.js';
import { ownersOf } from './owners.js';
import type { Owners, Viewer } from './viewer.js';
import { sameName } from '../../gitops/gate/author-roles.js';

export interface OpenProposal extends Owners {
  readonly pullRequest: PullRequest;
  readonly resources: readonly Resource[];
  readonly isSigned: boolean;
  readonly summary: ProposalName;
}

function clustersIn(resources: readonly Resource[], plan: Plan | undefined): ClusterName[] {
  const all = [
    ...resources.filter(({ kind }) => kind === 'TenantCluster').map(({ metadata }) => metadata),
    ...(plan?.changes.filter(({ kind }) => kind === 'TenantCluster') ?? []),
  ];
  return [...new Map(all.map(({ namespace = '', name }) => [`${namespace}/${name}`, { namespace, name }])).values()];
}

/** `undefined` while its commit has not been fetched. */
export async function readProposal(
  connection: Connection,
  pullRequest: PullRequest,
  fleet: Fleet,
): Promise<OpenProposal | undefined> {
  const { id, title, url, author, headCommit: commit, branch } = pullRequest;
  const proposed = await resourcesProposedBy(connection, pullRequest, fleet.defaultNamespace);
  if (!proposed) return undefined;
  const { resources, ancestor } = proposed;
  // Its own page says what is wrong with it.
  const { plan } = await planOf(connection, pullRequest, { withQuota: false }).catch(() => ({ plan: undefined }));
  const request =
    !connection.forge.services || isConsole(author, fleet)
      ? await requestBehind({ commit, branch }, connection.base, fleet).catch(() => undefined)
      : undefined;
  const clusters = clustersIn(resources, plan);
  return {
    ...(await ownersOf(connection.base.at(commit), ancestor, fleet)),
    pullRequest,
    resources,
    isSigned: !!request,
    summary: { id, title: oneLine(title), url, clusters, author: request?.email ?? author },
  };
}

/** A team's admin must not be able to close what a platform admin proposes for that team's quota. */
export const operatesProposal = (viewer: Viewer, proposal: OpenProposal): boolean =>
  viewer.operatesAll(proposal) &&
  (!proposal.changesTeams || viewer.isPlatformAdmin || sameName(viewer.standing.name, proposal.summary.author));
