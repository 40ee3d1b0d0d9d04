export interface ErrorDetails {
  readonly remedy?: string;
  /** Trying again cannot help until somebody changes something. */
  readonly isFinal?: boolean;
  /** No answer says that the call did nothing, so it may have taken effect. */
  readonly isUncertain?: boolean;
  /** A task has failed, and the same idempotency key would replay that. */
  readonly spendsKey?: boolean;
  readonly retryAfterSeconds?: number;
  readonly httpStatus?: number;
  /** The provider's own word for it. */
  readonly code?: string;
}

/** The message never holds a credential or user data. */
export class ProviderError extends Error {
  constructor(
    /** One word, for a condition. */
    readonly reason: string,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }

  get explanation(): string {
    const { remedy } = this.details;
    return remedy ? `${this.message.replace(/\.$/, '')}; ${remedy}` : this.message;
  }
}

export const finalError = (reason: string, message: string, remedy?: string): ProviderError =>
  new ProviderError(reason, message, { isFinal: true, remedy });

export const invalidProvider = (message: string, remedy: string): ProviderError =>
  finalError('InvalidProvider', message, remedy);

export const invalidRequest = (message: string, remedy: string): ProviderError =>
  finalError('InvalidRequest', message, remedy);

export const taskFailure = (message: string, { isFinal }: { isFinal: boolean }): ProviderError =>
  new ProviderError(isFinal ? 'TaskFailed' : 'Unavailable', message, { isFinal, spendsKey: true });

export const nameTaken = (name: string, what = 'a virtual machine'): ProviderError =>
  finalError(
    'NameTaken',
    `${what} named ${name} exists, and this request did not make it`,
    'remove or rename it, or give the cluster another name',
  );

export const imageNotFound = (name: string, remedy: string): ProviderError =>
  finalError('ImageNotFound', `there is no image ${name}`, remedy);

/** The provider answered a key with the work of an earlier machine that had the same mark. */
export const replayed = (): ProviderError =>
  taskFailure('the provider replayed the creation of a machine that has since been deleted', { isFinal: false });

export const hasReason = (error: unknown, reason: string): error is ProviderError =>
  error instanceof ProviderError && error.reason === reason;

const REFUSALS: Readonly<Record<number, string>> = { 401: 'Unauthorized', 403: 'Forbidden', 404: 'NotFound' };

/** What an HTTP status means, unless the provider says otherwise. */
export function httpError(httpStatus: number, message: string, retryAfterSeconds?: number): ProviderError {
  if (httpStatus === 429) return new ProviderError('Throttled', message, { httpStatus, retryAfterSeconds });
  if (httpStatus === 409 || httpStatus === 412) return new ProviderError('Conflict', message, { httpStatus });
  if (httpStatus >= 500 || httpStatus === 408) {
    return new ProviderError('Unavailable', message, { httpStatus, retryAfterSeconds, isUncertain: true });
  }
  return new ProviderError(REFUSALS[httpStatus] ?? 'Rejected', message, { httpStatus, isFinal: true });
}

const UNTRUSTED = /CERT|UNABLE_TO_VERIFY|SELF_SIGNED|UNABLE_TO_GET_ISSUER/;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

/** For a call that got no answer. */
export function connectionError(server: string, error: Error, whereCaGoes = 'caBundle'): ProviderError {
  const { code = '', message } = (error.cause instanceof Error ? error.cause : error) as NodeJS.ErrnoException;
  if (UNTRUSTED.test(code)) {
    const remedy = `put the authority that signed it in ${whereCaGoes}, and use a name that the certificate has`;
    return finalError('Untrusted', `the certificate of ${server} is not trusted: ${message}`, remedy);
  }
  return new ProviderError('Unreachable', `cannot reach ${server}: ${message || code}`, {
    isUncertain: !NEVER_SENT.test(code),
    remedy: 'check the address, and that this host may connect to it',
  });
}

export const unlessFailing = <T>(reason: string, call: Promise<T>): Promise<T | undefined> =>
  call.catch((error: unknown) => {
    if (!hasReason(error, reason)) throw error;
    return undefined;
  });

/** `undefined` where the provider says that there is no such thing. */
export const unlessMissing = <T>(call: Promise<T>): Promise<T | undefined> => unlessFailing('NotFound', call);
