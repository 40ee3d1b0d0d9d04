import { Command, Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { logIn, logOut } from '../../management/session.js';
import { FleetCommand } from '../base/fleet-command.js';
import { isContextName, portOption } from '../input/options.js';

class SignIn extends FleetCommand {
  static override paths = [['login']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Sign in to a fleet with its identity provider, cloning it if you give the repository's URL",
    examples: [
      ['The first time', '$0 login https://git.example.com/acme/fleet.git'],
      ['Without the repository', '$0 login --kubeconfig shop.kubeconfig'],
      ['Again, over SSH', '$0 login --no-browser'],
    ],
  });
  url = Option.String({ required: false });
  server = Option.String('--server', { hidden: true });
  name = Option.String('--name', { description: "The context's name. Default: the fleet's", validator: isContextName });
  folder = Option.String('--path', { description: "The fleet's folder, in a repository that holds several" });
  branch = Option.String('--branch', { description: "The branch with the fleet, if not the repository's default" });
  kubeconfig = Option.String('--kubeconfig', { description: "A cluster's kubeconfig, in place of the repository" });
  browser = Option.Boolean('--browser', true, { description: 'With --no-browser, sign in on another device' });
  port = portOption('The loopback port that the issuer redirects to. Default: any free one');

  protected async run(): Promise<void> {
    const { name, folder, branch, repo, kubeconfig, printer, url = this.server } = this;
    if (!url && (folder ?? branch)) throw new UsageMistake("--path and --branch go with the repository's URL");
    if (url && repo) throw new UsageMistake('give either a URL or --repo');
    if (kubeconfig !== undefined && (url ?? repo ?? name))
      throw new UsageMistake('--kubeconfig names the fleet: leave out the URL, --repo and --name');
    const session = await logIn(
      {
        ...{ url, name, path: folder, branch, repo, kubeconfig },
        useBrowser: this.browser,
        port: this.port ?? 0,
        stdin: this.context.stdin,
        warn: (message) => printer.notice(`${printer.errorColours.yellow('warning')}: ${message}`),
      },
      this.environment,
    );
    const { context, user, kubeconfig: file } = session;
    printer.result(session, () =>
      [
        `Signed in to ${context} as ${user}.`,
        ...(file && session.repo ? [`For kubectl on the management cluster: export KUBECONFIG=${file}`] : []),
      ].join('\n'),
    );
  }
}

class SignOut extends FleetCommand {
  static override paths = [['logout']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Forget a fleet's tokens, and have the issuer revoke them",
    examples: [['Of another context', '$0 logout prod']],
  });
  name = Option.String({ name: 'context', required: false, validator: isContextName });

  protected async run(): Promise<void> {
    const { context, user } = await logOut(this, this.environment);
    this.printer.result({ context, user }, () =>
      user === undefined ? `You were not signed in to ${context}.` : `Signed ${user} out of ${context}.`,
    );
  }
}

export const commands = [SignIn, SignOut];
