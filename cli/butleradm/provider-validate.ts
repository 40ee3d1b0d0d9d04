import { Command, Option } from 'clipanion';
import { checkProvider } from '../../controllers/machines/index.js';
import type { Resource } from '../../crds/kinds.js';
import { findResource } from '../../gitops/operations/find.js';
import { credentialEntries } from '../../gitops/secrets/entries.js';
import type { StringMap } from '../../kube/objects.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import { liveCredentials } from '../../management/health/provider-credentials.js';
import { ViewCommand } from '../base/view-command.js';
import { readSecret, requireOneStandardInput } from '../input/files.js';
import { timeoutOption } from '../input/options.js';
import { printChecks } from '../print/checks.js';

type ProviderConfig = Resource<'ProviderConfig'>;

const LONGEST_SECONDS = 24 * 3600;

class ProviderValidate extends ViewCommand {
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
    const { fleet } = (await this.view({ withForge: false })).loaded;
    const config = findResource(fleet, 'ProviderConfig', this.name);
    const credentials = await (files.length > 0
      ? this.fromFiles(config, files)
      : liveCredentials(config, fleet, this.connectOptions));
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
    const given = new Map<string, Buffer>();
    for (const [key, path] of files) given.set(key, await readSecret(`the credential ${key}`, path, this.context));
    try {
      return Object.fromEntries([...credentialEntries([config], given)].map(([key, value]) => [key, value.toString()]));
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      throw new ButlerError(error.message, error.help?.replaceAll('--from-file', '--credential'));
    }
  }
}

export const commands = [ProviderValidate];
