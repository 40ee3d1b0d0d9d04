import { Command, Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import type { StringMap } from '../../kube/objects.js';
import type { Resource } from '../../crds/kinds.js';
import { toSeconds } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { UsageMistake } from '../command.js';
import { requireOneStandardInput } from '../key-file.js';
import { timeoutOption } from '../live-command.js';
import { printChecks } from '../print/checks.js';
import { ViewCommand } from '../view-command.js';

type ProviderConfig = Resource<'ProviderConfig'>;

const OR_GIVE = 'pass the credentials with --credential KEY=FILE';
const LONGEST_SECONDS = 24 * 3600;

export class ProviderValidate extends ViewCommand {
  static override paths = [['provider', 'validate']];
  static override usage = Command.Usage({
    category: 'Providers',
    description: "Check a provider's credentials, images and network",
    details: 'It calls the provider from this host, and changes nothing. It exits with 1 if a check fails.',
    examples: [
      ["With the management cluster's Secret", '$0 provider validate lab'],
      ['Before anything is merged', '$0 provider validate lab --local --credential kubeconfig=harvester.yaml'],
    ],
  });

  name = Option.String();
  timeout = timeoutOption('How long to wait for each answer of the provider. Default: 30s');
  insecure = Option.Boolean('--insecure', false, { description: "Skip the check of the provider's certificate" });
  credentials = Option.Array('--credential', [], {
    description: "KEY=FILE, or KEY=- for standard input. Default: the management cluster's Secret",
  });

  protected async run(): Promise<number> {
    const timeoutSeconds = toSeconds(this.timeout ?? '30s');
    if (timeoutSeconds === 0 || timeoutSeconds > LONGEST_SECONDS) throw new UsageMistake('--timeout takes 1s to 24h');
    const files = this.credentialFiles();
    requireOneStandardInput(files.map(([, path]) => path));
    const { findResource } = await import('../../gitops/operations/find.js');
    const { fleet } = (await this.view({ withForge: false })).loaded;
    const config = findResource(fleet, 'ProviderConfig', this.name);
    const credentials = await (files.length > 0 ? this.fromFiles(config, files) : this.fromCluster(config, fleet));
    const { checkProvider } = await import('../../controllers/machines/index.js');
    const checks = await checkProvider({ config, credentials, insecure: this.insecure, timeoutSeconds });
    return printChecks(
      this.printer,
      { name: this.name, type: config.spec.type },
      checks.map(({ subject, ok, message, remedy }) => ({ subject, state: ok ? 'ok' : 'failed', message, remedy })),
    );
  }

  /** Nothing of a wrong flag is echoed: it may be the value, given by mistake. */
  private credentialFiles(): [key: string, path: string][] {
    return this.credentials.map((written) => {
      const [, key, path] = /^([-.\w]+)=(.+)$/s.exec(written) ?? [];
      if (!key || !path) throw new UsageMistake('--credential takes KEY=FILE');
      return [key, path];
    });
  }

  private async fromFiles(config: ProviderConfig, files: readonly [string, string][]): Promise<StringMap> {
    const [{ readSecret }, { credentialEntries }] = await Promise.all([
      import('../input.js'),
      import('../../gitops/secrets/entries.js'),
    ]);
    const given = new Map<string, Buffer>();
    for (const [key, path] of files) given.set(key, await readSecret(`the credential ${key}`, path, this.context));
    try {
      return Object.fromEntries([...credentialEntries([config], given)].map(([key, value]) => [key, value.toString()]));
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      throw new ButlerError(error.message, error.help?.replaceAll('--from-file', '--credential'));
    }
  }

  private async fromCluster(config: ProviderConfig, fleet: Fleet): Promise<StringMap | undefined> {
    const [{ readSecret }, { credentialsLocation }, { KubeError }] = await Promise.all([
      import('../../controllers/machines/index.js'),
      import('../../crds/providers/machines.js'),
      import('../../kube/index.js'),
    ]);
    const place = credentialsLocation(config);
    try {
      const { client } = await this.managementCluster(fleet);
      return place && (await readSecret(client, place));
    } catch (error) {
      if (error instanceof KubeError)
        throw new ButlerError(`cannot read the provider's Secret: ${error.message}`, OR_GIVE);
      throw error instanceof ButlerError ? new ButlerError(error.message, `${error.help}; or ${OR_GIVE}`) : error;
    }
  }
}
