import { toYaml } from '../../lib/yaml.js';
import { objectsIn } from './fleet.js';

const REPOSITORY = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

function readingGit(object: any) {
  if (object.kind === 'ArtifactGenerator') return [];
  if (object.kind === 'Kustomization') return { ...object, spec: { ...object.spec, sourceRef: REPOSITORY } };
  const { chartRef, ...spec } = object.spec ?? {};
  const chart = { spec: { chart: './rendered/charts/objects', sourceRef: REPOSITORY } };
  return chartRef ? { ...object, spec: { ...spec, chart } } : object;
}

/** Rendered files in the first release's way, where every unit and release reads the whole repository. */
export const readingWholeRepository = (files: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => {
      if (!text.includes('ExternalArtifact') || path.startsWith('rendered/platform/base/')) return [path, text];
      const documents = objectsIn({ [path]: text }).flatMap(readingGit);
      return [path, [`${text.split('\n')[0]}\n`, ...documents.map((each) => toYaml(each))].join('---\n')];
    }),
  );
