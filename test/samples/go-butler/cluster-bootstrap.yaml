apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: hub
spec:
  provider: harvester
  providerRef: { name: rack-2, namespace: default }
  cluster:
    name: hub
    controlPlane: { replicas: 3, cpu: 2, memoryMB: 8192, diskGB: 60 }
    workers: { replicas: 2, cpu: 6, memoryMB: 12288, diskGB: 60, extraDisks: [{ sizeGB: 250 }] }
  network: { podCIDR: 10.128.0.0/16, serviceCIDR: 10.129.0.0/16, vip: 192.0.2.10 }
  talos:
    version: v1.12.6
    schematic: abababababababababababababababababababababababababababababababab
  addons:
    cni: { type: cilium }
    storage: { type: longhorn }
    loadBalancer: { type: metallb, addressPool: 192.0.2.20-192.0.2.29 }
    capi: { enabled: true }
    butlerController: { enabled: false }
