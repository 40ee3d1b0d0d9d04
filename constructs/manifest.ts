export type StringMap = Readonly<Record<string, string>>;

export interface ObjectMeta {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
}

/** Any Kubernetes object. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta;
}

/** An object that a user supplied, or that was read back from Git or a cluster. What Butler makes has a type. */
export type LooseManifest = Manifest & Readonly<Record<string, unknown>>;

export interface OfKind<Kind extends string> extends Manifest {
  readonly kind: Kind;
}

export interface WithSpec<Kind extends string, Spec> extends OfKind<Kind> {
  readonly spec: Spec;
}

export { ADDON_LABEL, CLUSTER_LABEL, IMPORTED_LABEL, POOL_LABEL } from '../crds/labels.js';

/** For every engine at once, so that the protection is already live when a fleet changes engine. */
export const NEVER_PRUNE: StringMap = {
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
};

/** Keeps `${…}` as it is, even if someone turns on Flux's variable substitution. */
export const NO_SUBSTITUTION: StringMap = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };

export const annotated = <M extends Manifest>(manifest: M, annotations: StringMap): M => ({
  ...manifest,
  metadata: { ...manifest.metadata, annotations: { ...manifest.metadata.annotations, ...annotations } },
});

export const labelled = <M extends Manifest>(manifest: M, labels: StringMap): M => ({
  ...manifest,
  metadata: { ...manifest.metadata, labels: { ...manifest.metadata.labels, ...labels } },
});

export const apiGroupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

export const isSamePlace = (a: ObjectMeta, b: ObjectMeta): boolean => a.name === b.name && a.namespace === b.namespace;
