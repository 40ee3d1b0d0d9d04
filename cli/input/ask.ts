import { createInterface } from 'node:readline';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import type { Context } from '../context.js';

export const isTerminal = (stream: object): boolean => 'isTTY' in stream && !!stream.isTTY;

/** The line that the user types, or nothing if they end the input instead. */
export async function ask(question: string, { stdin, stderr }: Context): Promise<string> {
  stderr.write(question);
  const lines = createInterface({ input: stdin, terminal: false });
  try {
    for await (const line of lines) return line.trim();
    return '';
  } finally {
    lines.close();
  }
}

/** Asks twice, and shows nothing of what is typed. */
export async function askNewPassword({ stdin, stderr }: Context): Promise<string> {
  if (!isTerminal(stdin)) throw new UsageMistake('there is no terminal to ask on: pass --password-file');
  // With no output it echoes nothing, and Ctrl-C ends its lines.
  const terminal = createInterface({ input: stdin, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  async function ask(question: string): Promise<string> {
    stderr.write(question);
    const line = await lines.next();
    stderr.write('\n');
    if (line.done) throw new ButlerError('no password was given, so nothing was changed');
    return line.value;
  }
  try {
    const password = await ask('New password: ');
    if (password === (await ask('Again: '))) return password;
    throw new ButlerError('the two differ, so nothing was changed', 'run it again');
  } finally {
    terminal.close();
  }
}
