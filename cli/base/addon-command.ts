// What the addon commands of both CLIs share.
import { Option } from 'clipanion';
import { chartVersion } from '../../crds/fields.js';
import type { AddonSettings } from '../../gitops/operations/addons.js';
import { fromFlag } from '../input/flags.js';
import { readValues } from '../input/helm-values.js';
import { ResourceCommands, type Given } from './resource-commands.js';

export const addons = new ResourceCommands('addon', 'Addons');

export const settingsFlags = () => ({
  version: Option.String('--version', {
    description: "The chart's version. Default: the catalog's, which is then pinned",
  }),
  valuesFiles: Option.Array('-f,--values', {
    description: 'A Helm values file, merged over the values that are there',
  }),
  sets: Option.Array('--set', { description: 'A value, as key=value; null removes a default' }),
  stringSets: Option.Array('--set-string', { description: 'The same, always as text' }),
});

export async function settingsFrom(flags: Given<ReturnType<typeof settingsFlags>>): Promise<AddonSettings> {
  const version = flags.version === undefined ? undefined : fromFlag(chartVersion, '--version', flags.version);
  return { version, values: await readValues(flags, flags.context) };
}

export const listCatalog = addons.list(
  {
    description: 'List the addons that can be installed',
    examples: [['With their default values', '$0 addon catalog -o yaml']],
    items: ({ fleet: { catalog } }) =>
      Object.keys(catalog)
        .sort()
        .map((name) => ({ name, ...catalog[name] })),
    columns: {
      NAME: ({ name }) => name,
      'DISPLAY NAME': ({ displayName }) => displayName,
      CATEGORY: ({ category }) => category,
      VERSION: ({ chart }) => chart?.defaultVersion,
      PLATFORM: ({ platform }) => (platform ? 'yes' : 'no'),
    },
  },
  ['catalog', 'catalog list', 'catalog ls'],
);
