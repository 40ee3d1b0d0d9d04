import { Command, Option } from 'clipanion';
import type { FleetContext } from '../../gitops/user-config.js';
import { ButlerCommand, formatOption, UsageMistake } from '../command.js';
import { table } from '../print/table.js';

export class ContextList extends ButlerCommand {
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
    const [{ readUserConfig }, { readLogin }] = await Promise.all([
      import('../../gitops/user-config.js'),
      import('../../management/sign-in/logins.js'),
    ]);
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
    if (contexts.length === 0) this.printer.notice('No contexts. Add one with `butlerctl login URL`.');
    await this.printer.result(contexts, () =>
      table(
        ['CURRENT', 'NAME', 'TEAM', 'USER', 'SERVER', 'FOLDER'],
        contexts.map(({ current, name, team, user, server, repo }) => [
          current ? '*' : ' ',
          name,
          team,
          user,
          server,
          repo,
        ]),
      ),
    );
  }
}

export class ContextUse extends ButlerCommand {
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
    const { saveContext } = await import('../../management/sign-in/contexts.js');
    const context = await this.chosen();
    await saveContext(this.context.env, context, { makeCurrent: true });
    await this.printer.result(context, () => `Using ${context.name}${context.team ? `, team ${context.team}` : ''}.`);
  }

  private async chosen(): Promise<FleetContext> {
    const [{ findContext }, { contextAt, readUserConfig }, { Workspace }, { viewFleet }, { findResource }] =
      await Promise.all([
        import('../../management/sign-in/contexts.js'),
        import('../../gitops/user-config.js'),
        import('../../gitops/workspace.js'),
        import('../../gitops/inventory.js'),
        import('../../gitops/operations/find.js'),
      ]);
    const { env } = this.context;
    const config = readUserConfig(env);
    // Go Butler's form names a team, and with --server where it is.
    const isTeam =
      !!this.server || (this.team === undefined && !config.contexts.some(({ name }) => name === this.name));
    const context =
      (isTeam && !this.server && contextAt(config, config.repo)) || findContext(env, this.server ?? this.name);
    const team = isTeam ? this.name : this.team;
    if (team === undefined) return { ...context, team: this.anyTeam ? undefined : context.team };
    const { fleet } = (await viewFleet(Workspace.find(context.repo, this.environment), { withForge: false })).loaded;
    if (isTeam && !this.server && !fleet.resources.get('Team', team)) return findContext(env, this.name);
    return { ...context, team: findResource(fleet, 'Team', team).metadata.name };
  }
}
