# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  name: butler-platform
  namespace: flux-system
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  artifacts:
    - name: butler-platform
      copy:
        - from: "@fleet/rendered/platform"
          to: "@artifact/rendered/"
      originRevision: "@fleet"
    - name: butler-objects-chart
      copy:
        - from: "@fleet/rendered/charts/objects"
          to: "@artifact/"
      originRevision: "@fleet"
  sources:
    - kind: GitRepository
      name: flux-system
      alias: fleet
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  name: butler-namespaces
  namespace: flux-system
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  artifacts:
    - name: "butler-namespace-{namespace}"
      copy:
        - from: "@fleet/rendered/*/{namespace}"
          to: "@artifact/"
      originRevision: "@fleet"
  pathPattern: "@fleet/rendered/namespaces/{namespace}"
  sources:
    - kind: GitRepository
      name: flux-system
      alias: fleet
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform-base
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/platform/base"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-platform
    namespace: flux-system
