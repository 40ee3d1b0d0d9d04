import { Command, Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { listContexts, useContext } from '../../management/sign-in/use-context.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { ResourceCommands } from '../base/resource-commands.js';

const list = new ResourceCommands('context', 'Signing in').listFrom(ButlerCommand, {
  description: 'List the fleets that you work with',
  examples: [['With who you are in each', '$0 context list']],
  flags: () => ({ format: formatOption() }),
  items: ({ context }) => listContexts(context.env),
  columns: {
    CURRENT: ({ current }) => (current ? '*' : ' '),
    NAME: ({ name }) => name,
    TEAM: ({ team }) => team,
    USER: ({ user }) => user,
    SERVER: ({ server }) => server,
    FOLDER: ({ repo }) => repo,
  },
  whenEmpty: 'No contexts. Add one with `butlerctl login URL`.',
});

class ContextUse extends ButlerCommand {
  static override paths = [['context', 'use']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: 'Choose the fleet that commands use outside a checkout, and the team that they assume there',
    examples: [
      ['Another fleet', '$0 context use prod'],
      ['With a default team', '$0 context use prod --team payments'],
      ['Another team of the current fleet', '$0 context use web'],
    ],
  });
  override format = formatOption();
  name = Option.String();
  team = Option.String('--team', { description: 'The default team' });
  anyTeam = Option.Boolean('--any-team', false, { description: 'Forget the default team' });
  server = Option.String('--server', { hidden: true });

  protected async run(): Promise<void> {
    if (this.team !== undefined && this.anyTeam) throw new UsageMistake('give either --team or --any-team');
    const context = await useContext(this, this.environment);
    this.printer.result(context, () => `Using ${context.name}${context.team ? `, team ${context.team}` : ''}.`);
  }
}

export const commands = [list, ContextUse];
