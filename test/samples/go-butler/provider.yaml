apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: rack-2
spec:
  provider: harvester
  credentialsRef: { name: rack-2-kubeconfig, namespace: default }
  harvester: { namespace: vms, networkName: vms/servers, imageName: vms/talos }
