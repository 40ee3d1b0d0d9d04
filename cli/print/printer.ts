import type { BaseContext } from 'clipanion';
import picocolors from 'picocolors';
import { table, type Cell } from './table.js';

export type Palette = ReturnType<typeof picocolors.createColors>;

/** Results go to stdout, and all else to stderr. Only a terminal gets colour. */
export class Printer {
  readonly colours: Palette;
  readonly errorColours: Palette;

  constructor(
    private readonly context: BaseContext,
    readonly format?: string,
    readonly wantsDiff = false,
  ) {
    const { env, stdout, stderr } = context;
    const paletteFor = (stream: object): Palette =>
      picocolors.createColors(
        'isTTY' in stream && !!stream.isTTY && !env.NO_COLOR && !env.BUTLER_NO_COLOR && env.TERM !== 'dumb',
      );
    this.colours = paletteFor(stdout);
    this.errorColours = paletteFor(stderr);
  }

  get wantsData(): boolean {
    return this.format === 'json' || this.format === 'yaml';
  }

  text(text: string): void {
    if (text) this.context.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  }

  notice(message: string): void {
    this.context.stderr.write(`${message}\n`);
  }

  /** The data if that was asked for, else its description. */
  async result(data: unknown, describe: (colours: Palette) => string): Promise<void> {
    if (this.format === 'yaml') this.text((await import('../../constructs/yaml.js')).toYamlInOrder(data));
    else this.text(this.format === 'json' ? JSON.stringify(data, null, 2) : describe(this.colours));
  }

  /** A table with these columns, by their headings. An empty list is still a list as data. */
  async list<T>(items: readonly T[], columns: Record<string, (item: T) => Cell>, whenEmpty?: string): Promise<void> {
    if (items.length === 0 && whenEmpty) this.notice(whenEmpty);
    await this.result(items, () =>
      table(
        Object.keys(columns),
        items.map((item) => Object.values(columns).map((cellOf) => cellOf(item))),
      ),
    );
  }

  /** A resource's text is its YAML. */
  async resource(resource: object): Promise<void> {
    const { toYamlInOrder } = await import('../../constructs/yaml.js');
    await this.result(resource, () => toYamlInOrder(resource));
  }

  usageMistake(message: string, command: string): 2 {
    for (const line of message.split('\n')) this.notice(`${this.errorColours.red('error')}: ${line}`);
    this.notice(`See \`${command.trim()} --help\`.`);
    return 2;
  }
}
