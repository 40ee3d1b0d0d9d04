import { createPrivateKey } from 'node:crypto';
import { GoogleToken } from 'google-auth-library';
import { getAt } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, httpError, invalidProvider, replayed, taskFailure, unlessMissing } from '../errors.js';
import type { ProviderError } from '../errors.js';
import { JsonApi, plainRefusal, type Answer, type ApiCall } from './json-api.js';
import { withTokens, type Grant } from './oauth.js';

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
  if (answer.status === 404 && !reason) return invalidProvider(message, 'check endpoint');
  return plainRefusal(answer, message);
}

/** Other kinds of credential file tell a client to run programs, or to ask a metadata service. */
function serviceAccountOf(text = ''): { email: string; key: string; url: string } {
  try {
    const file = JSON.parse(text) as Record<string, string | undefined>;
    const { client_email: email, private_key: pem = '', token_uri: url = 'https://oauth2.googleapis.com/token' } = file;
    if (file.type === 'service_account' && email && new URL(url).protocol === 'https:')
      return { email, key: createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }).toString(), url };
  } catch {
    // The parser's message quotes the key.
  }
  const remedy = 'use the file that `gcloud iam service-accounts keys create` writes';
  throw finalError('InvalidCredentials', "the entry credentials is not a service account's JSON key", remedy);
}

function grantOf({ credentials }: DriverOptions<'gcp'>): Grant {
  const { email, key, url } = serviceAccountOf(credentials.credentials);
  return {
    url,
    async acquire(post) {
      const token = new GoogleToken({
        iss: email,
        key,
        scope: 'https://www.googleapis.com/auth/compute',
        // The library itself ignores the key's token_uri.
        additionalClaims: { aud: url },
        transporter: {
          request: async ({ data }) => ({ data: await post((data as URLSearchParams).toString()) }) as never,
        },
      });
      const { access_token, expires_in = 0 } = await token.getToken();
      return { token: access_token, expiresAt: Date.now() + expires_in * 1000 };
    },
  };
}

export class ComputeApi extends JsonApi {
  constructor(options: DriverOptions<'gcp'>) {
    const { endpoint = 'https://compute.googleapis.com' } = options.settings;
    super(endpoint, options, withTokens(options, grantOf(options), refusal));
  }

  get<T>(path: string): Promise<T | undefined> {
    return unlessMissing(this.call<T>(path));
  }

  async list<T>(path: string, call: ApiCall): Promise<T[]> {
    const all: T[] = [];
    let pageToken: string | undefined;
    do {
      const query = { ...call.query, pageToken };
      const page = await this.call<{ items?: T[]; nextPageToken?: string }>(path, { ...call, query });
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
