// Every route that a signed-in page calls, with who may call it.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { getAt } from '../../lib/data.js';
import type { Routes } from '../api.js';
import { Changes } from './changes/changes.js';
import type { Context } from './context.js';
import { callerOf } from './guards.js';
import type { OpenProposal } from './open-proposal.js';
import { clusterIn, proposalIn, type RuleName } from './rules.js';
import type { Viewer } from './viewer.js';
import { activityOf } from './views/activity.js';
import { catalogFor } from './views/catalog.js';
import { addonValues, clusterDetail } from './views/cluster.js';
import { createOptions } from './views/create-options.js';
import { diagnosisOf } from './views/diagnosis.js';
import { fleetOverview } from './views/fleet.js';
import { clusterHistory } from './views/history.js';
import { kubeconfigOf } from './views/kubeconfig.js';
import { platformHealth } from './views/platform.js';
import { proposalDetail, proposalSummaries } from './views/proposal.js';
import { rolloutsFor } from './views/rollouts.js';
import { teamsOf } from './views/teams.js';

interface Route<Reply> {
  readonly rule: RuleName;
  readonly isCostly?: boolean;
  answer(request: FastifyRequest, reply: FastifyReply): Reply | Promise<Reply>;
}

/** Each mode adds its own ways to sign in. */
type Table = {
  [Name in Exclude<keyof Routes, `POST /api/session/${'token' | 'password'}`>]: Route<Routes[Name]['reply']>;
};

const viewerOf = (request: FastifyRequest): Viewer => callerOf(request).viewer;

function tableFor(context: Context): Table {
  const { sessions, store, mode, board } = context;
  const changes = new Changes(context);
  const proposalOf = (request: FastifyRequest): Promise<OpenProposal> =>
    proposalIn(viewerOf(request), request, context);
  return {
    'GET /api/session': { rule: 'anyone', answer: ({ caller }) => sessions.describe(caller) },
    'POST /api/session/end': {
      rule: 'signed-in',
      async answer(request, reply) {
        await mode.signOut(callerOf(request).session);
        sessions.clear(reply, 'session');
        board.changed();
        return sessions.describe(undefined);
      },
    },
    'GET /api/fleet': { rule: 'signed-in', answer: (request) => fleetOverview(viewerOf(request), context) },
    'GET /api/catalog': { rule: 'signed-in', answer: (request) => catalogFor(viewerOf(request)) },
    'GET /api/teams': { rule: 'signed-in', answer: (request) => teamsOf(viewerOf(request), store.state) },
    'GET /api/rollouts': { rule: 'signed-in', isCostly: true, answer: (each) => rolloutsFor(viewerOf(each), context) },
    'GET /api/platform': {
      rule: 'platform-admin',
      isCostly: true,
      answer: (each) => platformHealth(callerOf(each), context),
    },

    'GET /api/clusters/:namespace/:name': {
      rule: 'sees-cluster',
      answer: (request) => clusterDetail(clusterIn(request), callerOf(request), context),
    },
    'GET /api/clusters/:namespace/:name/activity': {
      rule: 'member-of-cluster',
      isCostly: true,
      answer: (request) => activityOf(clusterIn(request), viewerOf(request), context),
    },
    'GET /api/clusters/:namespace/:name/history': {
      rule: 'member-of-cluster',
      isCostly: true,
      answer: (request) => clusterHistory(clusterIn(request), viewerOf(request), store),
    },
    'GET /api/clusters/:namespace/:name/diagnosis': {
      rule: 'member-of-cluster',
      isCostly: true,
      answer: (request) => diagnosisOf(clusterIn(request), viewerOf(request), context),
    },
    'GET /api/clusters/:namespace/:name/addons/:addon/values': {
      rule: 'member-of-cluster',
      answer: (request) => addonValues(clusterIn(request), String(getAt(request.params, ['addon'])), context),
    },
    'POST /api/clusters/:namespace/:name/kubeconfig': {
      rule: 'sees-cluster',
      isCostly: true,
      answer: (request) => kubeconfigOf(clusterIn(request), getAt(request.body, ['kind']), callerOf(request), context),
    },

    'GET /api/namespaces/:namespace/options': {
      rule: 'operates-namespace',
      answer: (request) => createOptions(clusterIn(request).namespace, viewerOf(request)),
    },
    'POST /api/plans': {
      rule: 'operates-change',
      isCostly: true,
      answer: (request) => changes.submit(request.body, callerOf(request), { dryRun: true }),
    },
    'POST /api/proposals': {
      rule: 'operates-change',
      isCostly: true,
      answer: (request) => changes.submit(request.body, callerOf(request), { dryRun: false }),
    },
    'GET /api/proposals': {
      rule: 'signed-in',
      answer: (request) => proposalSummaries(viewerOf(request), store),
    },
    'GET /api/proposals/:id': {
      rule: 'sees-proposal',
      isCostly: true,
      answer: async (request) => proposalDetail(await proposalOf(request), viewerOf(request), context),
    },
    'POST /api/proposals/:id/refresh': {
      rule: 'operates-proposal',
      isCostly: true,
      answer: async (request) => changes.refresh(await proposalOf(request), callerOf(request)),
    },
    'POST /api/proposals/:id/close': {
      rule: 'operates-proposal',
      isCostly: true,
      answer: async (request) => changes.close(await proposalOf(request), callerOf(request)),
    },
    'POST /api/proposals/:id/merge': {
      rule: 'operates-proposal',
      isCostly: true,
      answer: async (request) => changes.merge(await proposalOf(request), request.body, callerOf(request)),
    },
  };
}

export function addRoutes(app: FastifyInstance, context: Context): void {
  for (const [name, route] of Object.entries<Route<unknown>>(tableFor(context))) {
    const [method = '', url = ''] = name.split(' ');
    const config = { rule: route.rule, isCostly: route.isCostly };
    app.route({ method, url, config, handler: async (request, reply) => await route.answer(request, reply) });
  }
}
