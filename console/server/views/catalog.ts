import { slotOf } from '../../../apps/addons/platform-addons.js';
import { isTombstone } from '../../../constructs/model/cluster.js';
import { compareText, groupBy } from '../../../lib/data.js';
import type { CatalogEntry } from '../../api.js';
import type { Viewer } from '../viewer.js';

export function catalogFor(viewer: Viewer): CatalogEntry[] {
  const { catalog, clusters } = viewer.fleet;
  const own = clusters.filter(({ cluster }) => viewer.sees(viewer.teamOf(cluster.metadata)) && !isTombstone(cluster));
  const installed = groupBy(
    own.flatMap(({ releases }) => releases),
    ({ name }) => name,
  );
  return Object.entries(catalog)
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { displayName = name, description, category = 'other', platform, chart, ...rest }]) => ({
      ...{ name, displayName, description, category },
      isPlatform: !!platform || !!slotOf(name),
      version: chart.defaultVersion,
      otherVersions: chart.availableVersions?.filter((each) => each !== chart.defaultVersion) ?? [],
      dependsOn: rest.dependsOn ?? [],
      requiredValues: rest.defaults?.requiredValues ?? [],
      installed: installed.get(name)?.length ?? 0,
    }));
}
