// A change mostly touches one cluster of many, and the others resolve as they did before it.
import { isDeepStrictEqual } from 'node:util';
import { kinds } from '../crds/kinds.js';
import type { Fleet, FleetCluster } from './fleet.js';
import type { Intent, Report } from './intent.js';

type Parts = Pick<FleetCluster, 'source' | 'addons' | 'grants'>;
type Resolve = (parts: Parts, report: Report) => FleetCluster | undefined;

const reportsOf = new WeakMap<FleetCluster, Parameters<Report>[]>();

/** The very same objects, since a resolved cluster refers to them. */
const areSame = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((each, index) => each === b[index]);

const sharedPartsOf = ({ resources, secrets, objects, unreadable }: Intent): unknown[] => [
  ...resources.filter(({ kind }) => kinds[kind].scope !== 'Team'),
  ...secrets,
  ...objects,
  ...unreadable,
];

/** `resolve` must read nothing of other clusters. */
export function reusing(earlier: Fleet | undefined, intent: Intent, resolve: Resolve): Resolve {
  const isAlike =
    earlier &&
    isDeepStrictEqual(earlier.intent.settings, intent.settings) &&
    areSame(sharedPartsOf(earlier.intent), sharedPartsOf(intent));
  const known = new Map(isAlike ? earlier.clusters.map((each) => [each.source, each]) : []);
  return (parts, report) => {
    let cluster = known.get(parts.source);
    const isCurrent = cluster && areSame(cluster.addons, parts.addons) && areSame(cluster.grants, parts.grants);
    let reports = cluster && isCurrent && reportsOf.get(cluster);
    if (!reports) {
      const fresh: Parameters<Report>[] = (reports = []);
      cluster = resolve(parts, (...fault) => fresh.push(fault));
      if (cluster) reportsOf.set(cluster, fresh);
    }
    for (const fault of reports) report(...fault);
    return cluster;
  };
}
