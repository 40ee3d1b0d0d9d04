import type { z } from 'zod';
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
    const content = body && { headers: { 'content-type': 'application/json' }, body: asciiJson(body) };
    return this.connection.fetch(this.connection.api.root + path, { method, ...content });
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

  private parse<Reply>(shape: z.ZodType<Reply>, response: Response): Promise<Reply> {
    const body = response.json().catch(() => undefined);
    return this.connection.checked(shape, body);
  }
}
