// Server-sent events. Before each batch the session and its roles are judged again, as for a new request.
import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { messageOf } from '../../lib/errors.js';
import type { ClusterName, ClusterRow, StreamEvents } from '../api.js';
import type { Context } from './context.js';
import { HttpError, notFound } from './failure.js';
import { callerOf } from './guards.js';
import type { Viewer } from './viewer.js';
import { watchActivity } from './views/activity.js';
import { connectionFor } from './views/fleet.js';

const PING_MS = 15_000;
const ACTIVITY_MS = 1000;
const MOST_STREAMS_EACH = 20;
/** A reader that has fallen this far behind starts again. */
const MOST_UNSENT_BYTES = 4 * 1024 * 1024;

class Stream {
  private rows?: Map<string, ClusterRow>;
  private readonly seen = new Map<string, unknown>();
  private readonly closed = new AbortController();
  private isWatching = false;
  private isActive = false;

  constructor(
    readonly request: FastifyRequest,
    readonly response: ServerResponse,
    private readonly cluster: ClusterName | undefined,
    private readonly context: Context,
  ) {
    const update = (): void => void this.update();
    const timers = [
      setInterval(() => void this.update(true), PING_MS),
      setInterval(() => this.isActive && update(), ACTIVITY_MS),
    ];
    context.board.on('change', update);
    response.on('close', () => {
      this.closed.abort();
      timers.forEach(clearInterval);
      context.board.off('change', update);
    });
    update();
  }

  private send<Name extends keyof StreamEvents>(name: Name, data: StreamEvents[Name]): void {
    const { response } = this;
    if (response.writableLength > MOST_UNSENT_BYTES) response.destroy();
    else if (!response.writableEnded) response.write(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
  }

  private async update(isPing = false): Promise<void> {
    try {
      const caller = await this.context.sessions.callerOf(this.request);
      if (this.closed.signal.aborted) return;
      if (!caller) {
        this.send('signed-out', {});
        return void this.response.end();
      }
      if (isPing) this.send('ping', {});
      this.sendNews(caller.viewer);
    } catch (error) {
      this.context.log.warn('a stream was dropped', { error: messageOf(error) });
      this.response.destroy();
    }
  }

  /** The first value is no news. */
  private hasChanged(what: string, value: unknown): boolean {
    const isNews = this.seen.has(what) && !isDeepStrictEqual(this.seen.get(what), value);
    this.seen.set(what, value);
    return isNews;
  }

  private sendNews(viewer: Viewer): void {
    const { board, store } = this.context;
    const [sent, now, live] = [this.rows, board.rowsFor(viewer), connectionFor(viewer, this.context)];
    if (this.hasChanged('live', live) || !sent) this.send('live', live);
    const rows = [...now].filter(([key, row]) => !isDeepStrictEqual(sent?.get(key), row)).map(([, row]) => row);
    const removed = [...(sent?.keys() ?? [])].filter((key) => !now.has(key));
    if (!sent || rows.length + removed.length > 0) this.send('clusters', { rows, removed, isComplete: !sent });
    this.rows = now;

    const { base, proposals } = store.state;
    const visible = proposals.filter((each) => viewer.seesAll(each));
    if (this.hasChanged('fleet', [base.commit, visible, { ...store.trouble }])) this.send('fleet', {});
    if (this.cluster && now.has(qualifiedName(this.cluster))) this.sendActivity(this.cluster, viewer);
    this.isActive = false;
  }

  private sendActivity(cluster: ClusterName, viewer: Viewer): void {
    const { live, log } = this.context;
    const isMember = viewer.sees(viewer.teamOf(cluster));
    if (isMember && live.client && !this.isWatching) {
      this.isWatching = true;
      watchActivity(cluster, live.client, log, this.closed.signal, () => (this.isActive = true));
    }
    if (this.hasChanged('cluster', live.get(cluster)) || (this.isActive && isMember)) this.send('activity', {});
  }
}

function clusterAskedFor(request: FastifyRequest): ClusterName | undefined {
  const written = getAt(request.query, ['cluster']);
  if (written === undefined) return undefined;
  const [, namespace, name] = (typeof written === 'string' && /^([a-z0-9-]+)\/([a-z0-9.-]+)$/.exec(written)) || [];
  if (namespace && name && callerOf(request).viewer.seesCluster({ namespace, name })) return { namespace, name };
  throw notFound('such cluster');
}

export function addStream(app: FastifyInstance, context: Context): void {
  const streams = new Set<Stream>();
  app.addHook('preClose', (done) => {
    for (const { response } of streams) response.destroy();
    done();
  });
  app.get('/api/stream', { config: { rule: 'signed-in' } }, (request, reply) => {
    const cluster = clusterAskedFor(request);
    const { email } = callerOf(request).session;
    if ([...streams].filter((each) => callerOf(each.request).session.email === email).length >= MOST_STREAMS_EACH)
      throw new HttpError(429, 'you have too many pages of the console open', 'close some');
    reply.hijack();
    // It would never report that it has closed.
    if (reply.raw.destroyed) return;
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
    const stream = new Stream(request, reply.raw.writeHead(200, headers), cluster, context);
    streams.add(stream);
    reply.raw.on('close', () => streams.delete(stream));
  });
}
