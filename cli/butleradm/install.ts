import { Command, Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import { installFleet, type InstallReport } from '../../management/install/install-fleet.js';
import { INSTALLERS } from '../../management/install/installers.js';
import { InstallingCommand } from '../base/installing-command.js';
import { kubeContextOption, timeoutOption } from '../input/options.js';

function describe({ status, server, repository, branch, revision, engine, webhook }: InstallReport): string {
  const title = [INSTALLERS[engine.type].title, engine.version].filter(Boolean).join(' ');
  const source = `${branch} of ${repository}`;
  const woken = webhook && webhook.action !== 'manual' ? `\nThe forge reports each push to ${webhook.url}` : '';
  return status === 'planned'
    ? `${server} would ${engine.action === 'applied' ? 'get' : 'keep'} ${title}, and follow ${source}.\nDry run: nothing was changed.`
    : `${title} on ${server} follows ${source}${revision ? `, now at ${revision.slice(0, 12)}` : ''}.${woken}\nWatch the platform come up with: butleradm status`;
}

class Install extends InstallingCommand {
  static override paths = [['install']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: "Make an existing cluster the fleet's management cluster. Safe to repeat",
    examples: [
      ['Over HTTPS', '$0 install --context prod --git-token-file token --age-key-file platform.agekey'],
      ['Over SSH', '$0 install --context prod --ssh-key-file deploy-key --known-hosts-file known_hosts'],
      ['Without the internet', '$0 install --context prod --git-token-file token --engine-manifests install.yaml'],
    ],
  });
  kubeconfig = Option.String('--kubeconfig', {
    description: "An administrator's. Default: KUBECONFIG, ~/.kube/config",
  });
  kubeContext = kubeContextOption();
  hasMoved = Option.Boolean('--moved', false, { description: 'The fleet has moved to another URL, branch or folder' });
  rebuilds = Option.Boolean('--build-clusters', false, {
    description: "The fleet's clusters run nowhere, though it names a management cluster: build them all here",
  });
  webhookUrl = Option.String('--webhook-url', {
    description: "Where the forge reaches Flux's Service webhook-receiver. A merge then wakes Flux at once",
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Make every check, and change nothing' });
  wait = Option.Boolean('--wait', true, { description: 'Wait for the first sync. --no-wait does not' });
  timeout = timeoutOption('How long to wait. Default: 10m');

  protected async run(): Promise<void> {
    if (this.timeout && !this.wait) throw new UsageMistake('--timeout has no effect with --no-wait');
    const { cwd, env } = this.context;
    const inputs = await this.installInputs();
    const report = await installFleet(
      this.workspace(),
      {
        ...inputs,
        hasMoved: this.hasMoved,
        buildsClusters: this.rebuilds,
        webhookUrl: this.webhookUrl,
        dryRun: this.dryRun,
        waitSeconds: this.wait ? toSeconds(this.timeout ?? '10m') : undefined,
      },
      { cwd, env, kubeconfig: this.kubeconfig, context: this.kubeContext },
    );
    this.printer.result(report, () => describe(report));
  }
}

export const commands = [Install];
