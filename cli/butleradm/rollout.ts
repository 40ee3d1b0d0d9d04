import { Command, Option } from 'clipanion';
import { fieldName } from '../../apps/profiles/fields.js';
import * as fields from '../../crds/fields.js';
import { requested, type RolloutRequest } from '../../gitops/rollout/record.js';
import { UsageMistake } from '../../lib/errors.js';
import { turnData, WaveCommand } from '../base/wave-command.js';
import { fieldsSetBy } from '../input/cluster-fields.js';
import { fromFlag, labelSelectorOf } from '../input/flags.js';
import { durationOption, selectorOption } from '../input/options.js';

function waveSizeOf(written: string | undefined): RolloutRequest['waveSize'] {
  if (written === undefined || /^([1-9]\d?|100)%$/.test(written)) return written;
  if (/^[1-9]\d{0,8}$/.test(written)) return Number(written);
  throw new UsageMistake(
    `--wave-size takes a number of clusters, or a share such as 25%, not ${JSON.stringify(written)}`,
  );
}

function orderOf(written: string | undefined): RolloutRequest['order'] {
  if (written === undefined) return undefined;
  const [, label, list] = /^([\w./-]+)=((?:[\w.-]+, *)*[\w.-]+)$/.exec(written) ?? [];
  const values = list?.split(/, */) ?? [];
  if (label && new Set(values).size === values.length) return { label, values };
  throw new UsageMistake(
    `--order takes a label and its values, each once, as in env=dev,staging,prod, not ${JSON.stringify(written)}`,
  );
}

class Rollout extends WaveCommand {
  static override paths = [['rollout']];
  static override usage = Command.Usage({
    category: 'Maintenance',
    description: 'Move many clusters to a version, an image, a profile or any setting, one wave at a time',
    details:
      'Each run proposes the next wave, once those before it are merged and healthy. Run it again until it is complete, or pass --wait.',
    examples: [
      ['See the waves', '$0 rollout -l env=prod --kubernetes-version v1.35.0 --dry-run'],
      ['An addon, everywhere', '$0 rollout --all --addon cilium --version 1.19.6 --canary web/staging --wave-size 25%'],
      ['A new image, stage by stage', '$0 rollout --image latest --order env=dev,staging,prod --soak 24h'],
      ['An edit of a profile, to the end', '$0 rollout --profile standard --auto-merge --wait'],
    ],
  });
  selector = selectorOption();
  all = Option.Boolean('--all', false, { description: 'Every cluster, instead of a selector' });
  namespace = Option.String('-n,--namespace,--team', { description: "Only this team's or namespace's clusters" });
  kubernetesVersion = Option.String('--kubernetes-version,--k8s-version', {
    description: 'The Kubernetes version to move to',
  });
  addon = Option.String('--addon', { description: "The catalog's addon to move" });
  version = Option.String('--version', { description: "The addon's chart version to move to" });
  image = Option.String('--image', { description: "The image to move to, or latest for each provider's first" });
  profile = Option.String('--profile', { description: 'The profile whose clusters move to its present revision' });
  sets = Option.Array('--set', { description: 'A field to change, as machinePools.*.memory=16Gi. The value is YAML' });
  templates = Option.Boolean('--templates', false, {
    description: "Move pools that keep older templates to Butler's own",
  });
  order = Option.String('--order', {
    description: 'Stages, as env=dev,staging,prod. Default: development, staging, the rest, production',
  });
  canaries = Option.Array('--canary', { description: "A cluster that goes first. Default: each stage's smallest" });
  excluded = Option.Array('--exclude', { description: 'A cluster to neither move nor wait for' });
  waveSize = Option.String('--wave-size', {
    description:
      'Clusters in each later wave, or a share such as 25%. Default: 3, or 10 with --addon or --replace-machines',
  });
  soak = durationOption('--soak', 'How long a wave must have been healthy before the next, such as 24h');
  progressDeadline = durationOption(
    '--progress-deadline',
    'How long a cluster may be unhealthy before it halts. Default: 2h',
  );
  ignoreWindows = Option.Boolean('--ignore-windows', { description: 'Let waves merge outside maintenance windows' });

  private goal(): RolloutRequest['goal'] {
    const { kubernetesVersion, addon, version, image, profile, sets, templates } = this;
    if ([kubernetesVersion, addon, image, profile, sets, templates].filter(Boolean).length !== 1 || !addon !== !version)
      throw new UsageMistake(
        'say what to roll out: one of --kubernetes-version, --addon with --version, --image, --profile, --set and --templates',
      );
    if (kubernetesVersion)
      return { kubernetesVersion: fromFlag(fields.version, '--kubernetes-version', kubernetesVersion) };
    if (addon && version)
      return { addon: { name: addon, version: fromFlag(fields.chartVersion, '--version', version) } };
    if (sets) return { set: Object.fromEntries(fieldsSetBy(sets).map(([path, value]) => [fieldName(path), value])) };
    return templates ? { templates } : { image: image || undefined, profile: profile || undefined };
  }

  private request(): RolloutRequest {
    const { all, selector, namespace, canaries, excluded, soak, progressDeadline, replaceMachines, ignoreWindows } =
      this;
    const [goal, order] = [this.goal(), orderOf(this.order)];
    if (selector ? all : !(all || order || goal.profile))
      throw new UsageMistake('say which clusters: either --selector or --all');
    const staged = order && !all ? [`${order.label} in (${order.values.join()})`] : undefined;
    const options = { canaries, excluded, soak, progressDeadline, replaceMachines, ignoreWindows };
    return {
      goal,
      clusterSelector: labelSelectorOf(selector ?? staged),
      order,
      namespace,
      waveSize: waveSizeOf(this.waveSize),
      ...options,
    };
  }

  protected async run(): Promise<number> {
    const request = this.request();
    const turn = await this.advance((loaded) => requested(loaded, request));
    if (this.printer.wantsData) this.printer.result(turnData(turn), () => '');
    else await this.print(turn);
    return this.exitCodeOf(turn);
  }
}

export const commands = [Rollout];
