// Who may call a route. Each route names one of these, and the server does not start with one that names none.
import type { FastifyRequest } from 'fastify';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { ClusterName } from '../api.js';
import type { Context } from './context.js';
import { HttpError, notFound } from './failure.js';
import { operatesProposal, type OpenProposal } from './open-proposal.js';
import type { Viewer } from './viewer.js';

type Rule = (viewer: Viewer, request: FastifyRequest, context: Context) => unknown;

const textAt = (source: unknown, key: string): string => {
  const value = getAt(source, [key]);
  return typeof value === 'string' ? value : '';
};

export const clusterIn = ({ params }: FastifyRequest): ClusterName => ({
  namespace: textAt(params, 'namespace'),
  name: textAt(params, 'name'),
});

const tooJunior = (action: string): HttpError =>
  new HttpError(403, `your role does not let you ${action}`, "that is for the team's operators and admins");

export function requireOperator(viewer: Viewer, namespace: string): void {
  if (!viewer.sees(namespace)) throw notFound('such team');
  if (!viewer.operates(namespace)) throw tooJunior('propose changes');
}

/** Whose operators may propose this change. Only one to a cluster that is there goes by that cluster's owner. */
export function teamFor(change: unknown, viewer: Viewer): string {
  const isToCluster = !['create', 'steer-rollout'].includes(textAt(change, 'action'));
  return viewer.teamOf({
    namespace: textAt(change, 'namespace'),
    name: isToCluster ? textAt(change, 'name') : undefined,
  });
}

function requireCluster(viewer: Viewer, request: FastifyRequest, { board }: Context): ClusterName {
  const cluster = clusterIn(request);
  if (board.rowsFor(viewer).has(qualifiedName(cluster))) return cluster;
  throw notFound('such cluster');
}

export async function proposalIn(viewer: Viewer, request: FastifyRequest, { store }: Context): Promise<OpenProposal> {
  const id = textAt(request.params, 'id');
  const find = (): OpenProposal | undefined =>
    store.state.proposals.find((each) => each.summary.id === id && viewer.seesAll(each));
  // Another replica may have opened it a moment ago.
  if (!find()) await store.sync();
  const found = find();
  if (found) return found;
  throw notFound('such open proposal');
}

export const RULES = {
  'signed-in': () => undefined,
  'platform-admin': ({ isPlatformAdmin }) => {
    if (!isPlatformAdmin) throw new HttpError(403, 'this is for platform admins');
  },
  /** A member of its team, or the holder of a grant. */
  'sees-cluster': requireCluster,
  'member-of-cluster': (viewer, request, context) => {
    if (viewer.sees(viewer.teamOf(requireCluster(viewer, request, context)))) return;
    throw new HttpError(403, "this is for members of the cluster's team");
  },
  'operates-namespace': (viewer, { params }) => requireOperator(viewer, textAt(params, 'namespace')),
  'operates-change': (viewer, { body }) => requireOperator(viewer, teamFor(body, viewer)),
  'sees-proposal': proposalIn,
  'operates-proposal': async (viewer, request, context) => {
    if (!operatesProposal(viewer, await proposalIn(viewer, request, context))) throw tooJunior('change proposals');
  },
} satisfies Record<string, Rule>;

/** `anyone` may come with a session, and `static` is answered without looking for one. */
export type RuleName = keyof typeof RULES | 'anyone' | 'static';
