import type { EC2, EC2ClientConfig } from '@aws-sdk/client-ec2';
import { asError } from '../../../kube/errors.js';
import type { DriverOptions } from '../driver.js';
import { connectionError, httpError, ProviderError } from '../errors.js';
import { fetchFor, withDeadline } from './connection.js';

const THROTTLED = /Throttl|^(RequestLimitExceeded|TooManyRequestsException|PriorRequestNotComplete)$/;
/** InstanceLimitExceeded clears as instances finish terminating. */
const PASSING =
  /^(Insufficient|InstanceLimitExceeded|IncorrectInstanceState|IncorrectState|InvalidInstanceID\.NotFound|InvalidTarget(Exception)?$|VolumeInUse|InvalidNetworkInterface\.InUse|RequestExpired)/;

/** The status that the code stands for. EC2's own are 400 or 500 with little regard to that. */
function statusOf(code: string, given: number): number {
  if (THROTTLED.test(code)) return 429;
  if (code.startsWith('RequestTimeout')) return 408;
  if (PASSING.test(code)) return 409;
  if (/NotFound(Exception)?$/.test(code)) return 404;
  return code === 'SignatureDoesNotMatch' ? 401 : given;
}

interface SignedRequest {
  readonly method: string;
  readonly protocol: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

const serverOf = ({ settings }: DriverOptions<'aws'>): string => settings.endpoint ?? `AWS in ${settings.region}`;

/** Both APIs take every parameter in a posted form, so there is no query. */
const handlerFor = (options: DriverOptions<'aws'>): EC2ClientConfig['requestHandler'] => ({
  handle: ({ method, protocol, path, body, ...request }: SignedRequest) =>
    withDeadline(options, serverOf(options), async (signal) => {
      // `fetch` sets these two itself, to the values that were signed.
      const { host, 'content-length': length, ...headers } = request.headers;
      const answer = await fetchFor(options)(`${protocol}//${host}${path}`, { method, headers, body, signal });
      const bytes = new Uint8Array(await answer.arrayBuffer());
      return { response: { statusCode: answer.status, headers: Object.fromEntries(answer.headers), body: bytes } };
    }),
});

function translated(error: Error & { $metadata?: { httpStatusCode?: number } }, server: string): ProviderError {
  if (error instanceof ProviderError) return error;
  const given = error.$metadata?.httpStatusCode;
  if (!given) return connectionError(server, error);
  // A 200 that could not be read says nothing of what happened.
  const status = given < 300 ? 502 : statusOf(error.name, given);
  const { reason, message, details } = httpError(status, `AWS: ${error.message.split('\n')[0]}`);
  return new ProviderError(reason, message, { ...details, code: error.name });
}

/** A client whose calls have a deadline, and fail with a ProviderError or with the reason of the caller's signal. */
export function connect<T extends { middlewareStack: unknown }>(
  Client: new (config: object) => T,
  endpoint: string | undefined,
  options: DriverOptions<'aws'>,
): T {
  // It warns on standard error, amid our output, of a Node release that later SDKs than the pinned one will need.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { AccessKeyID = '', SecretAccessKey = '', SessionToken: sessionToken } = options.credentials;
  // Whatever is left out here, the SDK looks for in the environment, in ~/.aws or at the metadata service.
  const client = new Client({
    endpoint,
    region: options.settings.region,
    credentials: { accessKeyId: AccessKeyID.trim(), secretAccessKey: SecretAccessKey.trim(), sessionToken },
    requestHandler: handlerFor(options),
    ignoreConfiguredEndpointUrls: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    authSchemePreference: [],
    defaultsMode: 'standard',
    retryMode: 'standard',
    maxAttempts: 1,
  });
  (client.middlewareStack as EC2['middlewareStack']).add(
    (next) => (call) =>
      next(call).catch((error) => {
        options.signal?.throwIfAborted();
        throw translated(asError(error), serverOf(options));
      }),
    { step: 'initialize' },
  );
  return client;
}

/** With a filter, a page may be empty and yet not the last. */
export async function pagesOf<T extends { NextToken?: string }>(
  read: (NextToken?: string) => Promise<T>,
): Promise<T[]> {
  const pages = [await read()];
  while (pages.at(-1)?.NextToken) pages.push(await read(pages.at(-1)?.NextToken));
  return pages;
}
