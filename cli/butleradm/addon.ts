import { Option } from 'clipanion';
import { API_VERSION } from '../../crds/kind.js';
import { addonData, listPlatformAddons, pickAddon } from '../../gitops/listings.js';
import { findDefinition } from '../../gitops/operations/addons.js';
import {
  deleteDefinition,
  findPlatformAddon,
  installAddon,
  uninstallAddon,
} from '../../gitops/operations/platform-addons.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { addons, listCatalog, settingsFlags, settingsFrom } from '../base/addon-command.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { labelSelectorOf } from '../input/flags.js';
import { describeAddon } from '../print/addons.js';

const catalog = new ResourceCommands('addon catalog', 'Addons');

const addonFlags = () => ({
  addon: Option.String(),
  isForFleet: Option.Boolean('--fleet', false, {
    description: 'In tenant clusters, instead of the management cluster',
  }),
});

const kindOf = (isForFleet: boolean): 'PlatformAddon' | 'ManagementAddon' =>
  isForFleet ? 'PlatformAddon' : 'ManagementAddon';

export const commands = [
  addons.list({
    description: 'List the addons of the management cluster and of the whole fleet',
    examples: [['As data', '$0 addon list -o json']],
    items: ({ fleet }) => listPlatformAddons(fleet),
    columns: {
      NAME: ({ name }) => name,
      KIND: ({ kind }) => kind,
      ADDON: ({ addon }) => addon,
      VERSION: ({ version }) => version,
      CLUSTERS: ({ clusters }) => clusters,
    },
    whenEmpty: 'No addons. Propose one with `butleradm addon install`.',
  }),
  addons.get({
    description: 'Show an addon of the management cluster, or of the fleet',
    examples: [['With the values that Helm gets', '$0 addon get grafana']],
    flags: addonFlags,
    find({ fleet }, { addon, isForFleet }) {
      const found = findPlatformAddon(fleet, kindOf(isForFleet), addon);
      if (!isForFleet)
        return pickAddon(addonData(fleet.managementReleases), found?.spec.addon ?? addon, 'the management cluster');
      if (found) return found;
      throw new ButlerError(`the fleet has no addon ${addon}`, 'see `butleradm addon list`');
    },
    describe: (found) => ('kind' in found ? toYamlInOrder(found) : describeAddon(found)),
  }),
  addons.change(['install', 'enable'], {
    description: 'Propose an addon for the management cluster, or for many clusters',
    examples: [
      ['In the management cluster', '$0 addon install grafana'],
      ['In every production cluster', '$0 addon install metrics-server --selector env=prod'],
    ],
    flags: () => ({
      ...settingsFlags(),
      ...addonFlags(),
      selector: Option.Array('-l,--selector', {
        description: 'In the tenant clusters with these labels: env=prod, "region in (eu,us)", !frozen',
      }),
      paused: Option.Boolean('--paused', {
        description: "Suspend the management cluster's release; --no-paused resumes it",
      }),
    }),
    async operation(flags) {
      const { addon, paused } = flags;
      const clusterSelector = labelSelectorOf(flags.selector);
      const kind = kindOf(flags.isForFleet || !!clusterSelector);
      if (kind === 'PlatformAddon' && paused !== undefined)
        throw new UsageMistake('--paused is for the management cluster only');
      return installAddon({ kind, addon, clusterSelector, paused, ...(await settingsFrom(flags)) });
    },
  }),
  addons.change(['uninstall', 'disable'], {
    description: 'Propose uninstalling an addon from the management cluster, or from the fleet',
    examples: [['From every tenant cluster', '$0 addon uninstall metrics-server --fleet']],
    flags: addonFlags,
    operation: ({ addon, isForFleet }) => uninstallAddon(kindOf(isForFleet), addon),
  }),
  listCatalog,
  catalog.get({
    description: 'Print a catalog entry as an AddonDefinition',
    examples: [['To override a built-in one', '$0 addon catalog get cilium > cilium.yaml']],
    flags: nameArgument,
    find: ({ fleet }, { name }) => ({
      apiVersion: API_VERSION,
      kind: 'AddonDefinition',
      metadata: { name },
      spec: findDefinition(fleet, name),
    }),
  }),
  catalog.change('delete', {
    description: "Propose removing one of the fleet's own catalog entries",
    examples: [['Back to the built-in one', '$0 addon catalog delete cilium']],
    flags: nameArgument,
    operation: ({ name }) => deleteDefinition(name),
  }),
];
