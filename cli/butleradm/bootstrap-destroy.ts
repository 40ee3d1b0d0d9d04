import { Command, Option } from 'clipanion';
import { readProviderConfigs } from '../../gitops/bootstrap/config.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import { destroy, type DestroyRequest, type Doomed } from '../../management/bootstrap/destroy.js';
import { knownClusters } from '../../management/bootstrap/state.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { ask, isTerminal } from '../input/ask.js';
import { credentialFiles, readInput } from '../input/files.js';
import { machineTable } from '../print/bootstrap.js';
import { configOption, credentialOption, pollSecondsIn, readConfig } from './bootstrap-config.js';

class BootstrapDestroy extends ButlerCommand {
  static override paths = [['bootstrap', 'destroy']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: 'Delete the machines that a bootstrap made, with all their data',
    details: 'It works from ~/.butler alone, and deletes only machines that carry its mark. The fleet stays as it is.',
    examples: [
      ['See what would go', '$0 bootstrap destroy management --dry-run'],
      ['In a script', '$0 bootstrap destroy --config bootstrap.yaml --yes'],
    ],
  });
  name = Option.String({ required: false });
  config = configOption('The file that names the cluster');
  credentials = credentialOption();
  providerConfig = Option.String('--provider-config', {
    description: 'A file with the ProviderConfig as it is now, if its address or CA has changed',
  });
  assumeGone = Option.Boolean('--assume-gone', false, {
    description: 'Go on although the machines were last seen at another site, or as another account',
  });
  yes = Option.Boolean('-y,--yes', false, { description: 'Do not ask' });
  abandonClusters = Option.Boolean('--abandon-clusters', false, {
    description: 'Go on although it manages tenant clusters',
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'List the machines, and delete none' });
  override format = formatOption();

  protected async run(): Promise<void> {
    const { stdin, env } = this.context;
    const { dryRun } = this;
    if (!this.yes && !dryRun && !isTerminal(stdin))
      throw new UsageMistake('there is no terminal to confirm on: pass --yes, or see the machines with --dry-run');
    const files = credentialFiles(this.credentials);
    const name = await this.clusterName();
    const machines = await destroy(
      {
        ...{ name, dryRun, credentialFiles: files, abandonsClusters: this.abandonClusters },
        providers: await this.providers(),
        assumesGone: this.assumeGone,
        pollSeconds: pollSecondsIn(env),
        confirm: (doomed) => this.confirm(name, doomed),
      },
      this.environment,
    );
    this.printer.result({ status: dryRun ? 'planned' : 'destroyed', cluster: name, machines }, () =>
      dryRun
        ? `${machineTable(machines) || `${name} has no machine.`}\n\nDry run: nothing was deleted.`
        : `Destroyed ${name}. Its fleet and its age key were left as they are.`,
    );
  }

  private async providers(): Promise<DestroyRequest['providers']> {
    const path = this.providerConfig;
    if (path === undefined) return undefined;
    return readProviderConfigs(path === '-' ? '<stdin>' : path, await readInput(path, this.context));
  }

  private async clusterName(): Promise<string> {
    const known = knownClusters(this.context.env);
    if (this.name && this.config) throw new UsageMistake('give either a name or --config');
    const config = this.config && (await readConfig(this.config, this.context));
    const name = config ? config.bootstrap.spec.cluster.name : this.name;
    if (!name)
      throw new UsageMistake(`name the cluster${known.length > 0 ? `: ${known.join(', ')}` : ', or pass --config'}`);
    if (known.includes(name)) return name;
    throw new ButlerError(
      `~/.butler has no bootstrap of ${name}`,
      suggest(name, known, 'if it is not destroyed already, run this where it was bootstrapped'),
    );
  }

  private async confirm(name: string, machines: readonly Doomed[]): Promise<void> {
    this.printer.notice(
      machines.length > 0
        ? `This deletes the machines of ${name}, with all data on them:\n${machineTable(machines)}`
        : `${name} has no machine left. This removes its state.`,
    );
    if (this.yes || (await ask('Type its name to go on: ', this.context)) === name) return;
    throw new ButlerError(`the answer was not ${name}, so nothing was deleted`, 'run it again, or pass --yes');
  }
}

export const commands = [BootstrapDestroy];
