import type { AddonData, PlatformAddonSummary } from '../../gitops/listings.js';
import { unlessEmpty } from '../../lib/data.js';
import { toYaml } from '../../lib/yaml.js';
import { details, tableOf } from './table.js';

export function describeAddon(addon: AddonData): string {
  const { name, version, chart, repository, namespace, releaseName, dependsOn, values, valuesFrom } = addon;
  const overview = details({
    Name: name,
    Chart: `${chart} ${version} from ${repository}`,
    Release: `${namespace}/${releaseName}`,
    After: dependsOn.join(', '),
    Secrets: [...new Set(valuesFrom?.map((source) => source.name))].join(', '),
  });
  return unlessEmpty(values) ? `${overview}\n\n${toYaml({ values })}` : overview;
}

function describeVersions({ version, versions = [] }: PlatformAddonSummary): string | undefined {
  if (versions.length <= 1) return versions[0]?.version ?? version;
  return versions.map((each) => `${each.version} (${each.clusters.length})`).join(', ');
}

export function describePlatformAddons(addons: readonly PlatformAddonSummary[]): string {
  const table = tableOf(addons, {
    NAME: ({ name }) => name,
    KIND: ({ kind }) => kind,
    ADDON: ({ addon }) => addon,
    VERSION: describeVersions,
    CLUSTERS: ({ clusters }) => clusters,
    WANTED: ({ version }) => version,
    SELECTOR: ({ selector }) => selector,
  });
  const rollouts = addons.flatMap(({ rollout }) => (rollout ? `  ${rollout}` : []));
  const heading = 'Some clusters are pinned to an earlier version than is wanted. To move them:';
  return [table, ...(rollouts.length > 0 ? ['', heading, ...rollouts] : [])].join('\n');
}
