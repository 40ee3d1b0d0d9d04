// What a sync engine downloads.
import { engineArtifact } from '../../constructs/image-mirror.js';
import type { EngineType } from '../../crds/fleet-settings.js';
import { image, type Artifact, type Need } from './model.js';

/** The release of each engine that `butleradm install` takes. */
export type EngineReleases = Readonly<Record<EngineType, { readonly release: string; readonly manifestsUrl: string }>>;

/** The images of the workloads that Butler keeps of an install.yaml, by its release. */
const IMAGES: Readonly<Record<EngineType, Readonly<Record<string, readonly string[]>>>> = {
  flux: {
    'v2.9.4': [
      'ghcr.io/fluxcd/source-controller:v1.9.4',
      'ghcr.io/fluxcd/kustomize-controller:v1.9.4',
      'ghcr.io/fluxcd/helm-controller:v1.6.3',
      'ghcr.io/fluxcd/notification-controller:v1.9.3',
      'ghcr.io/fluxcd/source-watcher:v2.2.3',
    ],
  },
  argocd: {
    'v3.5.1': [
      'quay.io/argoproj/argocd:v3.5.1',
      'ghcr.io/dexidp/dex:v2.45.0',
      'public.ecr.aws/docker/library/redis:8.2.3-alpine',
    ],
  },
};

function needsOf(engine: EngineType, releases: EngineReleases, imageMirror: string | undefined, wanted = /./): Need[] {
  const { release: tag, manifestsUrl: source } = releases[engine];
  const mirror = imageMirror && `${engineArtifact(engine, imageMirror).replace('oci://', '')}:${tag}`;
  const manifest: Artifact = { type: 'manifest', source, tag, mirror, files: { 'install.yaml': source } };
  const images = IMAGES[engine][tag]?.filter((name) => wanted.test(name)).map((name) => image(name, imageMirror));
  return [manifest, ...(images ?? [{ subject: `the images of ${engine} ${tag}`, help: `find them in ${source}` }])];
}

/** Any other engine installs the two controllers of Flux that serve addons. */
export const engineNeeds = (engine: EngineType, releases: EngineReleases, imageMirror?: string): Need[] => [
  ...needsOf(engine, releases, imageMirror),
  ...(engine === 'flux' ? [] : needsOf('flux', releases, imageMirror, /\/(source|helm)-controller:/)),
];
