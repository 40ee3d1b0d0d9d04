import { getAt } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, type ProviderError } from '../errors.js';
import { JsonApi, plainRefusal, type Answer, type ApiCall } from './json-api.js';

export interface AppMessage {
  readonly message?: string;
  readonly errorGroup?: string;
  readonly attributePath?: string;
}

const PAGE_SIZE = 100;

export const wordsOf = (messages: readonly AppMessage[]): string =>
  messages.map(({ attributePath, message }) => [attributePath, message].filter(Boolean).join(' ')).join('; ');

function refusal(answer: Answer): ProviderError {
  const error = getAt(answer.body, ['data', 'error']);
  const messages = getAt(error, ['validationErrorMessages']) ?? error;
  if (Array.isArray(messages)) return plainRefusal(answer, `Prism Central: ${wordsOf(messages as AppMessage[])}`);
  // Such a 404 is not about the machine, so it must not count as its being gone.
  if (answer.status === 404)
    return finalError('NotServed', 'Prism Central does not serve the v4 API', 'use pc.2024.3 or later');
  return plainRefusal(answer, `Prism Central: ${answer.statusText}`);
}

export class PrismApi extends JsonApi {
  constructor(options: DriverOptions<'nutanix'>) {
    const { settings, credentials } = options;
    const url = new URL(settings.endpoint);
    url.port = String(settings.port ?? /:(\d+)\/?$/.exec(settings.endpoint)?.[1] ?? 9440);
    const user = Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64');
    super(url.href, options, { authorization: () => `Basic ${user}`, refusal });
  }

  async get<T>(path: string): Promise<T> {
    return (await this.read<{ data: T }>(path)).data;
  }

  /** Names are not unique. */
  async named<T>(path: string, name: string): Promise<T[]> {
    type Page = { data?: T[]; metadata?: { totalAvailableResults?: number } };
    const all: T[] = [];
    for (let page = 0; ; page++) {
      const query = { $filter: `name eq '${name.replaceAll("'", "''")}'`, $page: page, $limit: PAGE_SIZE };
      const { data = [], metadata } = await this.read<Page>(path, { query });
      all.push(...data);
      if (data.length === 0 || all.length >= (metadata?.totalAvailableResults ?? Infinity)) return all;
    }
  }

  /** Gives the id of the task that it starts. */
  async begin(path: string, key: string, { etag, ...call }: ApiCall & { etag?: string }): Promise<string> {
    const headers = { 'NTNX-Request-Id': key, 'If-Match': etag };
    return (await this.read<{ data: { extId: string } }>(path, { ...call, headers })).data.extId;
  }
}
