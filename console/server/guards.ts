// What every request passes before its route: where it comes from, who sends it, and whether they may.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Caller, Context } from './context.js';
import { HttpError } from './failure.js';
import { RULES, type RuleName } from './rules.js';
import { isSameSecret } from './sessions.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    rule?: RuleName;
    /** It runs Git or calls the forge or the management cluster, so each person gets only so many a minute. */
    isCostly?: boolean;
  }
  interface FastifyRequest {
    caller?: Caller;
  }
}

const COSTLY_PER_MINUTE = 120;

export function callerOf({ caller }: FastifyRequest): Caller {
  if (caller) return caller;
  throw new HttpError(401, 'you are not signed in');
}

export type Throttle = (request: FastifyRequest, reply: FastifyReply) => Promise<{ refund(): Promise<unknown> }>;

/** Counts requests by a key, or else by the caller's address. Each replica counts for itself. */
export function throttle(
  app: FastifyInstance,
  { max, minutes, keyOf }: { max: number; minutes: number; keyOf?: (request: FastifyRequest) => string },
): Throttle {
  const count = app.createRateLimit({ max, timeWindow: minutes * 60_000, ...(keyOf && { keyGenerator: keyOf }) });
  return async (request, reply) => {
    const limit = await count(request);
    if (limit.isAllowed || !limit.isExceeded) return { refund: () => count(request, { refund: true }) };
    reply.header('retry-after', limit.ttlInSeconds);
    throw new HttpError(429, 'there have been too many attempts', `try again in ${limit.ttlInSeconds} seconds`);
  };
}

function requireOwnPage({ method, headers }: FastifyRequest, { mode: { name, url } }: Context): void {
  // A foreign name that resolves to loopback would make a foreign page ours.
  if (name === 'local' && headers.host !== url.host)
    throw new HttpError(403, 'this is not the address of the console', `open ${url.origin}`);
  if (method === 'GET' || method === 'HEAD' || (headers.origin ?? url.origin) === url.origin) return;
  throw new HttpError(403, 'the request comes from another site', `open the console at ${url.origin}`);
}

export function addGuards(app: FastifyInstance, context: Context): void {
  const { sessions } = context;
  const costly = throttle(app, { max: COSTLY_PER_MINUTE, minutes: 1, keyOf: (each) => callerOf(each).session.email });
  app.decorateRequest('caller');
  app.addHook('onRoute', ({ method, url, config }) => {
    if (!config?.rule) throw new Error(`${String(method)} ${url} does not say who may call it`);
  });

  // Before the body is read.
  app.addHook('onRequest', async (request, reply) => {
    requireOwnPage(request, context);
    const { rule = 'static', isCostly } = request.routeOptions.config;
    if (rule === 'static') return;
    reply.header('cache-control', 'no-store');
    request.caller = await sessions.callerOf(request);
    if (rule === 'anyone') return;
    const { session } = callerOf(request);
    if (request.method !== 'GET' && !isSameSecret(request.headers['x-csrf-token'], sessions.csrfTokenOf(session)))
      throw new HttpError(403, "the request lacks this session's CSRF token", 'reload the page');
    if (isCostly) await costly(request, reply);
  });

  app.addHook('preHandler', async (request) => {
    const { rule = 'static' } = request.routeOptions.config;
    if (rule !== 'static' && rule !== 'anyone') await RULES[rule](callerOf(request).viewer, request, context);
  });
}
