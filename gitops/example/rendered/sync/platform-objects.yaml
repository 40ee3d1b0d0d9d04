# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: platform-objects
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  dependsOn:
    - name: platform-base
  interval: 10m
  path: "./rendered/platform/objects"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-platform
    namespace: flux-system
