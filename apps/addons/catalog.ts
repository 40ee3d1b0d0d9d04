import validRange from 'semver/ranges/valid.js';
import type { AddonDefinitionSpec, Catalog } from '../../crds/addon-definition.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import { suggest, type Problem } from '../../lib/problem.js';
import { builtInCatalog } from '../catalog/index.js';
import { mirroredCatalog } from '../catalog/mirror.js';
import type { Report, Resources } from '../intent.js';
import { chartNameProblems, chartVersionProblems, repositoryProblems } from './chart-references.js';
import { findCycle } from './dependencies.js';

export const definitionOf = (catalog: Catalog, name: string): AddonDefinitionSpec | undefined =>
  Object.hasOwn(catalog, name) ? catalog[name] : undefined;

function chartProblems({ chart }: AddonDefinitionSpec): Problem[] {
  const { repository, name, defaultVersion, availableVersions = [] } = chart;
  const at = ['spec', 'chart'];
  return [
    ...repositoryProblems(repository, [...at, 'repository']),
    ...chartNameProblems(name, repository, [...at, 'name']),
    ...chartVersionProblems(defaultVersion, repository, [...at, 'defaultVersion']),
    ...availableVersions.flatMap((each, index) =>
      chartVersionProblems(each, repository, [...at, 'availableVersions', index]),
    ),
  ];
}

/** The built-in entries, with the fleet's own added or put in their place. */
export function resolveCatalog(resources: Resources, report: Report): Catalog {
  const definitions = resources.all('AddonDefinition');
  const catalog: Catalog = {
    ...mirroredCatalog(builtInCatalog, resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec),
    ...Object.fromEntries(definitions.map(({ metadata, spec }) => [metadata.name, spec])),
  };
  for (const definition of definitions) {
    const { name } = definition.metadata;
    for (const problem of chartProblems(definition.spec)) report(definition, problem);
    for (const [index, dependency] of (definition.spec.dependsOn ?? []).entries()) {
      if (definitionOf(catalog, dependency) || resources.mayBeUnreadable('AddonDefinition', dependency)) continue;
      const message = `${name} depends on ${dependency}, which is not in the catalog`;
      report(definition, {
        path: ['spec', 'dependsOn', index],
        message,
        help: suggest(dependency, Object.keys(catalog)),
      });
    }
    for (const [index, { range }] of (definition.spec.chart.kubernetesRanges ?? []).entries()) {
      if (validRange(range)) continue;
      const path = ['spec', 'chart', 'kubernetesRanges', index, 'range'];
      report(definition, {
        path,
        message: `${range} is not a range of versions`,
        help: 'write it like ">=1.31 <1.36"',
      });
    }
    const cycle = findCycle(name, (each) => definitionOf(catalog, each)?.dependsOn ?? []);
    if (cycle) report(definition, { path: ['spec', 'dependsOn'], ...cycle });
  }
  return catalog;
}
