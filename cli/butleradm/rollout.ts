import { Command, Option } from 'clipanion';
import * as fields from '../../crds/fields.js';
import type { GoalSpec } from '../../gitops/rollout/goals/index.js';
import type { RolloutRequest } from '../../gitops/rollout/waves.js';
import { UsageMistake } from '../../lib/errors.js';
import { proposeNextWave } from '../../management/maintenance/rollout.js';
import { isRefused } from '../../management/maintenance/scheduled.js';
import { ScheduledCommand } from '../base/scheduled-command.js';
import { EXIT } from '../context.js';
import { fromFlag, labelSelectorOf } from '../input/flags.js';
import { outcomeData, printOutcome } from '../print/outcome.js';
import { describeProgress, progressData } from '../print/rollout.js';

function waveSizeOf(written: string | undefined): RolloutRequest['waveSize'] {
  if (written === undefined) return undefined;
  if (/^[1-9]\d*$/.test(written)) return { clusters: Number(written) };
  if (/^([1-9]\d?|100)%$/.test(written)) return { percent: parseInt(written) };
  throw new UsageMistake(
    `--wave-size takes a number of clusters, or a share such as 25%, not ${JSON.stringify(written)}`,
  );
}

class Rollout extends ScheduledCommand {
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

  private goal(): GoalSpec {
    const { kubernetesVersion, addon, version } = this;
    if (kubernetesVersion && !addon && !version)
      return { kubernetesVersion: fromFlag(fields.version, '--kubernetes-version', kubernetesVersion) };
    if (addon && version && !kubernetesVersion)
      return { addon, version: fromFlag(fields.chartVersion, '--version', version) };
    throw new UsageMistake('say what to roll out: either --kubernetes-version, or --addon with --version');
  }

  private request(): RolloutRequest {
    const { all, namespace, canaries, excluded } = this;
    if (all === !!this.selector) throw new UsageMistake('say which clusters: either --selector or --all');
    const selector = labelSelectorOf(this.selector) ?? {};
    return { selector, namespace, canaries, excluded, waveSize: waveSizeOf(this.waveSize), goal: this.goal() };
  }

  protected async run(): Promise<number> {
    const request = this.request();
    const { outcome, progress } = await proposeNextWave(this.scheduledRun(), request);
    const { state } = progress;
    const { printer } = this;
    const proposal = state === 'moving' ? outcomeData(outcome) : undefined;
    printer.result({ ...progressData(progress), proposal }, () => describeProgress(progress));
    if (proposal && !printer.wantsData) {
      printer.text('\n');
      await printOutcome(printer, outcome);
    }
    return isRefused(outcome) || state === 'halted' || state === 'incomplete' ? EXIT.failed : EXIT.done;
  }
}

export const commands = [Rollout];
