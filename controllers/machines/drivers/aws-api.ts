import { EC2, type EC2ClientConfig } from '@aws-sdk/client-ec2';
import { asError } from '../../../kube/errors.js';
import type { Fetch } from '../../../lib/node/http.js';
import type { DriverOptions } from '../driver.js';
import { httpError, ProviderError } from '../errors.js';
import { fetchFor, withDeadline } from './connection.js';

type Send<T> = (options: { abortSignal: AbortSignal }) => Promise<T>;

const THROTTLED = /^(RequestLimitExceeded|Throttling|ThrottlingException)$/;
/** InstanceLimitExceeded clears as instances finish terminating. */
const PASSING =
  /^(Insufficient|InstanceLimitExceeded|IncorrectInstanceState|IncorrectState|InvalidInstanceID\.NotFound|InvalidTarget(Exception)?$|VolumeInUse|InvalidNetworkInterface\.InUse|RequestExpired)/;

/** The status that the code stands for. EC2's own are 400 or 500 with little regard to that. */
function statusOf(code: string, given: number): number {
  if (THROTTLED.test(code)) return 429;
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

/** Both APIs take every parameter in a posted form, so there is no query. */
const handlerOver = (fetch: Fetch): EC2ClientConfig['requestHandler'] => ({
  async handle({ method, protocol, path, body, ...request }: SignedRequest, options?: { abortSignal?: AbortSignal }) {
    // `fetch` sets these two itself, to the values that were signed.
    const { host, 'content-length': length, ...headers } = request.headers;
    const answer = await fetch(`${protocol}//${host}${path}`, { method, headers, body, signal: options?.abortSignal });
    const bytes = new Uint8Array(await answer.arrayBuffer());
    return { response: { statusCode: answer.status, headers: Object.fromEntries(answer.headers), body: bytes } };
  },
});

export class AwsApi {
  readonly ec2: EC2;

  constructor(private readonly options: DriverOptions<'aws'>) {
    // It warns on standard error, amid our output, of a Node release that later SDKs than the pinned one will need.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
    this.ec2 = new EC2(this.configFor(options.settings.endpoint));
  }

  /** Whatever is left out here, the SDK looks for in the environment, in ~/.aws or at the metadata service. */
  configFor(endpoint: string | undefined): Pick<EC2ClientConfig, 'region' | 'credentials' | 'requestHandler'> {
    const { AccessKeyID = '', SecretAccessKey = '', SessionToken } = this.options.credentials;
    const config = {
      endpoint,
      region: this.options.settings.region,
      credentials: {
        accessKeyId: AccessKeyID.trim(),
        secretAccessKey: SecretAccessKey.trim(),
        sessionToken: SessionToken,
      },
      requestHandler: handlerOver(fetchFor(this.options)),
      ignoreConfiguredEndpointUrls: true,
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      authSchemePreference: [],
      defaultsMode: 'standard',
      retryMode: 'standard',
      maxAttempts: 1,
    };
    return config;
  }

  async call<T>(send: Send<T>): Promise<T> {
    const { settings } = this.options;
    return withDeadline(this.options, settings.endpoint ?? `AWS in ${settings.region}`, (abortSignal) =>
      send({ abortSignal }).catch((thrown) => {
        const error: Error & { $metadata?: { httpStatusCode?: number } } = asError(thrown);
        const given = error.$metadata?.httpStatusCode;
        if (!given) throw error;
        // A 200 that could not be read says nothing of what happened.
        const { reason, message, details } = httpError(
          given < 300 ? 502 : statusOf(error.name, given),
          `AWS: ${error.message.split('\n')[0]}`,
        );
        throw new ProviderError(reason, message, { ...details, code: error.name });
      }),
    );
  }

  /** With a filter, a page may be empty and yet not the last. */
  async pages<T extends { NextToken?: string }>(
    send: (next: { NextToken?: string }, ...rest: Parameters<Send<T>>) => Promise<T>,
  ): Promise<T[]> {
    const pages: T[] = [];
    do {
      const NextToken = pages.at(-1)?.NextToken;
      pages.push(await this.call((options) => send({ NextToken }, options)));
    } while (pages.at(-1)?.NextToken);
    return pages;
  }
}
