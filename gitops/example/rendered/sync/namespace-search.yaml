# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  name: butler-namespace-search
  namespace: flux-system
spec:
  artifacts:
    - name: "butler-cluster-search.{cluster}-files"
      copy:
        - from: "@fleet/rendered/clusters/search/{cluster}"
          to: "@artifact/rendered/clusters/search/"
      originRevision: "@fleet"
  pathPattern: "@fleet/rendered/clusters/search/{cluster}"
  sources:
    - kind: ExternalArtifact
      name: butler-namespace-search
      alias: fleet
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: namespace-search
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/namespaces/search"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-namespace-search
    namespace: flux-system
