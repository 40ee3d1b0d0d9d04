import { Command, Option } from 'clipanion';
import { ButlerError } from '../../lib/errors.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { AddonCatalog, ConfigureAddonCommand } from '../addon-command.js';
import { ChangeCommand } from '../change-command.js';
import { UsageMistake } from '../command.js';
import { IntentViewCommand } from '../view-command.js';

const category = 'Addons';
const fleetOption = (): boolean =>
  Option.Boolean('--fleet', false, { description: 'In tenant clusters, instead of the management cluster' });

class AddonList extends IntentViewCommand {
  static override paths = [
    ['addon', 'list'],
    ['addon', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the addons of the management cluster and of the whole fleet',
    examples: [['As data', '$0 addon list -o json']],
  });

  protected async run(): Promise<void> {
    const { matchesSelector } = await import('../../apps/addons/selector.js');
    const { resources, catalog, clusters } = await this.fleet();
    const addons = [...resources.all('ManagementAddon'), ...resources.all('PlatformAddon')].map((resource) => ({
      name: resource.metadata.name,
      kind: resource.kind,
      addon: resource.spec.addon,
      version: resource.spec.version ?? catalog[resource.spec.addon]?.chart.defaultVersion,
      clusters:
        resource.kind === 'PlatformAddon'
          ? clusters.filter(({ source }) =>
              matchesSelector(resource.spec.clusterSelector ?? {}, source.metadata.labels),
            ).length
          : undefined,
    }));
    await this.printer.list(
      addons,
      {
        NAME: ({ name }) => name,
        KIND: ({ kind }) => kind,
        ADDON: ({ addon }) => addon,
        VERSION: ({ version }) => version,
        CLUSTERS: ({ clusters }) => clusters,
      },
      'No addons. Propose one with `butleradm addon install`.',
    );
  }
}

class AddonGet extends IntentViewCommand {
  static override paths = [['addon', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Show an addon of the management cluster, or of the fleet',
    examples: [['With the values that Helm gets', '$0 addon get grafana']],
  });
  addon = Option.String();
  isForFleet = fleetOption();

  protected async run(): Promise<void> {
    const [{ addonData, describeAddon, pickAddon }, { findPlatformAddon }] = await Promise.all([
      import('../print/addons.js'),
      import('../../gitops/operations/platform-addons.js'),
    ]);
    const fleet = await this.fleet();
    const found = findPlatformAddon(fleet, this.isForFleet ? 'PlatformAddon' : 'ManagementAddon', this.addon);
    if (this.isForFleet) {
      if (found) return this.printer.resource(found);
      throw new ButlerError(`the fleet has no addon ${this.addon}`, 'see `butleradm addon list`');
    }
    const name = found?.spec.addon ?? this.addon;
    const addon = pickAddon(addonData(fleet.managementReleases), name, 'the management cluster');
    await this.printer.result(addon, () => describeAddon(addon));
  }
}

class AddonInstall extends ConfigureAddonCommand {
  static override paths = [
    ['addon', 'install'],
    ['addon', 'enable'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'Propose an addon for the management cluster, or for many clusters',
    examples: [
      ['In the management cluster', '$0 addon install grafana'],
      ['In every production cluster', '$0 addon install metrics-server --selector env=prod'],
    ],
  });
  addon = Option.String();
  isForFleet = fleetOption();
  selector = Option.Array('-l,--selector', {
    description: 'In the tenant clusters with these labels: env=prod, "region in (eu,us)", !frozen',
  });
  paused = Option.Boolean('--paused', {
    description: "Suspend the management cluster's release; --no-paused resumes it",
  });

  protected async operation(): Promise<Operation> {
    const [{ installAddon }, { labelSelectorOf }] = await Promise.all([
      import('../../gitops/operations/platform-addons.js'),
      import('../flags.js'),
    ]);
    const clusterSelector = labelSelectorOf(this.selector);
    const kind = this.isForFleet || clusterSelector ? 'PlatformAddon' : 'ManagementAddon';
    if (kind === 'PlatformAddon' && this.paused !== undefined)
      throw new UsageMistake('--paused is for the management cluster only');
    return installAddon({ kind, addon: this.addon, clusterSelector, paused: this.paused, ...(await this.settings()) });
  }
}

class AddonUninstall extends ChangeCommand {
  static override paths = [
    ['addon', 'uninstall'],
    ['addon', 'disable'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'Propose uninstalling an addon from the management cluster, or from the fleet',
    examples: [['From every tenant cluster', '$0 addon uninstall metrics-server --fleet']],
  });
  addon = Option.String();
  isForFleet = fleetOption();

  protected async operation(): Promise<Operation> {
    const { uninstallAddon } = await import('../../gitops/operations/platform-addons.js');
    return uninstallAddon(this.isForFleet ? 'PlatformAddon' : 'ManagementAddon', this.addon);
  }
}

class CatalogGet extends IntentViewCommand {
  static override paths = [['addon', 'catalog', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Print a catalog entry as an AddonDefinition',
    examples: [['To override a built-in one', '$0 addon catalog get cilium > cilium.yaml']],
  });
  name = Option.String();

  protected async run(): Promise<void> {
    const [{ findDefinition }, { API_VERSION }] = await Promise.all([
      import('../../gitops/operations/addons.js'),
      import('../../crds/kind.js'),
    ]);
    const spec = findDefinition(await this.fleet(), this.name);
    await this.printer.resource({
      apiVersion: API_VERSION,
      kind: 'AddonDefinition',
      metadata: { name: this.name },
      spec,
    });
  }
}

class CatalogDelete extends ChangeCommand {
  static override paths = [['addon', 'catalog', 'delete']];
  static override usage = Command.Usage({
    category,
    description: "Propose removing one of the fleet's own catalog entries",
    examples: [['Back to the built-in one', '$0 addon catalog delete cilium']],
  });
  name = Option.String();

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/platform-addons.js')).deleteDefinition(this.name);
  }
}

export const addonCommands = [
  AddonList,
  AddonGet,
  AddonInstall,
  AddonUninstall,
  AddonCatalog,
  CatalogGet,
  CatalogDelete,
];
