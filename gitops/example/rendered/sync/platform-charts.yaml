# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform-charts
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/platform/charts"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-platform
    namespace: flux-system
