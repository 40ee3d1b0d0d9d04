// Keeps the tokens that Azure's and Google's libraries get. Those can reach one URL, and so no metadata service.
import { hash } from 'node:crypto';
import { asError } from '../../../kube/errors.js';
import { getAt } from '../../../lib/data.js';
import { messageOf } from '../../../lib/errors.js';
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

interface TokenReply {
  readonly access_token: string;
  readonly expires_in?: number;
}

export interface Grant {
  readonly url: string;
  /** `post` sends an encoded form to the URL. */
  acquire(post: (form: string) => Promise<TokenReply>): Promise<{ token?: string; expiresAt?: number }>;
}

async function acquire(options: DriverOptions, grant: Grant): ReturnType<Grant['acquire']> {
  const api = new JsonApi(grant.url, options, TOKEN_ENDPOINT);
  let failure: Error | undefined;
  const post = async (encoded: string): Promise<TokenReply> => {
    try {
      const form = Object.fromEntries(new URLSearchParams(encoded));
      const reply = await api.read<TokenReply>(new URL(grant.url).pathname, { method: 'POST', form });
      if (!reply.access_token) throw httpError(502, `${api.origin} gave no token`);
      return reply;
    } catch (error) {
      failure = asError(error);
      throw failure;
    }
  };
  return grant.acquire(post).catch((error: unknown) => {
    // A library replaces our error, which says whether trying again can help, with its own.
    throw failure ?? finalError('InvalidCredentials', `cannot get a token from ${api.origin}: ${messageOf(error)}`);
  });
}

/** Adds bearer tokens. */
export function withTokens(options: DriverOptions, grant: Grant, refusal: Dialect['refusal']): Dialect {
  const key = hash('sha256', JSON.stringify([options.settings, options.credentials]));
  return {
    async authorization() {
      const held = tokens.get(key);
      if (held && held.until > Date.now()) return held.header;
      const { token, expiresAt = 0 } = await acquire(options, grant);
      for (const [other, { until }] of tokens) if (until < Date.now()) tokens.delete(other);
      tokens.set(key, { header: `Bearer ${token}`, until: expiresAt - MARGIN_SECONDS * 1000 });
      return `Bearer ${token}`;
    },
    refusal(answer) {
      if (answer.status === 401) tokens.delete(key);
      return refusal(answer);
    },
  };
}
