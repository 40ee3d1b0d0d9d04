import { createPrivateKey, sign, type KeyObject } from 'node:crypto';
import { getAt } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, httpError, replayed, taskFailure, unlessMissing, type ProviderError } from '../errors.js';
import { JsonApi, plainRefusal, type Answer, type ApiCall } from './json-api.js';
import { withTokens } from './oauth.js';

interface Operation {
  readonly selfLink: string;
  readonly targetLink: string;
  readonly operationType: string;
  readonly status: string;
  readonly error?: { errors?: { code?: string; message?: string }[] };
}

const PASSING = /RESOURCE_POOL_EXHAUSTED|RATE_EXCEEDED|RATE_LIMIT|NOT_READY|ALREADY_EXISTS|INTERNAL|UNAVAILABLE/;

/** From `projects/` on, so that a link is followed on our own endpoint. */
export const relative = (link: string): string => link.slice(Math.max(0, link.indexOf('projects/')));

function refusal(answer: Answer): ProviderError {
  const said = getAt(answer.body, ['error', 'message']);
  const reason = getAt(answer.body, ['error', 'errors', 0, 'reason']);
  const message = `Compute Engine: ${typeof said === 'string' ? said : answer.statusText}`;
  // It throttles with a 403.
  if (reason === 'rateLimitExceeded' || reason === 'userRateLimitExceeded') return httpError(429, message);
  if (reason === 'resourceNotReady' || reason === 'memberAlreadyExists') return httpError(409, message);
  if (answer.status === 404 && !reason) return finalError('InvalidProvider', message, 'check endpoint');
  return plainRefusal(answer, message);
}

/** Other kinds of credential file tell a client to run programs, or to ask a metadata service. */
function serviceAccountOf(text = ''): { email: string; key: KeyObject; url: string } {
  try {
    const file = JSON.parse(text) as Record<string, string | undefined>;
    const {
      type,
      client_email: email,
      private_key: pem = '',
      token_uri: url = 'https://oauth2.googleapis.com/token',
    } = file;
    if (type === 'service_account' && email && new URL(url).protocol === 'https:')
      return { email, key: createPrivateKey(pem), url };
  } catch {
    // The parser's message quotes the key.
  }
  const remedy = 'use the file that `gcloud iam service-accounts keys create` writes';
  throw finalError('InvalidCredentials', "the entry credentials is not a service account's JSON key", remedy);
}

export class ComputeApi extends JsonApi {
  constructor(options: DriverOptions<'gcp'>) {
    const { email, key, url } = serviceAccountOf(options.credentials.credentials);
    function form(): Record<string, string> {
      const iat = Math.floor(Date.now() / 1000);
      const claims = { iss: email, aud: url, scope: 'https://www.googleapis.com/auth/compute', iat, exp: iat + 600 };
      const signed = [{ alg: 'RS256', typ: 'JWT' }, claims]
        .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
        .join('.');
      const assertion = `${signed}.${sign('RSA-SHA256', Buffer.from(signed), key).toString('base64url')}`;
      return { grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion };
    }
    super(
      options.settings.endpoint ?? 'https://compute.googleapis.com',
      options,
      withTokens(options, { url, form }, refusal),
    );
  }

  get<T>(path: string): Promise<T | undefined> {
    return unlessMissing(this.call<T>(path));
  }

  async list<T>(path: string, call: ApiCall): Promise<T[]> {
    const all: T[] = [];
    let pageToken: string | undefined;
    do {
      const page = await this.call<{ items?: T[]; nextPageToken?: string }>(path, {
        ...call,
        query: { ...call.query, pageToken },
      });
      all.push(...(page.items ?? []));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return all;
  }

  /** Gives the operation that it starts. */
  async begin(path: string, call: ApiCall): Promise<string> {
    return relative((await this.call<Operation>(path, call)).selfLink);
  }

  async isDone(path: string): Promise<boolean> {
    const operation = await this.get<Operation>(path);
    if (operation?.status !== 'DONE') return !operation;
    const { error, operationType, targetLink } = operation;
    const { code = '', message = 'the operation failed' } = error?.errors?.[0] ?? {};
    const isInsert = operationType === 'insert';
    if (error && (isInsert || code !== 'RESOURCE_NOT_FOUND')) {
      throw taskFailure(`Compute Engine: ${message}`, { isFinal: !PASSING.test(code) });
    }
    if (isInsert && !(await this.get(targetLink))) throw replayed();
    return true;
  }

  private call<T>(path: string, call?: ApiCall): Promise<T> {
    return this.read<T>(`/compute/v1/${encodeURI(relative(path))}`, call);
  }
}
