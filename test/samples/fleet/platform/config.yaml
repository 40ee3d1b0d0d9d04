apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ButlerConfig
metadata:
  name: butler
spec:
  multiTenancy:
    mode: Optional
  clusterDefaults:
    kubernetesVersion: v1.34.3
