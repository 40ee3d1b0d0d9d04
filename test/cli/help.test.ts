import { Cli } from 'clipanion';
import { describe, expect, it } from 'vitest';
import { PROGRAMS } from '../../cli/programs.js';
import { commandFirst, commandsNamedIn } from '../../cli/usage.js';
import { blocksOf, PAGES } from '../support/manual.js';

const programs = new Map<string, any[]>();
for (const name of ['butlerctl', 'butleradm'] as const) {
  const modules = await Promise.all(PROGRAMS[name].modules.map((load) => load()));
  programs.set(
    name,
    modules.flatMap(({ commands }) => commands),
  );
}

/** What a shell would hand the program. */
const argumentsIn = (example: string) =>
  [
    ...example
      .replace(/^eval "\$\((.*)\)"$/, '$1')
      .replace(/^.*?\$0/s, '')
      .matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g),
  ]
    .map(([word]) => word)
    .filter((_, index, words) => !words.slice(0, index + 1).some((word) => /^([|<>]|&&|#)/.test(word)))
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

describe.each([...programs])('%s', (_, commands) => {
  it.each(commands.map((command) => [command.paths[0].join(' '), command]))(
    '%s has examples that it accepts',
    (_, command) => {
      const { examples = [] } = command.usage;
      const parsed = examples.map(([, line]) => Cli.from([command]).process(commandFirst(argumentsIn(line))));
      expect(parsed.length).toBeGreaterThan(0);
      for (const each of parsed) expect(each).toBeInstanceOf(command);
    },
  );
});

/** Each call of a CLI in a page's shell blocks, with `$0` for the program as in an example. */
const callsIn = (page: string) =>
  [...blocksOf(page, 'sh'), ...blocksOf(page, 'console').flatMap((text) => text.match(/^\$ (.*\\\n)*.*/gm) ?? [])]
    .flatMap((text) => text.replaceAll('\\\n', '').split('\n'))
    .flatMap((line) => [
      ...line.replace(/(^|\s)#.*/, '').matchAll(/(?<=(?:^|[$|;(]|&&|=\S+ )\s*)(butlerctl|butleradm)(?= (.*))/g),
    ])
    .map(([, program, rest]) => ({ page, program, line: `$0 ${rest}` }));

it('accepts every command that the README and docs/ show', () => {
  const calls = PAGES.flatMap(callsIn);
  const refused = calls.flatMap((call) => {
    const args = commandFirst(argumentsIn(call.line));
    if (/^(completion (bash|zsh|fish)|--help)\b/.test(args.join(' '))) return [];
    try {
      Cli.from(commandsNamedIn(args, programs.get(call.program)!)).process(args);
      return [];
    } catch (error: any) {
      return [{ ...call, reason: error.message.split('\n')[0] }];
    }
  });
  expect(calls.length).toBeGreaterThan(50);
  expect(refused).toEqual([]);
});
