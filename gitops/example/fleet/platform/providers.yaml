# Credentials are references to Secrets, which `butleradm secret set` proposes encrypted.
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: on-premises
spec:
  type: harvester
  harvester:
    credentialsRef:
      name: harvester
    networkName: default/workloads
    imageName: default/rocky-9
    storageClassName: longhorn-rocky-9
  network:
    poolRefs:
      - name: on-premises
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: aws
spec:
  type: aws
  aws:
    credentialsRef:
      name: aws
    region: eu-west-1
  images:
    - name: ami-0123456789abcdef0
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: azure
spec:
  type: azure
  azure:
    credentialsRef:
      name: azure
    tenantID: 11111111-1111-1111-1111-111111111111
    clientID: 22222222-2222-2222-2222-222222222222
    subscriptionID: 33333333-3333-3333-3333-333333333333
    location: westeurope
    machineIdentity: /subscriptions/33333333-3333-3333-3333-333333333333/resourceGroups/platform/providers/Microsoft.ManagedIdentity/userAssignedIdentities/machines
    imageURN: Canonical:ubuntu-24_04-lts:server:latest
