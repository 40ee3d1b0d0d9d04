import { Cli } from 'clipanion';
import { describe, expect, it, vi } from 'vitest';
import { commandFirst } from '../../cli/usage.js';

const programs = vi.hoisted(() => new Map<string, any[]>());
vi.mock('../../cli/main.js', () => ({ main: (name, _, commands) => programs.set(name, commands) }));
await import('../../cli/butlerctl.js');
await import('../../cli/butleradm.js');

/** What a shell would hand the program. */
const argumentsIn = (example: string) =>
  [...example.slice(example.indexOf('$0') + 2).matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)]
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
