# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: shop
  namespace: payments
  annotations:
    butler.butlerlabs.dev/parts: HelmRelease/shop-cert-manager=719b764f HelmRelease/shop-cilium=504670e0 HelmRelease/shop-cloud-controller=3a1c9bca HelmRelease/shop-longhorn=9277fea8 HelmRelease/shop-metrics-server=f6787c12 HelmRelease/shop-traefik=cbb80f0e KubeadmControlPlane/shop=8dadc627 MachineDeployment/shop-default=35a766b6
  labels:
    environment: production
spec:
  addons:
    certManager:
      version: v1.19.6
    cni:
      version: "1.19.6"
    ingress:
      version: "41.3.0"
    storage:
      version: "1.11.3"
  bootstrap: kubeadm
  controlPlane:
    cpu: 2
    disk: 50Gi
    image: ami-0123456789abcdef0
    instanceType: c7i.large
    memory: 4Gi
    replicas: 3
    type: standalone
    version: v1.34.3
  machinePools:
    - name: default
      autoscaling:
        max: 10
        min: 3
      cpu: 4
      disk: 50Gi
      image: ami-0123456789abcdef0
      instanceType: c7i.xlarge
      memory: 8Gi
  networking:
    podCIDR: "10.244.0.0/16"
    serviceCIDR: "10.96.0.0/12"
  providerConfigRef:
    name: aws
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: shop
  namespace: payments
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
spec:
  controlPlaneLoadBalancer:
    crossZoneLoadBalancing: true
    healthCheckProtocol: HTTPS
    loadBalancerType: nlb
  identityRef:
    kind: AWSClusterStaticIdentity
    name: aws
  network:
    cni:
      cniIngressRules:
        - description: Cilium VXLAN
          fromPort: 8472
          protocol: udp
          toPort: 8472
        - description: Cilium health checks
          fromPort: 4240
          protocol: tcp
          toPort: 4240
        - description: Cilium health pings
          fromPort: 8
          protocol: icmp
          toPort: 0
        - description: Hubble
          fromPort: 4244
          protocol: tcp
          toPort: 4244
        - description: Node exporter
          fromPort: 9100
          protocol: tcp
          toPort: 9100
    nodePortIngressRuleCidrBlocks:
      - "10.0.0.0/16"
  region: eu-west-1
  sshKeyName: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata:
  name: shop-control-plane-d84a453687
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: control-plane
    cluster.x-k8s.io/cluster-name: shop
