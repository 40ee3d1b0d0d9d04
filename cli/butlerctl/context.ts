import { Command, Option } from 'clipanion';
import { readUserConfig } from '../../gitops/user-config.js';
import { UsageMistake } from '../../lib/errors.js';
import { readLogin } from '../../management/sign-in/logins.js';
import { ButlerCommand, formatOption } from '../base/command.js';

class ContextList extends ButlerCommand {
  static override paths = [
    ['context', 'list'],
    ['context', 'ls'],
  ];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: 'List the fleets that you work with',
    examples: [['With who you are in each', '$0 context list']],
  });
  override format = formatOption();

  protected async run(): Promise<void> {
    const { env } = this.context;
    const config = readUserConfig(env);
    const contexts = await Promise.all(
      config.contexts.map(async (context) => {
        const login = await readLogin(env, context.name);
        return {
          ...context,
          current: context.repo === config.repo,
          user: login?.user,
          server: login?.server?.endpoint,
        };
      }),
    );
    this.printer.list(
      contexts,
      {
        CURRENT: ({ current }) => (current ? '*' : ' '),
        NAME: ({ name }) => name,
        TEAM: ({ team }) => team,
        USER: ({ user }) => user,
        SERVER: ({ server }) => server,
        FOLDER: ({ repo }) => repo,
      },
      'No contexts. Add one with `butlerctl login URL`.',
    );
  }
}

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
    // Listing contexts loads no fleet.
    const { useContext } = await import('../../management/sign-in/use-context.js');
    const context = await useContext(this, this.environment);
    this.printer.result(context, () => `Using ${context.name}${context.team ? `, team ${context.team}` : ''}.`);
  }
}

export const commands = [ContextList, ContextUse];
