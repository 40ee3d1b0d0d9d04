import { once } from 'node:events';
import { Command } from 'clipanion';
import { startLocalConsole } from '../../console/server/local.js';
import { LiveCommand } from '../base/live-command.js';
import { EXIT } from '../context.js';
import { portOption } from '../input/options.js';

class Console extends LiveCommand {
  static override paths = [['console']];
  static override usage = Command.Usage({
    category: 'Console',
    description: 'Serve the web console on this machine, for you alone, until you interrupt it',
    details: 'It prints a link that works once. It proposes as you, and shows live state where `cluster list` would.',
    examples: [['On a free port', '$0 console']],
  });
  port = portOption('The loopback port. Default: any free one');

  protected async run(): Promise<void> {
    // A fetch that is under way must not keep it from ending, and it holds nothing that has to be saved.
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(EXIT.done));
    const { app } = await startLocalConsole({
      workspace: this.workspace(),
      port: this.port ?? 0,
      connectOptions: this.connectOptions,
      announce: (url) =>
        this.printer.result({ url }, () => `Open this link, which works once. Ctrl-C stops the console.\n\n  ${url}`),
    });
    await once(app.server, 'close');
  }
}

export const commands = [Console];
