// The moment in which a base requires no review. Whatever happens in it, the rules come back or the user is told.
import { ButlerError, messageOf } from '../../lib/errors.js';
import { Refusal, retryIfUnanswered } from './api-errors.js';
import type { Connection } from './connection.js';
import type { HostedForgeOptions } from './forge.js';
import type { ReviewDemand } from './pull-request-api.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function whileLifted(
  demand: ReviewDemand,
  work: () => Promise<void>,
  connection: Connection,
  { baseBranch, notify }: Pick<HostedForgeOptions, 'baseBranch' | 'notify'>,
): Promise<void> {
  const send = (step: keyof ReviewDemand): Promise<unknown> =>
    connection.retry(() => demand[step]().catch(retryIfUnanswered));
  const restore = (): Promise<unknown> =>
    send('restore').catch((error: unknown) => {
      throw new ButlerError(
        `${baseBranch} may now require no review: ${messageOf(error)}`,
        'run `butleradm repo protect` at once',
      );
    });
  const holdOn = (): void => notify(`One moment: ${baseBranch} must get its rules back first.`);
  for (const signal of ENDING_SIGNALS) process.on(signal, holdOn);
  try {
    await send('lift').catch(async (error: unknown) => {
      // It may have got half way. If it was refused at the start, so is this.
      await (error instanceof Refusal ? demand.restore().catch(() => undefined) : restore());
      const message = `the reviews that ${baseBranch} requires could not be lifted: ${messageOf(error)}`;
      throw new ButlerError(message, "use the token of one of the repository's administrators");
    });
    await work().finally(restore);
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, holdOn);
  }
}
