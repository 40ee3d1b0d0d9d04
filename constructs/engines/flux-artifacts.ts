// source-watcher cuts the repository into artifacts that change only with their content, so a commit wakes only the
// units that it touches. It builds all of a generator's artifacts in turn, and stops at the first that it cannot. So
// there are two steps, to namespaces and then to clusters, and folders are found by pattern and never listed.
import { posix } from 'node:path';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { OBJECTS_CHART_FOLDER } from '../addons/release.js';
import { annotated, NEVER_PRUNE } from '../manifest.js';
import { FLEET_SOURCE, FLUX_NAMESPACE, GENERATOR_API } from '../upstream/flux.js';
import type { ArtifactGenerator, OutputArtifact, SourceRef } from '../upstream/flux.js';

const artifact = (name: string): SourceRef => ({ kind: 'ExternalArtifact', name, namespace: FLUX_NAMESPACE });

/** One for all layers: Flux makes a layer wait for another's newest commit only if they have the same source. */
export const PLATFORM_ARTIFACT = artifact('butler-platform');
export const OBJECTS_CHART_ARTIFACT = artifact('butler-objects-chart');
export const namespaceArtifact = (namespace: string): SourceRef => artifact(`butler-namespace-${namespace}`);
/** It is packed from a folder of this name, and Flux leaves out all that is under `*.zip`, `*.png` and the like. */
export const clusterArtifact = (namespace: string, name: string): SourceRef =>
  artifact(`butler-cluster-${namespace}.${name}-files`);

export const NAMESPACES_GENERATOR = {
  apiVersion: GENERATOR_API,
  kind: 'ArtifactGenerator',
  metadata: { name: 'butler-namespaces', namespace: FLUX_NAMESPACE },
} as const;

const generator = (
  name: string,
  source: SourceRef,
  artifacts: readonly OutputArtifact[],
  pattern?: string,
): ArtifactGenerator => ({
  ...NAMESPACES_GENERATOR,
  metadata: { name, namespace: FLUX_NAMESPACE },
  spec: {
    sources: [{ alias: 'fleet', kind: source.kind, name: source.name }],
    pathPattern: pattern && `@fleet/${pattern}`,
    artifacts,
  },
});

/** A folder is put inside `into`. What a glob matches keeps its whole path there. */
const output = ({ name }: SourceRef, from: string, into = '.'): OutputArtifact => ({
  name,
  originRevision: '@fleet',
  copy: [{ from: `@fleet/${from}`, to: `${posix.join('@artifact', into)}/` }],
});

const inPlace = (target: SourceRef, folder: string): OutputArtifact => output(target, folder, posix.dirname(folder));

/** The two that read the repository. Without them nothing that is merged would arrive. */
export function fleetGenerators({ path = '' }: FleetSettings): ArtifactGenerator[] {
  const at = (folder: string): string => posix.join(path, folder);
  return [
    generator(PLATFORM_ARTIFACT.name, FLEET_SOURCE, [
      inPlace(PLATFORM_ARTIFACT, at('rendered/platform')),
      output(OBJECTS_CHART_ARTIFACT, at(OBJECTS_CHART_FOLDER)),
    ]),
    generator(
      NAMESPACES_GENERATOR.metadata.name,
      FLEET_SOURCE,
      // A glob, since a namespace may have no clusters or no Secrets.
      [output(namespaceArtifact('{namespace}'), at('rendered/*/{namespace}'))],
      at('rendered/namespaces/{namespace}'),
    ),
  ].map((each) => annotated(each, NEVER_PRUNE));
}

/** A folder that is lost loses its artifact, and a unit without a source prunes nothing. */
export function clustersGenerator(namespace: string, { path = '' }: FleetSettings): ArtifactGenerator {
  const source = namespaceArtifact(namespace);
  const folder = posix.join(path, `rendered/clusters/${namespace}/{cluster}`);
  return generator(source.name, source, [inPlace(clusterArtifact(namespace, '{cluster}'), folder)], folder);
}
