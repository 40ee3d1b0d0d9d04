// Gitbeaker knows GitLab's routes and paging. Its requests go through the connection that every forge has.
import { createRequesterFn, type RequestOptions, type ResponseBodyTypes } from '@gitbeaker/requester-utils';
import { Gitlab } from '@gitbeaker/rest';
import type { Connection } from './connection.js';

export function gitlabOver(connection: Connection): Gitlab {
  const requesterFn = createRequesterFn(
    (_, request) => Promise.resolve(request),
    async (endpoint, request) => {
      const { prefixUrl = '', searchParams, method, headers, body } = request as RequestOptions;
      // Gitbeaker adds /api/v4 to the host, and the fleet may name a root that ends otherwise.
      const path = `${prefixUrl.replace(/^\/api\/v4|\/$/g, '')}/${endpoint}`;
      const response = await connection.fetch(connection.api.root + path + (searchParams ? `?${searchParams}` : ''), {
        method,
        headers,
        body: body === '{}' ? undefined : body,
      });
      const reply = (await response.json().catch(() => undefined)) as ResponseBodyTypes;
      return { status: response.status, headers: Object.fromEntries(response.headers), body: reply };
    },
  );
  return new Gitlab({ host: '', requesterFn, rateLimits: {}, queryTimeout: null });
}
