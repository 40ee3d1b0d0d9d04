apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: basement
spec:
  type: harvester
  harvester:
    credentialsRef:
      name: basement-kubeconfig
    namespace: tenants
    networkName: tenants/vlan-12
    imageName: tenants/ubuntu-24
