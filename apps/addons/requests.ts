import parse from 'semver/functions/parse.js';
import type { Release, RemoteChart } from '../../constructs/addons/release.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { AddonDefinitionSpec } from '../../crds/addon-definition.js';
import type { ValuesSource } from '../../crds/addons.js';
import { getAt, mergeLayers, type Mapping } from '../../lib/data.js';
import { suggest, type Path } from '../../lib/problem.js';
import { speltLike, withoutV } from '../../lib/units.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { definitionOf } from './catalog.js';
import { chartVersionProblems, valuesSourceProblems } from './chart-references.js';
import { valuesSizeProblem } from './values-size.js';

/** One resource's wish for an addon. Several for one addon are layered in order. */
export interface AddonRequest {
  readonly name: string;
  /** The resource that asks, and where in it. */
  readonly by: Manifest;
  readonly at: Path;
  readonly version?: string;
  /** Its version holds where the others come to an earlier one. */
  readonly atLeast?: AddonRequest;
  readonly values?: Mapping;
  readonly valuesFrom?: readonly ValuesSource[];
  readonly dependsOn?: readonly string[];
  /** For a chart that is not in the catalog. */
  readonly own?: AddonDefinitionSpec & Pick<RemoteChart, 'ownSource'> & Pick<Release, 'storageNamespace'>;
}

export interface ResolvedAddon {
  readonly release: Release;
  readonly definition: AddonDefinitionSpec;
  /** The request that has the last word. */
  readonly request: AddonRequest;
  readonly version: string;
  /** The request that set the version, or could have. */
  readonly versionRequest: AddonRequest;
}

/** With or without its `v`, as the definition has this version or its default: a registry has only the one tag. */
function speltAsPublished(version: string, { chart }: AddonDefinitionSpec): string {
  const { defaultVersion, availableVersions = [] } = chart;
  const listed = [defaultVersion, ...availableVersions].find((each) => withoutV(each) === withoutV(version));
  return listed ?? speltLike(version, defaultVersion);
}

/** Loosely, since a chart may be numbered by date, as 2026.01.5. False unless both are versions. */
export function isEarlier(version: string | undefined, than: string | undefined): boolean {
  const [first, second] = [version, than].map((each) => parse(each, { loose: true }));
  return !!first && !!second && first.compare(second) < 0;
}

/** The chart that the requests for one addon come to. */
export function chartOf(
  requests: readonly AddonRequest[],
  { catalog, resources }: Platform,
  report: Report,
): Omit<ResolvedAddon, 'release'> | undefined {
  const request = requests.at(-1);
  if (!request) return undefined;
  const { name, by, at, own, atLeast } = request;
  const definition = own ?? definitionOf(catalog, name);
  if (!definition) {
    if (resources.mayBeUnreadable('AddonDefinition', name)) return undefined;
    const help = `${suggest(name, Object.keys(catalog))} (see \`butlerctl addon catalog\`)`;
    report(by, { path: [...at, 'addon'], message: `the catalog has no addon named ${name}`, help });
    return undefined;
  }

  const { defaultVersion, availableVersions } = definition.chart;
  const asked = requests.findLast((each) => each.version) ?? request;
  const versionRequest = atLeast && isEarlier(asked.version ?? defaultVersion, atLeast.version) ? atLeast : asked;
  const version = speltAsPublished(versionRequest.version ?? defaultVersion, definition);
  for (const { version, valuesFrom, by, at } of requests) {
    const ofVersion = version ? chartVersionProblems(version, definition.chart.repository, [...at, 'version']) : [];
    for (const problem of [...ofVersion, ...valuesSourceProblems(valuesFrom, [...at, 'valuesFrom'])])
      report(by, problem);
  }
  const offered = availableVersions && [...new Set([defaultVersion, ...availableVersions])];
  if (offered && !offered.includes(version)) {
    report(versionRequest.by, {
      path: [...versionRequest.at, 'version'],
      message: `the catalog does not offer ${name} ${version}`,
      help: `use one of: ${offered.join(', ')}`,
    });
  }
  return { definition, request, version, versionRequest };
}

/** A Secret without a target is a values file, which may hold anything. */
const maySupply = ({ targetPath }: ValuesSource, path: string): boolean =>
  !targetPath || `${targetPath.replaceAll('[', '.')}.`.startsWith(`${path}.`);

/** Layers the requests for one addon over its definition, and over `fitting`: values that suit the cluster. */
export function resolveAddon(
  requests: readonly AddonRequest[],
  fitting: (name: string, version: string) => Mapping,
  platform: Platform,
  report: Report,
): ResolvedAddon | undefined {
  const chosen = chartOf(requests, platform, report);
  if (!chosen) return undefined;
  const { definition, version } = chosen;
  const { name, by, at, own } = chosen.request;
  const { chart, defaults = {} } = definition;

  const values = mergeLayers([defaults.values, fitting(name, version), ...requests.map((each) => each.values)]);
  const tooLarge = valuesSizeProblem({ name, values });
  if (tooLarge) {
    const sizeOf = (each: AddonRequest): number => JSON.stringify(each.values ?? {}).length;
    const largest = requests.reduce((one, other) => (sizeOf(one) > sizeOf(other) ? one : other));
    report(largest.by, { ...tooLarge, path: [...largest.at, 'values'] });
  }
  const valuesFrom = requests.flatMap((each) => each.valuesFrom ?? []);
  const missing = (defaults.requiredValues ?? []).filter(
    (path) => getAt(values, path.split('.')) == null && !valuesFrom.some((source) => maySupply(source, path)),
  );
  if (missing.length > 0) {
    const message = `${name} cannot work without a value for ${missing.join(', ')}`;
    report(by, { path: [...at, 'values'], message, help: 'set it in `values`, or in a Secret named by `valuesFrom`' });
  }

  const release: Release = {
    name,
    chart: { repository: chart.repository, name: chart.name, version, ownSource: own?.ownSource },
    releaseName: defaults.releaseName ?? name,
    namespace: defaults.namespace ?? name,
    storageNamespace: own?.storageNamespace,
    createNamespace: defaults.createNamespace,
    timeout: defaults.timeout,
    isTeamChart: !!own,
    values,
    valuesFrom,
    dependsOn: [...new Set([...(definition.dependsOn ?? []), ...requests.flatMap((each) => each.dependsOn ?? [])])],
  };
  return { release, ...chosen };
}
