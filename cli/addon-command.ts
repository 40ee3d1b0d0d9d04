// What the addon commands of both CLIs share.
import { Command, Option } from 'clipanion';
import type { AddonSettings } from '../gitops/operations/addons.js';
import { ChangeCommand } from './change-command.js';
import { IntentViewCommand } from './view-command.js';

export abstract class ConfigureAddonCommand extends ChangeCommand {
  version = Option.String('--version', {
    description: "The chart's version. Default: the catalog's, which is then pinned",
  });
  valuesFiles = Option.Array('-f,--values', {
    description: 'A Helm values file, merged over the values that are there',
  });
  sets = Option.Array('--set', { description: 'A value, as key=value; null removes a default' });
  stringSets = Option.Array('--set-string', { description: 'The same, always as text' });

  protected async settings(): Promise<AddonSettings> {
    const [{ chartVersion }, { fromFlags }, { readValues }] = await Promise.all([
      import('../crds/fields.js'),
      import('./flags.js'),
      import('./helm-values.js'),
    ]);
    const version = this.version === undefined ? undefined : fromFlags(chartVersion, [['--version', '', this.version]]);
    return { version, values: await readValues(this, this.context) };
  }
}

export class AddonCatalog extends IntentViewCommand {
  static override paths = [
    ['addon', 'catalog'],
    ['addon', 'catalog', 'list'],
    ['addon', 'catalog', 'ls'],
  ];
  static override usage = Command.Usage({
    category: 'Addons',
    description: 'List the addons that can be installed',
    examples: [['With their default values', '$0 addon catalog -o yaml']],
  });

  protected async run(): Promise<void> {
    const { catalog } = await this.fleet();
    const entries = Object.keys(catalog)
      .sort()
      .map((name) => ({ name, ...catalog[name] }));
    await this.printer.list(entries, {
      NAME: ({ name }) => name,
      'DISPLAY NAME': ({ displayName }) => displayName,
      CATEGORY: ({ category }) => category,
      VERSION: ({ chart }) => chart?.defaultVersion,
      PLATFORM: ({ platform }) => (platform ? 'yes' : 'no'),
    });
  }
}
