# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-dev
  namespace: payments
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/clusters/payments/shop-dev"
  prune: true
  retryInterval: 30s
  serviceAccountName: butler-sync
  sourceRef:
    kind: ExternalArtifact
    name: butler-cluster-payments.shop-dev-files
    namespace: flux-system
