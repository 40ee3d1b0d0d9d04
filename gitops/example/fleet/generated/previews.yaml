# Written by `butlerctl synth` from fleet/platform/previews.ts. Edit that instead.
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: preview-blue
  namespace: search
  labels:
    environment: preview
spec:
  controlPlane:
    exposure:
      mode: LoadBalancer
    replicas: 1
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      cpu: 2
      disk: 50Gi
      image: default/rocky-9
      memory: 4Gi
      replicas: 1
  networking:
    loadBalancerPool:
      end: "198.51.100.227"
      start: "198.51.100.224"
    podCIDR: "10.244.0.0/16"
    serviceCIDR: "10.96.0.0/12"
  providerConfigRef:
    name: on-premises
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: preview-green
  namespace: search
  labels:
    environment: preview
spec:
  controlPlane:
    exposure:
      mode: LoadBalancer
    replicas: 1
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      cpu: 2
      disk: 50Gi
      image: default/rocky-9
      memory: 4Gi
      replicas: 1
  networking:
    loadBalancerPool:
      end: "198.51.100.231"
      start: "198.51.100.228"
    podCIDR: "10.244.0.0/16"
    serviceCIDR: "10.96.0.0/12"
  providerConfigRef:
    name: on-premises
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: previews
  namespace: butler-system
data:
  preview-blue: "198.51.100.224"
  preview-green: "198.51.100.228"
immutable: false
