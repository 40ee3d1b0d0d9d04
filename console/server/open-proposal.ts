// What the console keeps of an open proposal. It is worked out from Git, since anyone can edit a pull request's text.
import type { Fleet } from '../../apps/fleet.js';
import { kinds, type Resource } from '../../crds/kinds.js';
import { oneLine } from '../../lib/text.js';
import type { PullRequest } from '../../gitops/forges/forge.js';
import { isConsole, requestBehind } from '../../gitops/gate/signed-author.js';
import type { Plan } from '../../gitops/plan/plan.js';
import { resourcesProposedBy } from '../../gitops/proposals/proposed.js';
import { planOf } from '../../gitops/proposals/seen.js';
import type { Connection } from '../../gitops/workspace.js';
import type { ClusterName, ProposalSummary } from '../api.js';
import { namespaceOfFile, type Viewer } from './viewer.js';

export interface OpenProposal {
  readonly pullRequest: PullRequest;
  readonly resources: readonly Resource[];
  /** Whose it is. `undefined` stands for the platform. */
  readonly namespaces: readonly (string | undefined)[];
  readonly isSigned: boolean;
  readonly summary: ProposalSummary;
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
  const { resources, files } = proposed;
  // Its own page says what is wrong with it.
  const { plan } = await planOf(connection, pullRequest, { withQuota: false }).catch(() => ({ plan: undefined }));
  const request =
    !connection.forge.services || isConsole(author, fleet)
      ? await requestBehind({ commit, branch }, connection.base, fleet).catch(() => undefined)
      : undefined;
  const clusters = clustersIn(resources, plan);
  const namespaces = new Set([
    ...files.map((path) => namespaceOfFile(path, fleet)),
    ...resources.map(({ kind, metadata }) => (kinds[kind].scope === 'Team' ? metadata.namespace : undefined)),
    ...clusters.map(({ namespace }) => namespace),
  ]);
  return {
    pullRequest,
    resources,
    namespaces: namespaces.size > 0 ? [...namespaces] : [undefined],
    isSigned: !!request,
    summary: {
      id,
      title: oneLine(title),
      url,
      clusters,
      author: request?.email ?? author,
      rating: plan?.rating,
      totals: plan?.totals,
    },
  };
}

/** Its title and text may name all that it changes, so it is seen as a whole or not at all. */
export const seesProposal = (viewer: Viewer, { namespaces }: OpenProposal): boolean =>
  namespaces.every((namespace) => viewer.sees(namespace));

export const operatesProposal = (viewer: Viewer, { namespaces }: OpenProposal): boolean =>
  namespaces.every((namespace) => viewer.operates(namespace));
