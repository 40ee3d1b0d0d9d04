import { ButlerError } from '../../lib/errors.js';

/** An answer other than a 2xx, in words that the caller may read. */
export class HttpError extends ButlerError {
  constructor(
    readonly status: number,
    message: string,
    help?: string,
  ) {
    super(message, help);
  }
}

/** The same words for what is absent and for what is another team's. */
export const notFound = (what: string): HttpError =>
  new HttpError(404, `there is no ${what} that you may see`, 'check its name, or ask an admin of its team for a role');
