import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import type { Environment } from '../../gitops/workspace.js';
import { UsageMistake } from '../../lib/errors.js';
import { EXIT, type Context } from '../context.js';
import { printFailure } from '../print/failure.js';
import { Printer } from '../print/printer.js';

export abstract class ButlerCommand extends Command<Context> {
  verbose = Option.Boolean('-v,--verbose', false, { hidden: true });
  /** Where `-o` is not a format, the command's results are text. */
  format?: string;
  protected diff?: boolean;

  get printer(): Printer {
    return new Printer(this.context, this.format, this.diff);
  }

  get environment(): Environment {
    return { cwd: this.context.cwd, env: this.context.env, notify: (message) => this.printer.notice(message) };
  }

  protected abstract run(): Promise<number | void> | number | void;

  async execute(): Promise<number> {
    try {
      return (await this.run()) ?? EXIT.done;
    } catch (error) {
      if (error instanceof UsageMistake)
        return this.printer.usageMistake(error.message, `${this.cli.binaryName} ${this.path.join(' ')}`);
      printFailure(this.printer, error, this.verbose);
      return EXIT.failed;
    }
  }
}

export const formatOption = (): string | undefined =>
  Option.String('-o,--output', {
    description: 'json or yaml, instead of text',
    validator: t.isEnum(['json', 'yaml', 'table', 'wide']),
  });

export const diffOption = (): boolean =>
  Option.Boolean('--diff', false, { description: 'Add the diff of the manifests to the plan' });
