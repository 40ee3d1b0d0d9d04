import { SingleBar } from 'cli-progress';
import { Command, Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { manifestSource } from '../../gitops/import/source.js';
import { namespaceIn } from '../../gitops/operations/find.js';
import { importClusters, type ImportResult, type ImportSite } from '../../gitops/operations/import-clusters.js';
import { machinePool } from '../../crds/tenant-cluster.js';
import { UsageMistake } from '../../lib/errors.js';
import { importSite } from '../../management/live/import.js';
import { explainingKubeErrors } from '../../management/live/locate.js';
import { ChangeCommand } from '../base/change-command.js';
import { EXIT } from '../context.js';
import { readSourceFiles } from '../input/files.js';
import { labelSelectorOf } from '../input/flags.js';
import { countOption, selectorOption } from '../input/options.js';
import { tableOf } from '../print/table.js';

const WORDS = { imported: 'comes in', 'already-in-git': 'in Git already', refused: 'refused' };

class ClusterImport extends ChangeCommand {
  static override paths = [['cluster', 'import']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose bringing running Cluster API clusters into the fleet, with no machine replaced',
    details: 'For platform admins. It exits with 1 if any cluster could not come in, and proposes the others.',
    examples: [
      ['One cluster, for a team', '$0 cluster import shop -n capi-clusters --team web'],
      ['See which would come in', '$0 cluster import --all --dry-run'],
      ['From manifests', '$0 cluster import shop -f shop.yaml'],
    ],
  });

  name = Option.String({ required: false });
  all = Option.Boolean('--all', false, { description: 'Every cluster that is not in Git' });
  namespace = Option.String('-n,--namespace', { description: 'The namespace of the Cluster, or of all to import' });
  selector = selectorOption();
  files = Option.Array('-f,--filename', {
    description: 'Read manifests instead: a file, a folder, or - for standard input',
  });
  team = Option.String('--team', {
    description: 'The team that is to own them. Default: the one that their namespace names',
  });
  withNamespace = Option.Boolean('--with-namespace', {
    description: 'Let the team read all of a namespace of another name, and not only these clusters',
  });
  provider = Option.String('-p,--provider', {
    description: "A ProviderConfig for the same place, so that pools can later get Butler's own templates",
  });
  cpu = countOption('--cpu', 'For quotas: the CPUs of machines whose template does not tell');
  memory = Option.String('--memory', { description: 'The same for memory, such as 16Gi' });
  disk = Option.String('--disk', { description: 'The same for the root disk' });
  helmReleases = Option.Array('--helm-release', {
    description: "One of Flux's HelmReleases, to take over as an addon",
  });

  private results: ImportResult[] = [];

  protected async run(): Promise<number> {
    const { name, namespace, team, provider, helmReleases, cpu, memory, disk } = this;
    if (name ? this.all || this.selector : !(this.all || namespace || this.selector || this.files))
      throw new UsageMistake('name one cluster, or choose many with --all, -n or -l');
    if (helmReleases && !name) throw new UsageMistake("--helm-release needs the cluster's name");
    const size = machinePool.pick({ cpu: true, memory: true, disk: true }).safeParse({ cpu, memory, disk });
    if (size.error)
      throw new UsageMistake(size.error.issues.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'));
    const request = {
      name,
      namespace,
      team,
      provider,
      helmReleases,
      withNamespace: this.withNamespace,
      size: size.data,
      labels: this.selector && labelSelectorOf(this.selector),
    };
    const files = this.files && (await readSourceFiles(this.files, this.context, { isSensitive: true }));
    const manifests = files && manifestSource(files, name ? namespaceIn({ name, namespace }) : namespace);

    // It draws only on a terminal.
    const bar = new SingleBar({
      stream: this.context.stderr,
      format: 'Checking {bar} {value} of {total}',
      clearOnComplete: true,
    });
    const onProgress = (done: number, total: number): void => (done === 1 ? bar.start(total, done) : bar.update(done));
    const open = async (fleet: Fleet): Promise<ImportSite> => ({
      ...(await importSite(fleet, this.connectOptions, this.environment.notify, manifests)),
      onProgress: name ? undefined : onProgress,
    });
    const report = (results: ImportResult[]): void => {
      bar.stop();
      this.show((this.results = results));
    };
    const status = await explainingKubeErrors(() => this.propose(() => importClusters(request, open, report))).finally(
      () => bar.stop(),
    );
    return this.results.some((each) => each.status === 'refused') ? EXIT.failed : status;
  }

  private show(results: readonly ImportResult[]): void {
    if (this.printer.wantsData || (this.name && results[0]?.status === 'imported')) return;
    const table = tableOf(results, {
      CLUSTER: ({ cluster }) => cluster,
      RESULT: ({ status }) => WORDS[status],
      TEAM: ({ team }) => team,
      WHY: ({ reason, help }) => [reason, help].filter(Boolean).join(': '),
    });
    this.printer.text(`${table}\n\n`);
  }

  protected override moreData(): object {
    return { imports: this.results };
  }
}

export const commands = [ClusterImport];
