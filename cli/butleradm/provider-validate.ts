import { Command, Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import { validateProvider } from '../../management/health/provider.js';
import { ViewCommand } from '../base/view-command.js';
import { credentialFiles, readSecret, requireOneStandardInput } from '../input/files.js';
import { timeoutOption } from '../input/options.js';
import { printChecks } from '../print/checks.js';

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
    const files = Object.entries(credentialFiles(this.credentials));
    requireOneStandardInput(files.map(([, path]) => path));
    const { name, insecure, connectOptions } = this;
    const given = new Map<string, Buffer>();
    for (const [key, path] of files) given.set(key, await readSecret(`the credential ${key}`, path, this.context));
    const { fleet } = (await this.view()).loaded;
    const { type, checks } = await validateProvider(fleet, { name, given, insecure, timeoutSeconds }, connectOptions);
    return printChecks(
      this.printer,
      { name, type },
      checks.map(({ subject, ok, message, remedy }) => ({ subject, state: ok ? 'ok' : 'failed', message, remedy })),
    );
  }
}

export const commands = [ProviderValidate];
