import type { BaseContext } from 'clipanion';
import picocolors from 'picocolors';
import { printable, withoutPrivateKeys } from '../../lib/text.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { tableOf, type Columns } from './table.js';

const COLOURS = ['bold', 'red', 'yellow', 'green', 'cyan'] as const;
export type Palette = Record<(typeof COLOURS)[number], (text: string) => string>;

export interface ListLayout<Item> {
  /** Those that `-o wide` adds. */
  readonly wideColumns?: Columns<Item>;
  readonly whenEmpty?: string;
  /** As JSON output has one. @default the item itself */
  readonly data?: (item: Item) => object;
}

const ESCAPE = '\x1b';
/** Stands for the escape character in our own colours until they are written. Nobody else's text can hold it. */
const OWN_ESCAPE = `\ue000${Math.random()}`;

function paletteOf(isOn: boolean): Palette {
  const colours = picocolors.createColors(isOn);
  const paint = (name: keyof Palette) => (text: string) =>
    colours[name]('|').replaceAll(ESCAPE, OWN_ESCAPE).split('|').join(text);
  return Object.fromEntries(COLOURS.map((name) => [name, paint(name)])) as Palette;
}

/** The runners of GitHub and Gitea Actions take these in a job's output for commands. */
const RUNNER_COMMAND = /(?<=^[ \t]*:):(?=[a-z][\w-]*[ :])|(?<=#)#(?=\[)/gim;

/**
 * Results go to stdout, and all else to stderr. Only a terminal gets colour. Whatever it is given, it writes no private
 * key, and nothing that steers a terminal.
 */
export class Printer {
  readonly colours: Palette;
  readonly errorColours: Palette;
  private showsKeys = false;

  constructor(
    private readonly context: BaseContext,
    readonly format?: string,
    readonly wantsDiff = false,
  ) {
    const { env, stdout, stderr } = context;
    const paletteFor = (stream: object): Palette =>
      paletteOf('isTTY' in stream && !!stream.isTTY && !env.NO_COLOR && !env.BUTLER_NO_COLOR && env.TERM !== 'dumb');
    this.colours = paletteFor(stdout);
    this.errorColours = paletteFor(stderr);
  }

  get wantsData(): boolean {
    return this.format === 'json' || this.format === 'yaml';
  }

  text(text: string): void {
    if (text) this.context.stdout.write(this.safe(text.endsWith('\n') ? text : `${text}\n`));
  }

  notice(message: string): void {
    this.context.stderr.write(this.safe(`${message}\n`));
  }

  /** For a result that is meant to hold a private key, such as a kubeconfig. */
  withKeys(): Printer {
    const printer = new Printer(this.context, this.format, this.wantsDiff);
    printer.showsKeys = true;
    return printer;
  }

  private safe(text: string): string {
    const shown = printable(this.showsKeys ? text : withoutPrivateKeys(text)).replaceAll(OWN_ESCAPE, ESCAPE);
    if (!this.context.env.GITHUB_ACTIONS) return shown;
    return shown.replace(RUNNER_COMMAND, (each) => (each === ':' ? '\\u003a' : '\\u0023'));
  }

  /** The data if that was asked for, else its description. */
  result(data: unknown, describe: (colours: Palette) => string): void {
    if (this.format === 'yaml') this.text(toYamlInOrder(data));
    else this.text(this.format === 'json' ? JSON.stringify(data, null, 2) : describe(this.colours));
  }

  /** An empty list is still a list as data. */
  list<T>(items: readonly T[], columns: Columns<T>, { wideColumns, whenEmpty, data }: ListLayout<T> = {}): void {
    if (items.length === 0 && whenEmpty) this.notice(whenEmpty);
    const shown = { ...columns, ...(this.format === 'wide' && wideColumns) };
    this.result(data ? items.map(data) : items, () => tableOf(items, shown));
  }

  usageMistake(message: string, command: string): 2 {
    for (const line of message.split('\n')) this.notice(`${this.errorColours.red('error')}: ${line}`);
    this.notice(`See \`${command.trim()} --help\`.`);
    return 2;
  }
}
