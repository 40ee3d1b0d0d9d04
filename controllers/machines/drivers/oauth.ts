// Azure's and Google's own libraries look for credentials in the environment, and this is all that is needed of them.
import { hash } from 'node:crypto';
import { getAt } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, httpError } from '../errors.js';
import { JsonApi, plainRefusal, type Answer, type Dialect } from './json-api.js';

const MARGIN_SECONDS = 300;

/** A driver lives for one pass, and a token for an hour. */
const tokens = new Map<string, { readonly header: string; readonly until: number }>();

const TOKEN_ENDPOINT: Dialect = {
  refusal(answer: Answer) {
    const said = getAt(answer.body, ['error_description']);
    const message = `the credentials were refused: ${typeof said === 'string' ? said.split(/\r?\n/)[0] : answer.statusText}`;
    return answer.status < 408
      ? finalError('Unauthorized', message)
      : plainRefusal(answer, `no token: ${answer.statusText}`);
  },
};

/** Adds bearer tokens, each got by posting the form to the URL. */
export function withTokens(
  options: DriverOptions,
  grant: { readonly url: string; form(): Record<string, string> },
  refusal: Dialect['refusal'],
): Dialect {
  const key = hash('sha256', JSON.stringify([options.settings, options.credentials]));
  return {
    async authorization() {
      const held = tokens.get(key);
      if (held && held.until > Date.now()) return held.header;
      const api = new JsonApi(grant.url, options, TOKEN_ENDPOINT);
      const { access_token: token, expires_in: seconds = 0 } = await api.read<{
        access_token?: string;
        expires_in?: number;
      }>(new URL(grant.url).pathname, {
        method: 'POST',
        form: grant.form(),
      });
      if (!token) throw httpError(502, `${api.origin} gave no token`);
      for (const [other, { until }] of tokens) if (until < Date.now()) tokens.delete(other);
      tokens.set(key, { header: `Bearer ${token}`, until: Date.now() + (seconds - MARGIN_SECONDS) * 1000 });
      return `Bearer ${token}`;
    },
    refusal(answer) {
      if (answer.status === 401) tokens.delete(key);
      return refusal(answer);
    },
  };
}
