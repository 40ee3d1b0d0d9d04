import type { ValuesSource } from '../../crds/addons.js';
import type { Mapping } from '../../lib/data.js';
import type { Manifest } from '../manifest.js';

export interface RemoteChart {
  readonly repository: string;
  readonly name: string;
  readonly version: string;
  /** Its repository is not among the platform's, so the release brings its own source. */
  readonly ownSource?: { readonly secretName?: string };
}

/** One Helm release, with nothing left to look up. */
export interface Release {
  /** The addon's name, unique in its cluster. */
  readonly name: string;
  /** `objects` is our chart that installs whatever its values list. */
  readonly chart: RemoteChart | 'objects';
  readonly releaseName: string;
  readonly namespace: string;
  /** @default `namespace` */
  readonly storageNamespace?: string;
  readonly values: Mapping;
  readonly valuesFrom?: readonly ValuesSource[];
  /** Strategic merge patches of the chart's objects, for what its values cannot say. */
  readonly patches?: readonly Manifest[];
  /** The same, but each name is a regular expression, and a chart without such an object is no error. */
  readonly patternPatches?: readonly Manifest[];
  /** Names of other releases in the same cluster. */
  readonly dependsOn: readonly string[];
  /** @default true */
  readonly createNamespace?: boolean;
  /** @default '10m' */
  readonly timeout?: string;
  readonly suspended?: boolean;
  /** A team chose the chart, and the platform has not vetted it. */
  readonly isTeamChart?: boolean;
}

/** Plain objects as a release, so that removing one from Git removes it from the cluster. */
export const objectsRelease = (
  name: string,
  objects: Readonly<Record<string, Manifest>>,
  dependsOn: readonly string[] = [],
): Release => ({
  name,
  chart: 'objects',
  releaseName: `butler-${name}`,
  namespace: 'kube-system',
  values: { objects },
  dependsOn,
});

export const OBJECTS_CHART_FOLDER = 'rendered/charts/objects';

/** Flux packages it again only when its version changes. */
export const OBJECTS_CHART = {
  'Chart.yaml':
    'apiVersion: v2\nname: objects\ndescription: Installs the objects that its values list\nversion: 1.0.0\n',
  'templates/objects.yaml': '{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n',
};
