import { Command, Option } from 'clipanion';
import { fleetSettings, toolSource as sourceSchema } from '../../crds/fleet-settings.js';
import { nameOf } from '../../gitops/forges/forge.js';
import { initFleet } from '../../gitops/init/init.js';
import { shellQuoted } from '../../lib/text.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { fromFlags } from '../input/flags.js';
import { printDiagnostics } from '../print/diagnostics.js';
import { pullRequestData } from '../print/outcome.js';

/** So that the next steps can be pasted into a shell. */
function asWord(folder: string): string {
  const path = folder.replace(/^-/, './-');
  return /^[\p{L}\p{N}_./-]+$/u.test(path) ? path : shellQuoted(path);
}

class Init extends ButlerCommand {
  static override paths = [['init']];
  static override usage = Command.Usage({
    category: 'The fleet',
    description: 'Start a fleet repository',
    details:
      'It is committed on main and pushed to an empty remote, or proposed to a remote that has history. You become its first platform admin.',
    examples: [
      ['To try things out', '$0 init demo --example'],
      ['On GitHub', '$0 init fleet --remote git@github.com:example/fleet.git'],
    ],
  });
  folder = Option.String({ name: 'dir' });
  forge = Option.String('--forge', {
    description: 'git, github, gitlab or gitea. Default: what the remote implies, else git',
  });
  engine = Option.String('--engine', { description: 'flux or argocd. Default: flux' });
  remote = Option.String('--remote', { description: 'The clone URL of a repository that exists' });
  example = Option.Boolean('--example', false, { description: 'Start with providers, teams and clusters to look at' });
  name = Option.String('--name', { description: "The fleet's name. Default: its folder's" });
  forgeApiUrl = Option.String('--forge-api-url', {
    description: "The forge's API root, if it does not follow from the remote",
  });
  login = Option.String('--forge-login', { description: 'Your account on the forge. Default: the forge is asked' });
  toolSource = Option.String('--tool-source', {
    description: 'The Git or tarball URL that CI installs Butler from. Default: the clone that this one runs from',
  });
  runnerLabels = Option.Array('--runner-label', {
    description: "A label, or on GitLab a tag, of the runner for the fleet's jobs. Default: ubuntu-latest, and no tag",
  });
  override format = formatOption();

  protected async run(): Promise<void> {
    const chosen = fromFlags(fleetSettings.partial().extend({ toolSource: sourceSchema.optional() }), [
      ['--name', 'name', this.name],
      ['--forge', 'forge', this.forge],
      ['--engine', 'engine', this.engine],
      ['--forge-api-url', 'forgeApiUrl', this.forgeApiUrl],
      ['--tool-source', 'toolSource', this.toolSource],
      ['--runner-label', 'runnerLabels', this.runnerLabels],
    ]);
    const { folder, remote, example, login } = this;
    const { root, settings, status, pullRequest, diagnostics, hasGate } = await initFleet(
      { ...chosen, folder, remote, example, login },
      this.environment,
    );
    printDiagnostics(this.printer, diagnostics);
    const { name, forge, engine, baseBranch } = settings;
    const firstStep = example
      ? 'butlerctl cluster list'
      : 'butleradm provider create --from-file FILE   # a ProviderConfig, which says where machines run';
    const protect = hasGate
      ? '  butleradm repo protect   # once a pull request has passed the gate, so that none merges without it'
      : undefined;
    const lines = pullRequest
      ? [
          `The remote has history, so the fleet ${name} is proposed as ${nameOf(pullRequest)}.`,
          pullRequest.url,
          '',
          'Next:',
          `  git switch --detach origin/${pullRequest.branch}   # to look at it`,
          `  butlerctl pr merge --repo ${asWord(folder)}`,
          `  git switch ${baseBranch} && git pull`,
          protect,
        ]
      : [
          `Started the fleet ${name} in ${root}, ${status === 'pushed' ? 'and pushed it to' : 'committed on'} ${baseBranch} (forge ${forge}, engine ${engine}).`,
          '',
          'Next:',
          `  cd ${asWord(folder)}`,
          protect,
          `  ${firstStep}`,
        ];
    this.printer.result({ status, root, settings, pullRequest: pullRequest && pullRequestData(pullRequest) }, () =>
      lines.filter((line) => line !== undefined).join('\n'),
    );
  }
}

export const commands = [Init];
