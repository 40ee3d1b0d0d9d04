apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: search
  namespace: team-a
spec:
  kubernetesVersion: v1.31.4
  workers:
    replicas: 2
    machineTemplate: { cpu: 6, memory: 12Gi, diskSize: 200Gi }
  networking: { podCIDR: 10.128.0.0/16, serviceCIDR: 10.129.0.0/16 }
  addons:
    cni: { provider: cilium }
    storage: { provider: longhorn }
    loadBalancer: { provider: metallb, addressPool: 198.51.100.8-198.51.100.15 }
