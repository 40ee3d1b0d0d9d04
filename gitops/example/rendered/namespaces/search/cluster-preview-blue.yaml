# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: preview-blue
  namespace: search
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/clusters/search/preview-blue"
  prune: true
  retryInterval: 30s
  serviceAccountName: butler-sync
  sourceRef:
    kind: ExternalArtifact
    name: butler-cluster-search.preview-blue-files
    namespace: flux-system
