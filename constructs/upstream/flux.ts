// The fields of Flux that we emit.
import type { Manifest, WithSpec } from '../manifest.js';

export const FLUX_NAMESPACE = 'flux-system';
export const SOURCE_API = 'source.toolkit.fluxcd.io/v1';
export const KUSTOMIZE_API = 'kustomize.toolkit.fluxcd.io/v1';
export const GENERATOR_API = 'source.extensions.fluxcd.io/v1beta1';
export const HELM_API = 'helm.toolkit.fluxcd.io/v2';

export interface SourceRef {
  readonly kind: 'GitRepository' | 'HelmRepository' | 'ExternalArtifact';
  readonly name: string;
  readonly namespace?: string;
}

/** The fleet repository, under the name that `flux bootstrap` gives it. */
export const FLEET_SOURCE: SourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: FLUX_NAMESPACE };

interface KustomizationSpec {
  readonly sourceRef: SourceRef;
  readonly path: string;
  readonly interval: string;
  readonly retryInterval?: string;
  readonly prune: boolean;
  readonly deletionPolicy?: 'Orphan' | 'Delete';
  readonly serviceAccountName?: string;
  readonly dependsOn?: { readonly name: string }[];
  readonly wait?: boolean;
  readonly timeout?: string;
  readonly healthCheckExprs?: readonly {
    readonly apiVersion: string;
    readonly kind: string;
    readonly current: string;
  }[];
  readonly patches?: readonly { readonly target: { readonly kind: string }; readonly patch: string }[];
  readonly decryption?: { readonly provider: 'sops'; readonly secretRef: { readonly name: string } };
}

export type Kustomization = WithSpec<'Kustomization', KustomizationSpec>;

export interface OutputArtifact {
  readonly name: string;
  readonly originRevision: string;
  readonly copy: readonly { readonly from: string; readonly to: string }[];
}

interface ArtifactGeneratorSpec {
  readonly sources: readonly (SourceRef & { readonly alias: string })[];
  readonly pathPattern?: string;
  readonly artifacts: readonly OutputArtifact[];
}

export type ArtifactGenerator = WithSpec<'ArtifactGenerator', ArtifactGeneratorSpec>;

interface HelmRepositorySpec {
  readonly url: string;
  readonly type?: 'oci';
  readonly interval: string;
  readonly secretRef?: { readonly name: string };
}

export type HelmRepository = WithSpec<'HelmRepository', HelmRepositorySpec>;

interface GitRepositorySpec {
  readonly url: string;
  readonly ref: { readonly branch: string };
  readonly interval: string;
  readonly sparseCheckout?: readonly string[];
  readonly secretRef?: { readonly name: string };
}

export type GitRepository = WithSpec<'GitRepository', GitRepositorySpec>;

interface ChartReference {
  readonly chart: string;
  readonly version?: string;
  readonly sourceRef: SourceRef;
}

export type HelmChart = WithSpec<'HelmChart', ChartReference & { readonly interval: string; readonly suspend: true }>;

export interface ValuesReference {
  readonly kind: 'ConfigMap' | 'Secret';
  readonly name: string;
  readonly valuesKey?: string;
  readonly targetPath?: string;
  readonly literal?: boolean;
}

interface HelmAction {
  readonly strategy: { readonly name: 'RetryOnFailure'; readonly retryInterval: string };
  readonly crds: 'CreateReplace';
  readonly createNamespace?: boolean;
  readonly disableWait?: boolean;
  readonly disableSchemaValidation?: boolean;
}

interface HelmReleaseSpec {
  /** It has this or `chartRef`. */
  readonly chart?: { readonly spec: ChartReference };
  readonly chartRef?: SourceRef;
  readonly releaseName: string;
  readonly targetNamespace: string;
  readonly storageNamespace: string;
  readonly kubeConfig?: { readonly secretRef: { readonly name: string; readonly key: string } };
  readonly interval: string;
  readonly timeout: string;
  readonly suspend?: true;
  readonly dependsOn?: { readonly name: string }[];
  readonly install: HelmAction;
  readonly upgrade: HelmAction;
  readonly driftDetection?: { readonly mode: 'enabled' };
  readonly valuesFrom?: ValuesReference[];
  readonly postRenderers?: [{ kustomize: { patches: { patch: string; target?: { kind: string; name: string } }[] } }];
}

export type HelmRelease = WithSpec<'HelmRelease', HelmReleaseSpec>;

export const isHelmRelease = (object: Manifest): object is HelmRelease => object.kind === 'HelmRelease';
