import type { Context } from './command.js';

/** The line that the user types, or nothing if they end the input instead. */
export async function ask(question: string, { stdin, stderr }: Context): Promise<string> {
  const { createInterface } = await import('node:readline');
  stderr.write(question);
  const lines = createInterface({ input: stdin, terminal: false });
  try {
    for await (const line of lines) return line.trim();
    return '';
  } finally {
    lines.close();
  }
}
