# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform-rights
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: platform-base
  interval: 10m
  path: "./rendered/platform/rights"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-platform
    namespace: flux-system
