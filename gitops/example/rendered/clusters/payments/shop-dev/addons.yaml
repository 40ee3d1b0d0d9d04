# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-cert-manager-values-588ac5acf2
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop-dev
data:
  values.yaml: |
    crds:
      enabled: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-dev-cert-manager
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cert-manager
    butler.butlerlabs.dev/cluster: shop-dev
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
    - name: shop-dev-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-dev-kubeconfig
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
      name: shop-dev-cert-manager-values-588ac5acf2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-cilium-values-b6fb8b0b8b
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop-dev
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
  name: shop-dev-cilium
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: cilium
    butler.butlerlabs.dev/cluster: shop-dev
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
      name: shop-dev-kubeconfig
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
      name: shop-dev-cilium-values-b6fb8b0b8b
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-longhorn-values-7dd33aa118
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop-dev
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
  name: shop-dev-longhorn
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: longhorn
    butler.butlerlabs.dev/cluster: shop-dev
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
    - name: shop-dev-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-dev-kubeconfig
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
      name: shop-dev-longhorn-values-7dd33aa118
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-metallb-values-a17b7adf81
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: metallb
    butler.butlerlabs.dev/cluster: shop-dev
data:
  values.yaml: |
    frrk8s:
      enabled: false
    speaker:
      frr:
        enabled: false
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-dev-metallb
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: metallb
    butler.butlerlabs.dev/cluster: shop-dev
spec:
  chart:
    spec:
      chart: metallb
      sourceRef:
        kind: HelmRepository
        name: metallb-github-io-metallb-904764
        namespace: flux-system
      version: "0.16.1"
  dependsOn:
    - name: shop-dev-cilium
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-dev-kubeconfig
      key: value
  releaseName: metallb
  storageNamespace: metallb-system
  targetNamespace: metallb-system
  timeout: 10m
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-dev-metallb-values-a17b7adf81
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-metallb-pool-values-45a0edbf54
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/addon: metallb-pool
    butler.butlerlabs.dev/cluster: shop-dev
data:
  values.yaml: |
    objects:
      advertisement:
        apiVersion: metallb.io/v1beta1
        kind: L2Advertisement
        metadata:
          name: default-pool
          namespace: metallb-system
        spec:
          ipAddressPools:
            - default-pool
      pool:
        apiVersion: metallb.io/v1beta1
        kind: IPAddressPool
        metadata:
          name: default-pool
          namespace: metallb-system
        spec:
          addresses:
            - "198.51.100.32-198.51.100.39"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-dev-metallb-pool
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: metallb-pool
    butler.butlerlabs.dev/cluster: shop-dev
spec:
  chartRef:
    kind: ExternalArtifact
    name: butler-objects-chart
    namespace: flux-system
  dependsOn:
    - name: shop-dev-metallb
  driftDetection:
    mode: enabled
  install:
    crds: CreateReplace
    createNamespace: true
    disableWait: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-dev-kubeconfig
      key: value
  releaseName: butler-metallb-pool
  storageNamespace: kube-system
  targetNamespace: kube-system
  timeout: 10m
  upgrade:
    crds: CreateReplace
    disableWait: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  valuesFrom:
    - kind: ConfigMap
      name: shop-dev-metallb-pool-values-45a0edbf54
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop-dev-traefik
  namespace: payments
  labels:
    butler.butlerlabs.dev/addon: traefik
    butler.butlerlabs.dev/cluster: shop-dev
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
    - name: shop-dev-cilium
    - name: shop-dev-metallb-pool
  install:
    crds: CreateReplace
    createNamespace: true
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  interval: 30m
  kubeConfig:
    secretRef:
      name: shop-dev-kubeconfig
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
