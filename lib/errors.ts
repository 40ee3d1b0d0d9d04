/** A failure that the user can act on. It is printed without a stack trace. */
export class ButlerError extends Error {
  constructor(
    message: string,
    /** What to do about it. */
    readonly help?: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A mistake in the command line, which exits with 2. */
export class UsageMistake extends Error {}

/** For a failure that needs no report, or whose message would quote a secret. */
export function orElse<T, Fallback = undefined>(attempt: () => T, fallback?: Fallback): T | Fallback {
  try {
    return attempt();
  } catch {
    return fallback as Fallback;
  }
}
