// Addons are HelmReleases under every engine, so Argo CD installs the two Flux controllers that serve them.
import { posix } from 'node:path';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { OBJECTS_CHART_FOLDER } from '../addons/release.js';
import { engineArtifact, mirrored } from '../image-mirror.js';
import { NEVER_PRUNE, type Manifest } from '../manifest.js';
import { SYNC_OPTIONS, type ApplicationSource, type KustomizePatch } from '../upstream/argocd.js';
import { FLEET_SOURCE, FLUX_NAMESPACE, SOURCE_API, type GitRepository } from '../upstream/flux.js';
import { toYaml } from '../../lib/yaml.js';
import { application, inWave } from './argocd-objects.js';

export const FLUX_RELEASE = { repoURL: 'https://github.com/fluxcd/flux2', targetRevision: 'v2.9.4' };

const patches = (): KustomizePatch[] => [
  {
    target: { kind: 'Deployment', name: '(kustomize|notification|image-.*)-controller|source-watcher' },
    patch: toYaml({ $patch: 'delete', apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'any' } }),
  },
  {
    // Their first argument sends events to the notification controller.
    target: { kind: 'Deployment', name: '(source|helm)-controller' },
    patch: toYaml([{ op: 'replace', path: '/spec/template/spec/containers/0/args/0', value: '--events-addr=' }]),
  },
  {
    // Each install holds a worker until its pods are ready, and there are four by default.
    target: { kind: 'Deployment', name: 'helm-controller' },
    patch: toYaml([{ op: 'add', path: '/spec/template/spec/containers/0/args/-', value: '--concurrent=20' }]),
  },
  {
    target: { kind: 'CustomResourceDefinition|Namespace' },
    patch: toYaml({ apiVersion: 'v1', kind: 'Any', metadata: { name: 'any', annotations: NEVER_PRUNE } }),
  },
];

export function fluxSource(imageMirror: string | undefined): ApplicationSource {
  if (!imageMirror) return { ...FLUX_RELEASE, path: 'manifests/install', kustomize: { patches: patches() } };
  const images = ['source', 'helm']
    .map((controller) => `ghcr.io/fluxcd/${controller}-controller`)
    .map((image) => `${image}=${mirrored(image, imageMirror)}`);
  // Flux's own artifact will not do: Argo CD refuses its media type, and patches only beside a kustomization.yaml.
  const repoURL = engineArtifact('flux', imageMirror);
  return { ...FLUX_RELEASE, repoURL, path: '.', kustomize: { patches: patches(), images } };
}

/** Flux does not read the short form, `git@host:path`. */
const fluxUrl = (url: string): string => (url.includes('://') ? url : `ssh://${url.replace(/:\/?/, '/')}`);

export function fluxObjects(settings: FleetSettings, imageMirror?: string): Manifest[] {
  const { repositoryUrl = '', baseBranch, path = '' } = settings;
  const { name, namespace } = FLEET_SOURCE;
  // Its CRD comes from Flux's Application, so it is tried until that has synced.
  const annotations = { ...inWave(1), [SYNC_OPTIONS]: 'SkipDryRunOnMissingResource=true' };
  const fleet: GitRepository = {
    apiVersion: SOURCE_API,
    kind: 'GitRepository',
    metadata: { name, namespace, annotations },
    spec: {
      url: fluxUrl(repositoryUrl),
      ref: { branch: baseBranch },
      sparseCheckout: [posix.join(path, OBJECTS_CHART_FOLDER)],
      secretRef: { name },
      interval: '5m',
    },
  };
  return [application({ name: 'butler-flux', source: fluxSource(imageMirror), namespace: FLUX_NAMESPACE }), fleet];
}
