# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  name: butler-namespace-payments
  namespace: flux-system
spec:
  artifacts:
    - name: "butler-cluster-payments.{cluster}-files"
      copy:
        - from: "@fleet/rendered/clusters/payments/{cluster}"
          to: "@artifact/rendered/clusters/payments/"
      originRevision: "@fleet"
  pathPattern: "@fleet/rendered/clusters/payments/{cluster}"
  sources:
    - kind: ExternalArtifact
      name: butler-namespace-payments
      alias: fleet
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: namespace-payments
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/namespaces/payments"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-namespace-payments
    namespace: flux-system
