// The fields of Argo CD that we emit.
import type { ObjectMeta, WithSpec } from '../manifest.js';

export const ARGOCD_NAMESPACE = 'argocd';
export const ARGOCD_API = 'argoproj.io/v1alpha1';

/** The cluster that Argo CD runs in. */
export const LOCAL_SERVER = 'https://kubernetes.default.svc';

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

type Finalized = { readonly metadata: ObjectMeta & { readonly finalizers?: readonly string[] } };

interface Destination {
  readonly server: string;
  readonly namespace: string;
}

export interface KustomizePatch {
  readonly target: { readonly kind: string; readonly name?: string };
  readonly patch: string;
}

export interface ApplicationSource {
  readonly repoURL: string;
  readonly targetRevision: string;
  readonly path: string;
  readonly directory?: { readonly recurse: boolean; readonly include: string };
  readonly kustomize?: { readonly patches: readonly KustomizePatch[]; readonly images?: readonly string[] };
}

interface ApplicationSpec {
  readonly project: string;
  readonly source: ApplicationSource;
  readonly destination: Destination;
  readonly syncPolicy: {
    readonly automated: { readonly prune: boolean; readonly selfHeal: boolean };
    readonly syncOptions: readonly string[];
    readonly retry: {
      readonly limit: number;
      readonly refresh: boolean;
      readonly backoff: { readonly duration: string; readonly factor: number; readonly maxDuration: string };
    };
  };
}

export type Application = WithSpec<'Application', ApplicationSpec> & Finalized;

interface AppProjectSpec {
  readonly description: string;
  readonly sourceRepos: readonly string[];
  readonly destinations: readonly Destination[];
  /** Without it, no cluster-scoped kind is allowed. */
  readonly clusterResourceWhitelist?: readonly { readonly group: string; readonly kind: string }[];
}

export type AppProject = WithSpec<'AppProject', AppProjectSpec> & Finalized;
