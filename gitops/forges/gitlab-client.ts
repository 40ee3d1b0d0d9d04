// Gitbeaker knows GitLab's routes and paging. Its requests go through the connection that every forge has.
import { createRequesterFn, type RequestOptions, type ResponseBodyTypes } from '@gitbeaker/requester-utils';
import { Gitlab } from '@gitbeaker/rest';
import type { z } from 'zod';
import { notAnApi } from './api-errors.js';
import type { Connection } from './connection.js';

export class GitLabClient {
  readonly api: Gitlab;

  constructor(
    private readonly connection: Connection,
    /** Its full path. */
    readonly project: string,
  ) {
    const requesterFn = createRequesterFn(
      (_, request) => Promise.resolve(request),
      async (endpoint, request) => {
        const { prefixUrl = '', searchParams, method, headers, body } = request as RequestOptions;
        // Gitbeaker adds /api/v4 to the host, and the fleet may name a root that ends otherwise.
        const path = `${prefixUrl.replace(/^\/api\/v4|\/$/g, '')}/${endpoint}`;
        const response = await connection.fetch(connection.api.root + path + (searchParams ? `?${searchParams}` : ''), {
          method,
          headers: { accept: 'application/json', 'user-agent': 'butler', ...headers },
          body: body === '{}' ? undefined : body,
        });
        const reply = (await response.json().catch(() => undefined)) as ResponseBodyTypes;
        return { status: response.status, headers: Object.fromEntries(response.headers), body: reply };
      },
    );
    this.api = new Gitlab({ host: '', requesterFn, rateLimits: {}, queryTimeout: null });
  }

  /** Gitbeaker's types describe a reply, but nothing there checks it. */
  async checked<Reply>(shape: z.ZodType<Reply>, request: Promise<unknown>): Promise<Reply> {
    const reply = shape.safeParse(await request);
    if (!reply.success) throw notAnApi(this.connection.api);
    return reply.data;
  }
}
