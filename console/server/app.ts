import { join } from 'node:path';
import compress from '@fastify/compress';
import cookie from '@fastify/cookie';
import helmet from '@fastify/helmet';
import rateLimit from '@fastify/rate-limit';
import staticFiles from '@fastify/static';
import { fastify, type FastifyError, type FastifyInstance, type FastifyRequest } from 'fastify';
import { TOOL_ROOT } from '../../gitops/tool.js';
import { KubeError } from '../../kube/index.js';
import { ButlerError } from '../../lib/errors.js';
import type { ApiError } from '../api.js';
import { Board } from './board.js';
import { censored } from './censor.js';
import type { Context } from './context.js';
import { HttpError } from './failure.js';
import { addGuards } from './guards.js';
import { addRoutes } from './routes.js';
import { Sessions } from './sessions.js';
import { addStream } from './stream.js';

const PAGES = join(TOOL_ROOT, 'dist/console/public');
const LARGEST_BODY_BYTES = 32 * 1024;
const OWN = ["'self'"];
const NONE = ["'none'"];

export type Parts = Pick<Context, 'mode' | 'store' | 'live' | 'log'>;

function explain(error: Error, { caller, routeOptions }: FastifyRequest, { log }: Parts): [number, ApiError] {
  const { message, statusCode = 500 } = error as FastifyError;
  const { help } = error as ButlerError;
  if (error instanceof HttpError) return [error.status, { message, help }];
  if (statusCode < 500) return [statusCode, { message }];
  log.error('a request failed', {
    route: routeOptions.url,
    error: error instanceof ButlerError ? message : error.stack,
  });
  if (caller && (error instanceof ButlerError || error instanceof KubeError)) {
    return [502, { message: censored(message, caller.viewer), help: help && censored(help, caller.viewer) }];
  }
  return [500, { message: 'the console failed', help: 'a platform admin finds the reason in its log' }];
}

/** Any other path is a page, which the browser draws. */
function addPages(app: FastifyInstance): void {
  app.get<{ Params: { '*': string } }>('/*', { config: { rule: 'static' } }, (request, reply) => {
    const path = request.params['*'];
    if (/^(api|auth)(\/|$)/.test(path)) throw new HttpError(404, 'there is no such route');
    if (/^assets\/\w[\w.-]*$/.test(path)) return reply.sendFile(path, { maxAge: '365d', immutable: true });
    return reply.sendFile(/^(favicon\.svg|licenses\.txt)$/.test(path) ? path : 'index.html');
  });
}

export async function buildApp(parts: Parts, pages = PAGES): Promise<{ app: FastifyInstance; context: Context }> {
  const { mode, store, live } = parts;
  const context: Context = { ...parts, board: new Board(store, live), sessions: new Sessions(mode, store) };
  const app = fastify({
    bodyLimit: LARGEST_BODY_BYTES,
    requestTimeout: 30_000,
    trustProxy: (_address, hop) => hop < mode.trustedProxies,
    exposeHeadRoutes: false,
    routerOptions: { maxParamLength: 300 },
  });
  // A form on another site can send text, but not JSON.
  app.removeContentTypeParser('text/plain');
  await app.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        ...{ defaultSrc: NONE, baseUri: NONE, frameAncestors: NONE, imgSrc: [...OWN, 'data:'] },
        ...{ scriptSrc: OWN, styleSrc: OWN, fontSrc: OWN, connectSrc: OWN, formAction: OWN },
      },
    },
    strictTransportSecurity: mode.url.protocol === 'https:' && { includeSubDomains: false },
    // With no referrer at all, a browser may give `null` as the origin of the page's own requests.
    referrerPolicy: { policy: 'same-origin' },
    xFrameOptions: { action: 'deny' },
  });
  await app.register(cookie);
  await app.register(rateLimit, { global: false });
  await app.register(compress, { encodings: ['gzip'], globalDecompression: false });
  await app.register(staticFiles, { root: pages, serve: false });
  app.setErrorHandler<Error>((error, request, reply) => {
    const [status, body] = explain(error, request, parts);
    return reply.code(status).send(body);
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ message: 'there is no such route or file' }));

  addGuards(app, context);
  mode.addSignInRoutes(app, context);
  addRoutes(app, context);
  addStream(app, context);
  addPages(app);
  return { app, context };
}
