import type { AddonData } from '../../gitops/listings.js';
import { unlessEmpty } from '../../lib/data.js';
import { toYaml } from '../../lib/yaml.js';
import { details } from './table.js';

export function describeAddon(addon: AddonData): string {
  const { name, version, chart, repository, namespace, releaseName, dependsOn, values } = addon;
  const overview = details({
    Name: name,
    Chart: `${chart} ${version} from ${repository}`,
    Release: `${namespace}/${releaseName}`,
    After: dependsOn.join(', '),
  });
  return unlessEmpty(values) ? `${overview}\n\n${toYaml({ values })}` : overview;
}
