import type { Release } from '../../constructs/addons/release.js';
import { toYaml } from '../../lib/yaml.js';
import { unlessEmpty } from '../../lib/data.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { details } from './table.js';

/** An installed chart, as JSON output has it. */
export interface AddonData extends Pick<Release, 'name' | 'namespace' | 'releaseName' | 'dependsOn' | 'values'> {
  readonly version: string;
  readonly chart: string;
  readonly repository: string;
}

/** Releases of plain objects are Butler's own means, not addons. */
export const addonData = (releases: readonly Release[]): AddonData[] =>
  releases.flatMap(({ name, chart, namespace, releaseName, dependsOn, values }) =>
    chart === 'objects'
      ? []
      : [
          {
            name,
            version: chart.version,
            chart: chart.name,
            repository: chart.repository,
            namespace,
            releaseName,
            dependsOn,
            values,
          },
        ],
  );

export function pickAddon<T extends AddonData>(addons: readonly T[], name: string, place: string): T {
  const found = addons.find((each) => each.name === name);
  if (found) return found;
  throw new ButlerError(
    `${place} has no addon ${name}`,
    suggest(
      name,
      addons.map((each) => each.name),
      'install it first',
    ),
  );
}

export function describeAddon({
  name,
  version,
  chart,
  repository,
  namespace,
  releaseName,
  dependsOn,
  values,
}: AddonData): string {
  const overview = details({
    Name: name,
    Chart: `${chart} ${version} from ${repository}`,
    Release: `${namespace}/${releaseName}`,
    After: dependsOn.join(', '),
  });
  return unlessEmpty(values) ? `${overview}\n\n${toYaml({ values })}` : overview;
}
