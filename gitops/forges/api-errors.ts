import { ButlerError } from '../../lib/errors.js';

/** What messages say about a forge's API. */
export interface ApiDescription {
  /** The product, as in "GitHub". */
  readonly name: string;
  readonly root: string;
  readonly repository: string;
  /** Where the token came from, as in "GH_TOKEN". */
  readonly tokenSource: string;
  /** What the token must be allowed, in the forge's own words. */
  readonly tokenNeeds: string;
}

/** The server understood a request and turned it down, so nothing changed. */
export class Refusal extends ButlerError {
  constructor(
    api: ApiDescription,
    readonly status: number,
    /** The server's own words. */
    readonly reason: string,
  ) {
    super(...explainRefusal(api, status, reason));
  }
}

/** No usable answer came back, so a write may or may not have happened. */
export class NoAnswer extends ButlerError {
  constructor({ name, root }: ApiDescription, cause: string) {
    super(
      `could not get an answer from ${name} at ${root}: ${cause}`,
      /certificate/i.test(cause)
        ? 'if a private authority signed it, set NODE_EXTRA_CA_CERTS to a file with its certificate'
        : 'check the address, your network and the server, then run the command again; repeating it is safe',
    );
  }
}

/** A rule of the repository, such as a missing approval or check, holds a merge up. */
export class MergeBlocked extends ButlerError {
  constructor(
    message: string,
    help: string,
    /** The server's own words. */
    readonly reason: string,
  ) {
    super(message, help);
  }
}

export const notAnApi = ({ name, root }: ApiDescription): ButlerError =>
  new ButlerError(
    `${root} does not answer like ${name}'s API`,
    "check the fleet's forge and its API URL, and that no proxy or sign-in page is in the way",
  );

export class RateLimited extends ButlerError {
  constructor({ name }: ApiDescription, seconds: number) {
    super(
      `${name}'s rate limit does not lift soon enough to wait for it`,
      `run the command again in ${Math.ceil(seconds / 60)} min; repeating it is safe`,
    );
  }
}

/** A failure that may pass. The message follows the forge's name, and the user sees `cause` if it does not pass. */
export class Retryable extends Error {
  constructor(
    message: string,
    override readonly cause: ButlerError,
  ) {
    super(message);
  }
}

export function retryIfUnanswered(error: unknown): never {
  throw error instanceof NoAnswer ? new Retryable('did not answer', error) : error;
}

function explainRefusal(api: ApiDescription, status: number, reason: string): [message: string, help?: string] {
  const { name, root, repository, tokenSource, tokenNeeds } = api;
  const answer = reason ? `${status}: ${reason}` : status;
  switch (status) {
    case 401:
      return [
        `${name} did not accept the token from ${tokenSource} (${answer})`,
        `it may have expired or belong to another server; use one that has ${tokenNeeds}`,
      ];
    case 403:
      return [
        `${name} does not let the token from ${tokenSource} do this in ${repository} (${answer})`,
        `use a token that has ${tokenNeeds}, from an account that may write to the repository`,
      ];
    case 404:
      return [
        `${name} did not find ${repository}, or what was asked for in it, at ${root} (${answer})`,
        `check the remote's URL, and that the token from ${tokenSource} can see it: a private repository looks missing`,
      ];
    default:
      return [`${name} refused a request about ${repository} (${answer})`];
  }
}

/** The words in an error reply. Forges put them in `message`, `error` or `errors`, as text, lists or objects. */
export function reasonIn(body: string): string {
  try {
    const { message, error, error_description, errors } = JSON.parse(body) as Record<string, unknown>;
    return [message, error, error_description, errors].flat().map(wordsOf).filter(Boolean).join(': ');
  } catch {
    return body.trimStart().startsWith('<') ? '' : body.trim();
  }
}

function wordsOf(detail: unknown): string {
  if (typeof detail === 'string') return detail;
  if (typeof detail !== 'object' || detail === null) return '';
  const { message, field, code } = detail as Record<string, unknown>;
  if (typeof message === 'string') return message;
  return typeof field === 'string' && typeof code === 'string' ? `${field} ${code}` : JSON.stringify(detail);
}

export const isRefusal = (error: unknown, ...statuses: number[]): error is Refusal =>
  error instanceof Refusal && statuses.includes(error.status);

/** `undefined` where the server answers with one of these statuses. */
export const unless = <Result>(statuses: number[], request: Promise<Result>): Promise<Result | undefined> =>
  request.catch((error: unknown) => {
    if (!isRefusal(error, ...statuses)) throw error;
    return undefined;
  });
