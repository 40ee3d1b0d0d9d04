import { getAt } from '../lib/data.js';

/** Anything that can go wrong between a kubeconfig and an answer. The message never holds a credential. */
export class KubeError extends Error {}

/** The kubeconfig cannot be read or used, or its credential plugin failed. */
export class KubeConfigError extends KubeError {}

/** No answer: refused, reset, untrusted or too slow. A write may still have happened. */
export class UnreachableError extends KubeError {
  constructor(server: string, cause: Error) {
    super(`cannot reach ${server}: ${cause.message || (cause as NodeJS.ErrnoException).code}`, { cause });
  }
}

const FAILURES = {
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  410: 'Expired',
  422: 'Invalid',
  429: 'TooManyRequests',
} as const;

/** `NotServed`: the server does not know the kind, as opposed to having no such object. */
export type Failure = (typeof FAILURES)[keyof typeof FAILURES] | 'NotServed' | 'Other';

/** The API server said no. */
export class ApiError extends KubeError {
  readonly failure: Failure;

  /** `body` is a Status, or the plain text that proxies and unknown paths answer with. */
  constructor(
    readonly code: number,
    body: unknown,
    path: string,
  ) {
    const said = typeof body === 'string' ? body.trim().slice(0, 200) : getAt(body, ['message']);
    const isUnserved = code === 404 && !getAt(body, ['details', 'name']);
    super(isUnserved ? `the API server does not serve ${path}` : (typeof said === 'string' && said) || `HTTP ${code}`);
    this.failure = isUnserved ? 'NotServed' : ((FAILURES as Partial<Record<number, Failure>>)[code] ?? 'Other');
  }
}

export const failedWith = (error: unknown, ...failures: Failure[]): error is ApiError =>
  error instanceof ApiError && failures.includes(error.failure);

/** For `catch`: `undefined` in place of these failures. */
export const ignoring =
  (...failures: Failure[]) =>
  (error: unknown): undefined => {
    if (!failedWith(error, ...failures)) throw error;
  };

/** Whether the same call may work a moment later. `others` are failures that pass in the caller's situation. */
export const isTransient = (error: unknown, ...others: Failure[]): error is KubeError =>
  error instanceof UnreachableError ||
  failedWith(error, 'TooManyRequests', ...others) ||
  (error instanceof ApiError && error.code >= 500);

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));
