import satisfies from 'semver/functions/satisfies.js';
import rcompare from 'semver/functions/rcompare.js';
import valid from 'semver/functions/valid.js';
import validRange from 'semver/ranges/valid.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { withoutV } from '../../lib/units.js';
import type { Report } from '../intent.js';
import type { ResolvedAddon } from './requests.js';

export const seriesOf = (chartVersion: string): string => withoutV(chartVersion).split('.', 2).join('.');

/** Reports a chart that the catalog knows to refuse the cluster's Kubernetes version. */
export function checkKubernetesRange(addon: ResolvedAddon, { metadata, spec }: Cluster, report: Report): void {
  const { release, definition, version, versionRequest } = addon;
  const ranges = definition.chart.kubernetesRanges ?? [];
  const kubernetes = spec.controlPlane.version;
  const fits = ({ range }: { range: string }): boolean => satisfies(kubernetes, range, { includePrerelease: true });
  const needed = ranges.find((each) => seriesOf(each.version) === seriesOf(version));
  if (!needed || !validRange(needed.range) || fits(needed)) return;
  const [newest] = ranges
    .filter(fits)
    .map((each) => each.version)
    .filter((each) => valid(each, { loose: true }))
    .sort((a, b) => rcompare(a, b, { loose: true }));
  report(versionRequest.by, {
    path: [...versionRequest.at, 'version'],
    message: `${release.name} ${version} needs Kubernetes ${needed.range}, but cluster ${metadata.name} has ${kubernetes}`,
    help: newest ? `set version to "${newest}"` : 'use another version of the addon or of Kubernetes',
  });
}
