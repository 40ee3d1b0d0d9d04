# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: payments
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/clusters/payments/shop"
  prune: true
  retryInterval: 30s
  serviceAccountName: butler-sync
  sourceRef:
    kind: ExternalArtifact
    name: butler-cluster-payments.shop-files
    namespace: flux-system
