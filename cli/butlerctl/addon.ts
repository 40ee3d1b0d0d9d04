import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { AddonCatalog, ConfigureAddonCommand } from '../addon-command.js';
import { ChangeCommand } from '../change-command.js';
import { namespaceOption, selectorOf } from '../options.js';
import type { AddonData } from '../print/addons.js';
import { IntentViewCommand } from '../view-command.js';

const category = 'Addons';

abstract class ClusterAddonsCommand extends IntentViewCommand {
  name = Option.String({ name: 'cluster' });
  namespace = namespaceOption();

  protected async addons(): Promise<(AddonData & { platform: boolean })[]> {
    const [{ findCluster }, { isInstalledByPlatform }, { addonData }] = await Promise.all([
      import('../../gitops/operations/find.js'),
      import('../../gitops/operations/addons.js'),
      import('../print/addons.js'),
    ]);
    const loaded = await this.loaded();
    const { source, releases } = findCluster(loaded, selectorOf(this));
    return addonData(releases).map((addon) => ({
      ...addon,
      platform: isInstalledByPlatform(loaded.fleet, source, addon.name),
    }));
  }
}

class AddonList extends ClusterAddonsCommand {
  static override paths = [
    ['addon', 'list'],
    ['addon', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: "List a cluster's addons",
    examples: [['Of shop', '$0 addon list shop']],
  });

  protected async run(): Promise<void> {
    await this.printer.list(await this.addons(), {
      NAME: ({ name }) => name,
      VERSION: ({ version }) => version,
      NAMESPACE: ({ namespace }) => namespace,
      PLATFORM: ({ platform }) => (platform ? 'yes' : 'no'),
    });
  }
}

class AddonGet extends ClusterAddonsCommand {
  static override paths = [['addon', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Show an addon with the values that Helm gets',
    examples: [['Prometheus in shop', '$0 addon get shop prometheus']],
  });
  addon = Option.String();

  protected async run(): Promise<void> {
    const { describeAddon, pickAddon } = await import('../print/addons.js');
    const addon = pickAddon(await this.addons(), this.addon, `cluster ${this.name}`);
    await this.printer.result(addon, () => describeAddon(addon));
  }
}

class AddonEnable extends ConfigureAddonCommand {
  static override paths = [
    ['addon', 'enable'],
    ['addon', 'install'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'Propose an addon for a cluster, or its version and values',
    examples: [
      ['Install', '$0 addon enable shop prometheus --set server.retention=30d'],
      ['Upgrade a platform addon', '$0 addon enable shop cilium --version 1.19.6'],
    ],
  });
  name = Option.String({ name: 'cluster' });
  addon = Option.String();
  namespace = namespaceOption();

  protected async operation(): Promise<Operation> {
    const { enableAddon } = await import('../../gitops/operations/addons.js');
    return enableAddon(selectorOf(this), this.addon, await this.settings());
  }
}

class AddonDisable extends ChangeCommand {
  static override paths = [
    ['addon', 'disable'],
    ['addon', 'uninstall'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'Propose uninstalling an addon from a cluster',
    examples: [['Prometheus in shop', '$0 addon disable shop prometheus']],
  });
  name = Option.String({ name: 'cluster' });
  addon = Option.String();
  namespace = namespaceOption();

  protected async operation(): Promise<Operation> {
    const { disableAddon } = await import('../../gitops/operations/addons.js');
    return disableAddon(selectorOf(this), this.addon);
  }
}

export const addonCommands = [AddonCatalog, AddonList, AddonGet, AddonEnable, AddonDisable];
