import { Command, Option } from 'clipanion';
import type { Goal } from '../../gitops/rollout/goal.js';
import type { Progress } from '../../gitops/rollout/rollout.js';
import type { RolloutRequest } from '../../gitops/rollout/waves.js';
import { EXIT, UsageMistake } from '../command.js';
import { isRefused, ScheduledCommand } from './scheduled-command.js';

function waveSizeOf(written: string | undefined): RolloutRequest['waveSize'] {
  if (written === undefined) return undefined;
  if (/^[1-9]\d*$/.test(written)) return { clusters: Number(written) };
  if (/^([1-9]\d?|100)%$/.test(written)) return { percent: parseInt(written) };
  throw new UsageMistake(
    `--wave-size takes a number of clusters, or a share such as 25%, not ${JSON.stringify(written)}`,
  );
}

export class Rollout extends ScheduledCommand {
  static override paths = [['rollout']];
  static override usage = Command.Usage({
    category: 'Maintenance',
    description: 'Move many clusters to a Kubernetes or addon version, one wave at a time',
    details:
      'Each run proposes the next wave, once those before it are merged and healthy. Run it again until it is complete.',
    examples: [
      ['See the waves', '$0 rollout -l env=prod --kubernetes-version v1.35.0 --dry-run'],
      ['An addon, everywhere', '$0 rollout --all --addon cilium --version 1.19.6 --canary web/staging --wave-size 25%'],
    ],
  });
  selector = Option.Array('-l,--selector', {
    description: 'The clusters, by label: env=prod, "region in (eu,us)", !frozen',
  });
  all = Option.Boolean('--all', false, { description: 'Every cluster, instead of a selector' });
  namespace = Option.String('-n,--namespace,--team', { description: "Only this team's or namespace's clusters" });
  kubernetesVersion = Option.String('--kubernetes-version,--k8s-version', {
    description: 'The Kubernetes version to move to',
  });
  addon = Option.String('--addon', { description: "The catalog's addon to move, instead of Kubernetes" });
  version = Option.String('--version', { description: "The addon's chart version to move to" });
  canaries = Option.Array('--canary', { description: 'A cluster of the first wave. Default: the first by name' });
  excluded = Option.Array('--exclude', { description: 'A cluster to neither move nor wait for' });
  waveSize = Option.String('--wave-size', {
    description: 'Clusters in each later wave, or a share such as 25%. Default: 10',
  });

  private async goal(): Promise<Goal> {
    const { kubernetesVersion, addon, version } = this;
    const [{ addonGoal, kubernetesGoal }, fields, { fromFlags }] = await Promise.all([
      import('../../gitops/rollout/goal.js'),
      import('../../crds/fields.js'),
      import('../flags.js'),
    ]);
    if (kubernetesVersion && !addon && !version)
      return kubernetesGoal(fromFlags(fields.version, [['--kubernetes-version', '', kubernetesVersion]]));
    if (addon && version && !kubernetesVersion)
      return addonGoal(addon, fromFlags(fields.chartVersion, [['--version', '', version]]));
    throw new UsageMistake('say what to roll out: either --kubernetes-version, or --addon with --version');
  }

  private async request(): Promise<RolloutRequest> {
    const { all, namespace, canaries, excluded } = this;
    if (all === !!this.selector) throw new UsageMistake('say which clusters: either --selector or --all');
    const selector = (await import('../flags.js')).labelSelectorOf(this.selector) ?? {};
    return { selector, namespace, canaries, excluded, waveSize: waveSizeOf(this.waveSize), goal: await this.goal() };
  }

  protected async run(): Promise<number> {
    const request = await this.request();
    const [{ nextWave }, { describeProgress, progressData }, { outcomeData, printOutcome }] = await Promise.all([
      import('../../gitops/rollout/rollout.js'),
      import('../print/rollout.js'),
      import('../print/outcome.js'),
    ]);
    let reported: Progress | undefined;
    const outcome = await this.propose(
      // Without a reviewer, health is all that stands between one wave and the next.
      nextWave(
        request,
        (fleet) => this.reach(fleet, { isNeeded: this.autoMerge }),
        (progress) => (reported = progress),
      ),
    );
    const progress = reported as Progress;
    const { state } = progress;
    // A wave under review outlasts a passing wait.
    if (state !== 'waiting') await this.withdrawOutdated(outcome);

    const { printer } = this;
    const proposal = state === 'moving' ? outcomeData(outcome) : undefined;
    await printer.result({ ...progressData(progress), proposal }, () => describeProgress(request.goal, progress));
    if (proposal && !printer.wantsData) {
      printer.text('\n');
      await printOutcome(printer, outcome);
    }
    return isRefused(outcome) || state === 'halted' || state === 'incomplete' ? EXIT.failed : EXIT.done;
  }
}
