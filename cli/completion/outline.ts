// What may be typed next, for every series of words that leads to a command.
import type { IndexedCommand } from '../command-index.js';

export interface Choice {
  readonly word: string;
  readonly description: string;
}

export interface Outline {
  /** By the words so far, joined by spaces. Each list holds subcommands, flags or both. */
  readonly choices: ReadonlyMap<string, readonly Choice[]>;
  /** Flags whose next word is their value, and so no command. */
  readonly valueFlags: readonly string[];
}

export function outlineOf(commands: readonly IndexedCommand[]): Outline {
  const choices = new Map<string, Choice[]>();
  const takesValue = new Map<string, boolean>();
  const offer = (after: readonly string[], word: string, description = ''): void => {
    const list = choices.get(after.join(' ')) ?? [];
    choices.set(after.join(' '), list);
    if (!list.some((each) => each.word === word)) list.push({ word, description: description.trim() });
  };
  for (const command of commands) {
    const { options } = command.definition;
    for (const path of command.paths.filter(([first]) => !first?.startsWith('-'))) {
      path.forEach((word, depth) =>
        offer(path.slice(0, depth), word, depth === path.length - 1 ? command.description : ''),
      );
      for (const { nameSet, definition, description } of options) {
        for (const name of nameSet) {
          offer(path, name, description);
          takesValue.set(name, definition.includes('#') && takesValue.get(name) !== false);
        }
      }
      offer(path, '--help', 'Show the options and examples');
    }
  }
  return { choices, valueFlags: [...takesValue].flatMap(([name, takes]) => (takes ? [name] : [])) };
}