spec:
  template:
    spec:
      ami:
        id: ami-0123456789abcdef0
      cloudInit:
        insecureSkipSecretsManager: true
      iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
      instanceMetadataOptions:
        httpPutResponseHopLimit: 1
        httpTokens: required
      instanceType: c7i.large
      rootVolume:
        encrypted: true
        size: 50
        type: gp3
      uncompressedUserData: false
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: shop
  namespace: payments
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - name: cloud-provider
            value: external
          - name: profiling
            value: "false"
    files:
      - content: |
          #!/bin/bash
          set -euo pipefail
          version=$1 extras=${2:-}
          repo=https://pkgs.k8s.io/core:/stable:/v${version%.*}
          has() { command -v "$1" >/dev/null; }
          fetch() {
            if has dnf; then dnf install -y $1
            else apt-get update && DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y $2; fi
          }
          # The image's own updates may hold a lock at first boot, and apt-get update waits for none.
          add() {
            for delay in 5 10 20 40; do fetch "$@" && return || sleep $delay; done
            fetch "$@"
          }

          # Enterprise Linux 10 keeps this module in a package that its cloud images lack.
          modprobe br_netfilter || add "kernel-modules-extra-$(uname -r)" "linux-modules-extra-$(uname -r)"
          swapoff -a && sed -i '/\sswap\s/d' /etc/fstab
          systemctl disable --now firewalld 2>/dev/null || true
          if [ -f /etc/selinux/config ]; then
            setenforce 0 || true
            sed -i 's/^SELINUX=enforcing/SELINUX=permissive/' /etc/selinux/config
          fi
          printf 'overlay\nbr_netfilter\n' >/etc/modules-load.d/kubernetes.conf
          modprobe -a overlay br_netfilter
          printf 'net.%s = 1\n' ipv4.ip_forward bridge.bridge-nf-call-ip{,6}tables >/etc/sysctl.d/90-kubernetes.conf
          sysctl -p /etc/sysctl.d/90-kubernetes.conf

          if ! has containerd; then
            if has dnf; then curl -fsSL --retry 5 https://download.docker.com/linux/centos/docker-ce.repo -o /etc/yum.repos.d/docker-ce.repo; fi
            add containerd.io containerd
          fi
          if [ "$(kubeadm version -o short 2>/dev/null)" != "v$version" ]; then
            if has dnf; then
              printf '[kubernetes]\nname=Kubernetes\nbaseurl=%s/rpm/\ngpgcheck=1\ngpgkey=%s/rpm/repodata/repomd.xml.key\n' "$repo" "$repo" >/etc/yum.repos.d/kubernetes.repo
            else
              curl -fsSL --retry 5 --create-dirs "$repo/deb/Release.key" -o /etc/apt/keyrings/kubernetes.asc
              echo "deb [signed-by=/etc/apt/keyrings/kubernetes.asc] $repo/deb/ /" >/etc/apt/sources.list.d/kubernetes.list
            fi
            add "kubelet-$version kubeadm-$version kubectl-$version" "kubelet=$version-* kubeadm=$version-* kubectl=$version-*"
          fi
          config=/etc/containerd/config.toml
          expand() { whole=$(containerd config dump) && echo "$whole" >$config; }
          mkdir -p /etc/containerd
          # Docker's package switches off the plugin that the kubelet needs.
          if [ ! -s $config ] || grep -q '^disabled_plugins.*"cri"' $config; then containerd config default >$config; fi
          # The pause image is sandbox_image in containerd 1, and sandbox in containerd 2.
          sandbox='^([[:space:]]*sandbox(_image)?) *=.*'
          grep -Eq "$sandbox" $config && grep -q '^[^#]*SystemdCgroup' $config || expand
          pause=$(kubeadm config images list --kubernetes-version "v$version" | grep /pause:)
          sed -Ei "s#$sandbox#\\1 = '$pause'#" $config
          grep -q '^[^#]*SystemdCgroup' $config || sed -i '/\.runtimes\.runc\.options\]/a SystemdCgroup = true' $config
          sed -i 's/SystemdCgroup = false/SystemdCgroup = true/; s|/usr/lib/cni|/opt/cni/bin|' $config
          if [ "$extras" = guest-agent ]; then
            has qemu-ga || add qemu-guest-agent qemu-guest-agent
            systemctl start qemu-guest-agent
          fi
          # For Longhorn. A Node is of use without them, so a failure here does not stop the join.
          has iscsiadm && has mount.nfs || add 'iscsi-initiator-utils nfs-utils' 'open-iscsi nfs-common' || true
          # multipathd would claim Longhorn's disks, which then cannot be mounted.
          mkdir -p /etc/multipath/conf.d
          printf 'blacklist {\n  device {\n    vendor "IET"\n    product "VIRTUAL-DISK"\n  }\n}\n' >/etc/multipath/conf.d/longhorn.conf
          systemctl try-restart multipathd 2>/dev/null || true
          systemctl enable --now iscsid || true
          systemctl enable containerd kubelet
          systemctl restart containerd
        path: /etc/butler/prepare-node.sh
        permissions: "0755"
    initConfiguration:
      nodeRegistration:
        name: "{{ ds.meta_data.local_hostname }}"
        criSocket: unix:///run/containerd/containerd.sock
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 1200
    joinConfiguration:
      nodeRegistration:
        name: "{{ ds.meta_data.local_hostname }}"
        criSocket: unix:///run/containerd/containerd.sock
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 1200
    preKubeadmCommands:
      - bash /etc/butler/prepare-node.sh 1.34.3
  machineTemplate:
    spec:
      infrastructureRef:
        kind: AWSMachineTemplate
        name: shop-control-plane-d84a453687
        apiGroup: infrastructure.cluster.x-k8s.io
  replicas: 3
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
      rollingUpdate:
        maxSurge: 1
      type: RollingUpdate
  version: v1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: shop-control-plane
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: control-plane
    cluster.x-k8s.io/cluster-name: shop
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
      - status: Unknown
        timeoutSeconds: 300
        type: Ready
      - status: "False"
        timeoutSeconds: 900
        type: Ready
  clusterName: shop
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: "40%"
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: shop
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - "10.244.0.0/16"
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - "10.96.0.0/12"
  controlPlaneRef:
    kind: KubeadmControlPlane
    name: shop
    apiGroup: controlplane.cluster.x-k8s.io
  infrastructureRef:
    kind: AWSCluster
    name: shop
    apiGroup: infrastructure.cluster.x-k8s.io
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata:
  name: shop-default-c36e0ca49b
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: shop
spec:
  template:
    spec:
      ami:
        id: ami-0123456789abcdef0
      cloudInit:
        insecureSkipSecretsManager: true
      iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
      instanceMetadataOptions:
        httpPutResponseHopLimit: 1
        httpTokens: required
      instanceType: c7i.xlarge
      rootVolume:
        encrypted: true
        size: 50
        type: gp3
      uncompressedUserData: false
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: shop-default-019dd784d5
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: shop
spec:
  template:
    spec:
      files:
        - content: |
            #!/bin/bash
            set -euo pipefail
            version=$1 extras=${2:-}
            repo=https://pkgs.k8s.io/core:/stable:/v${version%.*}
            has() { command -v "$1" >/dev/null; }
            fetch() {
              if has dnf; then dnf install -y $1
              else apt-get update && DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y $2; fi
            }
            # The image's own updates may hold a lock at first boot, and apt-get update waits for none.
            add() {
              for delay in 5 10 20 40; do fetch "$@" && return || sleep $delay; done
              fetch "$@"
            }

            # Enterprise Linux 10 keeps this module in a package that its cloud images lack.
            modprobe br_netfilter || add "kernel-modules-extra-$(uname -r)" "linux-modules-extra-$(uname -r)"
            swapoff -a && sed -i '/\sswap\s/d' /etc/fstab
            systemctl disable --now firewalld 2>/dev/null || true
            if [ -f /etc/selinux/config ]; then
              setenforce 0 || true
              sed -i 's/^SELINUX=enforcing/SELINUX=permissive/' /etc/selinux/config
            fi
            printf 'overlay\nbr_netfilter\n' >/etc/modules-load.d/kubernetes.conf
            modprobe -a overlay br_netfilter
            printf 'net.%s = 1\n' ipv4.ip_forward bridge.bridge-nf-call-ip{,6}tables >/etc/sysctl.d/90-kubernetes.conf
            sysctl -p /etc/sysctl.d/90-kubernetes.conf

            if ! has containerd; then
              if has dnf; then curl -fsSL --retry 5 https://download.docker.com/linux/centos/docker-ce.repo -o /etc/yum.repos.d/docker-ce.repo; fi
              add containerd.io containerd
            fi
            if [ "$(kubeadm version -o short 2>/dev/null)" != "v$version" ]; then
              if has dnf; then
                printf '[kubernetes]\nname=Kubernetes\nbaseurl=%s/rpm/\ngpgcheck=1\ngpgkey=%s/rpm/repodata/repomd.xml.key\n' "$repo" "$repo" >/etc/yum.repos.d/kubernetes.repo
              else
                curl -fsSL --retry 5 --create-dirs "$repo/deb/Release.key" -o /etc/apt/keyrings/kubernetes.asc
                echo "deb [signed-by=/etc/apt/keyrings/kubernetes.asc] $repo/deb/ /" >/etc/apt/sources.list.d/kubernetes.list
              fi
              add "kubelet-$version kubeadm-$version kubectl-$version" "kubelet=$version-* kubeadm=$version-* kubectl=$version-*"
            fi
            config=/etc/containerd/config.toml
            expand() { whole=$(containerd config dump) && echo "$whole" >$config; }
            mkdir -p /etc/containerd
            # Docker's package switches off the plugin that the kubelet needs.
            if [ ! -s $config ] || grep -q '^disabled_plugins.*"cri"' $config; then containerd config default >$config; fi
            # The pause image is sandbox_image in containerd 1, and sandbox in containerd 2.
            sandbox='^([[:space:]]*sandbox(_image)?) *=.*'
            grep -Eq "$sandbox" $config && grep -q '^[^#]*SystemdCgroup' $config || expand
            pause=$(kubeadm config images list --kubernetes-version "v$version" | grep /pause:)
            sed -Ei "s#$sandbox#\\1 = '$pause'#" $config
            grep -q '^[^#]*SystemdCgroup' $config || sed -i '/\.runtimes\.runc\.options\]/a SystemdCgroup = true' $config
            sed -i 's/SystemdCgroup = false/SystemdCgroup = true/; s|/usr/lib/cni|/opt/cni/bin|' $config
            if [ "$extras" = guest-agent ]; then
              has qemu-ga || add qemu-guest-agent qemu-guest-agent
              systemctl start qemu-guest-agent
            fi
            # For Longhorn. A Node is of use without them, so a failure here does not stop the join.
            has iscsiadm && has mount.nfs || add 'iscsi-initiator-utils nfs-utils' 'open-iscsi nfs-common' || true
            # multipathd would claim Longhorn's disks, which then cannot be mounted.
            mkdir -p /etc/multipath/conf.d
            printf 'blacklist {\n  device {\n    vendor "IET"\n    product "VIRTUAL-DISK"\n  }\n}\n' >/etc/multipath/conf.d/longhorn.conf
            systemctl try-restart multipathd 2>/dev/null || true
            systemctl enable --now iscsid || true
            systemctl enable containerd kubelet
            systemctl restart containerd
          path: /etc/butler/prepare-node.sh
          permissions: "0755"
      joinConfiguration:
        nodeRegistration:
          name: "{{ ds.meta_data.local_hostname }}"
          criSocket: unix:///run/containerd/containerd.sock
          kubeletExtraArgs:
            - name: cloud-provider
              value: external
      preKubeadmCommands:
        - bash /etc/butler/prepare-node.sh 1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: shop-default
  namespace: payments
  annotations:
    capacity.cluster-autoscaler.kubernetes.io/cpu: "4"
    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk: 50Gi
    capacity.cluster-autoscaler.kubernetes.io/memory: 8Gi
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "10"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "3"
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: shop
spec:
  clusterName: shop
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-default
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: shop
        cluster.x-k8s.io/deployment-name: shop-default
    spec:
      bootstrap:
        configRef:
          kind: KubeadmConfigTemplate
          name: shop-default-019dd784d5
          apiGroup: bootstrap.cluster.x-k8s.io
      clusterName: shop
      infrastructureRef:
        kind: AWSMachineTemplate
        name: shop-default-c36e0ca49b
        apiGroup: infrastructure.cluster.x-k8s.io
      version: v1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: shop-default
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: shop
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
      - status: Unknown
        timeoutSeconds: 300
        type: Ready
      - status: "False"
        timeoutSeconds: 900
        type: Ready
  clusterName: shop
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: shop
      cluster.x-k8s.io/deployment-name: shop-default
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop-autoscaler
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-autoscaler
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
rules:
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machinedeployments
      - machinesets
      - machinepools
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
      - watch
      - update
      - patch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machinedeployments/scale
    verbs:
      - get
      - update
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-autoscaler
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
roleRef:
  kind: Role
  name: shop-autoscaler
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: shop-autoscaler
    namespace: payments
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop-autoscaler
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
    cluster.x-k8s.io/cluster-name: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cluster-autoscaler
      butler.butlerlabs.dev/cluster: shop
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cluster-autoscaler
        butler.butlerlabs.dev/cluster: shop
    spec:
      containers:
        - name: cluster-autoscaler
          args:
            - "--cloud-provider=clusterapi"
            - "--kubeconfig=/etc/tenant/value"
            - "--clusterapi-cloud-config-authoritative"
            - "--node-group-auto-discovery=clusterapi:namespace=payments,clusterName=shop"
            - "--scale-down-unready-enabled=false"
          command:
            - /cluster-autoscaler
          env:
            - name: CAPI_VERSION
              value: v1beta1
          image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.0
          livenessProbe:
            httpGet:
              path: /health-check
              port: 8085
            initialDelaySeconds: 60
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: tenant
              mountPath: /etc/tenant
              readOnly: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: shop-autoscaler
      volumes:
        - name: tenant
          secret:
            secretName: shop-kubeconfig
