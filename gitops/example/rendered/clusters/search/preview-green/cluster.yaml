# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: TenantCluster
metadata:
  name: preview-green
  namespace: search
  annotations:
    butler.butlerlabs.dev/parts: HelmRelease/preview-green-cert-manager=8556fa6b HelmRelease/preview-green-cilium=22fde73a HelmRelease/preview-green-longhorn=a7381877 HelmRelease/preview-green-metallb-pool=b07052ac HelmRelease/preview-green-metallb=e80ededb HelmRelease/preview-green-traefik=cbb80f0e MachineDeployment/preview-green-default=f13b244d StewardControlPlane/preview-green=13724bfa
  labels:
    environment: preview
spec:
  bootstrap: kubeadm
  controlPlane:
    exposure:
      mode: LoadBalancer
    replicas: 1
    type: hosted
    version: v1.34.3
  machinePools:
    - name: default
      cpu: 2
      disk: 50Gi
      image: default/rocky-9
      memory: 4Gi
      replicas: 1
  networking:
    loadBalancerPool:
      end: "198.51.100.231"
      start: "198.51.100.228"
    podCIDR: "10.244.0.0/16"
    serviceCIDR: "10.96.0.0/12"
  providerConfigRef:
    name: on-premises
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtCluster
metadata:
  name: preview-green
  namespace: search
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cluster.x-k8s.io/managed-by: steward
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    cluster.x-k8s.io/cluster-name: preview-green
spec:
  infraClusterSecretRef:
    apiVersion: v1
    kind: Secret
    name: harvester
    namespace: butler-system
---
apiVersion: controlplane.cluster.x-k8s.io/v1alpha1
kind: StewardControlPlane
metadata:
  name: preview-green
  namespace: search
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    cluster.x-k8s.io/cluster-name: preview-green
spec:
  addons:
    coreDNS:
      dnsServiceIPs:
        - "10.96.0.10"
    konnectivity: {}
    kubeProxy: {}
  apiServer:
    resources:
      requests:
        cpu: 200m
        memory: 512Mi
  controllerManager:
    resources:
      requests:
        cpu: 50m
        memory: 128Mi
  dataStoreName: default
  kubelet:
    cgroupfs: systemd
    preferredAddressTypes:
      - InternalIP
      - ExternalIP
      - Hostname
  network:
    serviceType: LoadBalancer
  replicas: 1
  scheduler:
    resources:
      requests:
        cpu: 25m
        memory: 64Mi
  version: v1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: preview-green
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    cluster.x-k8s.io/cluster-name: preview-green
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
    kind: StewardControlPlane
    name: preview-green
    apiGroup: controlplane.cluster.x-k8s.io
  infrastructureRef:
    kind: KubevirtCluster
    name: preview-green
    apiGroup: infrastructure.cluster.x-k8s.io
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  name: preview-green-default-b9ac752e16
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: preview-green
spec:
  template:
    spec:
      infraClusterSecretRef:
        apiVersion: v1
        kind: Secret
        name: harvester
        namespace: butler-system
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        metadata:
          namespace: default
        spec:
          dataVolumeTemplates:
            - metadata:
                name: root
                annotations:
                  harvesterhci.io/imageId: default/rocky-9
              spec:
                pvc:
                  accessModes:
                    - ReadWriteMany
                  resources:
                    requests:
                      storage: 50Gi
                  storageClassName: longhorn-rocky-9
                  volumeMode: Block
                source:
                  blank: {}
          runStrategy: Always
          template:
            spec:
              domain:
                cpu:
                  cores: 2
                  sockets: 1
                  threads: 1
                devices:
                  disks:
                    - name: root
                      bootOrder: 1
                      disk:
                        bus: virtio
                  interfaces:
                    - name: default
                      bridge: {}
                      model: virtio
                machine:
                  type: q35
                memory:
                  guest: 4Gi
                resources:
                  limits:
                    cpu: "2"
                    memory: 4Gi
                  requests:
                    memory: 4Gi
              evictionStrategy: LiveMigrateIfPossible
              networks:
                - name: default
                  multus:
                    networkName: default/workloads
              volumes:
                - name: root
                  dataVolume:
                    name: root
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: preview-green-default-9005cfa845
  namespace: search
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: preview-green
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
        - content: |
            {"crashLoopBackOff":null,"imagePullCredentialsVerificationPolicy":null,"failCgroupV1":null}
          path: /etc/kubernetes/patches/kubeletconfiguration-0-butler+merge.json
          permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          name: "{{ v1.local_hostname }}"
          criSocket: unix:///run/containerd/containerd.sock
        patches:
          directory: /etc/kubernetes/patches
      preKubeadmCommands:
        - bash /etc/butler/prepare-node.sh 1.34.3 guest-agent
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: preview-green-default
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: preview-green
spec:
  clusterName: preview-green
  replicas: 1
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: preview-green
      cluster.x-k8s.io/deployment-name: preview-green-default
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: preview-green
        cluster.x-k8s.io/deployment-name: preview-green-default
    spec:
      bootstrap:
        configRef:
          kind: KubeadmConfigTemplate
          name: preview-green-default-9005cfa845
          apiGroup: bootstrap.cluster.x-k8s.io
      clusterName: preview-green
      infrastructureRef:
        kind: KubevirtMachineTemplate
        name: preview-green-default-b9ac752e16
        apiGroup: infrastructure.cluster.x-k8s.io
      version: v1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: preview-green-default
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    butler.butlerlabs.dev/pool: default
    cluster.x-k8s.io/cluster-name: preview-green
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
  clusterName: preview-green
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: preview-green
      cluster.x-k8s.io/deployment-name: preview-green-default
