import { Command, Option } from 'clipanion';
import type { Drift, DriftReport } from '../../kube/live/drift.js';
import { oneLine } from '../../lib/text.js';
import { ButlerError } from '../../lib/errors.js';
import { EXIT } from '../command.js';
import { allNamespacesOption, namespaceOf, namespaceOption } from '../options.js';
import { ViewCommand } from '../view-command.js';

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

export class ShowDrift extends ViewCommand {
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
    const [
      { loaded, snapshot },
      { findDrift },
      { renderedObjects },
      { findCluster },
      { filesOfCluster },
      { scopeOf },
      { explainingKubeErrors },
    ] = await Promise.all([
      this.view({ withForge: false }),
      import('../../kube/live/drift.js'),
      import('../../gitops/render/read.js'),
      import('../../gitops/operations/find.js'),
      import('../../management/live/expectations.js'),
      import('../../management/live/join.js'),
      import('../../management/live/locate.js'),
    ]);
    const team = namespaceOf(this);
    const cluster = this.name ? findCluster(loaded, { name: this.name, namespace: team }).cluster.metadata : undefined;
    const namespace = cluster?.namespace ?? team;
    const files = cluster && filesOfCluster(`${namespace}/${cluster.name}`);
    const wanted = await renderedObjects(snapshot, (path) =>
      files
        ? path === files.sync || path.startsWith(`${files.folder}/`)
        : !namespace || (path.split('/')[2] === namespace && !path.startsWith('rendered/platform/')),
    );
    if (wanted.length === 0)
      throw new ButlerError(
        `rendered/ holds nothing${namespace ? ` for ${namespace}` : ''}`,
        namespace ? 'check the name of the team' : 'run `butlerctl synth`, and merge that',
      );
    const { client } = await this.managementCluster(loaded.fleet);
    const report = await explainingKubeErrors(() =>
      findDrift(client, wanted, { ...scopeOf(loaded.fleet, namespace), cluster: cluster?.name }),
    );
    if (report.checked === 0)
      throw new ButlerError(`you may read none of these ${wanted.length} objects`, 'name a team of yours with --team');
    if (report.unreadable > 0) this.printer.notice(`Left out: ${report.unreadable} objects that you may not read.`);
    await this.printer.result(report, () => describe(report));
    return report.drift.length > 0 ? EXIT.failed : EXIT.done;
  }
}
