import type { z } from 'zod';
import { notAnApi, unless } from './api-errors.js';
import type { Connection } from './connection.js';
import { everyPage } from './paging.js';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Gitea 1.25 garbles a multi-byte character that straddles two reads of a request. It reads escapes correctly. */
const asciiJson = (value: object): string =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A REST client for Gitea, which we reach without an SDK. Replies are checked against the shape we rely on. */
export class JsonClient {
  constructor(private readonly connection: Connection) {}

  send(method: Method, path: string, body?: object): Promise<Response> {
    return this.connection.fetch(this.connection.api.root + path, {
      method,
      headers: {
        accept: 'application/json',
        'user-agent': 'butler',
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && asciiJson(body),
    });
  }

  async ask<Reply>(shape: z.ZodType<Reply>, method: Method, path: string, body?: object): Promise<Reply> {
    return this.parse(shape, await this.send(method, path, body));
  }

  list<Item>(shape: z.ZodType<Item>, path: string, query: Record<string, string>): Promise<Item[]> {
    return everyPage(async ({ page }) => {
      const response = await this.send('GET', `${path}?${new URLSearchParams(query).toString()}&page=${page}`);
      return { data: await this.parse(shape.array(), response), headers: { link: response.headers.get('link') } };
    });
  }

  async deleteIfPresent(path: string): Promise<void> {
    await unless([404], this.send('DELETE', path));
  }

  private async parse<Reply>(shape: z.ZodType<Reply>, response: Response): Promise<Reply> {
    const reply = shape.safeParse(await response.json().catch(() => undefined));
    if (!reply.success) throw notAnApi(this.connection.api);
    return reply.data;
  }
}
