apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: wiki
  namespace: default
spec:
  kubernetesVersion: v1.31.4
  workers:
    replicas: 3
    machineTemplate:
      cpu: 2
      memory: 6Gi
      diskSize: 50Gi
  controlPlane:
    replicas: 1
