import { Option } from 'clipanion';
import { listClusterAddons, pickAddon } from '../../gitops/listings.js';
import { disableAddon, enableAddon, enableAddonWhere } from '../../gitops/operations/addons.js';
import { UsageMistake } from '../../lib/errors.js';
import { addons, listCatalog, settingsFlags, settingsFrom } from '../base/addon-command.js';
import { labelSelectorOf } from '../input/flags.js';
import { namespaceOf, namespaceOption, selectorOf, selectorOption } from '../input/options.js';
import { describeAddon } from '../print/addons.js';

const clusterFlags = () => ({ name: Option.String({ name: 'cluster' }), namespace: namespaceOption() });

const addonFlags = () => ({ ...clusterFlags(), addon: Option.String() });

export const commands = [
  listCatalog,
  addons.list({
    description: "List a cluster's addons",
    examples: [['Of shop', '$0 addon list shop']],
    flags: clusterFlags,
    items: ({ loaded }, flags) => listClusterAddons(loaded, selectorOf(flags)),
    columns: {
      NAME: ({ name }) => name,
      VERSION: ({ version }) => version,
      NAMESPACE: ({ namespace }) => namespace,
      PLATFORM: ({ platform }) => (platform ? 'yes' : 'no'),
    },
  }),
  addons.get({
    description: 'Show an addon with the values that Helm gets',
    examples: [['Prometheus in shop', '$0 addon get shop prometheus']],
    flags: addonFlags,
    find: ({ loaded }, flags) =>
      pickAddon(listClusterAddons(loaded, selectorOf(flags)), flags.addon, `cluster ${flags.name}`),
    describe: describeAddon,
  }),
  addons.change(['enable', 'install'], {
    description: 'Propose an addon for a cluster, or its version and values',
    examples: [
      ['Install', '$0 addon enable shop prometheus --set server.retention=30d'],
      ['Upgrade a platform addon', '$0 addon enable shop cilium --version 1.19.6'],
      ['In several clusters at once', '$0 addon enable -l env=dev grafana'],
    ],
    flags: () => ({
      ...settingsFlags(),
      ...addonFlags(),
      name: Option.String({ name: 'cluster', required: false }),
      selector: selectorOption(),
      resetsValues: Option.Boolean('--reset-values', false, { description: "Drop the cluster's own values first" }),
    }),
    async operation(flags) {
      const { name, addon, resetsValues } = flags;
      const settings = { ...(await settingsFrom(flags)), resetsValues };
      const [labels, namespace] = [labelSelectorOf(flags.selector), namespaceOf(flags)];
      if (labels && !name) return enableAddonWhere(labels, namespace, addon, settings);
      if (name && !labels) return enableAddon({ name, namespace }, addon, settings);
      throw new UsageMistake('give the addon after either the name of a cluster or --selector');
    },
  }),
  addons.change(['disable', 'uninstall'], {
    description: 'Propose uninstalling an addon from a cluster',
    examples: [['Prometheus in shop', '$0 addon disable shop prometheus']],
    flags: addonFlags,
    operation: (flags) => disableAddon(selectorOf(flags), flags.addon),
  }),
];
