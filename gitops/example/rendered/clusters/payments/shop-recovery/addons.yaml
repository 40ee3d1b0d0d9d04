# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-recovery-cert-manager-values-588ac5acf2
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop-recovery
data:
  values.yaml: |
    crds:
      enabled: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-recovery-cert-manager
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  chart:
    spec:
      chart: cert-manager
      sourceRef:
        kind: HelmRepository
        name: charts-jetstack-io-a5427c
        namespace: flux-system
      version: v1.19.6
  dependsOn:
    - name: shop-recovery-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-recovery-kubeconfig
      key: value
  releaseName: cert-manager
  storageNamespace: cert-manager
  targetNamespace: cert-manager
  timeout: 10m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-recovery-cert-manager-values-588ac5acf2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-recovery-cilium-values-b6fb8b0b8b
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop-recovery
data:
  values.yaml: |
    ipam:
      mode: kubernetes
    operator:
      replicas: 1
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-recovery-cilium
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  chart:
    spec:
      chart: cilium
      sourceRef:
        kind: HelmRepository
        name: helm-cilium-io-4d9794
        namespace: flux-system
      version: "1.19.6"
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-recovery-kubeconfig
      key: value
  releaseName: cilium
  storageNamespace: kube-system
  targetNamespace: kube-system
  timeout: 15m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-recovery-cilium-values-b6fb8b0b8b
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: shop-recovery-cloud-controller
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  interval: 1h
  url: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-recovery-cloud-controller-values-976dfe0980
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop-recovery
data:
  values.yaml: |
    cloudControllerManager:
      allocateNodeCidrs: "false"
      clusterCIDR: "10.244.0.0/16"
      configureCloudRoutes: "false"
      imageRepository: mcr.microsoft.com/oss/v2/kubernetes
      imageTag: v1.34.9
      nodeSelector:
        kubernetes.io/os: linux
        node-role.kubernetes.io/control-plane: null
      tolerations:
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
        - effect: NoSchedule
          key: node.cloudprovider.kubernetes.io/uninitialized
          operator: Exists
        - effect: NoSchedule
          key: node.cluster.x-k8s.io/uninitialized
          operator: Exists
        - effect: NoSchedule
          key: node.kubernetes.io/not-ready
          operator: Exists
        - effect: NoSchedule
          key: node.kubernetes.io/network-unavailable
          operator: Exists
        - effect: NoSchedule
          key: node.cilium.io/agent-not-ready
          operator: Exists
      updateStrategy:
        type: Recreate
    cloudNodeManager:
      imageRepository: mcr.microsoft.com/oss/v2/kubernetes
      imageTag: v1.34.9
    infra:
      clusterName: shop-recovery
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-recovery-cloud-controller
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  chart:
    spec:
      chart: cloud-provider-azure
      sourceRef:
        kind: HelmRepository
        name: shop-recovery-cloud-controller
        namespace: payments
      version: "1.36.0"
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-recovery-kubeconfig
      key: value
  releaseName: cloud-provider-azure
  storageNamespace: kube-system
  targetNamespace: kube-system
  timeout: 10m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-recovery-cloud-controller-values-976dfe0980
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-recovery-longhorn-values-7dd33aa118
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop-recovery
data:
  values.yaml: |
    defaultSettings:
      defaultReplicaCount: 2
      kubernetesClusterAutoscalerEnabled: false
      nodeDrainPolicy: block-for-eviction-if-contains-last-replica
      offlineReplicaRebuilding: true
    persistence:
      defaultClassReplicaCount: 2
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-recovery-longhorn
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  chart:
    spec:
      chart: longhorn
      sourceRef:
        kind: HelmRepository
        name: charts-longhorn-io-462432
        namespace: flux-system
      version: "1.11.3"
  dependsOn:
    - name: shop-recovery-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-recovery-kubeconfig
      key: value
  releaseName: longhorn
  storageNamespace: longhorn-system
  targetNamespace: longhorn-system
  timeout: 15m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-recovery-longhorn-values-7dd33aa118
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-recovery-traefik
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: traefik
    butler.butlerlabs.dev/cluster: shop-recovery
spec:
  chart:
    spec:
      chart: traefik
      sourceRef:
        kind: HelmRepository
        name: traefik-github-io-charts-2c82a6
        namespace: flux-system
      version: "41.3.0"
  dependsOn:
    - name: shop-recovery-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-recovery-kubeconfig
      key: value
  releaseName: traefik
  storageNamespace: traefik
  targetNamespace: traefik
  timeout: 10m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
