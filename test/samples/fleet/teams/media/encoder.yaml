# Turns uploads into streams.
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: encoder
  namespace: media
spec:
  providerConfigRef:
    name: basement
  controlPlane:
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      replicas: 4
      cpu: 8
      memory: 16Gi
      disk: 120Gi
  networking:
    loadBalancerPool:
      start: 192.0.2.64
      end: 192.0.2.71
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantAddon
metadata:
  name: encoder-prometheus
  namespace: media
spec:
  clusterRef:
    name: encoder
  addon: prometheus
  version: 25.0.0
  values:
    alertmanager:
      enabled: false
