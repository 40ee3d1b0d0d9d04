// What the console's pages do, without a browser.
import { createInterface } from 'node:readline';
import { get } from 'node:http';

export class ConsoleClient {
  readonly cookies = new Map<string, string>();
  csrfToken?: string;

  constructor(public url: string) {}

  get headers() {
    return { cookie: [...this.cookies.values()].join('; '), 'x-csrf-token': this.csrfToken ?? '' };
  }

  /** A POST if it has a body. It follows no redirect. */
  async call(path: string, body?: unknown, headers = {}) {
    const response = await fetch(this.url + path, {
      method: body ? 'POST' : 'GET',
      body: body ? JSON.stringify(body) : undefined,
      headers: { ...this.headers, ...(body ? { 'content-type': 'application/json' } : {}), ...headers },
      redirect: 'manual',
    });
    for (const cookie of response.headers.getSetCookie()) this.cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const text = await response.text();
    const data = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
    this.csrfToken = data.csrfToken ?? this.csrfToken;
    return { status: response.status, headers: response.headers, text, data };
  }

  /** Throws unless the answer is a 200. */
  async ok(path: string, body?: unknown): Promise<any> {
    const { status, data, text } = await this.call(path, body);
    if (status !== 200) throw new Error(`${path}: ${status} ${text}`);
    return data;
  }

  /** `approve` plays the issuer's pages. Gives where the console sends the browser in the end. */
  async signInWith(provider: string, approve: (page: string) => string | Promise<string>, next = '/') {
    const begun = await this.call(`/auth/login/${provider}?next=${encodeURIComponent(next)}`);
    const { pathname, search } = new URL(await approve(begun.headers.get('location')!));
    const { headers } = await this.call(pathname + search);
    await this.call('/api/session');
    return headers.get('location');
  }

  /** Gathers the stream's events until it ends. */
  stream(query = '') {
    const state = { events: [] as { name: string; data: any }[], hasEnded: false, close: () => void request.destroy() };
    const request = get(`${this.url}/api/stream${query}`, { headers: this.headers, agent: false }, (response) => {
      let name = '';
      createInterface(response)
        .on('error', () => undefined)
        .on('line', (line) => {
          if (line.startsWith('event: ')) name = line.slice(7);
          if (line.startsWith('data: ')) state.events.push({ name, data: JSON.parse(line.slice(6)) });
        });
    });
    request.on('error', () => undefined).on('close', () => (state.hasEnded = true));
    return state;
  }
}
