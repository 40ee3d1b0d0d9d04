# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantAddon
metadata:
  name: shop-prometheus
  namespace: payments
  annotations:
    butler.butlerlabs.dev/parts: HelmRelease/shop-prometheus=47579087
spec:
  addon: prometheus
  clusterRef:
    name: shop
  version: "29.27.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-cert-manager-values-588ac5acf2
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop
data:
  values.yaml: |
    crds:
      enabled: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-cert-manager
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop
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
    - name: shop-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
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
      name: shop-cert-manager-values-588ac5acf2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-cilium-values-b6fb8b0b8b
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop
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
  name: shop-cilium
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop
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
      name: shop-kubeconfig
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
      name: shop-cilium-values-b6fb8b0b8b
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: shop-cloud-controller
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop
spec:
  interval: 1h
  url: https://kubernetes.github.io/cloud-provider-aws
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-cloud-controller-values-1993df3cc6
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop
data:
  values.yaml: |
    args:
      - "--v=2"
      - "--cloud-provider=aws"
      - "--cluster-name=shop"
      - "--configure-cloud-routes=false"
    hostNetworking: true
    image:
      tag: v1.34.0
    nodeSelector:
      node-role.kubernetes.io/control-plane: ""
    resources:
      requests:
        cpu: 50m
    tolerations:
      - operator: Exists
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-cloud-controller
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cloud-controller
    butler.butlerlabs.dev/cluster: shop
spec:
  chart:
    spec:
      chart: aws-cloud-controller-manager
      sourceRef:
        kind: HelmRepository
        name: shop-cloud-controller
        namespace: payments
      version: "0.0.11"
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
      key: value
  releaseName: aws-cloud-controller-manager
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
      name: shop-cloud-controller-values-1993df3cc6
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-longhorn-values-9a29357d79
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop
data:
  values.yaml: |
    defaultSettings:
      defaultReplicaCount: 2
      kubernetesClusterAutoscalerEnabled: true
      nodeDrainPolicy: block-for-eviction-if-contains-last-replica
      offlineReplicaRebuilding: true
    persistence:
      defaultClassReplicaCount: 2
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-longhorn
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop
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
    - name: shop-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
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
      name: shop-longhorn-values-9a29357d79
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-metrics-server-values-0a77349e7a
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: metrics-server
    butler.butlerlabs.dev/cluster: shop
data:
  values.yaml: |
    args:
      - "--kubelet-insecure-tls"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-metrics-server
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: metrics-server
    butler.butlerlabs.dev/cluster: shop
spec:
  chart:
    spec:
      chart: metrics-server
      sourceRef:
        kind: HelmRepository
        name: kubernetes-sigs-github-io-metrics-server-ce9bdd
        namespace: flux-system
      version: "3.13.1"
  dependsOn:
    - name: shop-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
      key: value
  releaseName: metrics-server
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
      name: shop-metrics-server-values-0a77349e7a
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-prometheus
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: prometheus
    butler.butlerlabs.dev/cluster: shop
spec:
  chart:
    spec:
      chart: prometheus
      sourceRef:
        kind: HelmRepository
        name: prometheus-community-github-io-helm-charts-56969f
        namespace: flux-system
      version: "29.27.0"
  dependsOn:
    - name: shop-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
      key: value
  releaseName: prometheus
  storageNamespace: monitoring
  targetNamespace: monitoring
  timeout: 10m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-traefik
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: traefik
    butler.butlerlabs.dev/cluster: shop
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
    - name: shop-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-kubeconfig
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
