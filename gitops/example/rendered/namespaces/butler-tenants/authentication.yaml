# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: butler.authentication
  namespace: butler-tenants
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  config.yaml: |
    apiVersion: apiserver.config.k8s.io/v1beta1
    kind: AuthenticationConfiguration
    jwt: []
