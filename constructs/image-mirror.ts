import type { EngineType } from '../crds/fleet-settings.js';

/** The image with the mirror in place of its registry. Docker Hub's own images are under library/. */
export function mirrored(image: string, mirror: string | undefined): string {
  if (!mirror || image.startsWith(`${mirror}/`)) return image;
  const [first = '', ...rest] = image.split('/');
  if (rest.length === 0) return `${mirror}/library/${image}`;
  const namesRegistry = /[.:]/.test(first) || first === 'localhost';
  return `${mirror}/${namesRegistry ? rest.join('/') : image}`;
}

/** For a chart's `image` values. Without a mirror, the chart keeps its own. */
export const repositoryIn = (mirror: string | undefined, image: string): { repository: string } | undefined =>
  mirror ? { repository: mirrored(image, mirror) } : undefined;

/** An OCI artifact with a sync engine's install.yaml, which a site pushes itself. Its tag is the engine's version. */
export const engineArtifact = (engine: EngineType, mirror: string): string => `oci://${mirror}/manifests/${engine}`;
