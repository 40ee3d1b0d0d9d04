import { Command, Option } from 'clipanion';
import type { Drift, DriftReport } from '../../kube/live/drift.js';
import { oneLine } from '../../lib/text.js';
import { compareWithLive } from '../../management/live/drift.js';
import { ViewCommand } from '../base/view-command.js';
import { EXIT } from '../context.js';
import { allNamespacesOption, namespaceOf, namespaceOption } from '../input/options.js';

const STATES = {
  Changed: 'differs from Git',
  Missing: 'is in Git, but not in the cluster',
  NotInGit: 'is in the cluster, but not in Git',
};

const shown = (value: unknown): string =>
  value === undefined ? 'not set' : value === '(hidden)' ? value : JSON.stringify(value);

const describeOne = ({ kind, namespace, name, state, fields }: Drift): string[] => [
  `${kind} ${namespace ? `${namespace}/` : ''}${name} ${STATES[state]}`,
  ...fields.map(({ field, git, live }) => `    ${oneLine(field)}: ${shown(git)} in Git, ${shown(live)} live`),
];

const describe = ({ drift, checked }: DriftReport): string =>
  drift.length === 0
    ? `No drift in ${checked} objects.`
    : [...drift.flatMap(describeOne), '', `${drift.length} drifted, of ${checked} objects compared.`].join('\n');

class ShowDrift extends ViewCommand {
  static override paths = [['drift']];
  static override usage = Command.Usage({
    category: 'Live clusters',
    description: 'Compare what is merged with the management cluster. Fails if they differ',
    examples: [
      ['All that you may read', '$0 drift'],
      ['One cluster', '$0 drift shop -n web'],
    ],
  });
  name = Option.String({ name: 'cluster', required: false });
  namespace = namespaceOption();
  allNamespaces = allNamespacesOption();

  protected async run(): Promise<number> {
    const selector = { name: this.name, namespace: namespaceOf(this) };
    const report = await compareWithLive(await this.view(), selector, this.connectOptions);
    if (report.unreadable > 0) this.printer.notice(`Left out: ${report.unreadable} objects that you may not read.`);
    this.printer.result(report, () => describe(report));
    return report.drift.length > 0 ? EXIT.failed : EXIT.done;
  }
}

export const commands = [ShowDrift];
