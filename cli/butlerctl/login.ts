import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import type { Fleet } from '../../apps/fleet.js';
import { ButlerCommand, FleetCommand, formatOption, UsageMistake } from '../command.js';
import type { Login } from '../../management/sign-in/logins.js';

const CONTEXT_NAME = t.cascade(t.isString(), [t.matchesRegExp(/^[a-z0-9][\w.-]{0,99}$/i)]);

export class SignIn extends FleetCommand {
  static override paths = [['login']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Sign in to a fleet with its identity provider, cloning it if you give the repository's URL",
    examples: [
      ['The first time', '$0 login https://git.example.com/acme/fleet.git'],
      ['Again, over SSH', '$0 login --no-browser'],
    ],
  });
  url = Option.String({ required: false });
  server = Option.String('--server', { hidden: true });
  name = Option.String('--name', { description: "The context's name. Default: the fleet's", validator: CONTEXT_NAME });
  folder = Option.String('--path', { description: "The fleet's folder, in a repository that holds several" });
  branch = Option.String('--branch', { description: "The branch with the fleet, if not the repository's default" });
  browser = Option.Boolean('--browser', true, { description: 'With --no-browser, sign in on another device' });
  port = Option.String('--port', {
    description: 'The loopback port that the issuer redirects to. Default: any free one',
    validator: t.cascade(t.isNumber(), [t.isInteger(), t.isInInclusiveRange(1, 65535)]),
  });

  protected async run(): Promise<void> {
    const { name, folder, branch, environment, url = this.server } = this;
    if (!url && (folder ?? branch)) throw new UsageMistake("--path and --branch go with the repository's URL");
    if (url && this.repo) throw new UsageMistake('give either a URL or --repo');
    const [contexts, { readUserConfig }, { Workspace }, { viewFleet }, { signInToFleet }, { loginKubeconfigFile }] =
      await Promise.all([
        import('../../management/sign-in/contexts.js'),
        import('../../gitops/user-config.js'),
        import('../../gitops/workspace.js'),
        import('../../gitops/inventory.js'),
        import('../../management/sign-in/sign-in.js'),
        import('../../management/sign-in/logins.js'),
      ]);
    const { cwd, env, stdin } = this.context;
    const known = this.repo ? undefined : readUserConfig(env).contexts.find((each) => each.name === name);
    const context = url
      ? await contexts.contextOfUrl({ url, name, path: folder, branch }, environment)
      : (known ?? (await contexts.contextOfCheckout(await this.workspace(), name)));
    // A sign-in that fails must not turn later commands to another fleet.
    await contexts.saveContext(env, context, { makeCurrent: false });
    const { fleet } = (await viewFleet(Workspace.find(context.repo, environment), { withForge: false })).loaded;
    const request = { context: context.name, useBrowser: this.browser, port: this.port ?? 0 };
    const login = await signInToFleet(fleet, { ...request, cwd, env, stdin, tell: environment.notify });
    await contexts.saveContext(env, context, { makeCurrent: true });
    await this.warnOfGaps(fleet, login);

    const kubeconfig = login.server && loginKubeconfigFile(env, context.name);
    const data = {
      context: context.name,
      repo: context.repo,
      user: login.user,
      server: login.server?.endpoint,
      kubeconfig,
    };
    await this.printer.result(data, () =>
      [
        `Signed in to ${context.name} as ${login.user}.`,
        ...(kubeconfig ? [`For kubectl on the management cluster: export KUBECONFIG=${kubeconfig}`] : []),
      ].join('\n'),
    );
  }

  private async warnOfGaps(fleet: Fleet, { refreshToken, expiresAt, server }: Login): Promise<void> {
    const warn = (message: string): void =>
      this.printer.notice(`${this.printer.errorColours.yellow('warning')}: ${message}`);
    if (!refreshToken) warn(`the issuer gave no refresh token, so this sign-in ends at ${expiresAt}`);
    if (!server)
      return warn('the fleet does not say where its management cluster is (ButlerConfig spec.managementCluster)');
    const { connect, OutOfReach } = await import('../../management/live/connect.js');
    const { cwd, env } = this.context;
    await connect(fleet, { cwd, env, isOptional: true }).catch((error: unknown) => {
      if (!(error instanceof OutOfReach)) throw error;
      warn(`${error.message}\n  fix: ${error.help}`);
    });
  }
}

export class SignOut extends FleetCommand {
  static override paths = [['logout']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Forget a fleet's tokens, and have the issuer revoke them",
    examples: [['Of another context', '$0 logout prod']],
  });
  name = Option.String({ name: 'context', required: false, validator: CONTEXT_NAME });

  protected async run(): Promise<void> {
    const [{ findContext }, { readLogin, removeLogin }, { revoke }, { messageOf }] = await Promise.all([
      import('../../management/sign-in/contexts.js'),
      import('../../management/sign-in/logins.js'),
      import('../../management/sign-in/oidc.js'),
      import('../../lib/errors.js'),
    ]);
    const { env } = this.context;
    const context = this.name ?? (await this.contextOfWorkspace());
    if (this.name && !(await readLogin(env, context))) findContext(env, context);
    const login = await removeLogin(env, context);
    if (login?.refreshToken) {
      await revoke(login.client, login.refreshToken).catch((error: unknown) =>
        this.printer.notice(`The tokens are gone from this machine, but were not revoked: ${messageOf(error)}`),
      );
    }
    await this.printer.result({ context, user: login?.user }, () =>
      login ? `Signed ${login.user} out of ${context}.` : `You were not signed in to ${context}.`,
    );
  }

  private async contextOfWorkspace(): Promise<string> {
    const { contextAt, readUserConfig } = await import('../../gitops/user-config.js');
    const workspace = await this.workspace();
    return contextAt(readUserConfig(this.context.env), workspace.root)?.name ?? (await workspace.settings()).name;
  }
}

/** The credential plugin that our kubeconfigs name. */
export class Credential extends ButlerCommand {
  static override paths = [['credential']];
  static override usage = Command.Usage({
    category: 'Signing in',
    description: "Print a context's token for kubectl, renewed if need be. Butler's kubeconfigs run this",
    examples: [['As kubectl does', '$0 credential prod']],
  });
  override format = formatOption();
  name = Option.String({ name: 'context', validator: CONTEXT_NAME });

  protected async run(): Promise<void> {
    const { execCredential, freshLogin } = await import('../../management/sign-in/logins.js');
    const credential = execCredential(await freshLogin(this.context.env, this.name));
    await this.printer.result(credential, () => JSON.stringify(credential));
  }
}
