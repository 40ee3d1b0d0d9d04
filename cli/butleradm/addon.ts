import { Option } from 'clipanion';
import { valuesSource, type ValuesSource } from '../../crds/addons.js';
import { dnsLabel } from '../../crds/fields.js';
import { API_VERSION } from '../../crds/kind.js';
import { addonData, listPlatformAddons, pickAddon } from '../../gitops/listings.js';
import { findDefinition } from '../../gitops/operations/addons.js';
import {
  deleteDefinition,
  findPlatformAddon,
  installAddon,
  promoteAddon,
  uninstallAddon,
} from '../../gitops/operations/platform-addons.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { addons, listCatalog, settingsFlags, settingsFrom } from '../base/addon-command.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { IntentViewCommand } from '../base/view-command.js';
import { fromFlag, fromFlags, labelSelectorOf } from '../input/flags.js';
import { describeAddon, describePlatformAddons } from '../print/addons.js';

const catalog = new ResourceCommands('addon catalog', 'Addons');

const addonFlags = () => ({
  addon: Option.String(),
  isForFleet: Option.Boolean('--fleet', false, {
    description: 'In tenant clusters, instead of the management cluster',
  }),
  selector: Option.Array('-l,--selector', {
    description: 'In the tenant clusters with these labels: env=prod, "region in (eu,us)", !frozen',
  }),
});

const kindOf = (isForFleet: boolean): 'PlatformAddon' | 'ManagementAddon' =>
  isForFleet ? 'PlatformAddon' : 'ManagementAddon';

/** Reads `[PATH=]SECRET[:ENTRY]`. */
function valuesSourceOf(written: string): ValuesSource {
  const [, targetPath, name, valuesKey] = /^(?:(.*)=)?([^:]*)(?::(.*))?$/s.exec(written) ?? [];
  if (targetPath && !valuesKey)
    throw new UsageMistake(`--values-from needs the entry that holds ${targetPath}, as in ${targetPath}=SECRET:ENTRY`);
  const flag = '--values-from';
  return fromFlags(valuesSource, [
    [flag, 'name', name],
    [flag, 'valuesKey', valuesKey],
    [flag, 'targetPath', targetPath],
  ]);
}

export const commands = [
  addons.command(
    IntentViewCommand,
    ['list', 'ls'],
    {
      description: 'List the addons of the management cluster and of the whole fleet',
      examples: [['With the clusters at each version', '$0 addon list -o json']],
    },
    async (command) => {
      const found = listPlatformAddons((await command.view({ withForge: false })).loaded.fleet);
      if (found.length === 0) command.printer.notice('No addons. Propose one with `butleradm addon install`.');
      command.printer.result(found, () => describePlatformAddons(found));
    },
  ),
  addons.get({
    description: 'Show an addon of the management cluster, or of the fleet',
    examples: [['With the values that Helm gets', '$0 addon get grafana']],
    flags: addonFlags,
    find({ fleet }, { addon, isForFleet, selector }) {
      const found = findPlatformAddon(fleet, kindOf(isForFleet || !!selector), addon, labelSelectorOf(selector));
      if (!isForFleet && !selector)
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
      [
        'With a password from a Secret',
        '$0 addon install grafana -l env=dev --values-from adminPassword=grafana-dev:password',
      ],
    ],
    flags: () => ({
      ...settingsFlags(),
      ...addonFlags(),
      name: Option.String('--name', {
        description: 'The PlatformAddon to add or change. Default: the one with this selector',
      }),
      valuesFrom: Option.Array('--values-from', {
        description:
          'A Secret of the platform with a values file, as SECRET[:ENTRY], or with one value, as PATH=SECRET:ENTRY',
      }),
      paused: Option.Boolean('--paused', {
        description: "Suspend the management cluster's release; --no-paused resumes it",
      }),
    }),
    async operation(flags) {
      const { addon, paused } = flags;
      const clusterSelector = labelSelectorOf(flags.selector);
      const name = flags.name === undefined ? undefined : fromFlag(dnsLabel, '--name', flags.name);
      const kind = kindOf(flags.isForFleet || !!clusterSelector || !!name);
      if (kind === 'PlatformAddon' && paused !== undefined)
        throw new UsageMistake('--paused is for the management cluster only');
      const valuesFrom = flags.valuesFrom?.map(valuesSourceOf);
      return installAddon({ kind, addon, name, clusterSelector, paused, valuesFrom, ...(await settingsFrom(flags)) });
    },
  }),
  addons.change('promote', {
    description: "Propose one environment's version of an addon for another",
    details: 'An environment is one of the PlatformAddons of the addon. Each keeps its own values.',
    examples: [['From dev to production', '$0 addon promote grafana --from dev --to prod']],
    flags: () => ({
      addon: Option.String(),
      from: Option.String('--from', {
        required: true,
        description: "The PlatformAddon that has the version: its name, or a label's value in its selector",
      }),
      to: Option.String('--to', { required: true, description: 'The PlatformAddon that gets it' }),
    }),
    operation: ({ addon, from, to }) => promoteAddon(addon, { from, to }),
  }),
  addons.change(['uninstall', 'disable'], {
    description: 'Propose uninstalling an addon from the management cluster, or from the fleet',
    examples: [
      ['From every tenant cluster', '$0 addon uninstall metrics-server --fleet'],
      ['From one environment', '$0 addon uninstall grafana -l env=dev'],
    ],
    flags: addonFlags,
    operation: ({ addon, isForFleet, selector }) =>
      uninstallAddon(kindOf(isForFleet || !!selector), addon, labelSelectorOf(selector)),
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
