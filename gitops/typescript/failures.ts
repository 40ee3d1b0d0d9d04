// Turns what an app throws into messages with a line of the fleet. The current folder is the fleet.
import { isAbsolute, relative, sep } from 'node:path';
import { InvalidProps } from '../../constructs/library/props.js';
import { messageOf } from '../../lib/errors.js';
import type { Failure, Site } from './report.js';

const POSITION = /((?:[A-Za-z]:)?[\\/].*\.[cm]?[jt]s):(\d+):\d+\)?\s*$/gm;
const FIX = 'put that right, and run `butlerctl synth` again';

/** The innermost place in a stack trace that is the fleet's own. */
export function siteIn(stack = ''): Site | undefined {
  for (const [, path = '', line] of stack.matchAll(POSITION)) {
    const file = relative('.', path).replaceAll(sep, '/');
    if (isAbsolute(path) && file.startsWith('fleet/') && !file.includes('/node_modules/'))
      return { file, line: Number(line) };
  }
  return undefined;
}

export function failuresOf(error: unknown, provided: readonly string[]): Failure[] {
  const site = siteIn(error instanceof Error ? error.stack : undefined);
  if (error instanceof InvalidProps) {
    return error.problems.map(({ message, help }) => ({ message: `${error.subject}: ${message}`, help, site }));
  }
  const [firstLine = '', ...rest] = messageOf(error).trim().split('\n');
  if (firstLine.startsWith('Cannot find module')) {
    const help = `check the name; packages other than ${provided.join(', ')} need an \`npm install\` in the fleet`;
    return [{ message: firstLine, help, site }];
  }
  // The lines after a syntax error only repeat its place.
  const isSyntax = firstLine.startsWith('ParseError:');
  const message = isSyntax ? firstLine.replace('ParseError', 'syntax error') : [firstLine, ...rest].join(' ');
  return [{ message: message.trim() || 'the app failed', help: FIX, site }];
}
