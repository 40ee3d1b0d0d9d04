# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata:
  name: butler-namespace-butler-tenants
  namespace: flux-system
spec:
  artifacts:
    - name: "butler-cluster-butler-tenants.{cluster}-files"
      copy:
        - from: "@fleet/rendered/clusters/butler-tenants/{cluster}"
          to: "@artifact/rendered/clusters/butler-tenants/"
      originRevision: "@fleet"
  pathPattern: "@fleet/rendered/clusters/butler-tenants/{cluster}"
  sources:
    - kind: ExternalArtifact
      name: butler-namespace-butler-tenants
      alias: fleet
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: namespace-butler-tenants
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./rendered/namespaces/butler-tenants"
  prune: true
  retryInterval: 30s
  sourceRef:
    kind: ExternalArtifact
    name: butler-namespace-butler-tenants
    namespace: flux-system
