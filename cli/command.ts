// Commands import what they run only when they run, so that help and usage errors are instant.
import { Command, Option, type BaseContext } from 'clipanion';
import * as t from 'typanion';
import type { Environment, Workspace } from '../gitops/workspace.js';
import { Printer } from './print/printer.js';

export interface Context extends BaseContext {
  readonly cwd: string;
}

/** A mistake in the command line. */
export class UsageMistake extends Error {}

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

export abstract class ButlerCommand extends Command<Context> {
  verbose = Option.Boolean('-v,--verbose', false, { hidden: true });
  /** Where `-o` is not a format, the command's results are text. */
  protected format?: string;
  protected diff?: boolean;

  protected get printer(): Printer {
    return new Printer(this.context, this.format, this.diff);
  }

  protected get environment(): Environment {
    return { cwd: this.context.cwd, env: this.context.env, notify: (message) => this.printer.notice(message) };
  }

  protected abstract run(): Promise<number | void>;

  async execute(): Promise<number> {
    try {
      return (await this.run()) ?? EXIT.done;
    } catch (error) {
      if (error instanceof UsageMistake)
        return this.printer.usageMistake(error.message, `${this.cli.binaryName} ${this.path.join(' ')}`);
      const { printFailure } = await import('./print/failure.js');
      await printFailure(this.printer, error, this.verbose);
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

export abstract class WorkspaceCommand extends ButlerCommand {
  repo = Option.String('--repo', { description: 'The fleet. Default: BUTLER_REPO, then this folder or one above' });

  protected async workspace(): Promise<Workspace> {
    const { Workspace } = await import('../gitops/workspace.js');
    return Workspace.find(this.repo, this.environment);
  }
}

/** Works on a fleet, and prints its result as text, JSON or YAML. */
export abstract class FleetCommand extends WorkspaceCommand {
  override format = formatOption();
}
