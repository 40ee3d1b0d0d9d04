# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: on-premises
  namespace: butler-system
spec:
  harvester:
    credentialsRef:
      name: harvester
    imageName: default/rocky-9
    networkName: default/workloads
    storageClassName: longhorn-rocky-9
  network:
    poolRefs:
      - name: on-premises
  type: harvester
