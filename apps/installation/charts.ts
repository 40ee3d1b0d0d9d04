// The charts of an installation. A fleet's AddonDefinitions do not reach them: a new namespace would reinstall one.
import type * as z from 'zod';
import type { Release } from '../../constructs/addons/release.js';
import { namespaceObject, type Namespace } from '../../constructs/upstream/kubernetes.js';
import type { AddonDefinitionSpec } from '../../crds/addon-definition.js';
import { mergeLayers } from '../../lib/data.js';
import type { chartPart } from '../../crds/installation/parts.js';
import { speltLike } from '../../lib/units.js';
import { builtInCatalog } from '../catalog/index.js';
import { chartMirrorOf, mirrorValues, type ChartName } from '../catalog/mirror.js';
import type { Context } from './model.js';

interface Chart {
  readonly chart: { readonly repository: string; readonly name: string };
  readonly defaults?: AddonDefinitionSpec['defaults'];
}

const chart = (repository: string, name: string, namespace: string): Chart => ({
  chart: { repository, name },
  defaults: { namespace },
});

export const STEWARD_NAMESPACE = 'steward-system';

/** Those that no tenant gets. */
const MANAGEMENT_CHARTS: Partial<Record<ChartName, Chart>> = {
  'ingress-nginx': chart('https://kubernetes.github.io/ingress-nginx', 'ingress-nginx', 'nginx-system'),
  steward: chart('oci://ghcr.io/butlerdotdev/charts', 'steward', STEWARD_NAMESPACE),
  'cluster-api-operator': chart(
    'https://kubernetes-sigs.github.io/cluster-api-operator',
    'cluster-api-operator',
    'capi-operator-system',
  ),
  dex: chart('https://charts.dexidp.io', 'dex', 'dex'),
  'victoria-metrics-single': chart(
    'https://victoriametrics.github.io/helm-charts',
    'victoria-metrics-single',
    'monitoring',
  ),
  minio: chart('https://charts.min.io', 'minio', 'minio-system'),
};

type ChartPart = z.output<typeof chartPart>;

/** The catalog's values, then the mirror's, then those that fit this installation, then the part's own. */
export function chartRelease(
  { spec, versionOf }: Context,
  name: ChartName,
  part: ChartPart,
  fitting: Partial<Pick<Release, 'values' | 'valuesFrom' | 'namespace' | 'dependsOn'>> = {},
): Release {
  const { chart, defaults = {} } = (MANAGEMENT_CHARTS[name] ?? builtInCatalog[name]) as Chart;
  const layers = [defaults.values, mirrorValues(name, spec.imageMirror), fitting.values, part.values];
  return {
    name,
    chart: {
      repository: chartMirrorOf(spec) ?? chart.repository,
      name: chart.name,
      version: speltLike(part.version ?? versionOf(name), versionOf(name)),
      ownSource: { secretName: spec.chartMirrorSecretRef?.name },
    },
    releaseName: name,
    namespace: fitting.namespace ?? defaults.namespace ?? name,
    timeout: defaults.timeout,
    values: mergeLayers(layers),
    valuesFrom: [...(fitting.valuesFrom ?? []), ...(part.valuesFrom ?? [])],
    dependsOn: fitting.dependsOn ?? [],
  };
}

/** Talos enforces Pod Security, which would refuse the release's pods. */
export const privilegedNamespace = ({ namespace }: Release): Namespace =>
  namespaceObject(namespace, { 'pod-security.kubernetes.io/enforce': 'privileged' });
