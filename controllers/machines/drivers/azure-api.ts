import { ConfidentialClientApplication, type INetworkModule } from '@azure/msal-node';
import { getAt } from '../../../lib/data.js';
import type { DriverOptions } from '../driver.js';
import { finalError, httpError, invalidProvider, taskFailure, unlessMissing, type ProviderError } from '../errors.js';
import { JsonApi, plainRefusal, type Answer, type ApiCall } from './json-api.js';
import { withTokens, type Grant } from './oauth.js';

interface Fault {
  readonly code?: string;
  readonly message?: string;
}

export interface ArmResource<Properties = object> {
  readonly id: string;
  readonly name: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly properties: Properties & { readonly provisioningState?: string };
}

const API_VERSIONS: readonly [RegExp, string][] = [
  [/Microsoft\.Compute\/disks/i, '2024-03-02'],
  [/Microsoft\.Compute\/.*galleries\//i, '2024-03-03'],
  [/Microsoft\.Compute\//i, '2024-07-01'],
  [/Microsoft\.Network\//i, '2024-05-01'],
];
const RESOURCES_VERSION = '2022-09-01';

const PASSING =
  /Allocation|Overconstrained|Retryable|AnotherOperation|Preempted|NicReserved|InUse|CannotBeDeleted|NotProvisioned|Internal|Canceled/;

const versionOf = (id: string): ApiCall['query'] => ({
  'api-version': API_VERSIONS.find(([pattern]) => pattern.test(id))?.[1] ?? RESOURCES_VERSION,
});

/** A link is followed on our own endpoint, whatever host it names. */
const local = (link: string): string => link.replace(/^https?:\/\/[^/]+/, '');

function refusal(answer: Answer): ProviderError {
  const { code = '', message = answer.statusText } = (getAt(answer.body, ['error']) ?? {}) as Fault;
  const words = `Azure: ${message}`;
  if (answer.status === 404 && (!code || code === 'SubscriptionNotFound')) {
    return invalidProvider(words, 'check subscriptionID and endpoint');
  }
  if (answer.status === 409 && /quota|SkuNotAvailable|Locked|Registration/i.test(code + message))
    return finalError('Rejected', words);
  return answer.status === 400 && PASSING.test(code) ? httpError(409, words) : plainRefusal(answer, words);
}

/** Every endpoint is stated, so the library discovers none. */
function grantOf({ settings, credentials }: DriverOptions<'azure'>): Grant {
  const { tenantID, clientID, loginEndpoint = 'https://login.microsoftonline.com' } = settings;
  const { href: authority, host } = new URL(`/${tenantID}`, loginEndpoint);
  const metadata = {
    issuer: `${authority}/v2.0`,
    token_endpoint: `${authority}/oauth2/v2.0/token`,
    authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
    jwks_uri: `${authority}/discovery/v2.0/keys`,
  };
  const auth = { clientId: clientID, clientSecret: credentials.clientSecret, authority, knownAuthorities: [host] };
  return {
    url: metadata.token_endpoint,
    async acquire(post) {
      const networkClient: INetworkModule = {
        sendGetRequestAsync: (url) => Promise.reject(new Error(`${url} is not the token endpoint`)),
        sendPostRequestAsync: async (_, request) => ({
          status: 200,
          headers: {},
          body: (await post(request?.body ?? '')) as never,
        }),
      };
      const application = new ConfidentialClientApplication({
        auth: { ...auth, authorityMetadata: JSON.stringify(metadata) },
        system: { networkClient },
      });
      const result = await application.acquireTokenByClientCredential({
        scopes: ['https://management.azure.com/.default'],
        // Otherwise the environment may name a region, or have it asked of the metadata service.
        azureRegion: 'DisableMsalForceRegion',
      });
      return { token: result?.accessToken, expiresAt: result?.expiresOn?.getTime() };
    },
  };
}

export class ResourceManager extends JsonApi {
  constructor(options: DriverOptions<'azure'>) {
    const { endpoint = 'https://management.azure.com' } = options.settings;
    super(endpoint, options, withTokens(options, grantOf(options), refusal));
  }

  get<T = ArmResource>(id: string, query?: ApiCall['query']): Promise<T | undefined> {
    return unlessMissing(this.read<T>(encodeURI(id), { query: { ...versionOf(id), ...query } }));
  }

  async list(id: string): Promise<ArmResource[]> {
    type Page = { value: ArmResource[]; nextLink?: string };
    let page = await this.get<Page>(id);
    const all = page?.value ?? [];
    while (page?.nextLink) {
      page = await this.read<Page>(local(page.nextLink));
      all.push(...page.value);
    }
    return all;
  }

  /** Gives where to poll, unless it is done already. A PUT only ever creates. */
  async begin(method: ApiCall['method'], id: string, json?: object): Promise<string | undefined> {
    const headers = method === 'PUT' ? { 'If-None-Match': '*' } : {};
    const answer = await this.send(encodeURI(id), { method, json, headers, query: versionOf(id) });
    const link = answer.header('azure-asyncoperation') ?? answer.header('location');
    return link && local(link);
  }

  async isDone(link: string): Promise<boolean> {
    const answer = await unlessMissing(this.send<{ status?: string; error?: Fault } | undefined>(link));
    const { status = 'Succeeded', error } = answer?.body ?? {};
    if (status !== 'Failed' && status !== 'Canceled') return status === 'Succeeded' && answer?.status !== 202;
    throw taskFailure(`Azure: ${error?.message ?? status}`, { isFinal: !PASSING.test(error?.code ?? status) });
  }
}
