import type { EngineType } from '../crds/fleet-settings.js';

/** With its registry, as copying tools want it. Docker Hub's own images are under library/. */
export function fullName(reference: string): string {
  const [first = '', ...rest] = reference.split('/');
  if (rest.length === 0) return `docker.io/library/${reference}`;
  return /[.:]/.test(first) || first === 'localhost' ? reference : `docker.io/${reference}`;
}

/** The image with the mirror in place of its registry. */
export const mirrored = (image: string, mirror: string | undefined): string =>
  !mirror || image.startsWith(`${mirror}/`) ? image : fullName(image).replace(/^[^/]*/, () => mirror);

/** For a chart's `image` values. Without a mirror, the chart keeps its own. */
export const repositoryIn = (mirror: string | undefined, image: string): { repository: string } | undefined =>
  mirror ? { repository: mirrored(image, mirror) } : undefined;

/** An OCI artifact with a sync engine's install.yaml, which a site pushes itself. Its tag is the engine's version. */
export const engineArtifact = (engine: EngineType, mirror: string): string => `oci://${mirror}/manifests/${engine}`;
